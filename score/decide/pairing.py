"""What runs do not share, and their differences item by item."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ...common.text import counted
from ...sql import catalog as sql
from ..metrics.columns import SIGNIFICANCE

_REASONS = {
    "condition": ("condition", "that not every run has"),
    "absent": ("item", "that not every run has"),
    "question": ("item", "whose id holds a different question in another run"),
    "gold": ("item", "whose gold differs between runs"),
    "incomplete": ("item", "with rows missing"),
}


@dataclass(frozen=True)
class Exclusion:
    """Something left out so that runs can be compared."""

    dataset: str
    arm: str
    reason: str  # of conditions: arm (all of them) or condition. Of items: absent, question, gold, incomplete
    count: int
    examples: list[str]

    def __str__(self) -> str:
        place = f"{self.dataset}, {self.arm}"
        if self.reason == "arm":
            return f"{place}: left out, since no condition of it is in every run."
        noun, why = _REASONS[self.reason]
        examples = ", ".join(self.examples) + (", …" if self.count > len(self.examples) else "")
        return f"{place}: left out {counted(self.count, noun)} {why} ({examples})."


@dataclass(frozen=True)
class Gap:
    """One figure in two runs, on the items that have it in both."""

    items: int
    a: float
    b: float
    difference: float  # b - a
    low: float
    high: float
    detectable: float  # the smallest true difference that this many items would show 80% of the time
    is_real: bool  # the 95% interval leaves out zero
    p: float | None = None  # of "no difference"

    def is_real_among(self, tests: int) -> bool:
        """Whether it stays real as the pick of so many differences, by Bonferroni's correction."""
        return self.is_real and (tests <= 1 or self.p is None or self.p * tests < SIGNIFICANCE)


@dataclass(frozen=True)
class Difference:
    """Two runs on one dataset and arm, or overall, where both of those are None."""

    run_a: str
    run_b: str
    dataset: str | None
    arm: str | None
    accuracy: Gap | None
    cr: Gap | None


def read_exclusions(catalog: sql.Catalog) -> list[Exclusion]:
    return [Exclusion(**row) for row in catalog.records(sql.text("exclusions.query"))]


def read_moved(catalog: sql.Catalog) -> defaultdict[tuple[str, str], tuple[list[str], list[str]]]:
    """By dataset and arm, the items lost and gained, for the one pair of runs in `run_pairs`."""
    rows = catalog.records("from moved_items")
    moved = {(row["dataset"], row["arm"]): (row["lost_items"], row["gained_items"]) for row in rows}
    return defaultdict(lambda: ([], []), moved)


def read_differences(catalog: sql.Catalog, pairs: Sequence[tuple[str, str]]) -> list[Difference]:
    if not pairs:
        return []
    catalog.fill("run_pairs", [(pair_id, *pair) for pair_id, pair in enumerate(pairs)])
    gaps: dict[tuple[int, str | None, str | None], dict[str, Gap]] = {}
    for row in catalog.records(
        "select * from paired_figures order by pair_id, dataset nulls last, "
        "list_position(['prompt', 'order', 'seed'], arm) nulls last, arm"
    ):
        figures = gaps.setdefault((row.pop("pair_id"), row.pop("dataset"), row.pop("arm")), {})
        figure = row.pop("figure")
        figures[figure] = Gap(**row)
    return [
        Difference(*pairs[pair_id], dataset, arm, figures.get("accuracy"), figures.get("cr"))
        for (pair_id, dataset, arm), figures in gaps.items()
    ]
