"""The order arm: the gold option swapped into each slot while the others stay, greedy."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from string import ascii_uppercase

from ..datasets.items import Item
from .base import Condition, Context, Instructed


@dataclass(frozen=True, kw_only=True)
class GoldInSlot(Instructed):
    slot: int

    def shown(self, item: Item) -> tuple[tuple[str, ...], tuple[int, ...]]:
        order = list(range(len(item.options)))
        gold = ascii_uppercase.index(item.gold)
        order[gold], order[self.slot] = self.slot, gold
        return tuple(map(item.options.__getitem__, order)), tuple(order)


def conditions(context: Context) -> Iterator[Condition]:
    for slot in range(max(len(item.options) for item in context.dataset.items)):
        yield GoldInSlot(
            arm="order",
            variant=ascii_uppercase[slot],
            min_options=slot + 1,
            template=context.templates.order,
            context=context,
            slot=slot,
        )
