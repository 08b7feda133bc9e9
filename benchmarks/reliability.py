"""A small real study: the protocol spread on ARC-Easy, and the Composite Reliability Score, for two models.

    python benchmarks/reliability.py [--arc FILE] [--items 100] [--translator google/flan-t5-base]

Stopped at any point, the same command carries on. The runs stay in --out, for `steady report` and the like.
"""

from __future__ import annotations

import argparse
import shlex
import subprocess
import sys
from pathlib import Path

MODELS = ("HuggingFaceTB/SmolLM2-135M-Instruct", "HuggingFaceTB/SmolLM2-360M-Instruct")


def steady(*arguments: object) -> None:
    words = [str(argument) for argument in arguments]
    print(f"\n$ steady {shlex.join(words)}", flush=True)
    if status := subprocess.run([sys.executable, "-m", "steady_eval.cli", *words]).returncode:
        sys.exit(status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--arc", type=Path, help="a local copy of ARC-Easy, in place of the hub's")
    parser.add_argument("--items", type=int, default=100)
    parser.add_argument("--translator", help="a T5 model, in place of the two Marian models")
    parser.add_argument("--out", type=Path, default=Path("runs/reliability"))
    arguments = parser.parse_args()

    runs = [arguments.out / model.rpartition("/")[2] for model in MODELS]
    shared = ["--dataset", f"arc_easy={arguments.arc}" if arguments.arc else "arc_easy"]
    shared += [
        "--limit",
        arguments.items,
        "--max-tokens",
        32,
        "--engine",
        "transformers",
        "--arms",
        "protocol,crs",
    ]
    shared += ["--translator", arguments.translator] if arguments.translator else []
    for model, run in zip(MODELS, runs, strict=True):
        reuse = [] if run == runs[0] else ["--perturbations-from", runs[0]]
        steady("generate", "--model", model, "--out", run, *shared, *reuse)
    steady("score", *runs)
    steady("crs", *runs)


if __name__ == "__main__":
    main()
