"""What scoring returns. Rates are fractions, and a figure that cannot be computed is None."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Variant:
    """One condition of an arm."""

    variant: str
    seed: int
    accuracy: float | None


@dataclass(frozen=True)
class Result:
    """The figures of one run, dataset and arm. docs/metrics.md defines them."""

    run: str
    dataset: str
    arm: str
    category: str | None  # None unless results are by category
    parser: str
    parser_version: str
    profile: str | None
    average: str  # micro or macro
    items: int  # those with every condition, on which accuracy rests
    cr_items: int  # those with two answers or more, on which CR rests
    item_fingerprint: str  # of the items' ids, questions and golds
    generations: int
    missing: int  # rows
    accuracy: float | None
    accuracy_low: float | None
    accuracy_high: float | None
    f1: float | None  # of short answers; None for other kinds
    accuracy_min: float | None
    accuracy_max: float | None
    accuracy_range: float | None
    noise_range: float | None
    variant_effect_p: float | None
    cr: float | None
    cr_low: float | None
    cr_high: float | None
    cr_parsed: float | None
    unparsed: float | None
    truncated: float | None
    variants: list[Variant]


@dataclass(frozen=True)
class Part:
    dataset: str
    arm: str


@dataclass(frozen=True)
class Overall:
    """One run across its datasets and arms. A figure is None if it is None for any part."""

    run: str
    accuracy: float | None
    accuracy_low: float | None
    accuracy_high: float | None
    cr: float | None
    cr_low: float | None
    cr_high: float | None
    parts: list[Part]
    left_out: list[Part]  # other arms of a dataset that has a prompt, order or seed arm
    weighting: str = "each dataset equally, and each arm equally within its dataset"


@dataclass(frozen=True)
class ArmCalibration:
    """How well the confidences of one arm match its verdicts. docs/crs.md defines the figures."""

    run: str
    dataset: str
    arm: str
    variant: str | None  # in the protocol arm; other arms pool their conditions
    answers: int
    accuracy: float
    confidence: float
    ece: float
    brier: float
    nll: float


@dataclass(frozen=True)
class Scores:
    results: list[Result]
    overall: list[Overall]
    calibration: list[ArmCalibration]  # empty unless rows have confidences
    warnings: list[str]

    def to_dict(self) -> dict[str, Any]:
        """What `steady score --format json` prints."""
        return dataclasses.asdict(self)
