"""The example that opens docs/comparing.md: a real baseline, a harmless build and a damaged one, on a CPU.

    python benchmarks/gate_example.py [--out runs/gate]

Stopped at any point, the same command carries on.
"""

from __future__ import annotations

import argparse
import itertools
import json
import os
import random
import subprocess
import sys
from pathlib import Path

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
COMMANDS = [
    f"generate --model {MODEL} --dtype bfloat16 --out bf16 "
    "--dataset sums.csv --kind math --prompts prompts.json --arms prompt --max-tokens 16",
    "gate --baseline bf16 --model smol-int8 --dtype bfloat16 --out int8 --tolerance 0.05",
    "gate --baseline bf16 --model smol-int4 --dtype bfloat16 --out int4 --tolerance 0.05",
]


def write_questions() -> None:
    pairs = random.Random(0).sample(list(itertools.product(range(2, 50), repeat=2)), 600)
    Path("sums.csv").write_text(
        "question,answer\n" + "".join(f"What is {a} + {b}?,{a + b}\n" for a, b in pairs)
    )
    Path("prompts.json").write_text(json.dumps(["{question} Be brief.", "{question} Keep it short."]))


def write_rounded_model(folder: str, bits: int) -> None:
    """The crudest quantization: each row of weights is rounded to evenly spaced levels."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype="bfloat16")
    for weight in model.model.layers.parameters():
        if weight.ndim == 2:
            step = weight.data.abs().amax(dim=1, keepdim=True).float() / (2 ** (bits - 1) - 1)
            weight.data = ((weight.data / step).round() * step).to(weight.dtype)
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(MODEL).save_pretrained(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, default=Path("runs/gate"))
    out = parser.parse_args().out
    out.mkdir(parents=True, exist_ok=True)
    os.chdir(out)
    write_questions()
    for bits in (8, 4):
        if not Path(f"smol-int{bits}/tokenizer.json").exists():
            write_rounded_model(f"smol-int{bits}", bits)
    for command in COMMANDS:
        print(f"\n$ steady {command}", flush=True)
        status = subprocess.run([sys.executable, "-m", "steady_eval.cli", *command.split()]).returncode
        print(f"Exit status {status}", flush=True)


if __name__ == "__main__":
    main()
