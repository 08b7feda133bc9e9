"""What `steady crs` returns. A figure that cannot be computed is None. docs/crs.md defines them all."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Bin:
    """One occupied bin of a reliability diagram: confidences above `low`, up to `high`."""

    low: float
    high: float
    answers: int
    confidence: float
    accuracy: float


@dataclass(frozen=True)
class Losses:
    ece: float
    brier: float
    nll: float


@dataclass(frozen=True)
class Recalibration:
    """Fitted on one half of the items. All three sets of figures are of the other half."""

    fit_items: int
    test_items: int
    temperature: float
    before: Losses
    after_temperature: Losses
    after_isotonic: Losses


@dataclass(frozen=True)
class Calibration:
    arm: str  # with variant and seed, the rows used
    variant: str
    seed: int
    source: str  # the column that confidence came from
    items: int
    left_out: int  # rows without a confidence
    accuracy: float
    confidence: float
    ece: float
    brier: float
    nll: float
    option_brier: float | None  # of the whole distribution over options
    option_nll: float | None
    diagram: list[Bin]
    recalibration: Recalibration | None


@dataclass(frozen=True)
class Perturbation:
    arm: str
    baseline_arm: str
    baseline_variant: str
    items: int  # those answered both ways
    clean_accuracy: float
    accuracy: float
    drop: float


@dataclass(frozen=True)
class Detection:
    """How well one signal tells errors from right answers."""

    method: str  # dropout, ensemble or disagreement
    members: int | None  # passes or runs
    items: int
    errors: int
    identical: bool  # the members never differ, so there is no signal
    auroc: float | None


@dataclass(frozen=True)
class Measures:
    """What the pillars rest on, for one run and dataset."""

    run: str
    dataset: str
    calibration: Calibration | None
    perturbations: list[Perturbation]
    detections: list[Detection]


@dataclass(frozen=True)
class Missing:
    pillar: str
    reason: str
    remedy: str

    @property
    def is_command(self) -> bool:
        return self.remedy.startswith("steady ")


@dataclass(frozen=True)
class Composite:
    """One run's score. Each `_low` and `_high` bounds a 95% bootstrap interval."""

    run: str
    datasets: list[str]
    rank: int | None
    tier: str | None
    crs: float | None
    crs_low: float | None
    crs_high: float | None
    calibration: float | None
    calibration_low: float | None
    calibration_high: float | None
    robustness: float | None
    robustness_low: float | None
    robustness_high: float | None
    uncertainty: float | None
    uncertainty_low: float | None
    uncertainty_high: float | None
    ece: float | None
    clean_accuracy: float | None
    accuracy_drop: float | None
    auroc: float | None
    uncertainty_method: str | None
    disagreement_auroc: float | None  # no part of the score
    rank_held_in_resamples: float | None  # a share
    rank_held_across_weights: float | None  # a share of the grid of weights
    best_rank: int | None  # on that grid
    worst_rank: int | None
    missing: list[Missing]


@dataclass(frozen=True)
class Alternative:
    """A run's score under a preset's weights, or without one dataset."""

    name: str  # of the preset or the dataset
    run: str
    crs: float | None
    tier: str | None
    rank: int | None


@dataclass(frozen=True)
class Reference:
    """The ECE at which the calibration pillar is 0."""

    kind: str  # fixed, or worst: the highest among the runs
    ece: float
    run: str | None  # the worst


@dataclass(frozen=True)
class ReliabilityGap:
    """One figure of two runs on one dataset, for `steady compare`."""

    dataset: str
    figure: str  # ece and brier, where lower is better; robustness or uncertainty
    a: float
    b: float
    difference: float  # b - a
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Reliability:
    results: list[Composite]
    weights: dict[str, float]
    reference: Reference | None
    bins: int
    resamples: int
    seed: int
    presets: list[Alternative]
    leave_one_out: list[Alternative]
    measures: list[Measures]
    warnings: list[str]

    def to_dict(self) -> dict[str, Any]:
        """What `steady crs --format json` prints."""
        return dataclasses.asdict(self)
