"""The paper's formulas (arXiv 2512.24058).

Arrays end in an axis of samples: the measured value first, then the resamples. NaN marks a missing figure,
and spreads to all that rests on it.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...common.errors import InputError
from .fitting import Array

PILLARS = ("calibration", "robustness", "uncertainty")
METHODS = ("dropout", "ensemble")
FIGURES = ("ece", "brier", "clean_accuracy", "drop", *METHODS)
PRESETS = {"balanced": (1 / 3, 1 / 3, 1 / 3), "calibration": (0.5, 0.25, 0.25), "robustness": (0.2, 0.5, 0.3)}
# Every weighting in tenths that gives each pillar at least one.
WEIGHT_GRID = [(c / 10, r / 10, (10 - c - r) / 10) for c in range(1, 9) for r in range(1, 10 - c)]


@dataclass(frozen=True)
class Pillars:
    """Each array has a row for each run."""

    ece: Array
    brier: Array
    clean_accuracy: Array
    drop: Array
    aurocs: Array  # by method first
    values: Array  # by pillar first

    @classmethod
    def of(cls, figures: Array, reference_ece: float | None) -> Pillars:
        """`figures` holds each of FIGURES for each run, as a mean over datasets."""
        (ece, brier, clean, drop), aurocs = figures[:4], figures[4:]
        reference = _worst(ece) if reference_ece is None else reference_ece
        with np.errstate(invalid="ignore", divide="ignore"):
            calibration = np.where((ece == 0) & (reference == 0), 1, 1 - ece / reference)
            robustness = np.where(clean > 0, 1 - drop / clean, np.nan)
        uncertainty = (np.fmax.reduce(aurocs) - 0.5) / 0.5
        return cls(ece, brier, clean, drop, aurocs, np.clip([calibration, robustness, uncertainty], 0, 1))

    def composite(self, weights: Sequence[float]) -> Array:
        return np.asarray(sum(map(np.multiply, weights, self.values))).round(12)


def _worst(ece: Array) -> Array:
    """The highest ECE among the runs, if there are two to compare."""
    measured = ece[~np.isnan(ece[:, 0])]
    return np.asarray(measured.max(axis=0)) if len(measured) > 1 else np.full(ece.shape[1], np.nan)


def ranks(scores: Array) -> Array:
    """1 is best, and equal scores share a rank. A lone score has none."""
    above = (scores[None, :] > scores[:, None]).sum(axis=1)
    return np.where(np.isnan(scores) | ((~np.isnan(scores)).sum(axis=0) < 2), np.nan, above + 1)


def tier(score: float | None) -> str | None:
    if score is None:
        return None
    return "high" if score >= 0.8 else "moderate" if score >= 0.6 else "low"


def read_weights(weights: str | Sequence[float]) -> tuple[float, ...]:
    """A preset's name or three numbers, scaled to sum to 1."""
    if isinstance(weights, str) and weights in PRESETS:
        return PRESETS[weights]
    try:
        numbers = [float(part) for part in (weights.split(",") if isinstance(weights, str) else weights)]
    except ValueError:
        numbers = []
    if len(numbers) != len(PILLARS) or min(numbers) < 0 or not 0 < sum(numbers) < math.inf:
        raise InputError(
            f"--weights {weights}: give {', '.join(PRESETS)}, or three numbers such as 0.5,0.3,0.2 for "
            "calibration, robustness and uncertainty. None may be negative, nor all 0."
        )
    return tuple(number / math.fsum(numbers) for number in numbers)
