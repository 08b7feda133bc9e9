"""`steady score` on multiple choice, against a process that only scans the same file with DuckDB.

    python benchmarks/choice_scoring.py FOLDER_OF_MMLU_PRO_ZIPS [--rows 350000] [--options] [--tenfold]

Tiles MMLU-Pro's published outputs into a file of ten variants an item, as JSONL, CSV and Parquet, and times
whole processes.
"""

from __future__ import annotations

import argparse
import compileall
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import duckdb
import orjson

from steady_eval.score import Session

VARIANTS = 10
SCAN = (
    "import duckdb, sys; duckdb.read_json(sys.argv[1])"
    ".aggregate('count(distinct item), count(variant), count(gold), sum(length(response))').fetchall()"
)
ITEMS = """
    select item, min(gold), min(options), list(response order by run)
    from generations group by item order by item
"""


def tile(archives: Path, path: Path, rows: int, with_options: bool, with_copies: bool) -> None:
    with Session(archives) as session:
        items = session.sql(ITEMS).fetchall()
    with path.open("wb") as out:
        for number, (_, gold, options, responses) in zip(range(rows // VARIANTS), itertools.cycle(items)):
            item = {"item": number, "gold": gold} | ({"options": options} if with_options else {})
            for variant, response in zip(range(VARIANTS), itertools.cycle(responses)):
                out.write(orjson.dumps({**item, "variant": variant, "response": response}) + b"\n")
    if with_copies:
        table = duckdb.read_json(str(path))
        table.write_parquet(str(path.with_suffix(".parquet")))
        cells = "* replace (to_json(options) as options)" if with_options else "*"
        table.select(cells).write_csv(str(path.with_suffix(".csv")))


def measure(command: list[str]) -> tuple[float, float]:
    """Seconds, and peak memory in GB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_maxrss / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("archives", type=Path)
    parser.add_argument("--rows", type=int, default=350_000)
    parser.add_argument("--options", action="store_true", help="give every row its options")
    parser.add_argument("--tenfold", action="store_true", help="also score ten times the rows")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    # An installed package has its bytecode, as DuckDB does; a checkout may not.
    for folder in ("archive", "cli", "common", "score", "sql"):
        compileall.compile_dir(Path(__file__).resolve().parents[1] / folder, quiet=1)
    steady = str(Path(sys.executable).with_name("steady"))
    with tempfile.TemporaryDirectory() as folder:
        path, large = Path(folder, "rows.jsonl"), Path(folder, "large.jsonl")
        # In a process of its own, since children inherit this one's peak memory.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(tile, arguments.archives, path, arguments.rows, arguments.options, True).result()
            if arguments.tenfold:
                pool.submit(
                    tile, arguments.archives, large, 10 * arguments.rows, arguments.options, False
                ).result()
        print(f"{arguments.rows:,} rows, {path.stat().st_size / 1e6:,.0f} MB; medians of {arguments.repeats}")
        inputs = {"strict": path, "CSV": path.with_suffix(".csv"), "Parquet": path.with_suffix(".parquet")}
        inputs |= {"tenfold": large} if arguments.tenfold else {}
        score = [steady, "score", "--format", "json"]
        commands = {
            "scan": [sys.executable, "-c", SCAN, str(path)],
            **{name: [*score, str(file), "--parser", "strict"] for name, file in inputs.items()},
            "default": [*score, str(path)],
            "--help": [steady, "--help"],
        }
        rounds = [
            {name: measure(command) for name, command in commands.items()} for _ in range(arguments.repeats)
        ]
    seconds = {name: statistics.median(timings[name][0] for timings in rounds) for name in commands}
    for name in commands:
        memory = max(timings[name][1] for timings in rounds)
        ratios = " ".join(f"{seconds[name] / seconds[base]:6.2f} x {base}" for base in ("scan", "strict"))
        print(f"{name:8} {seconds[name]:7.2f} s {ratios} {memory:6.2f} GB")


if __name__ == "__main__":
    main()
