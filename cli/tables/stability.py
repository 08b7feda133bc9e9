"""What `steady score --details` adds, as tables for people within 80 columns."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from ...common.text import counted
from ...score.metrics.columns import percent
from ...score.metrics.stability import Stability
from ..output import Table, Value

_LISTED = 3  # items and categories for each arm
_SLOTS_IN_A_ROW = 10

_LEGEND = (
    "worst, best: right in every condition, and in at least one.\n"
    "vote: the accuracy of a majority vote over an item's answers.\n"
    "same wrong: never right, with one answer. switching: never right, and not one\n"
    "answer (no answer agrees with nothing). flipping: both right and wrong.\n"
    "right: accuracy when gold is in the slot. Its std over the slots is RStd, which\n"
    "shows position bias alone only where every item visits every slot (order arm).\n"
    "changes: the share of an item's pairs of answers that differ."
)


def stability_tables(details: Sequence[Stability]) -> Iterator[Table]:
    """The tables of each run and dataset. Those with nothing to show are left out."""
    tables = []
    for (run, dataset), grouped in itertools.groupby(details, lambda each: (each.run, each.dataset)):
        group, title = list(grouped), f"{run} / {dataset}"
        tables += [_split(group, title), _pass_rates(group, title), *_position_bias(group, title)]
        tables += [_categories(group, title), _items(group, title)]
    shown = [table for table in tables if table.rows]
    yield from shown
    nothing = "No details: they need two conditions or more, or multiple-choice rows with their options."
    yield Table(notes=[_LEGEND if shown else nothing])


def _name(stability: Stability) -> str:
    return stability.arm if stability.category is None else f"{stability.arm}, {stability.category}"


def _split(group: Sequence[Stability], title: str) -> Table:
    varied = [each for each in group if each.worst_case is not None]
    figures = ("worst_case", "accuracy", "best_case", "majority_vote")
    patterns = ("always_right", "same_wrong", "switching", "flipping")
    return Table(
        ("arm", "worst", "mean", "best", "vote", "always\nright", "same\nwrong", "switching", "flipping"),
        [[_name(each), *(getattr(each, key) for key in figures + patterns)] for each in varied],
        f"{title}: accuracy, and how the items split",
        notes=[
            f"{_name(each)}: switching includes {percent(each.never_answered)}% of items never answered."
            for each in varied
            if (each.never_answered or 0) >= 0.0005
        ],
    )


def _pass_rates(group: Sequence[Stability], title: str) -> Table:
    """For each k that is a power of two, and the last."""
    rows = [
        (_name(each), rate.k, rate.pass_at_k, rate.pass_hat_k)
        for each in group
        for rate in each.pass_rates
        if rate.k.bit_count() == 1 or rate.k == len(each.pass_rates)
    ]
    notes = ["pass@k: at least one of k samples is right. pass^k: all k are."]
    return Table(("arm", "k", "pass@k", "pass^k"), rows, f"{title}: repeated samples", notes, grouped=True)


def _position_bias(group: Sequence[Stability], title: str) -> Iterator[Table]:
    """For the commonest number of options in each arm."""
    commonest = [(each, each.position_bias[0]) for each in group if each.position_bias]
    for options, grouped in itertools.groupby(commonest, lambda pair: pair[1].options):
        pairs = list(grouped)
        sizes = {bias.items for _, bias in pairs}
        items = counted(sizes.pop(), "item") if len(sizes) == 1 else "items"
        for start in range(0, options, _SLOTS_IN_A_ROW):
            rows: list[list[Value]] = []
            for each, bias in pairs:
                slots = bias.slots[start : start + _SLOTS_IN_A_ROW]
                rows.append([f"{_name(each)}: right", *(slot.accuracy for slot in slots), bias.rstd])
                rows.append(["  picked", *(slot.pick_share for slot in slots), bias.pick_std])
            heading = "" if start else f"{title}: position bias, on the {items} with {options} options"
            yield Table(("slot", *(slot.letter for slot in slots), "std"), rows, heading)


def _categories(group: Sequence[Stability], title: str) -> Table:
    rows = [
        (each.arm, row.category, row.items, row.accuracy, row.cr, row.flipping)
        for each in group
        if len(each.categories) > 1
        for row in each.categories[:_LISTED]
    ]
    columns = ("arm", "category", "items", "accuracy", "CR", "flipping")
    return Table(columns, rows, f"{title}: least stable categories")


def _items(group: Sequence[Stability], title: str) -> Table:
    rows = [
        (each.arm, i.item, i.category or "-", (i.pattern or "-").replace("_", " "), i.accuracy, i.changes)
        for each in group
        for i in each.unstable_items[: _LISTED if each.category is None else 1]
    ]
    columns = ("arm", "item", "category", "pattern", "accuracy", "changes")
    return Table(columns, rows, f"{title}: least stable items")
