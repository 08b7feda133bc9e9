"""Scores and ranks the runs, and shows how far the ranks depend on weights, datasets and items."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from .fitting import Array
from .measures import Key
from .pillars import METHODS, PILLARS, PRESETS, WEIGHT_GRID, Pillars, ranks, tier
from .results import Alternative, Composite, Measures, Missing, Reference
from .scope import Scope

_LEAST_USABLE = 0.5  # the share of resamples that must give a figure, for it to have an interval


class Ranking:
    def __init__(
        self,
        scope: Scope,
        samples: Mapping[Key, Array],
        weights: Sequence[float],
        reference_ece: float | None,
    ) -> None:
        self._scope, self._samples, self._weights = scope, samples, weights
        # Runs with no dataset in common give each other no reference.
        self._reference_ece = math.nan if reference_ece is None and not scope.comparable else reference_ece
        self._runs = list(scope.by_run)
        self._pillars = self._without(None)

    def reference(self) -> Reference | None:
        if self._reference_ece is not None:
            return None if math.isnan(self._reference_ece) else Reference("fixed", self._reference_ece, None)
        if np.isnan(self._pillars.values[0, :, 0]).all():
            return None
        worst = int(np.nanargmax(self._pillars.ece[:, 0]))
        return Reference("worst", round(float(self._pillars.ece[worst, 0]), 12), self._runs[worst])

    def lacking(self, run: str) -> list[str]:
        values = self._pillars.values[:, self._runs.index(run), 0]
        return [pillar for pillar, value in zip(PILLARS, values, strict=True) if np.isnan(value)]

    def results(self, missing: Mapping[str, list[Missing]]) -> list[Composite]:
        """Best first."""
        pillars = self._pillars
        scores = pillars.composite(self._weights)
        places = self._ranks(scores)
        on_grid = self._ranks(np.stack([pillars.composite(weights)[:, 0] for weights in WEIGHT_GRID], axis=1))
        results = []
        for row, run in enumerate(self._runs):
            figures = with_interval("crs", scores[row])
            for pillar, values in zip(PILLARS, pillars.values, strict=True):
                figures |= with_interval(pillar, values[row])
            aurocs, rank = pillars.aurocs[:, row, 0], places[row, 0]
            results.append(
                Composite(
                    run=run,
                    datasets=[entry.dataset for entry in self._scope.by_run[run]],
                    rank=_whole(rank),
                    tier=tier(figures["crs"]),
                    **figures,
                    ece=_number(pillars.ece[row, 0]),
                    clean_accuracy=_number(pillars.clean_accuracy[row, 0]),
                    accuracy_drop=_number(pillars.drop[row, 0]),
                    auroc=_number(np.fmax.reduce(aurocs)),
                    uncertainty_method=None if np.isnan(aurocs).all() else METHODS[np.nanargmax(aurocs)],
                    disagreement_auroc=_disagreement_auroc(self._scope.by_run[run]),
                    rank_held_in_resamples=_held(rank, places[row, 1:]),
                    rank_held_across_weights=_held(rank, on_grid[row]),
                    best_rank=_whole(np.minimum(on_grid[row].min(), rank)),
                    worst_rank=_whole(np.maximum(on_grid[row].max(), rank)),
                    missing=missing[run],
                )
            )
        return sorted(results, key=lambda result: math.inf if result.crs is None else -result.crs)

    def presets(self) -> list[Alternative]:
        scores = {name: self._pillars.composite(weights) for name, weights in PRESETS.items()}
        return [entry for name in scores for entry in self._alternatives(name, scores[name])]

    def leave_one_out(self) -> list[Alternative]:
        datasets = sorted({entry.dataset for entry in self._scope.measures})
        if len(datasets) < 2 or not self._scope.comparable:
            return []
        scores = {dataset: self._without(dataset).composite(self._weights) for dataset in datasets}
        return [entry for name in scores for entry in self._alternatives(name, scores[name])]

    def _without(self, dataset: str | None) -> Pillars:
        means = []
        for run, own in self._scope.by_run.items():
            kept = [self._samples[run, entry.dataset] for entry in own if entry.dataset != dataset]
            means.append(np.mean(kept, axis=0) if kept else self._samples[run, own[0].dataset] * np.nan)
        return Pillars.of(np.stack(means, axis=1), self._reference_ece)

    def _ranks(self, scores: Array) -> Array:
        return ranks(scores) if self._scope.comparable else scores * np.nan

    def _alternatives(self, name: str, scores: Array) -> list[Alternative]:
        return [
            Alternative(name, run, _number(score), tier(_number(score)), _whole(rank))
            for run, score, rank in zip(
                self._runs, scores[:, 0], self._ranks(scores[:, :1])[:, 0], strict=True
            )
        ]


def _number(value: float) -> float | None:
    return None if np.isnan(value) else round(float(value), 12)


def _whole(value: float) -> int | None:
    return None if np.isnan(value) else int(value)


def _usable(draws: Array) -> Array | None:
    usable = draws[~np.isnan(draws)]
    return usable if len(usable) > _LEAST_USABLE * len(draws) else None


def with_interval(name: str, samples: Array) -> dict[str, Any]:
    measured, draws = samples[0], _usable(samples[1:])
    low, high = (np.nan, np.nan) if draws is None else np.quantile(draws, [0.025, 0.975])
    return {
        name: _number(measured),
        f"{name}_low": _number(np.minimum(low, measured)),
        f"{name}_high": _number(np.maximum(high, measured)),
    }


def _held(rank: float, others: Array) -> float | None:
    usable = _usable(others)
    return None if usable is None or np.isnan(rank) else _number((usable == rank).mean())


def _disagreement_auroc(own: Sequence[Measures]) -> float | None:
    found = [d.auroc for e in own for d in e.detections if d.method == "disagreement" and d.auroc is not None]
    return round(fmean(found), 12) if len(found) == len(own) else None
