"""The permutation test for a variant effect, where items have different numbers of slots.

Under no effect, an item that got c of its m real slots right is equally likely to have any c of them
right. Shuffling within items is therefore drawing without replacement, slot by slot, and all the items
with the same slots and the same number left to place can be drawn at once. The cost is independent of
the number of items.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from ...sql.catalog import Catalog

PERMUTATIONS = 4999
_SEED = 0


def build_permutation_tests(catalog: Catalog) -> None:
    catalog.execute("create or replace table permutation_tests (result_id integer, p double)")
    patterns = catalog.records("select * from slot_patterns order by result_id, condition_ids, correct")
    for result_id, group in itertools.groupby(patterns, lambda pattern: pattern["result_id"]):
        conditions = catalog.records(
            "select condition_id, excess, spread from condition_scores where result_id = "
            f"{result_id} and spread > 0 order by condition_id"
        )
        catalog.execute(
            f"insert into permutation_tests values ({result_id}, {_p_value(list(group), conditions)})"
        )


def _p_value(patterns: Sequence[Mapping[str, Any]], conditions: Sequence[Mapping[str, Any]]) -> float:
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
    observed = sum(row["excess"] ** 2 / row["spread"] for row in conditions)
    shuffled = sum(excess[row["condition_id"]] ** 2 / row["spread"] for row in conditions)
    return float(1 + np.count_nonzero(shuffled >= observed - 1e-9)) / (1 + PERMUTATIONS)
