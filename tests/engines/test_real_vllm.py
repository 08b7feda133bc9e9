"""Real vLLM beside the transformers engine, in float32. `make vllm` runs this, and shows what it prints."""

import json

import pytest

pytest.importorskip("vllm")

from support.runs import rows_of, write_records

pytestmark = pytest.mark.real_engine

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTIONS = [
    {"question": "Which planet is largest?", "options": ["Mars", "Jupiter", "Venus", "Earth"], "answer": "B"},
    {"question": "What is 7 times 8?", "options": ["54", "48", "63", "56"], "answer": "D"},
    {"question": "Which of these is a metal?", "options": ["Iron", "Wood", "Glass", "Salt"], "answer": "A"},
]
ENGINES = {"vllm": ("--engine-option", "enforce_eager=true"), "transformers": ()}


def test_a_three_arm_run_agrees_with_the_transformers_engine(steady, tmp_path):
    questions = write_records(tmp_path / "quiz.jsonl", QUESTIONS)
    flags = ("--model", MODEL, "--dataset", questions, "--dtype", "float32", "--max-length", 512)
    flags += ("--max-tokens", 32, "--batch-size", 32, "--logprobs")
    for engine, options in ENGINES.items():
        steady("generate", "--engine", engine, *flags, *options, "--out", tmp_path / engine)
    ours, theirs = rows_of(tmp_path / "vllm"), rows_of(tmp_path / "transformers")
    assert ours.keys() == theirs.keys() and len(ours) == 19 * len(QUESTIONS)
    greedy = [(row, theirs[key]) for key, row in ours.items() if row["arm"] != "seed"]
    for name in ("response", "finish_reason", "prompt_tokens", "completion_tokens"):
        assert [one[name] for one, _ in greedy] == [other[name] for _, other in greedy]
    gaps = [
        abs(a - b)
        for one, other in greedy
        for a, b in zip(one["token_logprobs"], other["token_logprobs"], strict=True)
    ]
    samples = [row["response"] for row in ours.values() if row["arm"] == "seed"]
    print(f"{len(greedy)} greedy texts alike; {len(gaps)} log-probabilities at most {max(gaps):.1e} apart.")
    print(f"{len(set(samples))} of {len(samples)} samples distinct.")
    assert max(gaps) < 1e-3 and len(set(samples)) > len(QUESTIONS)
    scored = json.loads(steady("score", tmp_path / "vllm", "--format", "json").stdout)
    assert {result["arm"] for result in scored["results"]} >= {"prompt", "order", "seed"}
