"""Leaderboards: which runs can be ranked together, and which of them the items cannot tell apart."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

from ..decide.pairing import Gap
from ..metrics.columns import SIGNIFICANCE, is_real
from ..metrics.results import Overall, Part, Result
from ..session import Session
from .sharing import RunPart

_PAIRS_AT_ONCE = 32  # bounds memory

Gaps = Mapping[tuple[str, str], Gap]  # by (lower run, higher run)


@dataclass(frozen=True)
class Standing:
    overall: Overall
    best_rank: int  # one more than the number of runs that are really better
    worst_rank: int
    tied_with: list[str]
    lead: Gap | None  # over the next run
    widest: Result | None  # the counted arm with the widest real range, or failing that the widest
    unparsed: float | None

    @property
    def run(self) -> str:
        return self.overall.run

    @property
    def rank(self) -> str:
        return "–".join(map(str, sorted({self.best_rank, self.worst_rank})))


@dataclass(frozen=True)
class Board:
    """Runs measured on the same items, the most accurate first. A run that stands alone is not ranked."""

    standings: list[Standing]
    items: dict[str, int]  # by dataset, in its largest counted arm
    parts: list[Part]
    left_out: list[Part]

    @property
    def is_ranked(self) -> bool:
        return len(self.standings) > 1


def group_runs(session: Session, runs: Sequence[str], parts: Sequence[RunPart]) -> list[list[str]]:
    """Groups whose runs all share a dataset and arm, the largest first.

    From here on, the session's overall figures rest on what a run's whole group has.
    """
    groups = list(_groups(runs, parts))
    uncommon: list[tuple[str, str, str]] = []
    for group in groups:
        held = [part for part in parts if part.run in group]
        holders = Counter((part.dataset, part.arm) for part in held if part.comparable or len(group) == 1)
        uncommon += [(p.run, p.dataset, p.arm) for p in held if holders[p.dataset, p.arm] < len(group)]
    session.catalog.fill("uncommon_arms", uncommon)
    return groups


def rank(
    session: Session, groups: Sequence[Sequence[str]], results: Sequence[Result], average: str | None
) -> list[Board]:
    overall = {row.run: row for row in session.overall(average=average)}
    boards = []
    for group in groups:
        if rows := [overall[run] for run in group if run in overall]:
            rows.sort(key=lambda row: (-(row.accuracy or 0), row.run))
            boards.append(_board(rows, _gaps(session, rows, average), results))
    return boards


def _groups(runs: Sequence[str], parts: Sequence[RunPart]) -> Iterator[list[str]]:
    left = list(runs)
    while shared := [part for part in parts if part.comparable and part.run in left]:
        [(commonest, _)] = Counter((part.dataset, part.arm) for part in shared).most_common(1)
        group = [part.run for part in shared if (part.dataset, part.arm) == commonest]
        left = [run for run in left if run not in group]
        yield group
    yield from ([run] for run in left)


def _gaps(session: Session, rows: Sequence[Overall], average: str | None) -> Gaps:
    """Paired differences of neighbours, and of all other runs that are near enough to tie."""
    pairs = [
        (lower.run, higher.run)
        for (place, higher), (later, lower) in itertools.combinations(enumerate(rows), 2)
        if later == place + 1 or not _far_apart(higher, lower, len(rows))
    ]
    return {
        (difference.run_a, difference.run_b): difference.accuracy
        for start in range(0, len(pairs), _PAIRS_AT_ONCE)
        for difference in session.differences(pairs[start : start + _PAIRS_AT_ONCE], average=average)
        if difference.dataset is None and difference.accuracy
    }


def _far_apart(higher: Overall, lower: Overall, runs: int) -> bool:
    """A difference's error is at most the sum of the two errors. The margin allows for skewed intervals."""
    widths = sum((row.accuracy_high or 1) - (row.accuracy_low or 0) for row in (higher, lower))
    alone, among = (NormalDist().inv_cdf(SIGNIFICANCE / 2 / pairs) for pairs in (1, math.comb(runs, 2)))
    return (higher.accuracy or 0) - (lower.accuracy or 0) > 0.75 * widths * among / alone


def _board(rows: Sequence[Overall], gaps: Gaps, results: Sequence[Result]) -> Board:
    parts = rows[0].parts
    counted = {
        row.run: [r for r in results if r.run == row.run and Part(r.dataset, r.arm) in parts] for row in rows
    }
    items: dict[str, int] = {}
    for result in counted[rows[0].run]:
        items[result.dataset] = max(items.get(result.dataset, 0), result.items)
    return Board(
        [_standing(place, rows, gaps, counted[row.run]) for place, row in enumerate(rows)],
        items,
        parts,
        list(dict.fromkeys(part for row in rows for part in row.left_out)),
    )


def _standing(place: int, rows: Sequence[Overall], gaps: Gaps, results: Sequence[Result]) -> Standing:
    def ties(higher: Overall, lower: Overall) -> bool:
        gap = gaps.get((lower.run, higher.run))
        # Any pair could come out apart by luck, so each is held to a level that allows for them all.
        return not (
            gap.is_real_among(math.comb(len(rows), 2)) if gap else _far_apart(higher, lower, len(rows))
        )

    row = rows[place]
    above = [other.run for other in rows[:place] if ties(other, row)]
    below = [other.run for other in rows[place + 1 :] if ties(row, other)]
    varied = [result for result in results if result.accuracy_range is not None]
    read = [result for result in results if result.unparsed is not None]
    generations = sum(result.generations for result in read)
    return Standing(
        overall=row,
        best_rank=place + 1 - len(above),
        worst_rank=place + 1 + len(below),
        tied_with=above + below,
        lead=gaps.get((rows[place + 1].run, row.run)) if place + 1 < len(rows) else None,
        widest=max(varied, key=lambda r: (is_real(r.variant_effect_p), r.accuracy_range or 0), default=None),
        unparsed=sum((r.unparsed or 0) * r.generations for r in read) / generations if generations else None,
    )
