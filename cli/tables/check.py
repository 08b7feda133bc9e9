"""A verdict as tables for people, within 80 columns."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from ...common.text import counted
from ...score.decide.outcomes import Criterion, Outcome, RunVerdict, Verdict
from ...score.decide.pairing import Gap
from ...score.decide.verdict import NAMES, in_points, interval_of
from ..output import Table, Value
from .compare import changes_table, settings_table

_COUNTS = {"missing": "missing rows", "skipped_rows": "skipped rows", "unfinished": "unfinished files"}
_NAMES = {**NAMES, "accuracy_range": "range", **_COUNTS}


def check_tables(verdict: Verdict) -> Iterator[Table]:
    """The sentences, and then what they rest on."""
    yield sentences(verdict)
    if all(each.baseline is None for each in verdict.verdicts):
        yield from _figure_tables(verdict.criteria)
        shown = _shown(verdict.criteria)
        failed, total = sum(not each.passed for each in shown), counted(len(shown), "check")
        summary = f"Failed {failed} of {total}." if failed else f"Passed {total}, and no rows are missing."
        yield Table(notes=[summary])
    else:
        for each in verdict.verdicts:
            yield Table(
                ("criterion", "baseline", "run", "difference", "interval", "limit", "verdict"),
                [_paired_row(criterion) for criterion in each.criteria if criterion.low is not None],
                f"{each.run} against {each.baseline}, in % and points",
            )
            yield from paired_tables(each)


def sentences(verdict: Verdict) -> Table:
    """The worst first, so that the opening line agrees with the exit status."""
    ordered = sorted(verdict.verdicts, key=lambda each: ("fail", "undecided", "pass").index(each.verdict))
    return Table(notes=[each.sentence for each in ordered])


def verdict_word(outcome: Outcome) -> str:
    return "FAIL" if outcome == "fail" else outcome


def paired_tables(verdict: RunVerdict) -> Iterator[Table]:
    """Where one run differs from a baseline run."""
    unmeasured = [each for each in verdict.criteria if each.low is None]
    yield from _figure_tables([each for each in unmeasured if each.figure != "comparable"])
    if len(verdict.parts) > 1:
        rows = [[each.dataset, each.arm, _gap(each.accuracy), _gap(each.cr)] for each in verdict.parts]
        columns = ("dataset", "arm", "accuracy", "CR")[: 3 + any(each.cr for each in verdict.parts)]
        title = "Differences, with 95% intervals"
        yield Table(columns, [row[: len(columns)] for row in rows], title, grouped=True)
    if fallen := [each for each in verdict.categories if each.fell]:
        yield Table(
            ("dataset", "category", "items", "accuracy"),
            [[each.dataset, each.category, each.accuracy.items, _gap(each.accuracy)] for each in fallen],
            "Categories that clearly fell by more than the tolerance",
        )
    if verdict.changes:
        yield changes_table(verdict.parts, verdict.changes, "baseline")
    if verdict.settings:
        yield settings_table(verdict.settings, ("baseline", "run"))


def _gap(gap: Gap | None) -> str:
    return "-" if gap is None else "{} ({} to {})".format(*in_points(gap.difference, gap.low, gap.high))


def _paired_row(criterion: Criterion) -> list[Value]:
    is_share = criterion.difference is None
    difference, low, high = interval_of(criterion)
    place = f" in {criterion.dataset}, {criterion.arm}" if criterion.dataset else ""
    return [
        _NAMES[criterion.figure] + place,
        criterion.baseline,
        criterion.value,
        "-" if is_share else difference,
        f"{low} to {high}",
        f"{100 * criterion.limit:.6g}",
        verdict_word(criterion.verdict),
    ]


def _shown(criteria: Sequence[Criterion]) -> list[Criterion]:
    """That no rows are missing goes without a line of its own."""
    return [each for each in criteria if each.figure != "missing" or not each.passed]


def _figure_tables(criteria: Sequence[Criterion]) -> Iterator[Table]:
    """Figures that were held to limits as they stand: a table for each run."""
    shown = _shown(criteria)
    order = {place: n for n, place in enumerate(dict.fromkeys(map(_place, shown)))}
    shown.sort(key=lambda criterion: order[_place(criterion)])
    with_baseline = any(criterion.baseline is not None for criterion in shown)
    for run, own in itertools.groupby(shown, lambda criterion: criterion.run):
        yield Table(
            title=run or "",
            columns=("dataset", "arm", "figure", "value", "limit", *["baseline"] * with_baseline, "verdict"),
            rows=[_row(criterion, with_baseline) for criterion in own],
        )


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
        verdict_word(criterion.verdict),
    ]
