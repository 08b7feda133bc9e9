import csv
import io
import json

import pytest

from support.rows import write_archive


@pytest.fixture
def run(tmp_path):
    write_archive(tmp_path / "run")
    return tmp_path / "run"


def test_an_item_in_every_arm(run, steady):
    table = steady("show", run, "--item", "q1").stdout
    assert max(map(len, table.splitlines())) <= 80
    assert table.count("Q1?") == 2  # as the question, and as the prompt that nine rows share
    assert table.count("»answer is A") == 9
    assert "A Paris, wrong: all" in table
    assert "Q0?" not in table


def test_filters_and_formats(run, steady):
    arguments = ("show", run, "--item", "q1", "--arm", "order", "--variant", "C", "--parser", "strict")
    [row] = json.loads(steady(*arguments, "--format", "json").stdout)["generations"]
    assert (row["prompt"], row["gold"], row["options"][0]) == ("Q1?", "C", "Rome")
    assert [(r["parser"], r["answer"], r["status"]) for r in row["readings"]] == [("strict", "A", "wrong")]
    [record] = csv.DictReader(io.StringIO(steady(*arguments, "--format", "csv").stdout))
    assert (record["response"], record["answer"]) == ("Try 0. The answer is A.", "A")
    assert "| order C P1 |" in steady(*arguments, "--format", "markdown").stdout


def test_an_item_in_several_runs_and_datasets(rows_file, steady):
    one = rows_file([{"item": "7", "dataset": name, "response": "Answer: B"} for name in "xy"], "one")
    two = rows_file([{"item": "7", "dataset": "x", "response": "So \\boxed{C}"}], "two")
    table = steady("show", one, two, "--item", 7).stdout
    assert all(title in table for title in ("one / x", "one / y", "two / x"))
    assert "C, wrong: default" in table
    assert "none: strict" in table
    assert "one /" not in steady("show", one, two, "--item", 7, "--run", "two").stdout


def test_like_prompts_are_shown_by_their_difference(rows_file, steady):
    passage = "A long passage that every prompt shares.\nIt has two lines."
    response = f"Start. {'Filler. ' * 99}The answer is B."
    path = rows_file(
        {"item": "q", "variant": verb, "prompt": f"{verb} one.\n{passage}", "response": response}
        for verb in ("Choose", "Pick")
    )
    short, full = (steady("show", path, "--item", "q", *flag).stdout for flag in ((), ("--full",)))
    assert (short.count("two lines"), short.count("[2 lines as in P1]"), short.count("Start.")) == (1, 1, 0)
    assert (full.count("two lines"), full.count("Start.")) == (2, 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--item", "12"), "The nearest are: lsat/12, "),
        (("--item", "7"), "The nearest are: 007, "),
        (("--item", "x' or 1=1 --"), "There is no item"),
        (("--item", "caf\udce9"), "There is no item"),
        (("--item", "bad"), "gold F is past the last of 4 options"),
        (("--item", "007", "--arm", "seed"), "has no arm 'seed' here. Use one of: default."),
    ],
)
def test_what_cannot_be_shown(rows_file, steady, arguments, message):
    rows = [{"item": item, "response": "A"} for item in ("1", "lsat/12", "007", "120")]
    path = rows_file([*rows, {"item": "bad", "gold": "F", "response": "A"}])
    assert message in steady("show", path, *arguments, status=2).stderr
