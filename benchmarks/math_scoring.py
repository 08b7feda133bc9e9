"""How fast `steady score` grades math, against lm-eval's `math_equal` on the same answers and pairs.

    python benchmarks/math_scoring.py [FILE] [--fraction 0.1]

FILE holds plain rows. steady is timed as a whole process, with nothing cached and then again. The peer
is handed the answers that steady extracted, and compares each with its gold and with every other answer
to its item, as lm-eval's SCORE tasks do. It evaluates answers as Python, so give it only files you trust.
"""

from __future__ import annotations

import argparse
import gzip
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from peers import install_peer

ROOT = Path(__file__).resolve().parents[1]
ARCHIVE = ROOT.parent / "shared" / "data" / "archives" / "math_ten_models.jsonl.gz"

# Loaded by path, since importing the package would need all of lm-eval's dependencies.
PEER_SCRIPT = """
import json, runpy, sys, sysconfig
grader = sysconfig.get_path("purelib") + "/lm_eval/tasks/score/math/math_grader.py"
math_equal = runpy.run_path(grader)["math_equal"]
with open(sys.argv[1]) as pairs:
    print(sum(bool(math_equal(a, b)) for a, b in json.load(pairs)))
"""


class Timing(NamedTuple):
    wall: float
    cpu: float


def read_rows(path: Path) -> list[dict[str, Any]]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in data.splitlines()]


def timed(command: list[str | Path], folder: Path) -> Timing:
    """CPU time includes the command's own children."""
    environment = {**os.environ, "STEADY_CACHE": str(folder / "cache")}
    wall, cpu = time.perf_counter(), sum(os.times()[2:4])
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stderr)
    return Timing(time.perf_counter() - wall, sum(os.times()[2:4]) - cpu)


def peer_pairs(
    rows: list[dict[str, Any]], graded: list[dict[str, Any]]
) -> list[tuple[str | None, str | None]]:
    golds = {str(row["item"]): row["gold"] for row in rows}
    answers = defaultdict(list)
    for row in graded:
        answers[row["item"]].append(row["answer"])
    pairs: list[tuple[str | None, str | None]] = []
    for item, texts in answers.items():
        pairs += [(text, golds[item]) for text in texts]
        pairs += itertools.combinations(texts, 2)
    return pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", nargs="?", type=Path, default=ARCHIVE)
    parser.add_argument("--fraction", type=float, default=1.0, help="share of the items to use")
    arguments = parser.parse_args()
    python = install_peer(
        "math-equal", ["--no-deps", "lm-eval==0.4.13"], ["sympy==1.14.0", "antlr4-python3-runtime==4.11.0"]
    )

    rows = read_rows(arguments.file)
    items = sorted({str(row["item"]) for row in rows})
    chosen = set(random.Random(0).sample(items, max(1, round(len(items) * arguments.fraction))))
    rows = [row for row in rows if str(row["item"]) in chosen]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "math.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
        score: list[str | Path] = [sys.executable, "-m", "steady_eval.cli", "score", "math.jsonl.gz"]
        timings = {"steady, nothing cached": timed(score, folder), "steady, cached": timed(score, folder)}
        timed([*score, "--rows", "graded.jsonl"], folder)
        pairs = peer_pairs(rows, read_rows(folder / "graded.jsonl"))
        (folder / "pairs.json").write_text(json.dumps(pairs))
        peer = timed([python, "-c", PEER_SCRIPT, "pairs.json"], folder)

    print(f"{len(chosen):,} items, {len(rows):,} answers, {len(pairs):,} pairs")
    print(f"{'':24}{'wall s':>8}{'CPU s':>8}{'times faster (wall, CPU)':>27}")
    print(f"{'lm-eval math_equal':24}{peer.wall:8.1f}{peer.cpu:8.1f}")
    for label, (wall, cpu) in timings.items():
        print(f"{label:24}{wall:8.1f}{cpu:8.1f}{peer.wall / wall:19.1f}{peer.cpu / cpu:8.1f}")


if __name__ == "__main__":
    main()
