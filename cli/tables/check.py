"""A gate's verdict as tables for people, within 80 columns."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from ...common.text import counted
from ...score.decide.gate import Criterion, Verdict
from ..output import Table

_COUNTS = {"missing": "missing rows", "skipped_rows": "skipped rows", "unfinished": "unfinished files"}
_NAMES = {"cr": "CR", "accuracy_range": "range", **_COUNTS}


def check_tables(verdict: Verdict) -> Iterator[Table]:
    """One table for each run. That no rows are missing goes without a line of its own."""
    shown = [each for each in verdict.criteria if each.figure != "missing" or not each.passed]
    order = {place: n for n, place in enumerate(dict.fromkeys(map(_place, shown)))}
    shown.sort(key=lambda criterion: order[_place(criterion)])
    with_baseline = any(criterion.baseline is not None for criterion in shown)
    for run, criteria in itertools.groupby(shown, lambda criterion: criterion.run):
        yield Table(
            title=run or "",
            columns=("dataset", "arm", "figure", "value", "limit", *["baseline"] * with_baseline, "verdict"),
            rows=[_row(criterion, with_baseline) for criterion in criteria],
        )
    failed = sum(not criterion.passed for criterion in shown)
    total = counted(len(shown), "check")
    summary = f"Failed {failed} of {total}." if failed else f"Passed {total}, and no rows are missing."
    yield Table(notes=[summary])


def _place(criterion: Criterion) -> tuple[str | None, ...]:
    return criterion.run, criterion.dataset, criterion.arm


def _row(criterion: Criterion, with_baseline: bool) -> list[str]:
    is_count = criterion.figure in _COUNTS
    bound = "min" if criterion.figure in ("accuracy", "cr") else "max"

    def figure(value: float | None) -> str:
        return "-" if value is None else f"{value:,.{0 if is_count else 4}f}"

    return [
        " / ".join(filter(None, (criterion.dataset, criterion.category))),
        criterion.arm or "",
        _NAMES.get(criterion.figure, criterion.figure),
        figure(criterion.value),
        f"{bound} {figure(criterion.limit)}",
        *[figure(criterion.baseline)] * with_baseline,
        "pass" if criterion.passed else "FAIL",
    ]
