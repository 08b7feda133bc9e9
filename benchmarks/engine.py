"""Time the transformers engine against plain batched `generate`, on requests shaped like SCORE's.

    python benchmarks/engine.py --model HuggingFaceTB/SmolLM2-135M-Instruct --items 2 --max-tokens 32
    python benchmarks/engine.py --random-weights 1b --items 64 --max-tokens 1024 --batch-sizes 256,512

Each item is asked under ten instructions, in ten option orders and with five seeds. The baseline
gets the same requests, longest prompt first, and its best batch size counts. Loading is not timed.
Random weights never end an answer, so each request then gets a length of its own, on both sides.
"""

from __future__ import annotations

import json
import random
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click
import torch
from transformers import AutoModelForCausalLM, GenerationConfig

from steady_eval.engines.adapters.transformers import TransformersEngine
from steady_eval.engines.base import EngineConfig, Message, Prompt, Request
from steady_eval.engines.chat import ChatTokenizer

SHAPES = {  # hidden size, feed-forward size, layers, heads, key-value heads, vocabulary
    "135m": (576, 1536, 30, 9, 3, 49152),
    "1b": (2048, 8192, 16, 32, 8, 128256),
}
FIELDS = "hidden_size intermediate_size num_hidden_layers num_attention_heads num_key_value_heads vocab_size"
# Each is one token, in real vocabularies and in the random model's.
WORDS = (
    "the following question of these options is best answer what capital this problem step and your letter"
)


def workload(items: int, max_tokens: int) -> list[Request]:
    rng = random.Random(0)

    def words(low: int, high: int) -> str:
        return " ".join(rng.choices(WORDS.split(), k=rng.randint(low, high)))

    instructions = [(words(15, 45), words(5, 20)) for _ in range(10)]

    def prompt(instruction: int, question: str, options: Sequence[str]) -> Prompt:
        opening, closing = instructions[instruction]
        listed = "\n".join(f"{letter}. {text}" for letter, text in zip("ABCDEFGHIJ", options, strict=True))
        return Prompt((Message("user", f"{opening}\n{question}\n{listed}\n{closing}"),))

    requests = []
    for item in range(items):
        question, options = words(20, 130), [words(2, 12) for _ in range(10)]
        asked = [(prompt(instruction, question, options), 0.0, 0) for instruction in range(10)]
        for slot in range(1, 10):  # the tenth order is the original, which has been asked
            swapped = list(options)
            swapped[0], swapped[slot] = swapped[slot], swapped[0]
            asked.append((prompt(0, question, swapped), 0.0, 0))
        asked += [(prompt(0, question, options), 0.7, 5 * item + seed) for seed in range(5)]
        requests += [Request(0, text, max_tokens, temperature, seed) for text, temperature, seed in asked]
    return [replace(request, id=number) for number, request in enumerate(requests)]


def with_own_lengths(requests: Sequence[Request]) -> list[Request]:
    """Log-normal lengths, with a median of a quarter of the limit; one in 25 reaches the limit."""
    rng = random.Random(1)
    shares = [min(1.0, rng.lognormvariate(0, 0.8) / 4) for _ in requests]
    return [
        replace(r, max_tokens=max(1, int(r.max_tokens * s))) for r, s in zip(requests, shares, strict=True)
    ]


def save_random_model(shape: str, folder: Path) -> str:
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from support.tiny_model import tiny_model

    sizes = dict(zip(FIELDS.split(), SHAPES[shape], strict=True))
    with torch.device("cuda" if torch.cuda.is_available() else "cpu"):
        return str(tiny_model(folder, initializer_range=0.02, tie_word_embeddings=True, **sizes))


def run_engine(engine: TransformersEngine, requests: Sequence[Request]) -> dict[int, tuple[int, ...]]:
    tokens = {}
    for result in engine.generate(requests):
        if result.token_ids is None:
            raise click.ClickException(f"Request {result.id} failed: {result.error or result.finish_reason}")
        tokens[result.id] = result.token_ids
    return tokens


def run_baseline(
    model: Any, chat: ChatTokenizer, batch_size: int, requests: Sequence[Request]
) -> dict[int, tuple[int, ...]]:
    tokens = {}
    for temperature in {request.temperature for request in requests}:
        group = [(chat.encode(r.prompt), r) for r in requests if r.temperature == temperature]
        group.sort(key=lambda pair: -len(pair[0]))
        for start in range(0, len(group), batch_size):
            tokens.update(generate_batch(model, chat, group[start : start + batch_size], temperature))
    return tokens


