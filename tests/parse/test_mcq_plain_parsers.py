"""The parsers that keep to a fixed pattern: strict, mmlu-pro and lm-eval."""

import json

import pytest

from support.parsing import parse, published_outputs


def answers(parser, responses, **columns):
    return [
        reading.answer for reading in parse(parser, [{"response": text, **columns} for text in responses])
    ]


def test_strict_takes_the_last_plain_statement_or_a_bare_letter():
    expected = {
        "The answer is (B).": "B",
        "ANSWER: C": "C",
        "The answer is A. No, the answer is D. It is cold.": "D",
        "Answer: B\r\nIt is hot.": "B",
        "The answer is: (A) Mercury": "A",
        "The answer is A!": "A",
        " B.\n": "B",
        "(C)": "C",
        "The answer is (E).": None,
        "The answer is A gas.": None,
        "The answer is Boyle's law.": None,
        "The closest is (B).": None,
        "b": None,
        "": None,
        None: None,
    }
    assert answers("strict.mcq", expected, n_options=4) == list(expected.values())


def test_mmlu_pro_takes_the_first_match_faults_and_all():
    expected = {
        "The answer is (B). No, the answer is (C).": "B",
        "The answer is Cannot be determined": "C",
        "The Answer is B": None,
        "The answer is (K)": None,
        None: None,
    }
    assert answers("mmlu-pro.mcq", expected) == list(expected.values())


@pytest.mark.parametrize(
    ("model", "right", "nothing"),
    [
        ("DeepSeek-Coder-V2", 5562, 1559),
        ("Meta-Llama-3-70B", 6258, 814),
        ("Meta-Llama-3_1-8B-Instruct", 5217, 1048),
        ("Phi-3-mini-4k-instruct", 4991, 1855),
        ("Qwen1.5-72B-Chat", 5673, 2211),
        ("gemini-1.5-pro-002", 8441, 23),
    ],
)
def test_mmlu_pro_reproduces_the_benchmark(shared, model, right, nothing):
    records = published_outputs(shared / f"data/archives/mmlu_pro/model_outputs_{model}_5shots.zip")
    found = answers("mmlu-pro.mcq", [record["response"] for record in records])
    assert sum(answer == record["answer"] for answer, record in zip(found, records, strict=True)) == right
    assert found.count(None) == nothing


def test_lm_eval_keeps_the_faults_of_the_original():
    expected = {
        "The best answer is (b).": "B",
        "The best answer is A. THE BEST ANSWER IS C\nor so": "C",
        "The best answer is option A.": "OPTION",
        "The best answer is: E": "THE",
        "The best answer is \nB": "",
        " b.\n": " B.\n",
        "": "",
    }
    assert answers("lm-eval.mcq", expected) == list(expected.values())


def test_lm_eval_turns_the_numerals_of_a_template_into_letters():
    responses = ["The best answer is 2.", "The best answer is (iv)", "The best answer is 10"]
    assert answers("lm-eval.mcq", responses, option_labels=["1", "2"]) == ["B", "IV", "J"]
    assert answers("lm-eval.mcq", responses, option_labels=["I", "II"]) == ["2", "D", "10"]


def test_lm_eval_reads_every_response_as_its_logs_did(shared):
    responses, logged = [], []
    for path in (shared / "data/archives/lm_eval_score").rglob("samples_*prompt_robustness_*.jsonl"):
        if "robustness_math" not in path.name:
            for line in path.read_text(encoding="utf-8").split("\n")[:-1]:
                record = json.loads(line)
                responses.append(record["resps"][0][0])
                logged.append(record["consistency_rate"][2])
    assert len(responses) > 500
    assert answers("lm-eval.mcq", responses) == logged
