"""What is unstable in a result, and what would help. docs/stability.md defines the figures."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from ...sql.catalog import Catalog

LISTED_ITEMS = 10


@dataclass(frozen=True)
class Slot:
    letter: str
    accuracy: float | None  # of the rows whose gold stood here
    pick_share: float | None  # of the rows with an answer
    gold_share: float


@dataclass(frozen=True)
class PositionBias:
    """Over the items that have one number of options."""

    options: int
    items: int
    rstd: float | None  # the standard deviation of accuracy over the slots
    pick_std: float | None  # and of the shares of picks
    slots: list[Slot]


@dataclass(frozen=True)
class UnstableItem:
    item: str
    category: str | None
    pattern: str | None  # always_right, same_wrong, switching or flipping
    accuracy: float
    cr: float | None
    changes: float  # the share of its pairs of answers that differ


@dataclass(frozen=True)
class CategoryStability:
    category: str
    items: int
    accuracy: float
    cr: float | None
    flipping: float


@dataclass(frozen=True)
class PassRate:
    k: int
    pass_at_k: float  # the chance that at least one of k samples is right
    pass_hat_k: float  # pass^k: the chance that all k are


@dataclass(frozen=True)
class Stability:
    """The details of one result. With one condition there is only position bias."""

    run: str
    dataset: str
    arm: str
    category: str | None  # None unless results are by category
    items: int  # those with every condition
    accuracy: float | None
    worst_case: float | None  # right in every condition
    best_case: float | None  # right in at least one
    majority_vote: float | None
    always_right: float | None  # this and the next three sum to 1
    same_wrong: float | None
    switching: float | None
    flipping: float | None
    never_answered: float | None  # a part of `switching`
    position_bias: list[PositionBias]  # the commonest number of options first
    unstable_items: list[UnstableItem]  # the least stable first, LISTED_ITEMS at most
    categories: list[CategoryStability]  # the lowest CR first
    pass_rates: list[PassRate] = field(default_factory=list)  # for each k up to the number of seeds


def read_stability(catalog: Catalog) -> list[Stability]:
    biases = _by_result(catalog, "select * from position_bias order by items desc, options desc")
    items = _by_result(
        catalog, f"select * exclude (place) from unstable_items where place <= {LISTED_ITEMS} order by place"
    )
    categories = _by_result(catalog, "select * from category_stability order by cr, flipping desc, category")
    passes = _by_result(catalog, "select * from pass_rates order by k")
    found = []
    for row in catalog.records("select * from stability_results"):
        result_id = row.pop("result_id")
        found.append(
            Stability(
                **row,
                position_bias=[_position_bias(**bias) for bias in biases[result_id]],
                unstable_items=[UnstableItem(**item) for item in items[result_id]],
                categories=[CategoryStability(**category) for category in categories[result_id]],
                pass_rates=[PassRate(**rate) for rate in passes[result_id]],
            )
        )
    return found


def _position_bias(slots: list[dict[str, Any]], **figures: Any) -> PositionBias:
    return PositionBias(**figures, slots=[Slot(**slot) for slot in slots])


def _by_result(catalog: Catalog, query: str) -> defaultdict[int, list[dict[str, Any]]]:
    grouped = defaultdict(list)
    for row in catalog.records(query):
        grouped[row.pop("result_id")].append(row)
    return grouped
