"""ZeroEval's result files, which hold no verdicts."""

import pytest

from support.logs import read_logs, write_json

TREES = {"choices": ["oak", "elm"], "correct_answer": "elm"}


def read_one(root, dataset, output, **gold):
    record = {"session_id": "q0", "chat_history": ["The prompt"], "output": output, "generator": "org/model"}
    write_json(root / dataset / "model.json", [record | {"dataset": dataset} | gold])
    write_json(root / f"{dataset}.summary.json", [{"Model": "model"}])
    return read_logs(root)


@pytest.mark.parametrize(
    ("response", "answer", "right"),
    [
        ('```json\n{"reasoning": "Twice 600.", "answer": "$1,200 in all"}\n```', "1200", True),
        ('{"reasoning": "He said "twice"", "answer": 1200}', "1200", True),
        ('{"answer": "2400/2"}', "1200.0", True),
        ('{"answer": "600 or 1200"}', "600", False),
        ("It is 1200.", None, False),
    ],
)
def test_the_first_number_of_the_answer_counts(tmp_path, response, answer, right):
    read = read_one(tmp_path, "gsm", [response], answer="# 1,200")
    assert [(row.kind, row.gold, row.logged_answer, row.logged_correct) for row in read.rows] == [
        ("math", "1,200", answer, right)
    ]
    assert read.left == []


def test_gold_is_an_options_text_and_the_last_object_answers(tmp_path):
    [row] = read_one(tmp_path, "mmlu-redux", ['{"answer": "A"}\nNo, wait.\n{"answer": "B"}'], **TREES).rows
    assert (row.kind, row.gold, row.logged_answer, row.logged_correct) == ("mcq", "B", "B", True)


def test_several_outputs_are_seeds(tmp_path):
    rows = read_one(tmp_path, "mmlu-redux", ['{"answer": "A"}', '{"answer": "B"}'], **TREES).rows
    assert [(row.arm, row.seed, row.logged_correct) for row in rows] == [
        ("seed", 0, False),
        ("seed", 1, True),
    ]


def test_puzzles_whose_solutions_are_withheld_are_skipped(tmp_path):
    read = read_one(tmp_path, "zebra-grid", ['{"solution": {}}'], solution={"rows": [["___"]]})
    assert (read.rows, "Skipped zebra-grid" in read.warnings) == ([], True)


@pytest.mark.parametrize(("said", "right"), [("[1, 2]", True), ("(1, 2)", False)])
def test_python_values_are_compared_exactly(tmp_path, said, right):
    read = read_one(tmp_path, "crux", [f'{{"answer": "{said}"}}'], answer="[1, 2]")
    assert "--parser logged compares them exactly" in read.warnings
    assert [row.logged_correct for row in read_logs(tmp_path, verdicts_suffice=True).rows] == [right]
