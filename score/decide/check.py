"""Whether a run may ship. docs/comparing.md explains it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ...common.errors import InputError
from ...common.text import counted
from ..readers import frames
from ..session import PathLike, Session, Table
from . import paired
from .baseline import read_baseline
from .outcomes import Criterion, RunVerdict, Verdict, worst
from .pairing import read_exclusions
from .thresholds import FLAGS, Choice, hold_figures
from .verdict import Limits, first_of, require_fraction


def check(
    paths: paired.Sources,
    *,
    min_accuracy: float | None = None,
    min_cr: float | None = None,
    max_range: float | None = None,
    baseline: PathLike | Table | None = None,
    tolerance: float | None = None,
    max_changed: float | None = None,
    baseline_run: str | None = None,
    runs: Sequence[str] = (),
    datasets: Sequence[str] = (),
    arms: Sequence[str] = (),
    average: str | None = None,
    **reading: Any,
) -> Verdict:
    """What `steady check` decides. Raises InputError where the command exits with 2.

    `reading` takes the options of a Session, such as `parser` and `profile`.
    """
    given = {"accuracy": min_accuracy, "cr": min_cr, "accuracy_range": max_range}
    thresholds = {figure: limit for figure, limit in given.items() if limit is not None}
    limits, choice = Limits(tolerance or 0, max_changed), Choice(datasets, arms)
    if max_changed is not None or baseline_run is not None:
        paired.require_responses(baseline, "--baseline-run" if max_changed is None else "--max-changed")
    _validate(thresholds, baseline, tolerance)
    scores = paired.stored_result(baseline)
    if baseline is not None and scores is None:
        with paired.open_with_baseline(baseline, paths, baseline_run, reading) as session:
            pairs = paired.choose_pairs(session, baseline, baseline_run, runs)
            verdicts, warnings = _by_item(session, pairs, limits, thresholds, choice, average)
        criteria = list(dict.fromkeys(each for verdict in verdicts for each in verdict.criteria))
    else:
        stored = read_baseline(scores) if scores else []
        with Session(paths, **reading) as session:
            criteria, noise = hold_figures(
                session, runs, thresholds, choice, average, stored, frames.shown(baseline), limits.tolerance
            )
            criteria, warnings = [*paired.damage_in(session), *criteria], [*session.warnings(), *noise]
        names = dict.fromkeys(each.run for each in criteria if each.run is not None)
        verdicts = [_by_figure(run, [each for each in criteria if each.run in (run, None)]) for run in names]
    warnings += limits.warnings
    if max_range == 1:
        warnings.append("--max-range 1 allows any range at all. For one percentage point, write 0.01.")
    return Verdict(worst(criteria) == "pass", criteria, list(dict.fromkeys(warnings)), verdicts)


def _validate(thresholds: Mapping[str, float], baseline: object, tolerance: float | None) -> None:
    if tolerance is not None and baseline is None:
        raise InputError("--tolerance is how far a figure may fall below a baseline. Give --baseline too.")
    if not thresholds and baseline is None:
        raise InputError(f"There is nothing to check. Give {', '.join(FLAGS.values())} or --baseline.")
    for figure, limit in thresholds.items():
        require_fraction(FLAGS[figure], limit)


def _by_item(
    session: Session,
    pairs: Sequence[tuple[str, str]],
    limits: Limits,
    thresholds: Mapping[str, float],
    choice: Choice,
    average: str | None,
) -> tuple[list[RunVerdict], list[str]]:
    paired.narrow(session, pairs[0][0], choice.datasets, choice.arms)
    held: list[Criterion] = []
    verdicts, warnings = [], list[str]()
    if thresholds:
        held, warnings = hold_figures(session, [run for _, run in pairs], thresholds, choice, average)
    for baseline, run in pairs:
        others = [each for each in held if each.run == run and each.figure != "missing"]
        others += paired.damage_in(session)
        verdicts.append(paired.paired_verdict(session, baseline, run, limits, average=average, others=others))
        warnings += [*session.warnings(), *map(str, read_exclusions(session.catalog))]
        warnings += paired.unverified(session, baseline, run)
    return verdicts, warnings


def _by_figure(run: str, criteria: list[Criterion]) -> RunVerdict:
    if failed := [each for each in criteria if not each.passed]:
        return RunVerdict(run, "fail", f"FAIL: {first_of(failed)}.", criteria)
    met = counted(sum(each.figure != "missing" for each in criteria), "limit")
    return RunVerdict(run, "pass", f"PASS: {run} meets {met}, and no rows are missing.", criteria)
