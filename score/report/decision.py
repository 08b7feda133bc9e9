"""The verdicts of `steady check`, with the questions behind them."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...sql import catalog as sql
from .. import scope
from ..decide import paired
from ..decide.outcomes import RunVerdict
from ..decide.pairing import Gap
from ..decide.verdict import NAMES, Limits
from ..session import Session
from .examples import Quote, read_quotes
from .sharing import share_items

MOST_IN_FULL = 12  # of further runs, a page has only the verdict's sentence
_MOST_MOVES = 250  # of each kind, over all runs
_MOST_CATEGORIES = 60


@dataclass(frozen=True)
class Move:
    """One question, with an answer of each run under the same condition."""

    before: Quote
    after: Quote
    accuracy_before: float
    accuracy_after: float


@dataclass(frozen=True)
class Moves:
    total: int
    shown: list[Move]


@dataclass(frozen=True)
class Line:
    """One row of the plot of differences."""

    name: str
    figure: str
    gap: Gap
    mark: str  # fell, rose, or empty where that is not shown


@dataclass(frozen=True)
class Decision:
    verdict: RunVerdict
    moves: dict[str, Moves]  # lost, gained and changed, where there are any

    @property
    def parts(self) -> list[Line]:
        """Each dataset and arm. The more there are, the more it takes to mark one."""
        gaps = [
            (p, name, gap) for p in self.verdict.parts for name in NAMES if (gap := getattr(p, name, None))
        ]
        several = len({part.arm for part in self.verdict.parts}) > 1
        return [
            Line(part.dataset + f" / {part.arm}" * several, NAMES[name], gap, _mark(gap, len(gaps)))
            for part, name, gap in sorted(gaps, key=lambda each: each[1])
        ]

    @property
    def categories(self) -> list[Line]:
        """Those that the verdict found to have fallen, then the others from the lowest difference."""
        several = len({part.dataset for part in self.verdict.parts}) > 1
        ranked = sorted(self.verdict.categories, key=lambda each: (not each.fell, each.accuracy.difference))
        return [
            Line(
                f"{each.dataset} / " * several + each.category, "accuracy", each.accuracy, "fell" * each.fell
            )
            for each in ranked[:_MOST_CATEGORIES]
        ]


def two_runs(session: Session, named: Sequence[str]) -> list[str]:
    """The runs in the order named or given, if there are just two, and they can be compared."""
    rows = session.catalog.records("select run from usable_rows group by run order by min(row_id)")
    runs = list(dict.fromkeys(session.known_runs(named))) if named else [row["run"] for row in rows]
    if len(runs) != 2 or (not named and len(session.known_runs()) > 2):  # a third may have no rows
        return []
    with session.catalog.temporarily():
        parts, _ = share_items(session, runs)
    return runs if any(part.comparable for part in parts) else []


def keep_only(session: Session, runs: Sequence[str]) -> None:
    """From now on, the session counts no other run."""
    if others := set(session.known_runs()) - set(runs):
        among = f"run in ({', '.join(map(sql.literal, sorted(others)))})"
        scope.set_aside(session.catalog, among, ["staged_rows", "staged_conditions", "staged_items"])


def decide(
    session: Session, pairs: Sequence[tuple[str, str]], limits: Limits, average: str | None, with_text: bool
) -> Iterator[Decision]:
    most = _MOST_MOVES // min(len(pairs), MOST_IN_FULL)
    for number, (baseline, run) in enumerate(pairs):
        with session.catalog.temporarily():
            damage = paired.damage_in(session)
            verdict = paired.paired_verdict(session, baseline, run, limits, average=average, others=damage)
            session.catalog.fill("run_pairs", [(0, baseline, run)])
            moves = _read_moves(session.catalog, most, with_text) if number < MOST_IN_FULL else {}
        yield Decision(verdict, moves)


def _read_moves(catalog: sql.Catalog, most: int, with_text: bool) -> dict[str, Moves]:
    rows = catalog.records(sql.text("moved_questions.query"), [most])
    quotes = read_quotes(catalog, (row[side] for row in rows for side in ("a_row", "b_row")), with_text)
    return {
        move: Moves(
            total,
            [Move(quotes[r["a_row"]], quotes[r["b_row"]], r["a_accuracy"], r["b_accuracy"]) for r in group],
        )
        for (move, total), group in itertools.groupby(rows, lambda row: (row["move"], row["total"]))
    }


def _mark(gap: Gap, tests: int) -> str:
    return "" if not gap.is_real_among(tests) else "fell" if gap.difference < 0 else "rose"
