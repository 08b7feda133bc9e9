"""Time the scoring of ten option letters against that of one, and of ten asked for one at a time.

    python benchmarks/options.py --model HuggingFaceTB/SmolLM2-135M-Instruct --cpu-time
    python benchmarks/options.py --engine trtllm --model Qwen/Qwen2.5-7B-Instruct --items 2000

Every pass has prompts of its own, of one length, so that none gains from another's cache. The last
asks for a sequence for each letter, with no prefix in common, as a runtime that scores whole prompts does.
"""

from __future__ import annotations

import json
import random
import time
from dataclasses import replace

import click

from steady_eval.cli.options.engine import engine_options
from steady_eval.engines.base import Engine, EngineConfig, LikelihoodRequest, Message, Prompt
from steady_eval.engines.registry import open_engine

LETTERS = tuple(f" {letter}" for letter in "ABCDEFGHIJ")
WORDS = "what is the best answer of this question and then your final choice step by step"


def prompt(rng: random.Random) -> Prompt:
    return Prompt((Message("user", " ".join(rng.choices(WORDS.split(), k=150))),), "Answer:")


def score(engine: Engine, requests: list[LikelihoodRequest]) -> None:
    for result in engine.loglikelihood(replace(each, id=n) for n, each in enumerate(requests)):
        if result.logprobs is None:
            raise click.ClickException(f"A request failed: {result.error or result.finish_reason}")


@click.command(help=__doc__)
@engine_options
@click.option("--items", default=8, show_default=True)
@click.option("--cpu-time", is_flag=True, help="Count processor time, which suits a busy machine.")
def main(engine: str, engine_config: EngineConfig, items: int, cpu_time: bool) -> None:
    rng, clock = random.Random(0), time.process_time if cpu_time else time.perf_counter
    passes = {
        "warm_up": [LETTERS] * 2,
        "one_option": [LETTERS[:1]] * items,
        "ten_options": [LETTERS] * items,
        "ten_prefills": [(letter,) for letter in LETTERS] * items,
    }
    seconds = {}
    with open_engine(engine, engine_config) as opened:
        for name, options in passes.items():
            requests = [LikelihoodRequest(0, prompt(rng), each) for each in options]
            began = clock()
            score(opened, requests)
            seconds[name] = round(clock() - began, 2)
        found = {"engine": opened.name, **opened.describe().environment, "items": items, "seconds": seconds}
    click.echo(
        json.dumps(found | {"ten_to_one": round(seconds["ten_options"] / seconds["one_option"], 2)}, indent=2)
    )


if __name__ == "__main__":
    main()
