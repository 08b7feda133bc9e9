"""Leaderboards: which runs can be ranked together, and which of them the items cannot tell apart."""

from __future__ import annotations

import functools
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean

from ..decide.pairing import Gap
from ..decide.verdict import Z_95
from ..metrics.columns import SIGNIFICANCE
from ..metrics.results import Overall, Part, Result
from ..session import Session
from .sharing import RunPart

NEIGHBOURS = 30  # places within which runs are tested item by item, so that time grows with the runs
_ITEMS_AT_ONCE = 200_000  # over all pairs; bounds memory

Gaps = Mapping[tuple[str, str], Gap]  # by (lower run, higher run)
ByRun = Mapping[str, list[Result]]
ByName = Mapping[str, Overall]


@dataclass(frozen=True)
class Standing:
    overall: Overall
    steadiness: Overall | None  # the same, over the counted arms that have a CR
    best_rank: int  # one more than the number of runs that are really better
    worst_rank: int
    tied_with: list[str]
    lead: Gap | None  # over the next run
    results: list[Result]  # those that count

    @property
    def run(self) -> str:
        return self.overall.run

    @property
    def rank(self) -> str:
        return "–".join(map(str, sorted({self.best_rank, self.worst_rank})))

    @property
    def items(self) -> dict[str, int]:
        """By dataset, in its largest counted arm."""
        return {r.dataset: r.items for r in sorted(self.results, key=lambda r: (r.dataset, r.items))}

    @property
    def unparsed(self) -> float | None:
        read = [result for result in self.results if result.unparsed is not None]
        generations = sum(result.generations for result in read)
        return sum((r.unparsed or 0) * r.generations for r in read) / generations if generations else None

    def beside(self, key: str) -> float | None:
        """Another figure of the results, weighed as accuracy is, if they all have it."""
        by_dataset = defaultdict(list)
        for result in self.results:
            if getattr(result, key) is None:
                return None
            by_dataset[result.dataset].append(getattr(result, key))
        return fmean(map(fmean, by_dataset.values())) if by_dataset else None


@dataclass(frozen=True)
class Board:
    """Runs measured on the same items, the most accurate first. A run that stands alone is not ranked."""

    standings: list[Standing]
    parts: list[Part]
    left_out: list[Part]

    @property
    def is_ranked(self) -> bool:
        return len(self.standings) > 1

    @property
    def items(self) -> dict[str, int]:
        return self.standings[0].items

    @functools.cached_property
    def least_steady(self) -> list[Standing]:
        """The run with the lowest CR, and then those whose intervals reach down to its own."""
        rated = [(row.steadiness, row) for row in self.standings if row.steadiness]
        rated.sort(key=lambda pair: pair[0].cr or 0)
        near = [row for figures, row in rated if (figures.cr_low or 0) <= (rated[0][0].cr_high or 0)]
        return near if len(rated) > 1 else []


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
    session: Session,
    groups: Sequence[Sequence[str]],
    results: Sequence[Result],
    average: str | None,
    *,
    paired: bool = True,
) -> list[Board]:
    """Runs that keep items of their own cannot be `paired`."""
    overall = {row.run: row for row in session.overall(average=average)}
    found = defaultdict(list)
    for result in results:
        found[result.run].append(result)
    ordered = [
        sorted(rows, key=lambda row: (-(row.accuracy or 0), row.run))
        for group in groups
        if (rows := [overall[run] for run in group if run in overall])
    ]
    rated = _with_cr(session, ordered, found, average)
    boards = []
    for rows in ordered:
        items = sum(result.items for result in found[rows[0].run])
        gaps = _paired_gaps(session, rows, items, average) if paired else _unpaired_gaps(rows)
        standings = [
            _standing(n, rows, gaps, found[row.run], rated.get(row.run)) for n, row in enumerate(rows)
        ]
        left_out = list(dict.fromkeys(part for row in rows for part in row.left_out))
        boards.append(Board(standings, rows[0].parts, left_out))
    return boards


def _groups(runs: Sequence[str], parts: Sequence[RunPart]) -> Iterator[list[str]]:
    left = list(runs)
    while shared := [part for part in parts if part.comparable and part.run in left]:
        [(commonest, _)] = Counter((part.dataset, part.arm) for part in shared).most_common(1)
        group = [part.run for part in shared if (part.dataset, part.arm) == commonest]
        left = [run for run in left if run not in group]
        yield group
    yield from ([run] for run in left)


