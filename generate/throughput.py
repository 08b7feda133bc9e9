"""What planning and archiving cost: the same requests through a whole run, and straight into the engine."""

from __future__ import annotations

import json
import random
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..common.errors import SteadyError
from ..engines.base import Completion, Engine, EngineInfo, Prompt, Request
from .api import generate

_ITEMS = (1, 4, 16, 64, 256)  # of 19 requests each; a server may charge, and gets the first two
_ENOUGH_SECONDS = 10.0
_MAX_TOKENS = 64


class _Meter(Engine):
    """Counts what passes. Each pass opens its prompts with its own number, so that none finds them cached."""

    def __init__(self, engine: Engine, number: int) -> None:
        self.name, self.capabilities = engine.name, engine.capabilities
        self._engine, self._tag = engine, f"({number}) "
        self.requests: list[Request] = []
        self._tokens: list[int | None] = []
        self._began = time.perf_counter()

    def describe(self) -> EngineInfo:
        return self._engine.describe()

    def generate(self, requests: Iterable[Request]) -> Iterator[Completion]:
        for result in self._engine.generate(map(self._tagged, requests)):
            if result.text is None:
                raise SteadyError(
                    f"A request failed while being timed: {result.error or result.finish_reason}"
                )
            self._tokens.append(result.completion_tokens)
            yield result

    def close(self) -> None:
        pass

    def reading(self) -> dict[str, Any]:
        seconds = time.perf_counter() - self._began
        tokens = None if None in self._tokens else sum(filter(None, self._tokens))
        rate = tokens and round(tokens / seconds, 1)
        return {"seconds": round(seconds, 3), "tokens": tokens, "tokens_per_second": rate}

    def _tagged(self, request: Request) -> Request:
        self.requests.append(request)
        if not request.prompt.messages:
            return replace(request, prompt=Prompt(text=self._tag + request.prompt.text))
        first, *others = request.prompt.messages
        messages = first._replace(content=self._tag + first.content), *others
        return replace(request, prompt=replace(request.prompt, messages=messages))


def measure_throughput(engine: Engine) -> dict[str, Any]:
    """On the prompt and order arms of made-up sums, as many as take some seconds."""
    for turn, items in enumerate(_ITEMS if engine.is_local else _ITEMS[:2]):
        with tempfile.TemporaryDirectory() as scratch:
            questions = _write_sums(Path(scratch) / "sums.jsonl", items)
            run = _Meter(engine, 2 * turn)
            generate(
                run,
                questions,
                Path(scratch) / "run",
                arms="prompt,order",
                max_tokens=_MAX_TOKENS,
                progress=False,
            )
            with_pipeline = run.reading()
        if with_pipeline["seconds"] >= _ENOUGH_SECONDS:
            break
    bare = _Meter(engine, 2 * turn + 1)
    for _ in bare.generate(run.requests):
        pass
    return {
        "requests": len(run.requests),
        "max_tokens": _MAX_TOKENS,
        "engine_alone": bare.reading(),
        "with_pipeline": with_pipeline,
    }


def _write_sums(path: Path, count: int) -> Path:
    lines = []
    for number in range(count):
        terms = random.Random(number).sample(range(100, 1000), 6)
        question = f"Work step by step. What is {' + '.join(map(str, terms))}?"
        options = [str(sum(terms) + 7 * (place - number % 10)) for place in range(10)]
        lines.append(
            json.dumps({"question": question, "options": options, "answer": "ABCDEFGHIJ"[number % 10]})
        )
    path.write_text("\n".join(lines))
    return path
