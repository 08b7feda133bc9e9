"""Temperature scaling (Guo et al., arXiv 1706.04599) and isotonic regression."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

TEMPERATURE_RANGE = (0.01, 100.0)
_CERTAINTY = 1e-6  # how near 0 or 1 a lone confidence may be when its logit is taken
_GOLDEN = (math.sqrt(5) - 1) / 2


@dataclass(frozen=True)
class Logits:
    """A row for each item. A lone confidence is two options: its answer, and all else."""

    values: Array  # padded with -inf
    is_chosen: Array
    is_gold: Array

    @classmethod
    def of(cls, items: Mapping[str, Any]) -> Logits:
        shape = (len(items["scores"]), max(2, *(len(scores or ()) for scores in items["scores"])))
        logits = cls(np.full(shape, -np.inf), np.zeros(shape, bool), np.zeros(shape, bool))
        for row, scores in enumerate(items["scores"]):
            chosen, gold = items["is_chosen"][row], items["is_gold"][row]
            if scores is None:
                confidence = min(max(items["confidence"][row], _CERTAINTY), 1 - _CERTAINTY)
                scores, chosen = [math.log(confidence / (1 - confidence)), 0], [True, False]
                gold = [items["correct"][row], not items["correct"][row]]
            logits.values[row, : len(scores)] = scores
            logits.is_chosen[row, : len(scores)] = chosen
            logits.is_gold[row, : len(scores)] = gold
        return logits

    def take(self, rows: Array) -> Logits:
        return Logits(self.values[rows], self.is_chosen[rows], self.is_gold[rows])

    def log_share(self, options: Array, temperature: float) -> Array:
        scaled = self.values / temperature
        part = np.logaddexp.reduce(np.where(options, scaled, -np.inf), axis=1)
        return np.asarray(part - np.logaddexp.reduce(scaled, axis=1))


def fit_temperature(logits: Logits) -> float:
    """The temperature under which gold is likeliest, by golden-section search on its logarithm."""
    possible = logits.take(np.isfinite(logits.log_share(logits.is_gold, 1)))
    low, high = map(math.log, TEMPERATURE_RANGE)
    while high - low > 1e-7:
        reach = _GOLDEN * (high - low)
        cool, warm = (
            possible.log_share(possible.is_gold, math.exp(x)).sum() for x in (high - reach, low + reach)
        )
        low, high = (low, low + reach) if cool >= warm else (high - reach, high)
    return float(f"{math.exp(low):.6g}")


def fit_isotonic(confidence: Array, correct: Array) -> tuple[Array, Array]:
    """The knots of the rising curve nearest to the verdicts, by pooling adjacent violators."""
    knots, place = np.unique(confidence, return_inverse=True)
    pools: list[tuple[float, int, int]] = []  # right answers, answers, knots
    for hits, answers in zip(np.bincount(place, correct), np.bincount(place), strict=True):
        width = 1
        while pools and pools[-1][0] * answers >= hits * pools[-1][1]:
            last = pools.pop()
            hits, answers, width = hits + last[0], answers + last[1], width + last[2]
        pools.append((hits, answers, width))
    return knots, np.repeat([hits / answers for hits, answers, _ in pools], [pool[2] for pool in pools])
