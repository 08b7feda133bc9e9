"""From intervals to pass, fail or undecided, and the sentence that says so. `check` and `gate` share it."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

from ...common.errors import InputError
from ...common.text import counted
from .changes import Changes
from .outcomes import ArmChange, CategoryChange, Criterion, Outcome, RunVerdict, shortfall, worst
from .pairing import Difference, Gap

COLLAPSE = 0.05  # how far past the tolerance one dataset and arm must clearly fall to fail the run alone
Z_95 = NormalDist().inv_cdf(0.975)
NAMES = {"accuracy": "accuracy", "cr": "CR", "changed": "changed answers"}

_FOR_POWER = 1 + NormalDist().inv_cdf(0.8) / Z_95  # an interval this much narrower settles it 4 times in 5
_VERY_MANY = 1_000_000


@dataclass(frozen=True)
class Limits:
    tolerance: float
    max_changed: float | None = None

    def __post_init__(self) -> None:
        require_fraction("--tolerance", self.tolerance)
        require_fraction("--max-changed", self.max_changed or 0)

    @property
    def warnings(self) -> list[str]:
        given = {
            "--tolerance 1 allows any fall": self.tolerance,
            "--max-changed 1 allows any": self.max_changed,
        }
        return [f"{text} at all. For one percentage point, write 0.01." for text in given if given[text] == 1]


@dataclass(frozen=True)
class Evidence:
    """A run less its baseline."""

    overall: Difference
    parts: list[ArmChange]
    changes: Changes
    items: int
    categories: Sequence[CategoryChange] = ()
    looks: int = 1  # how many times the question may be put
    is_whole: bool = True  # no item is left to ask


def require_fraction(flag: str, value: float) -> None:
    if not 0 <= value <= 1:
        hint = f" For {value:g}%, write {value / 100:g}." if 1 < value <= 100 else ""
        raise InputError(f"{flag} is a fraction from 0 to 1, not {value:g}.{hint}")


def judge(evidence: Evidence, limits: Limits, others: Sequence[Criterion] = ()) -> RunVerdict:
    """`others` were settled apart, such as thresholds and whether the runs are comparable."""
    baseline, run = evidence.overall.run_a, evidence.overall.run_b
    measured = [
        _against_tolerance(run, figure, gap, limits.tolerance) for figure, gap in _gaps(evidence.overall)
    ]
    if limits.max_changed is not None:
        measured.append(_against_max_changed(run, evidence, limits.max_changed))
    if evidence.overall.accuracy is None:
        failure = f"{run} and {baseline} have no overall accuracy in common. Choose one arm with --arm."
        measured.append(shortfall(run, "comparable", None, failure, "undecided"))
    criteria = [*measured, *_collapses(evidence, limits.tolerance), *others]
    outcome = worst(criteria)
    needed = _items_needed(criteria, evidence) if outcome == "undecided" else None
    tests = len(evidence.categories) * evidence.looks
    categories = [
        replace(each, fell=_widened(each.accuracy, tests)[1] < -limits.tolerance)
        for each in evidence.categories
    ]
    sentence = _sentence(criteria, replace(evidence, categories=categories), limits.tolerance, needed)
    known = baseline, limits.tolerance, evidence.items, needed, evidence.changes, evidence.parts, categories
    return RunVerdict(run, outcome, sentence, criteria, *known)


def in_points(*values: float, near: float = 0, sign: str = "+") -> list[str]:
    """To one place, or as many as it takes for none to look as if it were at `near`."""
    apart = [value for value in values if abs(value - near) > 1e-9]
    places = next((n for n in (1, 2, 3) if all(round(100 * v, n) != round(100 * near, n) for v in apart)), 4)
    return [f"{100 * value:{sign if value else ''}.{places}f}" for value in values]


def interval_of(criterion: Criterion) -> list[str]:
    """Its estimate and both ends, in points."""
    assert criterion.low is not None and criterion.high is not None
    middle, sign = (criterion.value, "") if criterion.difference is None else (criterion.difference, "+")
    return in_points(middle or 0, criterion.low, criterion.high, near=criterion.limit, sign=sign)


def figures_of(criterion: Criterion) -> str:
    """Such as `accuracy -0.2 points (-0.6 to +0.2)`."""
    value, low, high = interval_of(criterion)
    unit = "%" if criterion.difference is None else " points"
    return f"{NAMES[criterion.figure]} {value}{unit} ({low} to {high})"


def _gaps(difference: Difference | ArmChange) -> list[tuple[str, Gap]]:
    return [(name, gap) for name, gap in (("accuracy", difference.accuracy), ("cr", difference.cr)) if gap]


def _points(fraction: float) -> str:
    return f"{100 * fraction:.6g} point{'' if fraction == 0.01 else 's'}"


def _fall(gap: Gap) -> str:
    return f"{-100 * gap.difference:.1f} points"


def _against_tolerance(run: str, figure: str, gap: Gap, tolerance: float) -> Criterion:
    limit = -tolerance + 0
    outcome: Outcome = "pass" if gap.low > limit else "fail" if gap.high < limit else "undecided"
    doubt = "is" if outcome == "fail" else "may be"
    failure = (
        None if outcome == "pass" else f"{NAMES[figure]} {doubt} down by more than {_points(tolerance)}."
    )
    return Criterion(
        run, None, None, None, figure, gap.b, limit, gap.a, not failure, failure,
        outcome, gap.difference, gap.low, gap.high,
    )  # fmt: skip


def _against_max_changed(run: str, evidence: Evidence, limit: float) -> Criterion:
    if (share := evidence.changes.changed) is None:
        raise InputError(f"--max-changed needs answers, and the parser gave only verdicts for {run}.")
    # No interval lies below 0, so that limit can only mean that no change may be seen.
    is_within = share.high < limit or (limit == share.value == 0 and evidence.is_whole)
    outcome: Outcome = "pass" if is_within else "fail" if share.low > limit else "undecided"
    verb = "changed" if outcome == "fail" else "may have changed"
    failure = None if is_within else f"more than {100 * limit:.6g}% of answers {verb}."
    return Criterion(
        run, None, None, None, "changed", share.value, limit, None, is_within, failure,
        outcome, None, share.low, share.high,
    )  # fmt: skip


def _widened(gap: Gap, tests: int) -> tuple[float, float]:
    """Its interval, such that chance is unlikely to fell any of that many."""
    factor = NormalDist().inv_cdf(1 - 0.025 / tests) / Z_95
    low, high = (gap.difference + factor * (end - gap.difference) for end in (gap.low, gap.high))
    return max(-1, low), min(1, high)


def _part_intervals(evidence: Evidence) -> Iterator[tuple[ArmChange, str, Gap, tuple[float, float]]]:
    """Each figure of each dataset and arm, where there are several."""
    gaps = [(part, figure, gap) for part in evidence.parts for figure, gap in _gaps(part)]
    for part, figure, gap in gaps if len(evidence.parts) > 1 else ():
        yield part, figure, gap, _widened(gap, len(gaps) * evidence.looks)


def _collapses(evidence: Evidence, tolerance: float) -> Iterator[Criterion]:
    limit = -round(tolerance + COLLAPSE, 12)
    for part, figure, gap, (low, high) in _part_intervals(evidence):
        if high < limit:
            failure = f"{NAMES[figure]} collapsed in {part.dataset}, {part.arm}, by {_fall(gap)}."
            yield Criterion(
                evidence.overall.run_b, part.dataset, part.arm, None, figure, gap.b, limit, gap.a,
                False, failure, "fail", gap.difference, low, high,
            )  # fmt: skip


def _items_needed(criteria: Sequence[Criterion], evidence: Evidence) -> int | None:
    """If the estimates are right: enough for the first criterion to fail, or else for the last to pass."""
    failing, passing = list[float](), list[float]()
    # Between identical runs the interval is all allowance for differences unseen, which shrinks faster.
    power = 1 if evidence.changes.changed and not evidence.changes.changed.value else 2
    for each in (criterion for criterion in criteria if criterion.verdict == "undecided"):
        if each.low is None or each.high is None:
            return None  # more items would not help
        estimate = (each.value if each.difference is None else each.difference) or 0.0
        margin, reach = estimate - each.limit, estimate - (each.low if estimate > each.limit else each.high)
        count = evidence.items * (_FOR_POWER * reach / margin) ** power if abs(margin) > 1e-9 else math.inf
        (passing if (margin > 0) == (each.figure != "changed") else failing).append(count)
    least = min(failing) if failing else max(passing)
    if least == math.inf:
        return None
    step = 10 ** max(0, len(str(int(least))) - 2)
    return int(math.ceil(least / step) * step)


def _sentence(criteria: Sequence[Criterion], evidence: Evidence, tolerance: float, needed: int | None) -> str:
    baseline, run, outcome = evidence.overall.run_a, evidence.overall.run_b, worst(criteria)
    if re.sub(r" \(\d+\)$", "", run) == baseline:  # such as old/results.csv and new/results.csv
        baseline, run = "its baseline", baseline
    figures = ", ".join(figures_of(each) for each in criteria if each.low is not None and not each.dataset)
    basis = f"{figures or 'no figures'}, on {counted(evidence.items, 'item')}"
    if outcome == "pass":
        opening = f"PASS: {run} is no more than {_points(tolerance)} worse than {baseline}"
        return f"{opening}: {basis}{_caveat(evidence, tolerance)}."
    reasons = [each for each in criteria if each.verdict == outcome]
    if outcome == "undecided" and (obstacles := [each for each in reasons if each.low is None]):
        return f"UNDECIDED: {run} cannot be held to {baseline}: {first_of(obstacles)}."
    if [(each.figure, each.dataset) for each in reasons[:2]] == [("accuracy", None), ("cr", None)]:
        verb = "are" if outcome == "fail" else "may be"
        both = f"accuracy and CR {verb} down by more than {_points(tolerance)}"
        reasons[:2] = [replace(reasons[0], failure=both)]
    opening = f"{outcome.upper()}: for {run} against {baseline}, {first_of(reasons)}: {basis}"
    if outcome == "fail":
        return f"{opening}."
    if needed is None:
        remedy = "no number of items is likely to settle it" if tolerance else "give a --tolerance above 0"
        return f"{opening}; that is at the limit, so {remedy}."
    nearness = "that is so near the limit that only " * (needed > _VERY_MANY)
    return f"{opening}; {nearness}about {needed:,} items would probably settle it."


def _caveat(evidence: Evidence, tolerance: float) -> str:
    """What a pass on the overall figures could hide."""
    if (accuracy := evidence.overall.accuracy) and accuracy.a <= tolerance:
        return f"; but the baseline's accuracy is only {accuracy.a:.1%}, so there was nothing to lose"
    falls = [
        (each.accuracy, f"{each.category} in {each.dataset}") for each in evidence.categories if each.fell
    ]
    falls += [
        (gap, f"{NAMES[figure]} in {part.dataset}, {part.arm},")
        for part, figure, gap, (_, high) in _part_intervals(evidence)
        if high < -tolerance
    ]
    if not falls:
        return ""
    gap, place = min(falls, key=lambda fall: fall[0].difference)
    more = f" (and {len(falls) - 1} more)" if falls[1:] else ""
    return f"; but {place} fell by {_fall(gap)}{more}"


def first_of(reasons: Sequence[Criterion]) -> str:
    """The first sentence of the first failure, and how many more there are."""
    more = f" (and {len(reasons) - 1} more)" if len(reasons) > 1 else ""
    return (reasons[0].failure or "").partition(". ")[0].removesuffix(".") + more
