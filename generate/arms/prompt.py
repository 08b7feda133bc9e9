"""The prompt arm: equivalent instructions, greedy."""

from __future__ import annotations

from collections.abc import Iterator

from .base import Condition, Context, Instructed


def conditions(context: Context) -> Iterator[Condition]:
    for index, template in enumerate(context.templates.variants):
        yield Instructed(arm="prompt", variant=str(index), template=template, context=context)
