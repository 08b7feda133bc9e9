"""Warnings that the reading of the responses decides a score."""

import pytest

from support.reports import Page, graded_rows
from support.rows import write_jsonl


def logged(right, verdicts, **extra):
    rows = graded_rows("run", [n < right for n in range(len(verdicts))], **extra)
    return [{**row, "logged_correct": verdict} for row, verdict in zip(rows, verdicts, strict=True)]


@pytest.mark.parametrize(("theirs", "warned"), [(47, True), (48, False), (52, False), (53, True)])
def test_a_gap_of_over_two_points_from_the_logged_verdicts_warns(scored, theirs, warned):
    scores = scored(logged(50, [n < theirs for n in range(100)]))
    assert (scores.results[0].accuracy, scores.results[0].logged_accuracy) == (0.5, theirs / 100)
    words = "50.0%", f"{theirs}.0%", "steady audit"
    assert [all(word in text for word in words) for text in scores.warnings] == [True] * warned


def test_logged_accuracy_is_what_the_logged_parser_gives_under_any_average(scored):
    rows = logged(0, [True, False, False, False], category="a") + logged(0, [True], category="b", first=4)
    scores, theirs = (scored(rows, parser, average="macro") for parser in ("strict", "logged"))
    assert scores.results[0].logged_accuracy == theirs.results[0].accuracy == 0.625
    assert "62.5%" in scores.warnings[0]
    assert not any("own verdicts" in text for text in theirs.warnings)


def test_verdicts_for_some_rows_give_no_figure_and_are_compared_on_those_rows(scored):
    agreeing, differing = (scored(logged(2, [first, True, None, None])) for first in (True, False))
    assert (agreeing.results[0].logged_accuracy, agreeing.warnings) == (None, [])
    assert "on the 2 rows with a logged verdict, accuracy is 100.0%" in differing.warnings[0]


def torn(right, wrong, items, **extra):
    """The strict parser takes the last box, and marks the conflict."""
    boxes = ["21"] * right + ["12"] * wrong + ["1"] * (items - right - wrong)
    return [
        {"item": f"{extra.get('category')}{n}", "kind": "math", "gold": "1", **extra}
        | {"response": " or ".join(f"\\boxed{{{digit}}}" for digit in digits)}
        for n, digits in enumerate(boxes)
    ]


def test_conflicts_warn_only_if_they_could_move_accuracy_by_over_a_point(scored):
    assert scored(torn(1, 1, 100)).warnings == []
    [text] = scored(torn(2, 1, 100)).warnings
    assert (
        "in 3 responses" in text
        and "99.0%, and other readings could put it anywhere from 97.0% to 100.0%" in text
    )


def test_conflicts_in_one_category_warn_in_the_score_and_the_report(scored, steady, tmp_path):
    rows = torn(0, 1, 10, category="law") + torn(0, 0, 190, category="art")
    [text] = scored(rows).warnings
    assert "category law" in text and "from 90.0% to 100.0%" in text
    assert "from 95.0% to 100.0%" in scored(rows, average="macro").warnings[0]
    path = write_jsonl(tmp_path / "rows.jsonl", rows)
    steady("report", path, "--parser", "strict", "--out", tmp_path / "report.html")
    assert "from 90.0% to 100.0%" in Page(tmp_path / "report.html").text["top"]
