"""The release gate: holds a run to thresholds, or to a stored result. docs/comparing.md explains it."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any, TypeVar

from ...common import remote
from ...common.errors import InputError
from ...common.text import counted
from ..metrics.results import Result
from ..session import PathLike, Session
from .baseline import Stored, label_of, place_of, read_baseline, refusal

R = TypeVar("R", Result, Stored)
Arms = Set[tuple[str, str, str]]  # run, dataset, arm

_FLAGS = {"accuracy": "--min-accuracy", "cr": "--min-cr", "accuracy_range": "--max-range"}
_SLACK = 1e-9  # a figure that is at its limit passes, whatever the rounding
_NO_SAMPLING = (
    "every seed gave identical responses, so sampling probably did not happen. "
    "Try `steady engine check`, or choose the other arms with --arm."
)


@dataclass(frozen=True)
class Criterion:
    """One thing that was checked."""

    run: str | None  # this and the next three are None where the criterion is wider
    dataset: str | None
    arm: str | None
    category: str | None
    figure: str  # accuracy, cr, accuracy_range, missing, skipped_rows or unfinished
    value: float | None
    limit: float  # the least that passes for accuracy and cr, and the most for the others
    baseline: float | None  # where the limit comes from one
    passed: bool
    failure: str | None  # what fell short, in words


@dataclass(frozen=True)
class Verdict:
    passed: bool
    criteria: list[Criterion]
    warnings: list[str]

    def to_dict(self) -> dict[str, Any]:
        """What `steady check --format json` prints."""
        return dataclasses.asdict(self)


def check(
    paths: PathLike | Sequence[PathLike],
    *,
    min_accuracy: float | None = None,
    min_cr: float | None = None,
    max_range: float | None = None,
    baseline: PathLike | None = None,
    tolerance: float | None = None,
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
    limits = {figure: limit for figure, limit in given.items() if limit is not None}
    _validate(limits, baseline, tolerance)
    stored = [] if baseline is None else read_baseline(remote.local(baseline))
    with Session(paths, **reading) as session:
        results = session.results(average=average)
        by_category = any(result.category is not None for result in stored)
        matched = session.results(by_category=True, average=average) if by_category else results
        warnings, skipped = session.warnings(), session.skipped_rows
        unfinished = session.unfinished_sources
        unsampled = {tuple(row.values()) for row in session.catalog.records("from unsampled_arms")}
        names = session.known_runs(runs)

    choice = _Choice(datasets, arms)
    criteria = [_skipped_rows(skipped)] if skipped else []
    criteria += [_unfinished(unfinished)] if unfinished else []
    for run, expected in _baselines_by_run(stored, names, runs, baseline).items():
        own = [result for result in results if result.run == run]
        choice.insist(run, [*own, *expected])
        for result in choice.of(own):
            criteria += _against_limits(result, limits, unsampled)
        if stored:
            parts = choice.of([result for result in matched if result.run == run])
            criteria += _against_baseline(
                run, parts, choice.of(expected), tolerance or 0, baseline, unsampled
            )
    if tolerance == 1:
        warnings.append("--tolerance 1 allows any fall at all. For one percentage point, write 0.01.")
    if max_range == 1:
        warnings.append("--max-range 1 allows any range at all. For one percentage point, write 0.01.")
    return Verdict(all(criterion.passed for criterion in criteria), criteria, warnings)


def _validate(limits: Mapping[str, float], baseline: PathLike | None, tolerance: float | None) -> None:
    if tolerance is not None and baseline is None:
        raise InputError("--tolerance is how far a figure may fall below a baseline. Give --baseline too.")
    if not limits and baseline is None:
        raise InputError(f"There is nothing to check. Give {', '.join(_FLAGS.values())} or --baseline.")
    named = {_FLAGS[figure]: limit for figure, limit in limits.items()} | {"--tolerance": tolerance or 0}
    for flag, value in named.items():
        if not 0 <= value <= 1:
            hint = f" For {value:g}%, write {value / 100:g}." if 1 < value <= 100 else ""
            raise InputError(f"{flag} is a fraction from 0 to 1, not {value:g}.{hint}")


@dataclass(frozen=True)
class _Choice:
    """The datasets and arms to check; all of them where none is named."""

    datasets: Sequence[str]
    arms: Sequence[str]

    def of(self, results: Sequence[R]) -> list[R]:
        return [result for result in results if self._takes(result)]

    def insist(self, run: str, results: Sequence[Result | Stored]) -> None:
        """A name that matches nothing must not make a check pass."""
        taken = [result for result in results if self._takes(result)]
        unmatched = [f"--dataset {name}" for name in self.datasets if all(r.dataset != name for r in taken)]
        unmatched += [f"--arm {name}" for name in self.arms if all(r.arm != name for r in taken)]
        if unmatched or not taken:
            held = ", ".join(dict.fromkeys(f"{result.dataset}/{result.arm}" for result in results))
            under = f" for {' '.join(unmatched)}" if unmatched else ""
            raise InputError(f"{run} has nothing to check{under}. Its datasets and arms: {held or 'none'}.")

    def _takes(self, result: Result | Stored) -> bool:
        return (not self.datasets or result.dataset in self.datasets) and (
            not self.arms or result.arm in self.arms
        )


def _baselines_by_run(
    stored: Sequence[Stored], runs: Sequence[str], chosen: Sequence[str], path: PathLike | None
) -> dict[str, list[Stored]]:
    """A baseline of one run holds for every run, whatever its name. One of several is matched by name."""
    names = list(dict.fromkeys(result.run for result in stored))
    if len(names) <= 1:
        return {run: list(stored) for run in runs}
    if unknown := [run for run in runs if run not in names]:
        raise InputError(
            f"{path} holds several runs ({', '.join(names)}), and none is called {unknown[0]}. "
            "Make a baseline from one run."
        )
    return {run: [result for result in stored if result.run == run] for run in chosen or names}


def _skipped_rows(count: int) -> Criterion:
    failure = f"{counted(count, 'bad row')} could not be read, so the run is incomplete."
    return Criterion(None, None, None, None, "skipped_rows", count, 0, None, False, failure)


def _unfinished(signs: Sequence[str]) -> Criterion:
    failure = f"The input is incomplete. {' '.join(signs)}"
    return Criterion(None, None, None, None, "unfinished", len(signs), 0, None, False, failure)


def _against_limits(result: Result, limits: Mapping[str, float], unsampled: Arms) -> Iterator[Criterion]:
    gap = f"incomplete, with {counted(result.missing, 'row')} missing." if result.missing else None
    yield _criterion(result.run, result, "missing", result.missing, 0, None, gap)
    for figure, limit in limits.items():
        value = getattr(result, figure)
        fault = _fault(figure, value, limit, f"{_FLAGS[figure]} {limit:g}") or _hollow(
            result, figure, unsampled
        )
        yield _criterion(result.run, result, figure, value, limit, None, fault)


def _against_baseline(
    run: str,
    results: Sequence[Result],
    expected: Sequence[Stored],
    tolerance: float,
    path: PathLike | None,
    unsampled: Arms,
) -> Iterator[Criterion]:
    ours = {place_of(result): result for result in results}
    theirs = {place_of(stored) for stored in expected}
    for stored in expected:
        result = ours.get(place_of(stored))
        if result and (reason := refusal(result, stored)):
            raise InputError(f"{path} cannot be the baseline for {run}, {label_of(stored)}: {reason}")
        if result is None:
            absent = "the baseline has this result, and the run does not."
            limit = max(0, (stored.accuracy or 0) - tolerance)
            yield _criterion(run, stored, "accuracy", None, limit, stored.accuracy, absent)
            continue
        for figure in ("accuracy", "cr"):
            if (before := getattr(stored, figure)) is not None:
                value, limit = getattr(result, figure), max(0, round(before - tolerance, 12))
                source = f"the baseline's {_shown(before, value)} less the tolerance of {tolerance:g}"
                fault = _fault(figure, value, limit, source) or _hollow(result, figure, unsampled)
                yield _criterion(run, stored, figure, value, limit, before, fault)
    # A run that lacks part of the baseline has already failed, whatever else it holds.
    if ours.keys() > theirs:
        extra = next(result for place, result in ours.items() if place not in theirs)
        raise InputError(
            f"{path} has no result for {run}, {label_of(extra)}. Make a new baseline, or choose what to "
            "check with --dataset and --arm."
        )


def _fault(figure: str, value: float | None, limit: float, source: str) -> str | None:
    if value is None:
        needs = "an item with every condition" if figure == "accuracy" else "two conditions or more"
        needs += ", and answers that can be compared" if figure == "cr" else ""
        return f"{figure} cannot be computed: it needs {needs}. --arm and --dataset choose what to check."
    if figure == "accuracy_range":
        return f"{figure} {_shown(value, limit)} is above {source}." if value > limit + _SLACK else None
    return f"{figure} {_shown(value, limit)} is below {source}." if value < limit - _SLACK else None


def _hollow(result: Result, figure: str, unsampled: Arms) -> str | None:
    """Why a figure that meets its limit does so only because the run is broken."""
    if figure == "accuracy_range" and result.unparsed == 1 and not result.accuracy:
        return "accuracy_range is 0 only because no response holds an answer. `steady audit` shows why."
    if figure != "accuracy" and (result.run, result.dataset, result.arm) in unsampled:
        return f"{figure} proves nothing: {_NO_SAMPLING}"
    return None


def _shown(value: float, other: float | None) -> str:
    """Four places, or as many more as it takes to tell `value` from `other`."""
    differing = (n for n in range(4, 10) if other is not None and round(value, n) != round(other, n))
    return f"{value:.{next(differing, 4)}f}"


def _criterion(
    run: str,
    result: Result | Stored,
    figure: str,
    value: float | None,
    limit: float,
    baseline: float | None,
    fault: str | None,
) -> Criterion:
    failure = fault and f"{run}, {label_of(result)}: {fault}"
    return Criterion(run, *place_of(result), figure, value, limit, baseline, fault is None, failure)
