"""Holds a run's figures to thresholds, or to those of a stored result."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import TypeVar

from ...common.errors import InputError
from ...common.text import counted
from ..metrics.results import Result
from ..session import PathLike, Session
from .baseline import Stored, label_of, place_of, refusal
from .outcomes import Criterion

R = TypeVar("R", Result, Stored)
Arms = Set[tuple[str, str, str]]  # run, dataset, arm

FLAGS = {"accuracy": "--min-accuracy", "cr": "--min-cr", "accuracy_range": "--max-range"}
_SLACK = 1e-9  # a figure that is at its limit passes, whatever the rounding
_NO_SAMPLING = (
    "every seed gave identical responses, so sampling probably did not happen. "
    "Try `steady engine check`, or choose the other arms with --arm."
)


def hold_figures(
    session: Session,
    runs: Sequence[str],
    limits: Mapping[str, float],
    choice: Choice,
    average: str | None,
    stored: Sequence[Stored] = (),
    baseline: PathLike | None = None,
    tolerance: float = 0,
) -> tuple[list[Criterion], list[str]]:
    """The criteria, and warnings about those that other items could have turned. No `runs` means all."""
    results = session.results(average=average)
    by_category = any(result.category is not None for result in stored)
    matched = session.results(by_category=True, average=average) if by_category else results
    unsampled = {tuple(row.values()) for row in session.catalog.records("from unsampled_arms")}
    criteria: list[Criterion] = []
    for run, expected in _baselines_by_run(stored, session.known_runs(runs), runs, baseline).items():
        own = [result for result in results if result.run == run]
        choice.insist(run, [*own, *expected])
        for result in choice.of(own):
            criteria += _against_limits(result, limits, unsampled)
        if stored:
            parts = choice.of([result for result in matched if result.run == run])
            criteria += _against_baseline(run, parts, choice.of(expected), tolerance, baseline, unsampled)
    return criteria, list(_within_noise(criteria, [*results, *matched]))


def _within_noise(criteria: Sequence[Criterion], results: Sequence[Result]) -> Iterator[str]:
    by_place = {(result.run, *place_of(result)): result for result in results}
    close: dict[str, list[str]] = {}
    for each in criteria:
        result = by_place.get((each.run or "", each.dataset or "", each.arm or "", each.category))
        if result is None or each.value is None or each.figure not in FLAGS:
            continue
        if each.figure == "accuracy_range":
            noise = result.noise_range or 0
            # Chance widens a range, and often by half as much again as it does on average.
            by_chance = (result.variant_effect_p or 0) >= 0.05 or each.value - noise <= each.limit
            is_close = each.limit < 1.5 * noise if each.value <= each.limit else by_chance
            spread = f"chance alone gives a range of {noise:.4f} on average"
        else:
            low, high = (getattr(result, f"{each.figure}_{end}") for end in ("low", "high"))
            is_close = low is not None and low < each.limit < high
            spread = f"the 95% interval is {low or 0:.4f} to {high or 0:.4f}"
        if is_close:
            source = FLAGS[each.figure] if each.baseline is None else "--baseline"
            close.setdefault(source, []).append(
                f"for {each.figure} in {each.run}, {label_of(result)}, "
                f"the limit is {each.limit:.4f} and {spread}"
            )
    for source, (first, *others) in close.items():
        more = f" So it is for {counted(len(others), 'other figure')}." if others else ""
        remedy = "Use more items, or give --baseline a run, to compare item by item."
        yield f"The outcome of {source} is within noise: {first}.{more} {remedy}"


@dataclass(frozen=True)
class Choice:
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


def _against_limits(result: Result, limits: Mapping[str, float], unsampled: Arms) -> Iterator[Criterion]:
    gap = f"incomplete, with {counted(result.missing, 'row')} missing." if result.missing else None
    yield _criterion(result.run, result, "missing", result.missing, 0, None, gap)
    for figure, limit in limits.items():
        value = getattr(result, figure)
        fault = _fault(figure, value, limit, f"{FLAGS[figure]} {limit:g}") or _hollow(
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
