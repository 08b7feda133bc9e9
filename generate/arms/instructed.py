"""SCORE's arms, which set a question in an instruction: prompt, order and seed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from string import ascii_uppercase
from typing import Any

from ...common.sampling import NEUTRAL, Sampling
from ...engines.base import Capability, Request
from ..datasets.items import Item
from ..prompts.framing import Framing
from ..prompts.templates import Template
from .base import Ask, Condition, Context, request_seed


@dataclass(frozen=True, kw_only=True)
class Instructed(Condition):
    """Generate a reply to the item, set in an instruction, through the chat template if there is one."""

    template: Template
    context: Context

    @cached_property
    def framing(self) -> Framing:
        usual = self.context.framing
        return usual if self.template.english else replace(usual, own_heading=self.template.heading)

    def shown(self, item: Item) -> tuple[tuple[str, ...], tuple[int, ...]]:
        """The options as they are shown, and each one's place in the original order."""
        return item.options, tuple(range(len(item.options)))

    def ask(self, item: Item, seed: int) -> Ask:
        options, order = self.shown(item)
        framing, settings = self.framing, self.context.settings
        request = Request(
            id=0,
            prompt=framing.prompt(self.template.render(item, options)),
            max_tokens=settings.max_tokens,
            temperature=self.temperature,
            seed=request_seed(item, seed) if self.samples else 0,
            stop=framing.stop(item.kind),
            logprobs=settings.logprobs,
            sampling=self.sampling,
        )
        return Ask(request, order or None)

    def describe(self) -> dict[str, Any]:
        stop = self.framing.stop(self.context.dataset.kind)
        return {
            "template": self.template.prompt,
            "options_format": self.template.options_format,
            **({} if self.template.english else {"english": False}),
            "max_tokens": self.context.settings.max_tokens,
            "temperature": self.temperature,
            "top_k": None,
            "top_p": 1.0,
            **self.sampling.changed(),
            "logprobs": self.context.settings.logprobs,
            **({"stop": stop} if stop else {}),
        }

    @property
    def needs(self) -> frozenset[Capability]:
        logprobs = self.context.settings.logprobs
        return self.context.framing.needs | frozenset({"token_logprobs"} if logprobs else ())

    @property
    def samples(self) -> bool:
        return self.arm == "seed" or self.context.settings.decoding == "sampled"

    @property
    def temperature(self) -> float:
        return self.context.settings.heat if self.samples else 0.0

    @property
    def sampling(self) -> Sampling:
        return self.context.settings.shape if self.samples else NEUTRAL


@dataclass(frozen=True, kw_only=True)
class GoldInSlot(Instructed):
    slot: int

    def shown(self, item: Item) -> tuple[tuple[str, ...], tuple[int, ...]]:
        order = list(range(len(item.options)))
        gold = ascii_uppercase.index(item.gold)
        order[gold], order[self.slot] = self.slot, gold
        return tuple(map(item.options.__getitem__, order)), tuple(order)


def prompt(context: Context) -> Iterator[Condition]:
    """Equivalent instructions, greedy."""
    for index, template in enumerate(context.templates.variants):
        yield Instructed(arm="prompt", variant=str(index), template=template, context=context)


def order(context: Context) -> Iterator[Condition]:
    """The gold option swapped into each slot while the others stay, greedy."""
    for slot in range(max(len(item.options) for item in context.dataset.items)):
        yield GoldInSlot(
            arm="order",
            variant=ascii_uppercase[slot],
            min_options=slot + 1,
            template=context.templates.order,
            context=context,
            slot=slot,
        )


def seed(context: Context) -> Iterator[Condition]:
    """One instruction, sampled under several seeds."""
    yield Instructed(
        arm="seed",
        variant="default",
        seeds=tuple(sorted(set(context.settings.seeds))),
        template=context.templates.seed,
        context=context,
    )
