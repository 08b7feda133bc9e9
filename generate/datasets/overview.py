"""What steady understood of a dataset, for `steady datasets`."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from ...common.text import counted
from .golds import gold_text, has_labels
from .items import Dataset, Item
from .own_answers import plain


@dataclass(frozen=True)
class Overview:
    name: str
    kind: str
    source: str
    items: int
    categories: dict[str, int]
    clusters: int
    options: dict[str, int]  # items, by their number of options
    wordings: dict[str, int]  # and of wordings, the original included
    golds: dict[str, int]  # by letter
    labels: dict[str, int]  # by the right option's text, where every item has the same options
    shuffled: bool
    with_aliases: int
    unanswerable: int
    faults: list[str]


def overview(dataset: Dataset) -> Overview:
    items = dataset.items
    return Overview(
        name=dataset.name,
        kind=dataset.kind,
        source=dataset.source,
        items=len(items),
        categories=dict(Counter(item.category for item in items if item.category).most_common()),
        clusters=len({item.cluster for item in items if item.cluster}),
        options=_by_number(Counter(len(item.options) for item in items if item.options)),
        wordings=_by_number(Counter(1 + len(item.wordings) for item in items)),
        golds=dict(sorted(Counter(item.gold for item in items if item.options).items())),
        labels=dict(Counter(map(gold_text, items)).most_common()) if has_labels(items) else {},
        shuffled=bool(dataset.shuffles),
        with_aliases=sum(bool(item.aliases) for item in items),
        unanswerable=sum(not item.gold for item in items),
        faults=list(faults(dataset)),
    )


def _by_number(counts: Counter[int]) -> dict[str, int]:
    return {str(number): counts[number] for number in sorted(counts)}


def faults(dataset: Dataset) -> Iterator[str]:
    """What lets the items load, yet weakens a score."""
    asked: dict[tuple[str, frozenset[str]], list[Item]] = defaultdict(list)
    for item in dataset.items:
        asked[plain(item.question), frozenset(item.options)].append(item)
    repeated = [group for group in asked.values() if len(group) > 1]
    clashing = [g for g in repeated if len({gold_text(i) if i.options else plain(i.gold) for i in g}) > 1]
    for groups, problem in ((repeated, "asked more than once"), (clashing, "repeated with another answer")):
        if groups:
            pair = " and ".join(item.item for item in groups[0][:2])
            yield f"{counted(len(groups), 'question')} {problem}, as in items {pair}."
    if doubled := [item.item for item in dataset.items if len({*item.options}) < len(item.options)]:
        yield f"{counted(len(doubled), 'item')} with an option listed twice, such as {doubled[0]}."
