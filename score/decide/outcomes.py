"""What `check` and `gate` return."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from .changes import Changes
from .manifests import SettingDifference
from .pairing import Gap

Outcome = Literal["pass", "fail", "undecided"]


@dataclass(frozen=True)
class Criterion:
    """One thing that was checked."""

    run: str | None  # this and the next three are None where the criterion is wider
    dataset: str | None
    arm: str | None
    category: str | None
    figure: str  # accuracy, cr, accuracy_range, changed, comparable, missing, skipped_rows or unfinished
    value: float | None
    limit: float  # the least that passes for accuracy and cr, and the most for the others
    baseline: float | None  # where the limit comes from one
    passed: bool
    failure: str | None  # what fell short, in words
    verdict: Outcome = "pass"
    difference: float | None = None  # value - baseline, item by item. The limit is then on this
    low: float | None = None  # with `high`, the interval that was held to the limit, if one was
    high: float | None = None

    def __post_init__(self) -> None:
        if not self.passed and self.verdict == "pass":
            object.__setattr__(self, "verdict", "fail")


@dataclass(frozen=True)
class ArmChange:
    """The run less its baseline in one dataset and arm, with 95% intervals."""

    dataset: str
    arm: str
    accuracy: Gap | None
    cr: Gap | None
    changes: Changes
    lost_items: list[str] = field(default_factory=list)  # the largest change first; a gate lists none
    gained_items: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class CategoryChange:
    """The same in one category, over the arms that count overall."""

    dataset: str
    category: str
    accuracy: Gap
    fell: bool = False  # by more than the tolerance, even allowing for the number of categories


@dataclass(frozen=True)
class RunVerdict:
    """Whether one run may ship. All after `criteria` is for a baseline that is a run."""

    run: str
    verdict: Outcome
    sentence: str
    criteria: list[Criterion]
    baseline: str | None = None
    tolerance: float | None = None
    items: int | None = None  # compared, over all datasets
    items_needed: int | None = None  # in all, to settle an undecided verdict 4 times in 5
    changes: Changes | None = None
    parts: list[ArmChange] = field(default_factory=list)
    categories: list[CategoryChange] = field(default_factory=list)
    settings: list[SettingDifference] | None = None  # None unless both runs record theirs


@dataclass(frozen=True)
class Verdict:
    passed: bool
    criteria: list[Criterion]  # of all runs
    warnings: list[str]
    verdicts: Sequence[RunVerdict] = ()

    @property
    def outcome(self) -> Outcome:
        return worst(self.criteria)

    def to_dict(self) -> dict[str, Any]:
        """What `--format json` prints."""
        return dataclasses.asdict(self)


def worst(criteria: Iterable[Criterion]) -> Outcome:
    outcomes = {criterion.verdict for criterion in criteria}
    return "fail" if "fail" in outcomes else "undecided" if "undecided" in outcomes else "pass"


def shortfall(
    run: str | None,
    figure: str,
    count: int | None,
    failure: str,
    verdict: Outcome = "fail",
    place: tuple[str | None, str | None] = (None, None),
) -> Criterion:
    """Something of which there should be none."""
    return Criterion(run, *place, None, figure, count, 0, None, False, failure, verdict)
