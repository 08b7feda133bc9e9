"""Whatever one value of a log is changed to, the log is read or refused by name: it never crashes."""

import copy
import random

import pytest

from steady_eval.common.errors import InputError
from support.logs import TIME, generated, ranked, read_logs, write_json, write_lines

ODD_VALUES = [None, "", "text", -1, 1.5, 10**30, True, [], [None], [[]], ["a", 1], {}, {"a": None}]
INSPECT_SAMPLE = {
    "id": 1,
    "epoch": 1,
    "input": "Which?",
    "choices": ["x", "y"],
    "target": "B",
    "output": {
        "choices": [{"message": {"role": "assistant", "content": "ANSWER: B"}, "stop_reason": "stop"}]
    },
    "scores": {"choice": {"value": "C", "answer": "B"}},
}
INSPECT_TASK = {
    "created": "2025-01-01",
    "task": "quiz",
    "dataset": {},
    "model": "m",
    "scorers": [{"name": "choice"}],
}
MMLU_PRO = {
    "question": "Which?",
    "options": ["x", "y"],
    "category": "law",
    "answer": "B",
    "pred": "B",
    "model_outputs": "B.",
}
LOGS = {
    f"samples_gsm8k_{TIME}.jsonl": [generated(0), generated(1)],
    f"samples_quiz_{TIME}.jsonl": [ranked(1, [" x", " y"], [-2, -1], acc=1.0)],
    "output-rs0.jsonl": [
        {"problem": "What?", "generation": "4", "expected_answer": n, "is_correct": True} for n in (4, 5)
    ],
    "model_outputs_m_5shots.json": [{"question_id": n, **MMLU_PRO} for n in (1, 2)],
    "log.json": {"version": 2, "status": "success", "eval": INSPECT_TASK, "samples": [INSPECT_SAMPLE]},
}


def places(value):
    """Every (container, key) within a JSON value."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@pytest.mark.parametrize("name", LOGS)
def test_a_damaged_log_is_read_or_refused_by_name(tmp_path, name):
    rng, write = random.Random(0), write_lines if name.endswith("l") else write_json
    assert read_logs(write(tmp_path / name, LOGS[name])).rows
    for trial in range(150):
        log = copy.deepcopy(LOGS[name])
        container, key = rng.choice(list(places(log)))
        if rng.random() < 0.2:
            del container[key]
        else:
            container[key] = rng.choice(ODD_VALUES)
        try:
            rows = read_logs(write(tmp_path / str(trial) / name, log)).rows
        except InputError as error:
            assert name in str(error), log
        else:
            assert all(isinstance(row.item, str) and isinstance(row.gold, str) for row in rows), log
            assert all(isinstance(row.response, str | None) for row in rows), log
