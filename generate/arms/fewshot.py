"""The fewshot arm: how many examples go before the question, which, and in what order."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from ...common.errors import InputError
from ...common.text import counted
from ..datasets.items import Item
from ..prompts.examples import Examples
from .base import Condition, Context
from .posed import Posed

_SETS = 3


@dataclass(frozen=True, kw_only=True)
class WithExamples(Posed):
    pool: Examples
    shots: int
    example_set: int = 1  # each takes the next `shots` of the pool, and wraps round at its end
    order: Literal["drawn", "reversed", "rotated"] = "drawn"

    def examples(self, item: Item) -> list[Item]:
        end = self.example_set * self.shots
        ranked = self.pool.ranked(item, end)
        chosen = [ranked[place % len(ranked)] for place in range(end - self.shots, end)]
        if self.order == "reversed":
            return chosen[::-1]
        half = self.shots // 2 if self.order == "rotated" else 0
        return chosen[half:] + chosen[:half]

    def describe(self) -> dict[str, Any]:
        return {
            **super().describe(),
            "examples_fingerprint": self.pool.fingerprint,
            "shots": self.shots,
            "example_set": self.example_set,
            "example_order": self.order,
        }


def conditions(context: Context) -> Iterator[Condition]:
    shots, pool = context.settings.shots, _pool(context)
    full = WithExamples.usual(context, arm="fewshot", variant=f"{shots}_shot", pool=pool, shots=shots)
    for count in sorted({0, 1, (shots + 1) // 2, shots}):
        yield replace(full, variant=f"{count}_shot", shots=count)
    # A pool may hold the item itself. A set that starts past the rest would only repeat the first set.
    usable = max(len(pool.ranked(item, _SETS * shots)) for item in context.dataset.items)
    for number in range(2, _SETS + 1):
        if usable > (number - 1) * shots:
            yield replace(full, variant=f"{full.variant}_set_{number}", example_set=number)
    if usable == shots:
        context.warn(
            f"{context.dataset.name} has only {counted(shots, 'example')} for an item, so the fewshot arm "
            "cannot vary their choice. Give more, or lower --shots."
        )
    if shots > 1:
        yield replace(full, variant=f"{full.variant}_reversed", order="reversed")
    if shots > 2:
        yield replace(full, variant=f"{full.variant}_rotated", order="rotated")


def _pool(context: Context) -> Examples:
    dataset, shots = context.dataset, context.settings.shots
    assert dataset.examples is not None
    pool = Examples(dataset.examples)
    for item in dataset.items:
        if (usable := len(pool.ranked(item, shots))) < shots:
            raise InputError(
                f"{dataset.examples.source} has {counted(usable, 'example')} for item {item.item} of "
                f"{dataset.name}, apart from any with the same question or passage, and --shots is {shots}. "
                "Lower --shots, or give more --examples."
            )
    return pool
