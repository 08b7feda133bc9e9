"""How much smaller `steady pack` makes a run, against gzip on the same files.

    python benchmarks/packing.py MMLU_PRO.jsonl[.gz] FOLDER_OF_MMLU_PRO_ZIPS [--items 2700]

The run has all three arms over real questions. Its responses are real too, and none is used twice.
"""

from __future__ import annotations

import argparse
import gzip
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from pipeline import InstantEngine

from steady_eval.engines.base import Completion, Request
from steady_eval.generate import generate
from steady_eval.score import Session, score
from steady_eval.score.packing import pack


class ReplayEngine(InstantEngine):
    def __init__(self, responses: list[str]) -> None:
        self._unused = responses
        self._given: dict[object, str] = {}  # equal seeds must agree

    def generate(self, requests: Iterable[Request]) -> Iterator[Completion]:
        for request in requests:
            [completion] = super().generate([request])
            if (key := (request.prompt, request.seed)) not in self._given:
                self._given[key] = self._unused.pop()
            yield replace(completion, text=self._given[key])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("questions", type=Path)
    parser.add_argument("archives", type=Path)
    parser.add_argument("--items", type=int, default=2700)
    arguments = parser.parse_args()
    with Session(arguments.archives) as session:
        rows = session.sql("select response from generations order by hash(row_id)").fetchall()
    with tempfile.TemporaryDirectory() as scratch:
        run, out = Path(scratch, "loose", "run"), Path(scratch, "packed", "run")
        engine = ReplayEngine([response for (response,) in rows])
        generate(engine, f"mmlu_pro={arguments.questions}", run, limit=arguments.items, progress=False)
        packed = pack(run, out)
        gzipped = sum(len(gzip.compress(path.read_bytes())) for path in run.rglob("*") if path.is_file())
        same = score(run).results == score(out).results
    print(f"{packed.rows:,} rows, {packed.bytes_before / 1e6:.1f} MB; identical scores: {same}")
    for name, size in (("steady pack", packed.bytes_after), ("gzip -9", gzipped)):
        print(f"{name:12}{size / 1e6:6.1f} MB {packed.bytes_before / size:5.1f} times smaller")


if __name__ == "__main__":
    main()
