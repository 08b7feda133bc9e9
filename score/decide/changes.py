"""How many answers differ between two runs, which equal accuracy can hide."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from ...sql import catalog as sql

Place = tuple[str | None, str | None]  # dataset and arm; overall where both are None


@dataclass(frozen=True)
class Share:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Changes:
    """Shares of the rows that both runs have."""

    changed: Share | None = None  # the answer is another; None where a parser gave verdicts alone
    flipped: Share | None = None  # one is right and the other wrong
    seed_changed: Share | None = None  # the same two between the first run's own seeds, if it has a seed arm
    seed_flipped: Share | None = None


def read_changes(catalog: sql.Catalog) -> defaultdict[Place, Changes]:
    """For the one pair of runs in `run_pairs`."""
    shares: defaultdict[Place, dict[str, Share]] = defaultdict(dict)
    for row in catalog.records("from changed_shares"):
        shares[row["dataset"], row["arm"]][row["figure"]] = Share(row["value"], row["low"], row["high"])
    return defaultdict(Changes, {place: Changes(**figures) for place, figures in shares.items()})
