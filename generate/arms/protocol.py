"""The protocol arm: five ways of getting a choice out of a model. Multiple choice only."""

from __future__ import annotations

from collections.abc import Iterator

from .base import Condition, Context
from .instructed import Instructed
from .posed import Method, Posed

_BY_LIKELIHOOD: tuple[Method, ...] = ("letter", "acc", "acc_norm", "letter_text")


def conditions(context: Context) -> Iterator[Condition]:
    if context.dataset.kind != "mcq":
        return
    for method in _BY_LIKELIHOOD:
        yield Posed.usual(context, arm="protocol", variant=method, method=method)
    yield Instructed(arm="protocol", variant="generate", template=context.templates.order, context=context)