def generate_batch(
    model: Any, chat: ChatTokenizer, batch: Sequence[tuple[list[int], Request]], temperature: float
) -> dict[int, tuple[int, ...]]:
    tensor, width, ends = (
        partial(torch.tensor, device=model.device),
        len(batch[0][0]),
        list(chat.end_token_ids),
    )
    limits = tensor([width + request.max_tokens for _, request in batch])
    output = model.generate(
        tensor([ends[:1] * (width - len(ids)) + ids for ids, _ in batch]),
        attention_mask=tensor([[0] * (width - len(ids)) + [1] * len(ids) for ids, _ in batch]),
        max_new_tokens=max(request.max_tokens for _, request in batch),
        stopping_criteria=[lambda ids, *_, **__: limits <= ids.shape[1]],
        eos_token_id=ends,
        pad_token_id=ends[0],
        **({"do_sample": True, "temperature": temperature, "top_k": 0} if temperature else {}),
    )
    rows = zip(batch, output[:, width:].tolist(), strict=True)
    return {request.id: tuple(token for token in row if token not in ends) for (_, request), row in rows}


def timed(
    run: Callable[[Sequence[Request]], dict[int, tuple[int, ...]]],
    requests: Sequence[Request],
    clock: Callable[[], float],
) -> tuple[float, dict[int, tuple[int, ...]]]:
    run([replace(request, max_tokens=2) for request in (requests[0], requests[-1])])  # warm up
    started = clock()
    tokens = run(requests)
    return round(clock() - started, 2), tokens


def compare(
    model: str, requests: Sequence[Request], batch_sizes: Sequence[int], clock: Callable[[], float]
) -> dict[str, Any]:
    config = EngineConfig(model)
    with TransformersEngine(config) as engine:
        info = engine.describe()
        seconds, tokens = timed(partial(run_engine, engine), requests, clock)
    click.echo(f"engine: {seconds} s", err=True)
    plain = AutoModelForCausalLM.from_pretrained(model, dtype=info.identity["dtype"])
    plain.to("cuda" if torch.cuda.is_available() else "cpu").generation_config = GenerationConfig()
    torch.backends.cuda.enable_cudnn_sdp(False)  # as in the engine: it plans anew for every length
    baseline = {}
    for size in batch_sizes:
        baseline[size], expected = timed(
            partial(run_baseline, plain, ChatTokenizer(config), size), requests, clock
        )
        click.echo(f"generate, batch size {size}: {baseline[size]} s", err=True)
    greedy = [request.id for request in requests if not request.temperature]
    return {
        **info.environment,
        "dtype": info.identity["dtype"],
        "requests": len(requests),
        "engine_tokens": sum(map(len, tokens.values())),
        "generate_tokens": sum(map(len, expected.values())),
        "same_greedy_text": sum(tokens[number] == expected[number] for number in greedy) / len(greedy),
        "engine_seconds": seconds,
        "generate_seconds": baseline,
        "speedup": round(min(baseline.values()) / seconds, 2),
    }


@click.command(help=__doc__)
@click.option("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", show_default=True)
@click.option("--random-weights", type=click.Choice(list(SHAPES)), help="A Llama of this size, not --model.")
@click.option("--items", default=2, show_default=True)
@click.option("--max-tokens", default=32, show_default=True)
@click.option("--batch-sizes", default="8,16,32", show_default=True, help="Those that the baseline tries.")
@click.option("--cpu-time", is_flag=True, help="Count processor time, which suits a busy machine.")
def main(
    model: str, random_weights: str | None, items: int, max_tokens: int, batch_sizes: str, cpu_time: bool
) -> None:
    requests = workload(items, max_tokens)
    with tempfile.TemporaryDirectory() as folder:
        if random_weights:
            model, requests = save_random_model(random_weights, Path(folder)), with_own_lengths(requests)
        sizes = [int(size) for size in batch_sizes.split(",")]
        result = compare(model, requests, sizes, time.process_time if cpu_time else time.perf_counter)
    click.echo(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
