"""Permutation tests for a variant effect, for the results on which Cochran's Q would reject too often.

By shuffles, where independent items have different numbers of slots. Under no effect, an item that got c of
its m real slots right is equally likely to have any c of them right. Shuffling within items is therefore
drawing without replacement, slot by slot, and all the items with the same slots and the same number left to
place can be drawn at once. The cost is independent of the number of items.

By signs, where a unit's verdicts go together in ways that shuffling would break: the seeds of one prompt, or
the items of a passage that differ in their slots. Under no effect, a unit's excesses have a mean of zero, so
each draw keeps or reverses them whole (the wild cluster bootstrap of Cameron, Gelbach and Miller, 2008).
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from ...sql.catalog import Catalog

PERMUTATIONS = 4999
_SEED = 0
_UNITS_AT_ONCE = 256
_WHOLE = 2**32  # whole numbers add up alike on any number of threads


def build_permutation_tests(catalog: Catalog) -> None:
    catalog.execute("create or replace table permutation_tests (result_id integer, p double)")
    for draw, query in (
        (_by_shuffles, "select * from slot_patterns order by result_id, condition_ids, correct"),
        (_by_signs, "select * from unit_patterns order by result_id, excesses"),
    ):
        for result_id, group in itertools.groupby(catalog.records(query), lambda row: row["result_id"]):
            conditions = catalog.records(
                "select condition_id, excess, spread from condition_scores where result_id = "
                f"{result_id} and spread > 0 order by condition_id"
            )
            excess = draw(list(group))
            observed = sum(row["excess"] ** 2 / row["spread"] for row in conditions)
            drawn: Any = sum(excess[row["condition_id"]] ** 2 / row["spread"] for row in conditions)
            p = (1 + (drawn >= observed - 1e-6).sum()) / (1 + PERMUTATIONS)
            catalog.execute(f"insert into permutation_tests values ({result_id}, {p})")


def _by_signs(units: Sequence[Mapping[str, Any]]) -> dict[int, Any]:
    """Each condition's excess in every draw."""
    import numpy as np

    random = np.random.default_rng(_SEED)
    totals = np.zeros((PERMUTATIONS, len(units[0]["condition_ids"])))
    for start in range(0, len(units), _UNITS_AT_ONCE):
        some = np.array([unit["excesses"] for unit in units[start : start + _UNITS_AT_ONCE]])
        signs = 2.0 * random.integers(2, size=(PERMUTATIONS, len(some)), dtype=bool) - 1
        totals += signs @ np.round(some * _WHOLE)
    return dict(zip(units[0]["condition_ids"], totals.T / _WHOLE, strict=True))


def _by_shuffles(patterns: Sequence[Mapping[str, Any]]) -> dict[int, Any]:
    """Each condition's excess in every draw."""
    import numpy as np

    random = np.random.default_rng(_SEED)
    excess: defaultdict[int, Any] = defaultdict(float)
    for slots, group in itertools.groupby(patterns, lambda pattern: pattern["condition_ids"]):
        # waiting[c, draw]: how many items still have c right answers to place
        waiting = np.zeros((len(slots) + 1, PERMUTATIONS), dtype=np.int64)
        for pattern in group:
            waiting[pattern["correct"]] += pattern["items"]
        to_place = np.arange(len(slots) + 1)[:, None]
        expected = (waiting * to_place).sum(axis=0) / len(slots)
        for filled, slot in enumerate(slots):
            left = len(slots) - filled
            placed = random.binomial(waiting[1 : left + 1], to_place[1 : left + 1] / left)
            waiting[1 : left + 1] -= placed
            waiting[:left] += placed
            excess[slot] += placed.sum(axis=0) - expected
    return excess
