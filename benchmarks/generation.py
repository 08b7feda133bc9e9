"""All three arms with `steady generate`, against `lm_eval --model hf` at its best batch size.

    python benchmarks/generation.py MMLU_PRO.jsonl[.gz] [--items 4] [--max-tokens 64] [--batch-sizes 4 16 64]

Both tools get the same model, items, prompts (lm-eval's own templates) and token limit, in float32 on the
CPU. lm-eval needs a command for the two greedy arms and one for each seed; the best batch size is chosen
separately for each kind of command. It is installed in a virtual environment of its own under .tools/.
"""

from __future__ import annotations

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from peers import install_peer

from steady_eval.common.tables import read_records

GREEDY = "score_prompt_robustness_mmlu_pro,score_option_order_robustness_mmlu_pro"
SAMPLED = "score_non_greedy_robustness_mmlu_pro"

# Each runs its tool's own command line, and ends by printing the seconds that were not start-up.
PEER_SCRIPT = """
import time, datasets
from lm_eval.__main__ import cli_evaluate
from lm_eval.models.huggingface import HFLM
load, generate, spent = datasets.load_dataset, HFLM.generate_until, []
files = dict.fromkeys(["test", "validation"], "items.jsonl")
datasets.load_dataset = lambda *_, **__: load("json", data_files=files, cache_dir="cache")
def timed(*arguments, **options):
    start = time.perf_counter()
    texts = generate(*arguments, **options)
    spent.append(time.perf_counter() - start)
    return texts
HFLM.generate_until = timed
cli_evaluate()
print(sum(spent))
"""
STEADY_SCRIPT = """
import time
from steady_eval.cli.main import main
from steady_eval.engines.adapters.transformers import TransformersEngine
load, loaded = TransformersEngine.__init__, []
def timed(*arguments):
    load(*arguments)
    loaded.append(time.perf_counter())
TransformersEngine.__init__ = timed
main(standalone_mode=False)
print(time.perf_counter() - loaded[0])
"""


class Timing(NamedTuple):
    whole: float
    generating: float


def timed(label: str, command: list[str | Path], folder: Path) -> Timing:
    start = time.perf_counter()
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stderr)
    timing = Timing(time.perf_counter() - start, float(result.stdout.split()[-1]))
    print(f"{label:32}{timing.whole:8.1f}{timing.generating:12.1f}", flush=True)
    return timing


def time_peer(python: Path, arguments: argparse.Namespace, folder: Path) -> Timing:
    def run(seed: int, batch_size: int) -> Timing:
        settings = f"max_gen_toks={arguments.max_tokens}" + (",top_k=0,top_p=1.0" if seed else "")
        options = {
            "--model": "hf",
            "--model_args": f"pretrained={arguments.model},dtype=float32",
            "--device": "cpu",
            "--tasks": SAMPLED if seed else GREEDY,
            "--batch_size": batch_size,
            "--gen_kwargs": settings,
            "--seed": seed,
        }
        flags = [str(part) for option in options.items() for part in option]
        label = f"lm-eval {f'seed {seed}' if seed else 'greedy'}, batch {batch_size}"
        return timed(label, [python, "-c", PEER_SCRIPT, *flags, "--apply_chat_template"], folder)

    greedy = min((run(0, size) for size in arguments.batch_sizes), key=lambda timing: timing.generating)
    first_seed = {
        size: run(1, size) for size in {min(size, arguments.items) for size in arguments.batch_sizes}
    }
    best = min(first_seed, key=lambda size: first_seed[size].generating)
    timings = [greedy, first_seed[best], *(run(seed, best) for seed in range(2, 6))]
    return Timing(*map(sum, zip(*timings, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--items", type=int, default=4)
    parser.add_argument("--max-tokens", type=int, default=64)
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[1, 4, 16, 64])
    arguments = parser.parse_args()
    same = [f"{name}=={version(name).partition('+')[0]}" for name in ("torch", "transformers")]
    python = install_peer("lm-eval", ["lm-eval[hf]==0.4.13", *same])
    [templates] = python.parents[1].glob(
        "lib/*/site-packages/lm_eval/tasks/score/mmlu_pro/prompt_templates.json"
    )
    # With ten options, both tools are asked for exactly the same 25 rows an item.
    items = [record for _, record in read_records(arguments.file) if len(record["options"]) == 10]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sample = random.Random(0).sample(items, arguments.items)
        (folder / "items.jsonl").write_text("\n".join(map(json.dumps, sample)))
        print(f"{'seconds':32}{'whole':>8}{'generating':>12}")
        flags = ["--model", arguments.model, "--dataset", "mmlu_pro=items.jsonl", "--prompts", str(templates)]
        flags += ["--engine", "transformers", "--device", "cpu", "--max-tokens", str(arguments.max_tokens)]
        ours = timed(
            "steady", [sys.executable, "-c", STEADY_SCRIPT, "generate", *flags, "--out", "run"], folder
        )
        peer = time_peer(python, arguments, folder)
    print(f"{'lm-eval, best of each':32}{peer.whole:8.1f}{peer.generating:12.1f}")
    print(f"{'times faster':32}{peer.whole / ours.whole:8.2f}{peer.generating / ours.generating:12.2f}")


if __name__ == "__main__":
    main()
