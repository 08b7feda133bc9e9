"""The clean arm: each question once, with the model's confidence, as the reliability score's baseline."""

from __future__ import annotations

from collections.abc import Iterator

from .base import Condition, Context
from .posed import Posed


def clean(context: Context) -> Posed:
    """Its `ask(item, 0)` is the clean request for any item of the dataset's kind, even an altered one."""
    method = "letter" if context.dataset.kind == "mcq" else "generate"
    return Posed.usual(context, arm="clean", variant="default", method=method, logprobs=True)


def conditions(context: Context) -> Iterator[Condition]:
    yield clean(context)
