"""The baseline's items in the order in which a gate asks them, and what a build did on the first of them."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.errors import InputError
from ..common.text import counted
from ..generate.datasets.items import Item
from ..generate.datasets.selection import sample
from ..score import scope
from ..score.session import Session
from ..sql import catalog as sql

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Values = Mapping[
    str, Floats
]  # by a figure of gate_values.query: a row for each arm and a column for each item

FIGURES = (
    "baseline_accuracy",
    "accuracy",
    "baseline_cr",
    "cr",
    "changed",
    "flipped",
    "seed_changed",
    "seed_flipped",
)


@dataclass(frozen=True)
class Pool:
    """One dataset of the baseline. The last four have an entry for each item."""

    name: str
    arms: Mapping[str, bool]  # whether each counts towards the overall figures
    items: Sequence[str]
    categories: Sequence[str | None]
    units: Integers  # the same number for items that share a passage
    rows: Integers

    @cached_property
    def strata(self) -> Integers:
        return numbered(self.categories)

    @cached_property
    def stratum_sizes(self) -> Integers:
        return np.bincount(self.strata)


def numbered(names: Iterable[Hashable]) -> Integers:
    """From 0, in the order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], dtype=np.int64)


def read_pools(session: Session, baseline: str) -> tuple[list[Pool], list[str]]:
    """With warnings. Only the items that the baseline has answered in full are taken."""
    scope.share(session.catalog, [])
    records = session.catalog.records(sql.text("gate_frame.query"), [baseline])
    pools, warnings = [], []
    for name, group in itertools.groupby(records, lambda record: record["dataset"]):
        arms: dict[str, bool] = {}
        by_item: dict[str, list[dict[str, Any]]] = {}
        for record in group:
            arms[record["arm"]] = record["counted"]
            by_item.setdefault(record["item"], []).append(record)
        whole = {item: own for item, own in by_item.items() if not any(each["missing"] for each in own)}
        if not whole:
            raise InputError(
                f"{baseline} has no item of {name} with all its rows. Finish that run, or choose what to "
                "check with --dataset and --arm."
            )
        if lacking := len(by_item) - len(whole):
            warnings.append(f"{name}: left out {counted(lacking, 'item')} with rows missing in the baseline.")
        stubs = (Item(name, item, "qa", "", "", category=own[0]["category"]) for item, own in whole.items())
        order = sample(stubs, None)
        items = [each.item for each in order]
        units = numbered(whole[item][0]["cluster"] or (item,) for item in items)
        rows = np.array([sum(each["generations"] for each in whole[item]) for item in items], dtype=np.int64)
        pools.append(Pool(name, arms, items, [each.category for each in order], units, rows))
    return pools, warnings


def read_values(session: Session, baseline: str, run: str, pools: Sequence[Pool]) -> list[Values]:
    """For each pool, on what the session counts now. All else is NaN."""
    session.catalog.fill("run_pairs", [(0, baseline, run)])
    values = {pool.name: np.full((len(FIGURES), len(pool.arms), len(pool.items)), np.nan) for pool in pools}
    arms = {(pool.name, arm): place for pool in pools for place, arm in enumerate(pool.arms)}
    items = {(pool.name, item): place for pool in pools for place, item in enumerate(pool.items)}
    for record in session.catalog.records(sql.text("gate_values.query")):
        name = record["dataset"]
        if (item := items.get((name, record["item"]))) is not None:
            values[name][:, arms[name, record["arm"]], item] = [record[figure] for figure in FIGURES]
    return [dict(zip(FIGURES, values[pool.name], strict=True)) for pool in pools]
