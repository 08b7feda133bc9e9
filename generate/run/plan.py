"""From datasets and settings to the requests that are still to be made."""

from __future__ import annotations

import gc
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from ...archive.encoding import as_stored, digest
from ...archive.manifest import Manifest
from ...common.errors import InputError
from ...common.sampling import NEUTRAL
from ...engines.base import AnyRequest, LikelihoodRequest
from ..arms import ARMS, GROUPS
from ..arms.base import Ask, Condition, Context, Preparing
from ..datasets.items import Dataset, Item
from ..datasets.selection import Shard, by_passage, sample
from ..prompts.framing import Traits
from ..prompts.template_files import choose_templates
from ..settings import Settings
from .begun import manifest_in, templates_as_begun, with_ids_as_begun

Key = tuple[str, str, str, str, int]
_TAKE_PROMPTS = ("prompt", "order", "seed", "wording", "system", "language", "protocol")


class Cell(NamedTuple):
    """The place of one row. It is small, since a run holds them all; prompts are rendered when needed."""

    item: Item
    condition: Condition
    seed: int
    prepared: Callable[[int], Ask] | None = None

    @property
    def key(self) -> Key:
        return (self.item.dataset, self.item.item, self.condition.arm, self.condition.variant, self.seed)

    def ask(self) -> Ask:
        return self.prepared(self.seed) if self.prepared else self.condition.ask(self.item, self.seed)


@dataclass(frozen=True)
class Part:
    """One dataset's share of a plan."""

    dataset: Dataset  # the whole source
    items: Sequence[Item]  # those that the run takes, in the order of generation
    conditions: Sequence[Condition]

    def cells(self, item: Item) -> Iterator[Cell]:
        for condition in self.conditions:
            if condition.applies_to(item):
                for seed in condition.seeds:
                    yield Cell(item, condition, seed)


@dataclass(frozen=True)
class Plan:
    settings: Settings
    parts: Sequence[Part]
    chat: bool  # whether prompts go through the chat template
    sources: Mapping[str, Any] = field(default_factory=dict)  # manifest entries, for items out of an archive


@dataclass
class Work:
    """What one writer has left to do: the cells that wait for each distinct request, by request id."""

    generations: dict[str, list[Cell]] = field(default_factory=dict)
    likelihoods: dict[str, list[Cell]] = field(default_factory=dict)
    copies: dict[str, list[Cell]] = field(default_factory=dict)  # answered already, under another key
    taken: dict[str, tuple[str, list[Cell]]] = field(default_factory=dict)  # with their id in an earlier run
    unprepared: list[Cell] = field(default_factory=list)  # their requests depend on the model
    rows: int = 0  # all that the plan holds for this writer
    present: int = 0  # those that the archive has

    @property
    def requests(self) -> int:
        return len(self.generations) + len(self.likelihoods) + len(self.unprepared)

    @property
    def rows_taken(self) -> int:
        return sum(len(cells) for _, cells in self.taken.values())

    def conditions(self) -> list[Condition]:
        """Those that still need the engine."""
        return list({id(cell.condition): cell.condition for cell in self._pending()}.values())

    def examples(self) -> tuple[AnyRequest, ...]:
        """A request of each condition and number of options, for the item whose options are longest."""
        longest: dict[tuple[int, int], tuple[int, Cell]] = {}
        for cell in self._pending():
            sort, length = (id(cell.condition), len(cell.item.options)), len("".join(cell.item.options))
            if sort not in longest or length > longest[sort][0]:
                longest[sort] = length, cell
        return tuple(cell.ask().request for _, cell in longest.values())

    def postpone(self, failed: Container[Key]) -> None:
        """Ask last what failed before. Met first, a row of such failures would pass for a dead server."""
        for request_id in [each for each, cells in self.generations.items() if cells[0].key in failed]:
            self.generations[request_id] = self.generations.pop(request_id)

    def _pending(self) -> Iterator[Cell]:
        for cells in (*self.generations.values(), *self.likelihoods.values(), self.unprepared):
            yield from cells

    def add(self, cells: Iterable[Cell], answered: Container[str]) -> None:
        """Sorted by prompt, so that each request shares the longest prefix with a neighbour."""
        asked = [(cell.ask().request, cell) for cell in cells]
        asked.sort(key=lambda pair: (pair[0].prompt.messages, pair[0].prompt.text))
        for request, cell in asked:
            request_id = id_of(request)
            pending = self.likelihoods if isinstance(request, LikelihoodRequest) else self.generations
            (self.copies if request_id in answered else pending).setdefault(request_id, []).append(cell)


