"""An arm yields conditions, and a condition turns an item into a request."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from ...archive.encoding import draw
from ...engines.base import Capability, Engine, LikelihoodRequest, Request
from ..datasets.items import Dataset, Item
from ..prompts.framing import Framing, Traits
from ..prompts.templates import Templates
from ..reporter import Reporter
from ..settings import SEED_LIMIT, Settings


@dataclass(frozen=True)
class Context:
    """What an arm has to work with, for one dataset."""

    dataset: Dataset  # only the items that the run takes
    templates: Templates
    settings: Settings
    traits: Traits
    warn: Callable[[str], None]
    all_templates: Mapping[str, Templates] = field(default_factory=dict)  # by dataset, for translations

    @cached_property
    def framing(self) -> Framing:
        return Framing(self.settings.chat_template and self.traits.chat_template, self.settings.system)


class Ask(NamedTuple):
    """A request, and what its row must record in order to be scored. The request's id is set later."""

    request: Request | LikelihoodRequest
    option_order: tuple[int, ...] | None = None
    option_lengths: tuple[int, ...] | None = None
    option_labels: tuple[str, ...] | None = None
    extra: Mapping[str, Any] | None = None  # further keys of the row


@dataclass(frozen=True, kw_only=True)
class Condition(ABC):
    """One variant of an arm on one dataset: an entry in the manifest's `conditions`."""

    arm: str
    variant: str
    seeds: tuple[int, ...] = (0,)
    min_options: int = 0  # items with fewer options have no row here
    min_wordings: int = 0  # nor do those with fewer wordings, the original included

    def applies_to(self, item: Item) -> bool:
        return item.has(self.min_options, self.min_wordings)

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


@dataclass(frozen=True)
class Workbench:
    """What a condition can use once the model is loaded."""

    engine: Engine
    out: Path  # the run's folder
    reporter: Reporter
    stored: Callable[[Ask], Mapping[str, Any] | None]  # the row of a request that needed no preparing


# For one item: its request under each seed, or the reason why it failed.
Prepared = Callable[[int], Ask] | str


@dataclass(frozen=True, kw_only=True)
class Preparing(Condition):
    """A condition whose requests are known only once the model is loaded. It runs after all the others.

    `ask` gives a request of about the right size, for `--dry-run`.
    """

    chunk: ClassVar[int] = 64  # items prepared at a time; their rows are written before the next

    def ready(self, items: Sequence[Item], out: Path, reporter: Reporter) -> AbstractContextManager[None]:
        """Entered with the pending items before the model loads, and left after the last row."""
        return nullcontext()

    def check(self, items: Sequence[Item], engine: Engine) -> None:
        """Raise if the work would be wasted. Called with the pending items before any row is written."""

    @abstractmethod
    def prepare(self, items: Sequence[Item], bench: Workbench) -> Sequence[Prepared]:
        """One for each item, in order. Only items of this shard that lack a row are given."""


Arm = Callable[[Context], Iterable[Condition]]


def request_seed(item: Item, seed: int) -> int:
    """Each item has its own random stream under each seed, wherever and whenever it is generated."""
    return draw("seed", seed, item.dataset, item.item) % SEED_LIMIT
