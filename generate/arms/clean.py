"""The clean arm: each question once, with the model's confidence, as the reliability score's baseline."""

from __future__ import annotations

from collections.abc import Iterator

from .base import Condition, Context
from .posed import Posed


def clean(context: Context) -> Posed:
    """Its `ask(item, 0)` is the clean request for any item of the dataset's kind, even an altered one."""
    return Posed(
        arm="clean",
        variant="default",
        kind=context.dataset.kind,
        method="letter" if context.dataset.kind == "mcq" else "generate",
        framing=context.framing,
        max_tokens=context.settings.max_tokens,
        logprobs=True,
    )


def conditions(context: Context) -> Iterator[Condition]:
    yield clean(context)
