"""Which items a run takes, in what order, and which writer takes each."""

from __future__ import annotations

import math
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ...archive.encoding import draw
from ...common.errors import InputError
from .items import Item


def sample(items: Iterable[Item], limit: int | None) -> list[Item]:
    """The first `limit` items of a fixed shuffle, so a larger limit extends a smaller one.

    The shuffle opens with one item of every category, then keeps categories in proportion to their size.
    """
    categories: dict[str | None, list[tuple[int, Item]]] = defaultdict(list)
    for item in items:
        categories[item.category].append((draw("sample", item.item), item))
    ranked = [
        (rank / len(members), lot, item)
        for members in categories.values()
        for rank, (lot, item) in enumerate(sorted(members, key=lambda member: member[0]))
    ]
    ranked.sort(key=lambda entry: entry[:2])
    return [item for _, _, item in ranked[:limit]]


def by_passage(items: Iterable[Item]) -> list[Item]:
    """The same order, except that items which share a passage follow the first of them."""
    groups: dict[tuple[str | None, str | None], list[Item]] = defaultdict(list)
    for item in items:
        groups[item.cluster, None if item.cluster else item.item].append(item)
    return [item for group in groups.values() for item in group]


@dataclass(frozen=True)
class Shard:
    """One of `count` disjoint sets of items. An item's shard depends on its key alone."""

    index: int = 0
    count: int = 1

    @classmethod
    def parse(cls, text: str) -> Shard:
        if text.strip().lower() == "slurm":
            return cls._from_slurm()
        match = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text)
        if not match or int(match[1]) >= int(match[2]):
            raise InputError(
                f"--shard {text}: expected I/N with I from 0 to N-1 (0/4 to 3/4 for four shards), or slurm."
            )
        return cls(int(match[1]), int(match[2]))

    @classmethod
    def _from_slurm(cls) -> Shard:
        try:
            task, first, last, count = (
                int(os.environ[f"SLURM_ARRAY_TASK_{name}"]) for name in ("ID", "MIN", "MAX", "COUNT")
            )
            step = int(os.environ.get("SLURM_ARRAY_TASK_STEP") or 1)
        except (KeyError, ValueError) as error:
            raise InputError(
                "--shard slurm needs SLURM_ARRAY_TASK_ID, _MIN, _MAX and _COUNT. "
                "Submit the job with sbatch --array, or give --shard I/N."
            ) from error
        tasks = range(first, last + 1, max(step, 1))
        if len(tasks) != count or task not in tasks:
            raise InputError(
                f"--shard slurm needs an array without gaps, but this one has {count} tasks "
                f"from {first} to {last}. Give --shard $SLURM_ARRAY_TASK_ID/N instead."
            )
        return cls(tasks.index(task), count)

    @classmethod
    def of_file(cls, name: str) -> Shard:
        """The shard that a writer's file is named after. Any other file may hold any item."""
        match = re.match(r"shard-([0-9]+)-of-([1-9][0-9]*)\.", name)
        return cls(int(match[1]), int(match[2])) if match else cls()

    @property
    def name(self) -> str:
        return f"shard-{self.index}-of-{self.count}"

    def holds(self, item: Item) -> bool:
        return self.count == 1 or self.index_of(item, self.count) == self.index

    @staticmethod
    def index_of(item: Item, count: int) -> int:
        return draw("shard", item.dataset, item.item) % count

    def overlaps(self, other: Shard) -> bool:
        return (self.index - other.index) % math.gcd(self.count, other.count) == 0

    def __str__(self) -> str:
        return f"{self.index}/{self.count}"
