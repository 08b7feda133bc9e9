"""How wide the intervals of a run's accuracy will be, found before anything is asked."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass

from .plan import Plan

_MORE = 4  # times the items, or the seeds


@dataclass(frozen=True)
class Precision:
    """Half the width of one dataset's 95% interval, at an accuracy of 50%, where it is widest.

    The last three suppose that half of the variance lies between items, and half between one item's answers.
    """

    dataset: str
    items: int
    margin: float  # if each item is always right or always wrong, or is asked once
    seeds: int | None = None  # this and the rest are None without the seed arm
    seed_margin: float | None = None
    with_more_seeds: float | None = None
    with_more_items: float | None = None


def precision(plan: Plan) -> list[Precision]:
    found = []
    for part in plan.parts:
        clusters = Counter((item.cluster, None if item.cluster else item.item) for item in part.items)
        items, units = len(part.items), len(clusters)
        # Kish's effective size, for items that go together within a cluster.
        size = items * items / sum(count * count for count in clusters.values())
        seeds = next((len(each.seeds) for each in part.conditions if each.arm == "seed"), None)
        sampled = () if seeds is None else ((1, seeds), (1, _MORE * seeds), (_MORE, seeds))
        margins = (_margin(times * units, times * size, (1 + 1 / asked) / 2) for times, asked in sampled)
        found.append(Precision(part.dataset.name, items, _margin(units, size, 1), seeds, *margins))
    return found


def advice(each: Precision) -> str:
    text = (
        f"{each.dataset}: on {each.items:,} items, the 95% interval of an accuracy near 50% will reach up to "
        f"{100 * each.margin:.0f} points to each side."
    )
    if each.seed_margin is None or each.with_more_seeds is None or each.with_more_items is None:
        return f"{text} {_MORE} times the items would about halve that."
    better = "items" if each.with_more_items < each.with_more_seeds else "seeds"
    return (
        f"{text} Seeds narrow it only where an item's answers vary. If half of the variance is of that kind, "
        f"the seed arm gives {100 * each.seed_margin:.1f}; {_MORE} times the seeds give "
        f"{100 * each.with_more_seeds:.1f}, and {_MORE} times the items {100 * each.with_more_items:.1f}. "
        f"More {better} help most."
    )


def _margin(units: int, size: float, variance_kept: float) -> float:
    """Wilson's interval at the effective sample size, as sql/stats/rate_interval.sql has it."""
    if units < 2:
        return 0.5
    freedom = units - 1
    t = {1: 12.706, 2: 4.303}.get(freedom) or 1.96 + (2.372 + (2.822 + 2.556 / freedom) / freedom) / freedom
    variance = 0.25 * variance_kept / size * units / freedom
    pull = t * t * (variance + 0.25 / units**2) / (0.25 + 0.25 / units)
    return round(math.sqrt(pull / (1 + pull)) / 2, 4)
