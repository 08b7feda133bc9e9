"""Rows that have a verdict, from code tests or a judge, and no gold."""

import json

import pytest

from steady_eval.common.errors import InputError
from support.rows import write_jsonl


def verdicts(*by_item, **extra):
    return [
        {"item": item, "seed": seed, "logged_correct": bool(passed), **extra}
        for item, seeds in enumerate(by_item)
        for seed, passed in enumerate(seeds)
    ]


@pytest.mark.parametrize("extra", [{}, {"kind": "code", "response": "def f(): ..."}, {"gold": None}])
def test_verdicts_give_accuracy_and_range_but_no_cr(scored, either_reader, extra):
    [result] = scored(verdicts([1, 1], [1, 0], [1, 0], [0, 0], **extra), parser="logged").results
    assert (result.accuracy, result.accuracy_min, result.accuracy_max) == (0.5, 0.25, 0.75)
    assert (result.cr, result.f1, result.unparsed) == (None, None, None)


@pytest.mark.parametrize(
    "answers", [["B", "B", "A", "C"], ["18", "18.0", "-3", "3"], ["x = f(1)", "x = f(1)", "a.b", "ab"]]
)
def test_answers_beside_the_verdicts_give_cr(scored, answers):
    rows = [{**row, "logged_answer": a} for row, a in zip(verdicts([1, 1], [1, 0]), answers, strict=True)]
    [result] = scored(rows, parser="logged").results
    assert (result.accuracy, result.cr, result.f1) == (0.75, 0.5, None)


def test_no_other_parser_scores_them(scored):
    with pytest.raises(InputError, match=r"no gold.*--parser logged"):
        scored(verdicts([1, 0], response="18"))


def test_a_row_with_neither_is_not_counted_as_wrong(scored):
    with pytest.raises(InputError, match="line 3: it has no logged_correct"):
        scored([*verdicts([1, 0]), {"item": 7, "logged_correct": None}], parser="logged")


def test_runs_of_verdicts_are_compared_item_by_item(tmp_path, steady):
    old = write_jsonl(tmp_path / "old.jsonl", verdicts([1], [1], [1], [0]))
    new = write_jsonl(tmp_path / "new.jsonl", verdicts([1], [0], [0], [1]))
    document = json.loads(steady("compare", old, new, "--parser", "logged", "--format", "json").stdout)
    [result] = document["results"]
    assert (result["gained_items"], result["lost_items"], result["cr"]) == (["3"], ["1", "2"], None)