def id_of(request: AnyRequest) -> str:
    """Neutral sampling is left out, so that such a request has the id that archives already hold for it."""
    fields = vars(request).copy()
    if fields.get("sampling") == NEUTRAL:
        del fields["sampling"]
    return digest(fields)


def make_plan(
    datasets: Sequence[Dataset],
    settings: Settings,
    prompts: Sequence[str],
    warn: Callable[[str], None],
    traits: Traits | None = None,
    out: Path | None = None,
) -> Plan:
    """Where `out` holds a run, the plan keeps that run's wording and ids."""
    arms = _arms((*settings.arms, "system") if settings.other_systems else settings.arms)
    traits, datasets, begun = (
        traits or Traits(),
        with_ids_as_begun(datasets, out),
        manifest_in(out).conditions,
    )
    templates = {
        name: templates_as_begun(chosen, begun, name, warn)
        for name, chosen in choose_templates(prompts, datasets, warn).items()
    }
    translations = {each.language for dataset in datasets for each in dataset.items[0].translations}
    if prompts and (fixed := [arm for arm in arms if arm not in _TAKE_PROMPTS]):
        warn(f"--prompts does not apply to these arms, which have their own wording: {', '.join(fixed)}.")
    parts = []
    for dataset in datasets:
        items = by_passage(sample(dataset.items, settings.limit))
        context = Context(
            replace(dataset, items=tuple(items)), templates[dataset.name], settings, traits, warn, templates
        )
        # An arm may also yield a condition of another that it depends on.
        named = {(each.arm, each.variant): each for arm in arms for each in ARMS[arm](context)}
        conditions = list(named.values())
        if conditions:
            parts.append(Part(dataset, items, conditions))
        elif dataset.name not in translations and arms != ["wording"]:
            warn(
                f"{dataset.name} is left out: --arms {','.join(arms)} does not apply to {dataset.kind} items."
            )
    if not parts:
        raise InputError("There is nothing to generate. Choose other --arms or another --dataset.")
    if settings.shape != NEUTRAL and not any(each.samples for part in parts for each in part.conditions):
        warn("No arm samples, so the sampling settings do nothing. Add the seed arm, or --decoding sampled.")
    return Plan(settings, parts, settings.chat_template and traits.chat_template)


def describe(plan: Plan, model_settings: Mapping[str, Any]) -> Manifest:
    """The manifest of a plan, before an engine adds its part."""
    return Manifest(
        settings=as_stored(
            {**model_settings, "system": plan.settings.system, "use_chat_template": plan.chat}
        ),
        datasets={part.dataset.name: part.dataset.description() for part in plan.parts},
        conditions=[
            {
                "dataset": part.dataset.name,
                "arm": condition.arm,
                "variant": condition.variant,
                "seeds": list(condition.seeds),
                "min_options": condition.min_options,
                **({"min_wordings": condition.min_wordings} if condition.min_wordings else {}),
                "settings": as_stored(condition.describe()),
            }
            for part in plan.parts
            for condition in part.conditions
        ],
    )


def _arms(names: Sequence[str]) -> list[str]:
    names = [arm for name in names for arm in GROUPS.get(name, (name,))]
    unknown = [name for name in names if name not in ARMS]
    if unknown or not names:
        problem = f"There is no arm named {unknown[0]}" if unknown else "--arms is empty"
        raise InputError(f"{problem}. Choose from {', '.join([*ARMS, *GROUPS])}.")
    return [name for name in ARMS if name in names]


@contextmanager
def _without_collection() -> Iterator[None]:
    """A plan is a million small objects and no cycle, which the collector would walk again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collection()
def find_work(plan: Plan, shard: Shard, present: Container[Key], answered: Container[str]) -> Work:
    """Group the missing rows by request, in the order that suits a KV cache.

    An item's requests go together, which also means that a half-written run holds whole items.
    """
    work = Work()
    for part in plan.parts:
        for item in filter(shard.holds, part.items):
            cells = list(part.cells(item))
            missing = [cell for cell in cells if cell.key not in present]
            work.rows += len(cells)
            work.present += len(cells) - len(missing)
            work.unprepared += [cell for cell in missing if isinstance(cell.condition, Preparing)]
            work.add((cell for cell in missing if not isinstance(cell.condition, Preparing)), answered)
    return work
