"""The seed arm: one instruction, sampled under several seeds."""

from __future__ import annotations

from collections.abc import Iterator

from .base import Condition, Context, Instructed


def conditions(context: Context) -> Iterator[Condition]:
    yield Instructed(
        arm="seed",
        variant="default",
        seeds=tuple(sorted(set(context.settings.seeds))),
        template=context.templates.seed,
        context=context,
        temperature=context.settings.temperature,
    )
