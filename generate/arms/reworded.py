"""The arms that vary the user's own texts: wording, system and language. Each uses instruction 0."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ...common.errors import InputError
from ..datasets.items import Item
from .base import Ask, Condition, Context
from .instructed import Instructed


@dataclass(frozen=True, kw_only=True)
class Reworded(Instructed):
    def ask(self, item: Item, seed: int) -> Ask:
        question = (item.question, *item.wordings)[self.min_wordings - 1]
        return super().ask(replace(item, question=question), seed)._replace(extra={"question": question})


@dataclass(frozen=True, kw_only=True)
class Translated(Instructed):
    def ask(self, item: Item, seed: int) -> Ask:
        text = next((each for each in item.translations if each.language == self.variant), None)
        if text is None:
            return super().ask(item, seed)
        ask = super().ask(replace(item, question=text.question, options=text.options), seed)
        return ask._replace(
            extra={"question": text.question} | ({"options": text.options} if text.options else {})
        )


@dataclass(frozen=True, kw_only=True)
class UnderSystem(Instructed):
    def describe(self) -> dict[str, Any]:
        return {**super().describe(), "system": self.context.settings.system}


def wording(context: Context) -> Iterator[Condition]:
    """The original as variant 0, then each further wording of the items that have so many."""
    most = max(len(item.wordings) for item in context.dataset.items)
    if not most:
        context.warn(
            f"The wording arm leaves out {context.dataset.name}, whose items here have one wording each. "
            "Add columns paraphrase_1, paraphrase_2 and so on, or name yours: --map paraphrases=ONE,TWO."
        )
        return
    template = context.templates.order
    for number in range(most + 1):
        yield Reworded(
            arm="wording", variant=str(number), min_wordings=number + 1, template=template, context=context
        )


def system(context: Context) -> Iterator[Condition]:
    """Each system message in turn. The other arms have the first."""
    settings = context.settings
    if not settings.other_systems:
        raise InputError("The system arm needs --system twice or more. --system '' stands for no message.")
    for number, message in enumerate((settings.system, *settings.other_systems)):
        under = replace(context, settings=replace(settings, system=message, other_systems=()))
        yield UnderSystem(arm="system", variant=str(number), template=context.templates.order, context=under)


def language(context: Context) -> Iterator[Condition]:
    """A dataset and its translations, each under its own name and in its own instruction."""
    translations = context.dataset.items[0].translations
    for name in (context.dataset.name, *(each.language for each in translations)) if translations else ():
        template = context.all_templates.get(name, context.templates).order
        yield Translated(arm="language", variant=name, template=template, context=context)