def _with_cr(
    session: Session, boards: Sequence[Sequence[Overall]], found: ByRun, average: str | None
) -> ByName:
    """Overall figures over the counted arms that have a CR. One with a single condition has none."""
    without: list[tuple[str, str, str]] = []
    for rows in boards:
        own = [{Part(r.dataset, r.arm) for r in found[row.run] if r.cr is not None} for row in rows]
        kept = set(rows[0].parts).intersection(*filter(None, own)) or set(rows[0].parts)
        without += [(r.run, r.dataset, r.arm) for row in rows for r in found[row.run] if not _among(r, kept)]
    with session.catalog.temporarily():
        session.catalog.fill("uncommon_arms", without)
        return {row.run: row for row in session.overall(average=average) if row.cr is not None}


def _among(result: Result, parts: Collection[Part]) -> bool:
    return Part(result.dataset, result.arm) in parts


def _paired_gaps(session: Session, rows: Sequence[Overall], items: int, average: str | None) -> Gaps:
    """Of neighbours, and of other runs that are near enough to tie, in place and in accuracy."""
    pairs = [
        (lower.run, higher.run)
        for place, higher in enumerate(rows)
        for step, lower in enumerate(rows[place + 1 : place + 1 + NEIGHBOURS if place else None])
        if not step or not _far_apart(higher, lower, len(rows))
    ]
    at_once = max(1, _ITEMS_AT_ONCE // max(1, items))
    return {
        (difference.run_a, difference.run_b): difference.accuracy
        for start in range(0, len(pairs), at_once)
        for difference in session.differences(pairs[start : start + at_once], average=average)
        if difference.dataset is None and difference.accuracy
    }


def _unpaired_gaps(rows: Sequence[Overall]) -> Gaps:
    """From the two runs' own intervals, as in Newcombe's method for independent proportions."""
    gaps = {}
    for higher, lower in itertools.combinations([row for row in rows if row.accuracy is not None], 2):
        a, b = lower.accuracy or 0, higher.accuracy or 0
        down = math.hypot(b - (higher.accuracy_low or 0), (lower.accuracy_high or 1) - a)
        up = math.hypot((higher.accuracy_high or 1) - b, a - (lower.accuracy_low or 0))
        p = 2 * NormalDist().cdf(-Z_95 * (b - a) / down) if down else 1
        gaps[lower.run, higher.run] = Gap(0, a, b, b - a, b - a - down, b - a + up, 0, b - a > down, p)
    return gaps


@functools.cache
def _widening(runs: int) -> float:
    return -NormalDist().inv_cdf(SIGNIFICANCE / 2 / math.comb(runs, 2)) / Z_95


def _far_apart(higher: Overall, lower: Overall, runs: int) -> bool:
    """A difference's error is at most the sum of the two errors. The margin allows for skewed intervals."""
    widths = sum((row.accuracy_high or 1) - (row.accuracy_low or 0) for row in (higher, lower))
    return (higher.accuracy or 0) - (lower.accuracy or 0) > 0.75 * widths * _widening(runs)


def _standing(
    place: int, rows: Sequence[Overall], gaps: Gaps, results: list[Result], steadiness: Overall | None
) -> Standing:
    def ties(higher: Overall, lower: Overall) -> bool:
        gap = gaps.get((lower.run, higher.run))
        # Any pair could come out apart by luck, so each is held to a level that allows for them all.
        return not (
            gap.is_real_among(math.comb(len(rows), 2)) if gap else _far_apart(higher, lower, len(rows))
        )

    row = rows[place]
    above = [other.run for other in rows[:place] if ties(other, row)]
    below = [other.run for other in rows[place + 1 :] if ties(row, other)]
    return Standing(
        overall=row,
        steadiness=steadiness,
        best_rank=place + 1 - len(above),
        worst_rank=place + 1 + len(below),
        tied_with=above + below,
        lead=gaps.get((rows[place + 1].run, row.run)) if place + 1 < len(rows) else None,
        results=[result for result in results if _among(result, row.parts)],
    )
