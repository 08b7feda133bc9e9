"""The same input gives the same output, whatever the order of rows, the threads or Python's hash seed."""

import os
import random
import subprocess
import sys

import duckdb
import pytest

from steady_eval.score import Session
from steady_eval.sql.catalog import Catalog, files, references, text
from support.reliability import likelihood_rows
from support.rows import prompt_rows, write_jsonl


def mixed_rows():
    rng = random.Random(0)
    return [
        row
        for run in "ab"
        for dataset, arm in [("d", "prompt"), ("d", "seed"), ("e", "prompt")]
        for n in range(300)
        for row in prompt_rows(
            rng.choices(["B", "B", "C", None], k=7),
            item=f"q{n}",
            run=run,
            dataset=dataset,
            arm=arm,
            category=f"c{n % 7 % 5}",
            cluster=n // 11,
        )
    ]


@pytest.mark.parametrize("statistic", ["rate_interval", "difference_interval"])
def test_an_interval_is_the_same_to_the_last_bit(statistic):
    found = []
    for seed, threads in enumerate([1, 1, 2, 4]):
        catalog = Catalog(duckdb.connect(config={"threads": threads}))
        catalog.execute(
            "create table observed as select n % 2 as key, n % 7 as stratum, n // 20 as unit, "
            "1 / (3 + n % 13) as weight, n * n % 11 / 11 as value "
            f"from range(130000) as t(n) order by hash(n, {seed})"
        )
        found.append(catalog.records(f"from {statistic}(observed) order by key"))
    assert all(each == found[0] for each in found)


def test_figures_are_the_same_before_any_rounding(tmp_path):
    queries = ["from condition_scores order by all", "from variant_effects order by all"]
    rows, found = mixed_rows(), []
    for threads in (1, 4):
        random.Random(threads).shuffle(rows)
        with Session(write_jsonl(tmp_path / "rows.jsonl", rows), parser="strict") as session:
            session.sql(f"set threads = {threads}")
            unrounded = [session.sql(query).fetchall() for query in queries]
            found.append(
                (
                    unrounded,
                    session.scores(average="macro"),
                    session.stability(),
                    session.differences([("a", "b")]),
                )
            )
    assert found[0] == found[1]


def test_no_float_is_summed_in_the_order_met():
    """Kahan's sum is closer than a plain one, but depends on the order just the same."""
    unordered = {
        "fsum",
        "favg",
        "kahan_sum",
        "sumkahan",
        "stddev",
        "stddev_pop",
        "stddev_samp",
        "var_pop",
        "var_samp",
    }
    assert [name for name in files() if unordered & set(references(text(name)))] == []


def test_commands_print_the_same_bytes_in_another_process(tmp_path):
    program = """
import sys
from steady_eval.cli.main import main
for command in sys.argv[1:]:
    main([*command.split(), "rows.jsonl", "--parser", "strict"], standalone_mode=False)
"""
    commands = [
        "score --details --format json --rows graded.csv",
        "compare --format json",
        "crs --ensemble a,b --resamples 100 --format json",
        "check --min-accuracy 0 --format json",
        "audit --format json",
        "report --out page.html",
    ]
    rows = [
        row
        for seed, run in enumerate("ab")
        for row in likelihood_rows(run, items=30 + seed, seed=seed, passes=2)
    ]
    write_jsonl(tmp_path / "rows.jsonl", rows + [row for row in mixed_rows() if row["cluster"] < 2])
    found = []
    for setting in "12":
        environment = {**os.environ, "PYTHONHASHSEED": setting, "OMP_NUM_THREADS": setting}
        run = subprocess.run(
            [sys.executable, "-c", program, *commands], cwd=tmp_path, env=environment, capture_output=True
        )
        assert run.returncode == 0, run.stderr
        found.append(
            [
                run.stdout,
                run.stderr,
                *((tmp_path / name).read_bytes() for name in ("graded.csv", "page.html")),
            ]
        )
    assert found[0] == found[1]
