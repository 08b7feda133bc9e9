"""How long `steady view` takes to answer, against a fresh DuckDB scan of the same file for the same rows.

    python benchmarks/viewing.py FOLDER_OF_MMLU_PRO_ZIPS [--rows 400000]

Tiles MMLU-Pro's published outputs into two runs, starts the command, and asks for each page over HTTP.
"""

from __future__ import annotations

import argparse
import http.client
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import duckdb
from choice_scoring import tile

PAGES = [
    "/",
    "/rows",
    "/rows?status=unparsed&run=b",
    "/rows?unstable=1&page=200",
    "/rows?changed=1",
    "/rows?text=photosynthesis",
    "/rows?text=the",
    "/item?dataset=default&item=777",
    "/why?row=7770",
    "/compare",
    "/compare?change=gained&page=20",
]


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def fetch(host: str, page: str) -> None:
    connection = http.client.HTTPConnection(host)
    connection.request("GET", page)
    reply = connection.getresponse()
    body = reply.read()
    if reply.status != 200:
        raise SystemExit(f"{page}: {body.decode()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("archives", type=Path)
    parser.add_argument("--rows", type=int, default=400_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tiled, path = Path(folder, "tiled.jsonl"), Path(folder, "rows.jsonl")
        tile(arguments.archives, tiled, arguments.rows, with_options=True, with_copies=False)
        halves = "* replace (variant // 2 as variant), if(variant % 2 = 0, 'a', 'b') as run"
        duckdb.execute(f"copy (select {halves} from read_json($1)) to '{path}'", [str(tiled)])
        print(f"{arguments.rows:,} rows, {path.stat().st_size / 1e6:,.0f} MB; median and slowest of five")
        search = "select count(*) from read_json($1) where response ilike '%photosynthesis%'"
        scans = [seconds(lambda: duckdb.execute(search, [str(path)]).fetchall()) for _ in range(5)]
        print(f"{'DuckDB, searching the file':36} {statistics.median(scans):5.2f} s {max(scans):5.2f} s")
        steady = Path(sys.executable).with_name("steady")
        start = time.perf_counter()
        with subprocess.Popen(
            [steady, "view", path], cwd=folder, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                assert server.stdout
                host = server.stdout.readline().split("/")[2]
                print(f"{'start':36} {time.perf_counter() - start:5.2f} s")
                for page in PAGES:
                    times = [seconds(lambda page=page: fetch(host, page)) for _ in range(5)]
                    print(f"{page:36} {statistics.median(times):5.2f} s {max(times):5.2f} s")
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
