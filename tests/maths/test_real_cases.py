"""Real golds, responses and labelled pairs, through `steady score`."""

import json

from support.maths import golds, read_lines, verdicts


def grade(steady, tmp_path, cases):
    """Whether each (response, gold) is scored as correct."""
    rows = [
        {"item": f"{number:05}", "kind": "math", "response": response, "gold": gold}
        for number, (response, gold) in enumerate(cases)
    ]
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, rows)))
    steady("score", tmp_path / "cases.jsonl", "--rows", tmp_path / "rows.jsonl")
    return [
        row["correct"] for row in sorted(read_lines(tmp_path / "rows.jsonl"), key=lambda row: row["item"])
    ]


def test_public_bug_reports(shared, steady, tmp_path):
    cases = read_lines(shared / "data/cases/math_reports.jsonl")
    graded = grade(steady, tmp_path, [(case["response"], case["gold"]) for case in cases])
    assert graded == [case["equivalent"] for case in cases]


def test_hard_pairs(shared):
    cases = read_lines(shared / "data/cases/math_hard_pairs.jsonl")
    bare = golds([case["gold"] for case in cases])
    found = verdicts(
        [(gold, case[side]) for side in ("same", "different") for gold, case in zip(bare, cases, strict=True)]
    )
    assert found[: len(cases)].count("equal") == 93
    assert "timeout" not in found
    # This "different" answer lists the gold's five values in another order.
    assert [case["id"] for case, v in zip(cases, found[len(cases) :], strict=True) if v == "equal"] == [52]


def test_every_math_solution_is_right_against_itself(shared, steady, tmp_path):
    solutions = [item["solution"] for item in read_lines(shared / "data/items/math/test.jsonl.gz")]
    assert grade(steady, tmp_path, [(solution, solution) for solution in solutions]) == [True] * 5000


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
