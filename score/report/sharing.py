"""Puts the runs on the items that they share, and keeps whole whatever cannot be compared."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ...sql import catalog as sql
from ..decide.pairing import Exclusion, read_exclusions
from ..metrics.results import Part
from ..scope import share
from ..session import Session


@dataclass(frozen=True)
class RunPart:
    """One run, dataset and arm, as its source has it."""

    run: str
    dataset: str
    arm: str
    items: int
    holders: int  # how many runs have rows in this dataset and arm
    comparable: bool  # it has items in common with other runs, and is measured on those alone


@dataclass(frozen=True)
class Whole:
    """The runs before any is cut to what they share."""

    accuracy: dict[str, float | None]  # by run
    items: dict[tuple[str, str], dict[str, int]]  # by dataset and arm, then by run
    categories: dict[tuple[str, str, str | None], dict[str, int]]  # the same for each category

    def of_run(self, run: str, parts: Sequence[Part]) -> int:
        """Its items, each dataset counting with the largest of these arms."""
        sizes = sorted(
            (part.dataset, self.items.get((part.dataset, part.arm), {}).get(run, 0)) for part in parts
        )
        return sum(dict(sizes).values())

    def of_category(self, dataset: str, arm: str, category: str | None) -> tuple[int, list[str]]:
        """The most items that a run has there, and the runs that have the fewest, if they have less."""
        held = self.categories.get((dataset, arm, category), {})
        sizes = {run: held.get(run, 0) for run in self.items.get((dataset, arm), {})}
        fewest, most = min(sizes.values(), default=0), max(sizes.values(), default=0)
        return most, [run for run, size in sizes.items() if size == fewest < most]


def measure_whole(session: Session, average: str | None) -> Whole:
    items: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    categories: defaultdict[tuple[str, str, str | None], dict[str, int]] = defaultdict(dict)
    with session.catalog.temporarily():
        narrow(session, [])
        accuracy = {row.run: row.accuracy for row in session.overall(average=average)}
        for row in session.catalog.records(sql.text("item_counts.query")):
            items[row["dataset"], row["arm"]][row["run"]] += row["items"]
            categories[row["dataset"], row["arm"], row["category"]][row["run"]] = row["items"]
    return Whole(accuracy, {place: dict(sizes) for place, sizes in items.items()}, dict(categories))


def share_items(session: Session, runs: Sequence[str]) -> tuple[list[RunPart], list[Exclusion]]:
    share(session.catalog, runs)
    query = "from run_parts where run in (select run from chosen_runs)"
    parts = [RunPart(**row) for row in session.catalog.records(query)] if len(runs) > 1 else []
    narrow(session, parts)
    return parts, read_exclusions(session.catalog) if any(part.comparable for part in parts) else []


def narrow(session: Session, parts: Sequence[RunPart]) -> None:
    """Count what `share_items` chose when it gave `parts`."""
    runs = [part.run for part in parts] if any(part.comparable for part in parts) else []
    apart = [(part.run, part.dataset, part.arm) for part in parts if not part.comparable]
    share(session.catalog, runs, kept_whole=apart)
