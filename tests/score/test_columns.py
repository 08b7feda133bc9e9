"""Every format follows from the one list of a result's columns."""

import csv
import inspect
import io
import json

import pytest

from steady_eval.score.metrics.columns import columns_of, legend
from steady_eval.score.metrics.results import RESULT_COLUMNS, Result
from support.reports import Page, full_rows
from support.rows import prompt_rows, write_jsonl

RELEASED = """run dataset arm category parser parser_version profile average items cr_items item_fingerprint
generations missing accuracy accuracy_low accuracy_high f1 accuracy_min accuracy_max accuracy_range
noise_range variant_effect_p cr cr_low cr_high cr_parsed unparsed truncated variants"""
RELEASED_OVERALL = """overall_accuracy overall_accuracy_low overall_accuracy_high overall_cr overall_cr_low
overall_cr_high"""
RELEASED_DETAILS = """worst_case best_case majority_vote always_right same_wrong switching flipping
never_answered position_bias unstable_items categories"""


@pytest.fixture
def printed(steady, tmp_path):
    """A command's output on rows that fill every column."""
    short = {"run": "a", "dataset": "qa", "item": "q", "kind": "qa", "gold": "big cat", "response": "cat"}
    rows = [
        {**row, "finish_reason": "stop", "logged_correct": True} for row in [*full_rows("a", items=4), short]
    ]
    path = write_jsonl(tmp_path / "rows.jsonl", rows)
    return lambda command, *flags: steady(command, path, "--parser", "strict", *flags).stdout


def test_json_and_csv_have_every_column(printed):
    keys = [column.key for column in columns_of(Result)]
    assert [key for key in keys if key in RELEASED.split()] == RELEASED.split()
    assert list(json.loads(printed("score", "--format", "json"))["results"][0]) == keys
    assert set(next(csv.reader(io.StringIO(printed("score", "--format", "csv"))))) >= set(keys)


@pytest.mark.parametrize(("flags", "more"), [([], ""), (["--details"], RELEASED_DETAILS)])
def test_the_released_columns_keep_their_places_in_csv(printed, flags, more):
    released = f"{RELEASED} {RELEASED_OVERALL} {more}".split()
    header = next(csv.reader(io.StringIO(printed("score", "--format", "csv", *flags))))
    assert header[: len(released)] == released
    added = [column.key for column in columns_of(Result) if column.key not in released]
    assert header[-len(added) :] == added


@pytest.mark.parametrize("output_format", ["table", "markdown"])
def test_a_table_has_every_labelled_column_and_its_legend(printed, output_format):
    tables, _, notes = printed("score", "--format", output_format).partition("Overall")
    assert [column.label for column in RESULT_COLUMNS if column.label not in tables] == []
    assert [line for line in legend(RESULT_COLUMNS) if line not in notes] == []


def test_the_page_has_every_labelled_column_and_the_card_all_but_the_details(printed, tmp_path):
    printed("report", "--out", tmp_path / "report.html")
    rows = Page(tmp_path / "report.html").rows
    headings = {heading.replace("–", "-") for heading in rows["results"][0]}
    absent = {column.key for column in RESULT_COLUMNS if column.heading not in headings}
    assert absent == {"unparsed", "truncated"}
    assert {"Unparsed", "Hit token limit"} <= set(rows["parser"][0])
    brief = " | ".join(column.heading for column in RESULT_COLUMNS if not column.detail)
    assert f"| Dataset | Arm | {brief} |" in printed("report", "--format", "markdown")


@pytest.mark.parametrize("output_format", ["table", "markdown"])
@pytest.mark.parametrize("answers", ["B", "BC"])
def test_one_answer_to_each_item_has_a_hint_in_place_of_empty_columns(
    steady, tmp_path, output_format, answers
):
    path = write_jsonl(tmp_path / "rows.jsonl", prompt_rows(answers))
    text = steady("score", path, "--parser", "strict", "--format", output_format).stdout
    tables, hint, _ = text.partition("For a range and CR, score several seeds or prompts")
    assert bool(hint) == (answers == "B")
    assert {word in tables for word in ("min-max", "range", "noise", "spread", "CR")} == {answers == "BC"}
    assert "accuracy" in tables and "logged" not in tables


def test_a_result_is_made_from_the_released_figures_in_their_order():
    parameters = inspect.signature(Result).parameters.values()
    placed = [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
    assert placed == RELEASED.split()
    assert all(each.default is not each.empty for each in parameters if each.name not in placed)
