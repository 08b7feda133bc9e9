import csv
import io
import json
import os
import subprocess
import sys

import duckdb
import pytest

from support.rows import prompt_rows, write_archive, write_jsonl

KEYS = """run dataset arm parser items generations missing accuracy accuracy_low accuracy_high accuracy_min
accuracy_max accuracy_range noise_range variant_effect_p
cr cr_low cr_high cr_parsed unparsed truncated variants"""
HOSTILE = "=1+1|<b>[red]x[/red]\x1b[2J"


@pytest.fixture
def rows(tmp_path):
    return write_jsonl(tmp_path / "rows.jsonl", prompt_rows(["B", "B", "C", None], item=HOSTILE, run=HOSTILE))


def test_json_keeps_its_keys(steady, rows):
    document = json.loads(steady("score", rows, "--format", "json").stdout)
    [result] = document["results"]
    assert set(KEYS.split()) <= result.keys()
    assert (result["run"], result["parser"], result["truncated"]) == (HOSTILE, "default", None)
    assert result["variants"][2] == {"variant": "2", "seed": 0, "accuracy": 0}
    assert "25.0% of responses hold no answer" in document["warnings"][0]


def test_text_stays_text_in_every_format(steady, rows):
    table = steady("score", rows)
    assert "=1+1|<b>[red]x[/red]\\x1b[2J" in table.stdout
    assert "\x1b" not in table.stdout + table.stderr
    assert r"=1+1\|\<b\>\[red\]" in steady("score", rows, "--format", "markdown").stdout
    [record] = csv.DictReader(io.StringIO(steady("score", rows, "--format", "csv").stdout))
    assert (record["run"][:5], record["accuracy"], record["truncated"]) == ("'=1+1", "0.5", "")


def test_the_table_fits_80_columns_and_names_a_real_spread(steady, tmp_path):
    write_archive(tmp_path / "run", sizes=[4] * 30)
    lines = steady("score", tmp_path / "run").stdout.splitlines()
    assert max(map(len, lines)) <= 80
    assert "real" in next(line for line in lines if line.startswith("order"))
    assert "unproven" in next(line for line in lines if line.startswith("prompt"))


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_rows_are_written(steady, rows, tmp_path, suffix):
    steady("score", rows, "--rows", tmp_path / f"out.{suffix}")
    query = f"select item, answer, correct, status, rule is not null from '{tmp_path}/out.{suffix}'"
    item = f"'{HOSTILE}".replace("\x1b", r"\x1b") if suffix == "csv" else HOSTILE
    assert duckdb.sql(query).fetchall()[1:] == [
        (item, "B", True, "correct", True),
        (item, "C", False, "wrong", True),
        (item, None, False, "unparsed", False),
    ]


def test_rows_never_replace_the_input(steady, rows):
    before = rows.read_bytes()
    assert "would be overwritten" in steady("score", rows, "--rows", rows, status=2).stderr
    assert rows.read_bytes() == before


@pytest.mark.parametrize(
    ("parser", "accuracy"),
    [(r"regex:is ([a-zA-Z])", 0.5), (r"regex:\b[A-D]\b", 0.5), ("regex:(?i)it's (.)", 0)],
)
def test_a_pattern_is_a_parser(steady, rows, parser, accuracy):
    [result] = json.loads(steady("score", rows, "--parser", parser, "--format", "json").stdout)["results"]
    assert (result["parser"], result["accuracy"]) == (parser, accuracy)


def test_a_sql_file_is_a_parser_versioned_by_content(steady, rows, tmp_path):
    results = []
    for letter in "bC":
        (tmp_path / "mine.sql").write_text(
            f"-- mine\nselect row_id, '{letter}' as answer from responses; -- end"
        )
        output = steady("score", rows, "--parser", tmp_path / "mine.sql", "--format", "json").stdout
        results += json.loads(output)["results"]
    assert [(result["parser"], result["accuracy"]) for result in results] == [
        ("mine.sql", 1),
        ("mine.sql", 0),
    ]
    assert results[0]["parser_version"] != results[1]["parser_version"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("select 1 as answer from responses", "must select row_id and answer"),
        ("select row_id, unnest(['A', 'B']) as answer from responses", "at most one row"),
        ("select row_id, nonsense as answer from responses", "nonsense"),
        ("drop table staged_rows", "one query"),
        ("selec", "syntax error"),
    ],
)
def test_a_faulty_sql_file_is_explained(steady, rows, tmp_path, query, message):
    (tmp_path / "mine.sql").write_text(query)
    assert message in steady("score", rows, "--parser", tmp_path / "mine.sql", status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "no such file"),
        (["--parser", "best"], "no parser 'best'"),
        (["--parser", "regex:("], "regex:( failed"),
        (["--parser", "logged"], "logged no answers"),
        (["--rows", "out.txt"], ".jsonl, .csv or .parquet"),
        (["--map", "response"], "OURS=YOURS"),
    ],
)
def test_mistakes_get_one_message(steady, rows, arguments, message):
    result = steady("score", rows, *arguments, status=2)
    assert (message in result.stderr, result.stdout) == (True, "")


def test_logged_verdicts_alone_give_no_cr(steady, tmp_path):
    path = write_jsonl(tmp_path / "rows.jsonl", prompt_rows("CC", ok=True))
    output = steady(
        "score", path, "--parser", "logged", "--map", "logged_correct=ok", "--format", "json"
    ).stdout
    [result] = json.loads(output)["results"]
    assert (result["accuracy"], result["cr"], result["unparsed"]) == (1, None, None)


def test_output_is_utf8_in_any_locale(tmp_path):
    path = write_jsonl(tmp_path / "rows.jsonl", prompt_rows("BB", run="café"))
    command = [
        sys.executable,
        "-m",
        "steady_eval.cli",
        "score",
        path,
        "--parser",
        "strict",
        "--format",
        "csv",
    ]
    printed = subprocess.run(command, env={**os.environ, "PYTHONIOENCODING": "ascii"}, capture_output=True)
    assert "café," in printed.stdout.decode()
