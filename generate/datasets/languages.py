"""Joins parallel translations of one set of questions, for the language arm."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from ...common.errors import InputError
from ...common.labels import LETTERS
from ...common.text import counted
from .items import Dataset, Item, Translation

_MOST_UNLIKE = 0.1  # of the items that two languages share; published translations have a few slips


def with_translations(datasets: Sequence[Dataset], warn: Callable[[str], None]) -> list[Dataset]:
    """The first dataset of each kind takes the others as its translations."""
    joined = {}
    for kind in ("mcq", "math"):
        if len(alike := [dataset for dataset in datasets if dataset.kind == kind]) > 1:
            joined[alike[0].name] = _joined(alike[0], alike[1:], warn)
    if not joined:
        raise InputError(
            "The language arm needs the same multiple-choice or math questions in two languages or more. "
            "Repeat --dataset, once for each, or give a sheet the columns id and language."
        )
    if any(dataset.kind == "qa" for dataset in datasets):
        warn("The language arm leaves out short answers, since they cannot be compared across languages.")
    return [joined.get(dataset.name, dataset) for dataset in datasets]


def _joined(first: Dataset, others: Sequence[Dataset], warn: Callable[[str], None]) -> Dataset:
    by_language = [_translations(first, other) for other in others]
    items, lacking = [], []
    for item in first.items:
        found = tuple(each[item.item] for each in by_language if item.item in each)
        if len(found) == len(others):
            items.append(replace(item, translations=found))
        else:
            lacking.append(item.item)
    if not items:
        raise InputError(f"No item of {first.name} is in every language. Leave some --dataset out.")
    if lacking:
        warn(
            f"{first.name} goes without {counted(len(lacking), 'item')}, such as {lacking[0]}, that another "
            "language lacks, or gives another answer or number of options."
        )
    return replace(first, items=tuple(items))


def _translations(first: Dataset, other: Dataset) -> dict[str, Translation]:
    theirs = {item.item: item for item in other.items}
    pairs = [(item, theirs[item.item]) for item in first.items if item.item in theirs]
    found = {}
    for item, twin in pairs:
        if len(twin.options) == len(item.options):
            gold, options = _in_order(twin, other.shuffles.get(item.item), first.shuffles.get(item.item))
            if gold == item.gold:
                found[item.item] = Translation(other.name, twin.question, options)
    fault, unlike = None, [item.item for item, _ in pairs if item.item not in found]
    if not pairs:
        fault = "they share no id"
    elif len(unlike) > _MOST_UNLIKE * len(pairs):
        fault = f"{len(unlike):,} of their {len(pairs):,} items, such as {unlike[0]}, differ in their answer"
    elif len(first.items) != len(other.items) and first.by_place:
        fault = f"they have {len(first.items):,} and {len(other.items):,} items, which are known by place"
    elif all(item.question == twin.question and item.options == twin.options for item, twin in pairs):
        raise InputError(f"{first.name} and {other.name} hold the same text. Give each language once.")
    if fault:
        raise InputError(
            f"The language arm takes {other.name} for a translation of {first.name}, but {fault}. "
            "Give a question the same id in each language, and its options in the same order."
        )
    return found


def _in_order(
    item: Item, shuffle: Sequence[int] | None, wanted: Sequence[int] | None
) -> tuple[str, tuple[str, ...]]:
    """The gold and options of an item that has had `shuffle`, had it had `wanted` instead."""
    if not item.options:
        return item.gold, ()
    unshuffled = range(len(item.options))
    places = [(shuffle or unshuffled).index(source) for source in wanted or unshuffled]
    return LETTERS[places.index(LETTERS.index(item.gold))], tuple(item.options[place] for place in places)
