"""Where the right options lie, and shuffling them out of a rut."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import replace

from ...archive.encoding import draw
from ...common.labels import LETTERS
from ...common.text import counted
from .items import Dataset, Item

_CHANCE = 0.01  # that a fair dataset gets a warning, at most
_LEAST_EXCESS = 0.1  # of a slot's share over its fair one; in a large benchmark, less is real but harmless
_LEAST_LABEL_EXCESS = 0.2
_ABOVE = re.compile(r"(?i)\b(all|none|both|neither|either) of (the )?(above|these)\b")
_LETTER = r"\(?[A-H]\)?"
_NAMES_LETTERS = re.compile(
    rf"(?i:(both|only|either|neither|options?|answers?) )?{_LETTER}((,|,? (and|or|nor|&)) {_LETTER})+"
    r"( only| are \w+)?\.?"
)


def shuffled(dataset: Dataset, gold_first: Container[str] | None = None) -> Dataset:
    """Each item's options in an order that follows from its text alone. "None of the above" goes last.

    `gold_first` picks the items that must be shuffled. Without it, all are but those that have an option
    such as "Both A and C".
    """
    items, shuffles, held = [], dict(dataset.shuffles), []
    for item in dataset.items:
        is_due = item.item not in shuffles and (gold_first is None or item.item in gold_first)
        if is_due and gold_first is None and any(map(_NAMES_LETTERS.fullmatch, item.options)):
            held.append(item.item)
        elif is_due and item.options:
            shuffles[item.item] = order = _order(item)
            gold = LETTERS[order.index(LETTERS.index(item.gold))]
            item = replace(item, options=tuple(item.options[place] for place in order), gold=gold)
        items.append(item)
    notes = [
        f"{dataset.name}: the options of {counted(len(held), 'item')}, such as {first}, name each other "
        "by letter, and are not shuffled."
        for first in held[:1]
    ]
    return replace(dataset, items=tuple(items), shuffles=shuffles, warnings=(*dataset.warnings, *notes))


def _order(item: Item) -> tuple[int, ...]:
    lots = [(bool(_ABOVE.search(text)), draw("option", item.question, text)) for text in item.options]
    return tuple(sorted(range(len(lots)), key=lots.__getitem__))


def gold_text(item: Item) -> str:
    return item.options[LETTERS.index(item.gold)]


def has_labels(items: Sequence[Item]) -> bool:
    """Whether several items all offer the same options, as in classification."""
    return len(items) > 1 and all(item.options and {*item.options} == {*items[0].options} for item in items)


def imbalance(dataset: Dataset) -> list[str]:
    """Warnings of what a model would score by giving one answer to everything."""
    items, found = dataset.items, []
    if dataset.kind != "mcq":
        return []
    if has_labels(items):
        [(label, count)] = Counter(map(gold_text, items)).most_common(1)
        if _is_far_above(
            count, len(items), 1 / len(items[0].options), len(items[0].options), _LEAST_LABEL_EXCESS
        ):
            found.append(
                f"{dataset.name}: {count / len(items):.0%} of the items are labelled {label!r}, so accuracy "
                "flatters a model that always says so. Read macro-F1 beside it."
            )
    slots, sizes = Counter(item.gold for item in items), Counter(len(item.options) for item in items)
    for letter, count in slots.most_common():
        fair = sum(many / size for size, many in sizes.items() if size > LETTERS.index(letter)) / len(items)
        if _is_far_above(count, len(items), fair, max(sizes), _LEAST_EXCESS):
            remedy = "" if dataset.shuffles else " Add --shuffle-options."
            return [
                *found,
                f"{dataset.name}: the right option is {letter} in {count:,} of {len(items):,} items, where "
                f"chance gives about {fair * len(items):,.0f}. A model that always says {letter} would "
                f"score {count / len(items):.0%}.{remedy}",
            ]
    return found


def _is_far_above(count: int, total: int, fair: float, candidates: int, least_excess: float) -> bool:
    """By Chernoff's bound, which also holds where the items differ in their chances."""
    share = count / total
    if share < fair + least_excess:
        return False
    surprise = sum(
        seen * math.log(seen / due) for seen, due in ((share, fair), (1 - share, 1 - fair)) if seen
    )
    return candidates * math.exp(-total * surprise) < _CHANCE
