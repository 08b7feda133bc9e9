"""From figures to responses in the terminal, and in files."""

import csv
import json
import re

import pytest

from support.reports import graded_rows
from support.rows import order_rows, prompt_rows, write_jsonl

ESCAPES = "\x1b]0;title\x07 \x9b31m \u202e\r é"


@pytest.fixture
def rows(tmp_path):
    answers = {("a", "q1"): "BB", ("a", "q2"): ["C", None], ("b", "q1"): "BB", ("b", "q2"): "CC"}
    rows = [
        row
        for (run, item), letters in answers.items()
        for row in prompt_rows(letters, item, run=run, category=f"of {item}", question=f"Where is {item}?")
    ]
    return write_jsonl(tmp_path / "rows.jsonl", rows)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--status", "unparsed"], ["a q2 1"]),
        (["--status", "wrong", "--limit", 2], ["a q2 0", "b q2 0"]),
        (["--unstable"], ["a q2 0", "a q2 1"]),
        (["--changed"], ["a q2 1", "b q2 1"]),
        (["--category", "of q1", "--run", "b"], ["b q1 0", "b q1 1"]),
        (["--item", "q2", "--status", "wrong", "--run", "a"], ["a q2 0"]),
    ],
)
def test_show_lists_rows_without_an_id(steady, rows, flags, expected):
    listed = json.loads(steady("show", rows, *flags, "--format", "json").stdout)["generations"]
    assert [f"{row['run']} {row['item']} {row['variant']}" for row in listed] == expected


def test_an_equal_math_answer_has_not_changed_here_or_in_a_comparison(steady, tmp_path):
    answers = {
        "wrong alike": ("0.5", r"\frac{1}{2}"),
        "alike again": (r"\frac{2}{4}", r"\frac{1}{2}"),
        "formula": (r"\sqrt{8}", r"2\sqrt{2}"),
        "right alike": ("7", "7.0"),
        "other": ("0.5", "0.25"),
    }
    rows = [
        {"run": run, "item": item, "kind": "math", "gold": "7", "response": f"\\boxed{{{answer}}}"}
        for item, pair in answers.items()
        for run, answer in zip("ab", pair, strict=True)
    ]
    path = write_jsonl(tmp_path / "rows.jsonl", rows)
    listed = json.loads(steady("show", path, "--changed", "--format", "json").stdout)["generations"]
    assert [row["item"] for row in listed] == ["other"] * 2
    compared = csv.DictReader(steady("compare", path, "--format", "csv").stdout.splitlines())
    assert float(next(compared)["changed"]) == pytest.approx(1 / 5)


def test_a_listing_gives_the_texts_and_counts_what_it_leaves_out(steady, rows):
    printed = steady("show", rows, "--status", "wrong", "--limit", 1).stdout
    for text in ("Where is q2?", "C. Rome", "Gold: B", "»answer is C«", "1 of 3 rows"):
        assert text in printed


def test_a_mistyped_filter_is_not_an_empty_list(steady, rows):
    assert "Use one of: of q1, of q2" in steady("show", rows, "--category", "q1", status=2).stderr


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_rows_with_text_hold_enough_to_be_scored_again(steady, rows, tmp_path, suffix):
    def scored(*arguments):
        results = json.loads(steady("score", *arguments, "--format", "json").stdout)["results"]
        return [(each["run"], each["accuracy"], each["cr"], each["item_fingerprint"]) for each in results]

    out = tmp_path / f"graded.{suffix}"
    assert scored(rows, "--rows", out, "--with-text") == scored(out)


def test_a_csv_file_spells_out_escapes_as_its_printed_form_does(steady, tmp_path):
    rows = write_jsonl(tmp_path / "rows.jsonl", graded_rows(ESCAPES, [1], response=f"={ESCAPES}\nB"))
    steady("score", rows, "--rows", tmp_path / "out.csv", "--with-text")
    printed = steady("sql", rows, "--query", "select run, response from generations", "--format", "csv")
    [expected] = csv.DictReader(printed.stdout.splitlines(True))
    [written] = csv.DictReader((tmp_path / "out.csv").read_text("utf-8").splitlines(True))
    assert {key: written[key] for key in expected} == expected
    assert written["response"] == "'=\\x1b]0;title\\x07 \\x9b31m \\u202e\\r é\nB"


def test_a_listed_row_stands_under_the_options_and_the_gold_that_it_had(steady, tmp_path):
    rows = write_jsonl(tmp_path / "rows.jsonl", order_rows(lambda _: "A", options=["Paris", "Rome", "Oslo"]))
    printed = steady("show", rows, "--status", "wrong").stdout
    assert re.findall(r"Gold: (\w)|order (\w)", printed) == [("B", ""), ("", "B"), ("C", ""), ("", "C")]


def test_rows_are_listed_and_reported_when_all_those_of_a_kind_are_left_out(steady, tmp_path):
    others = [
        {"run": run, "dataset": kind, "item": "q", "kind": kind, "gold": "2", "response": r"\boxed{2}"}
        for run in "ab"
        for kind in ("math", "qa")
    ]
    path = write_jsonl(tmp_path / "rows.jsonl", graded_rows("a", [1, 0]) + graded_rows("b", [1, 1]) + others)
    assert "1 of 1 row" in steady("show", path, "--dataset", "quiz", "--status", "wrong").stdout
    assert (
        "2 questions from quiz" in steady("report", path, "--dataset", "quiz", "--format", "markdown").stdout
    )


def test_a_logged_row_without_an_answer_is_unparsed_where_the_score_counts_it_so(steady, tmp_path):
    rows = [
        row | {"logged_correct": not place, "logged_answer": "B" if run == "answers" and not place else None}
        for run in ("answers", "verdicts")
        for place, row in enumerate(graded_rows(run, [1, 0]))
    ]
    flags = (write_jsonl(tmp_path / "rows.jsonl", rows), "--parser", "logged", "--format", "json")
    assert [each["unparsed"] for each in json.loads(steady("score", *flags).stdout)["results"]] == [0.5, None]
    for status, run in (("unparsed", "answers"), ("wrong", "verdicts")):
        [row] = json.loads(steady("show", *flags, "--status", status).stdout)["generations"]
        assert (row["run"], row["readings"][0]["status"]) == (run, status)
