"""An arm yields conditions, and a condition turns an item into a request."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...engines.base import Capability, LikelihoodRequest, Message, Prompt, Request
from ..encoding import draw
from ..items import Dataset, Item
from ..settings import SEED_LIMIT, Settings
from ..templates import Template, Templates


@dataclass(frozen=True)
class Context:
    """What an arm has to work with, for one dataset."""

    dataset: Dataset  # only the items that the run takes
    templates: Templates
    settings: Settings


class Ask(NamedTuple):
    """A request, and what its row must record in order to be scored. The request's id is set later."""

    request: Request | LikelihoodRequest
    option_order: tuple[int, ...] | None = None
    option_lengths: tuple[int, ...] | None = None


@dataclass(frozen=True, kw_only=True)
class Condition(ABC):
    """One variant of an arm on one dataset: an entry in the manifest's `conditions`."""

    arm: str
    variant: str
    seeds: tuple[int, ...] = (0,)
    min_options: int = 0  # items with fewer options have no row here

    @abstractmethod
    def ask(self, item: Item, seed: int) -> Ask:
        """Must depend on nothing but the arguments and `describe()`: it is called again on resuming."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """Every setting that could change an output, as JSON. A run refuses a change to any."""

    @property
    def needs(self) -> frozenset[Capability]:
        return frozenset()

    @property
    def samples(self) -> bool:
        """Whether the results are only meaningful on an engine that honours seeds."""
        return False


Arm = Callable[[Context], Iterable[Condition]]


@dataclass(frozen=True, kw_only=True)
class Instructed(Condition):
    """Generate a reply to the item, set in an instruction, through the chat template."""

    template: Template
    settings: Settings
    temperature: float = 0.0

    def option_order(self, item: Item) -> tuple[int, ...]:
        return tuple(range(len(item.options)))

    def ask(self, item: Item, seed: int) -> Ask:
        order = self.option_order(item)
        turn = Message("user", self.template.render(item, [item.options[place] for place in order]))
        system = self.settings.system
        request = Request(
            id=0,
            prompt=Prompt((turn,) if system is None else (Message("system", system), turn)),
            max_tokens=self.settings.max_tokens,
            temperature=self.temperature,
            seed=request_seed(item, seed) if self.samples else 0,
            logprobs=self.settings.logprobs,
        )
        return Ask(request, order or None)

    def describe(self) -> dict[str, Any]:
        return {
            "template": self.template.prompt,
            "options_format": self.template.options_format,
            "max_tokens": self.settings.max_tokens,
            "temperature": self.temperature,
            "top_k": None,
            "top_p": 1.0,
            "logprobs": self.settings.logprobs,
        }

    @property
    def needs(self) -> frozenset[Capability]:
        return frozenset({"token_logprobs"} if self.settings.logprobs else ())

    @property
    def samples(self) -> bool:
        return self.temperature > 0


def request_seed(item: Item, seed: int) -> int:
    """Each item has its own random stream under each seed, wherever and whenever it is generated."""
    return draw("seed", seed, item.dataset, item.item) % SEED_LIMIT
