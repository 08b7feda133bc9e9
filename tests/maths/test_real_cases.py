"""Real golds, responses and labelled pairs."""

import runpy
from pathlib import Path

import pytest

from support.maths import golds, read_lines, verdicts

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize(
    ("page", "table"),
    [
        ("choices", "choice_table"),
        ("choices", "published_table"),
        ("math", "math_table"),
        ("short-answers", "short_answer_table"),
    ],
)
def test_the_documented_accuracy_is_current(shared, page, table):
    rows = runpy.run_path(ROOT / "benchmarks/answer_accuracy.py")[table](shared / "data")
    printed = "".join(f"| {' | '.join(cells)} |\n" for cells in rows)
    assert f" |\n{printed}\n" in (ROOT / f"docs/parsing-{page}.md").read_text(encoding="utf-8")


def test_short_answers_after_bug_reports(shared):
    cases = read_lines(shared / "data/cases/qa_faults.jsonl")
    grade = runpy.run_path(ROOT / "benchmarks/answer_accuracy.py")["verdicts"]
    assert grade(cases, "qa") == [case["correct"] for case in cases]


def test_every_math_gold_parses_and_equals_itself(shared):
    answers = set(golds([item["solution"] for item in read_lines(shared / "data/items/math/test.jsonl.gz")]))
    # The added space keeps SQL from settling the pair as identical text.
    assert set(verdicts([(answer, rf"\, {answer}") for answer in answers])) == {"equal"}


def test_the_one_disagreement_with_qwens_grader_is_its_mistake(shared, steady, tmp_path):
    path = shared / "data/archives/math_eight_samples.jsonl.gz"
    steady("score", path, "--rows", tmp_path / "rows.jsonl")
    ours = {(str(row["item"]), row["seed"]): row for row in read_lines(tmp_path / "rows.jsonl")}
    disagreements = [
        (theirs["gold"], row["answer"], row["correct"])
        for theirs in read_lines(path)
        if (row := ours[str(theirs["item"]), theirs["seed"]])["correct"] != theirs["source_verdict"]
    ]
    # It does not know LaTeX's thousands separator.
    assert disagreements == [("10{,}000", "10000", True)]
