"""Puts the runs on the items that they share, and keeps whole whatever cannot be compared."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..decide.pairing import Exclusion, read_exclusions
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


def share_items(session: Session, runs: Sequence[str]) -> tuple[list[RunPart], list[Exclusion]]:
    share(session.catalog, runs)
    parts = [RunPart(**row) for row in session.catalog.records("from run_parts")] if len(runs) > 1 else []
    narrow(session, parts)
    return parts, read_exclusions(session.catalog) if any(part.comparable for part in parts) else []


def narrow(session: Session, parts: Sequence[RunPart]) -> None:
    """Count what `share_items` chose when it gave `parts`."""
    runs = [part.run for part in parts] if any(part.comparable for part in parts) else []
    apart = [(part.run, part.dataset, part.arm) for part in parts if not part.comparable]
    share(session.catalog, runs, kept_whole=apart)
