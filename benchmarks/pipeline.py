"""How fast steady plans and archives a full-size run when the engine takes no time.

    python benchmarks/pipeline.py [--dataset NAME=PATH ...]

Without --dataset it writes questions in the number and shape of MMLU-Pro, AGIEval and MATH. The peer is
a bare loop that writes the same lines to the same disk, one system call for each.
"""

from __future__ import annotations

import argparse
import json
import random
import resource
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from steady_eval.engines.base import Completion, Engine, EngineInfo, Request
from steady_eval.generate import generate

# Name: items, options, and words in a question.
SHAPES = {"wide": (12_032, 10, 45), "long": (2_340, 5, 250), "sums": (5_000, 0, 35)}
RESPONSE = "Let us take the options in turn, and see which of them fits the question. " * 8


class Moment(NamedTuple):
    wall: float
    cpu: float
    peak_mb: float

    @classmethod
    def now(cls) -> Moment:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return cls(
            time.perf_counter(), time.process_time(), peak / (1e6 if sys.platform == "darwin" else 1e3)
        )


class InstantEngine(Engine):
    name = "instant"
    first_asked: Moment | None = None

    def describe(self) -> EngineInfo:
        return EngineInfo({"engine": self.name}, {})

    def generate(self, requests: Iterable[Request]) -> Iterator[Completion]:
        self.first_asked = self.first_asked or Moment.now()
        for request in requests:
            prompt = request.prompt.messages[-1].content
            yield Completion(request.id, f"{request.seed} {RESPONSE}", "stop", len(prompt) // 4, 130, prompt)

    def close(self) -> None:
        pass


def write_questions(folder: Path) -> list[str]:
    lots = random.Random(0)
    words = RESPONSE.split()
    for name, (items, options, length) in SHAPES.items():
        with (folder / f"{name}.jsonl").open("w") as file:
            for number in range(items):
                record: dict[str, object] = {
                    "id": number,
                    "question": " ".join(lots.choices(words, k=length)),
                    "answer": lots.choice("ABCDE") if options else f"{number}/7",
                }
                if options:
                    record["options"] = [" ".join(lots.sample(words, 8)) for _ in range(options)]
                print(json.dumps(record), file=file)
    return [str(folder / f"{name}.jsonl") for name in SHAPES]


def copy_line_by_line(run: Path, target: Path) -> None:
    with target.open("wb", buffering=0) as copy:
        for path in run.glob("*/*.jsonl"):
            with path.open("rb") as file:
                for line in file:
                    copy.write(line)


def show(step: str, start: Moment, end: Moment, rows: int) -> None:
    wall, cpu = end.wall - start.wall, end.cpu - start.cpu
    print(
        f"{step:<22}{wall:6.1f} s {cpu:6.1f} s of CPU {rows / wall:9,.0f} rows/s "
        f"{rows / cpu:9,.0f} rows/CPU s {end.peak_mb:5,.0f} MB peak"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--dataset", action="append", metavar="NAME=PATH")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        datasets = arguments.dataset or write_questions(Path(scratch))
        run, engine = Path(scratch) / "run", InstantEngine()
        start = Moment.now()
        summary = generate(engine, datasets, run, progress=False)
        planned, written = engine.first_asked, Moment.now()
        if planned is None or summary.written != summary.rows:
            sys.exit(f"The run is not complete: {summary}")
        generate(engine, datasets, run, progress=False)
        resumed = Moment.now()
        copy_line_by_line(run, Path(scratch) / "copy")
        copied = Moment.now()
    print(f"{summary.rows:,} rows from {summary.requests:,} requests")
    show("load and plan", start, planned, summary.rows)
    show("ask and archive", planned, written, summary.rows)
    show("resume, nothing left", written, resumed, summary.rows)
    show("peer: copy the lines", resumed, copied, summary.rows)
    ratio = (written.cpu - planned.cpu) / (copied.cpu - resumed.cpu)
    print(f"Asking and archiving takes {ratio:.1f} times the peer's CPU.")


if __name__ == "__main__":
    main()
