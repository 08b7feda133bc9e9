"""The dropout arm: the clean question scored again in several Monte Carlo dropout passes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ...common.errors import SteadyError
from ...engines.base import Capability, Engine, LikelihoodRequest, Prompt
from ..datasets.items import Item
from ..prompts.framing import delimiter
from .base import Ask, Condition, Context, Prepared, Preparing, Workbench, request_seed
from .posed import Posed, clean

_PROBE = LikelihoodRequest(
    0, Prompt(text="The seasons of the year are"), (" spring, summer, autumn and winter.",)
)
_LEAST_CHANGE = 1e-5  # in log-probability; rounding can give less


@dataclass(frozen=True, kw_only=True)
class Dropout(Preparing):
    """Multiple choice scores the options. Other kinds score the clean response, token by token."""

    clean: Posed
    rate: float

    def ask(self, item: Item, seed: int) -> Ask:
        ask = self.clean.ask(item, 0)
        if isinstance(ask.request, LikelihoodRequest):
            return ask._replace(
                request=replace(ask.request, dropout=self.rate, seed=request_seed(item, seed))
            )
        return Ask(LikelihoodRequest(0, ask.request.prompt, ()))

    def check(self, items: Sequence[Item], engine: Engine) -> None:
        scores = []
        for seed in (1, 2):  # apart, so that the passes can differ in nothing but their masks
            (result,) = engine.loglikelihood([replace(_PROBE, dropout=self.rate, seed=seed)])
            if result.logprobs is None:
                raise SteadyError(f"A trial of dropout failed: {result.error or result.finish_reason}")
            scores.append(result.logprobs[0])
        if not abs(scores[0] - scores[1]) > _LEAST_CHANGE:
            raise SteadyError(
                "Two dropout passes gave the same log-probability, so their variance would mean nothing. "
                "Nothing was generated. Raise --dropout-rate, or leave the dropout arm out."
            )

    def prepare(self, items: Sequence[Item], bench: Workbench) -> Sequence[Prepared]:
        if self.clean.scored:
            return [partial(self.ask, item) for item in items]
        rows = [bench.stored(self.clean.ask(item, 0)) for item in items]
        return [
            "The clean arm has no response to score." if row is None else partial(self._rescore, item, row)
            for item, row in zip(items, rows, strict=True)
        ]

    def describe(self) -> dict[str, Any]:
        return {**self.clean.describe(), "dropout_rate": self.rate}

    @property
    def needs(self) -> frozenset[Capability]:
        return frozenset({"dropout", "loglikelihood", "raw_text"})

    def _rescore(self, item: Item, row: Mapping[str, Any], seed: int) -> Ask:
        ask, response = self.clean.ask(item, 0), row.get("response") or ""
        if not response.strip():
            return ask  # there is nothing to score, so each pass repeats the clean row
        prompt = ask.request.prompt
        # SentencePiece tokenizers drop the space that opens a response.
        text = delimiter(prompt) + response if response[0].isalnum() else response
        request = LikelihoodRequest(0, prompt, (text,), self.rate, request_seed(item, seed))
        return Ask(request, extra={"response": response, "finish_reason": row["finish_reason"]})


def conditions(context: Context) -> Iterator[Condition]:
    baseline, settings = clean(context), context.settings
    if not baseline.scored:
        yield baseline
    yield Dropout(
        arm="dropout",
        variant="default",
        seeds=tuple(range(1, settings.dropout_passes + 1)),
        clean=baseline,
        rate=settings.dropout_rate,
    )
