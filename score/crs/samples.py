"""Gathers each run's measured figures with their resamples, in the arrays that the formulas take."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ...sql import catalog as sql
from . import bootstrap
from .fitting import Array
from .measures import Key, by_run_and_dataset
from .pillars import FIGURES, METHODS
from .scope import Scope


def sample_figures(
    catalog: sql.Catalog,
    scope: Scope,
    items: Mapping[Key, bootstrap.Items],
    resamples: int,
    seed: int,
    *,
    other_side: str | None = None,
) -> dict[Key, Array]:
    """For each run and dataset, a row for each of FIGURES.

    All runs meet the same imagined items, except `other_side`: in a difference from it, they must not cancel.
    """
    sizes = catalog.records("select dataset, max(unit) + 1 as units from item_units group by dataset")
    units = {row["dataset"]: row["units"] for row in sizes}
    paired = by_run_and_dataset(catalog.records(sql.text("perturbed_units.query")))
    signals = by_run_and_dataset(catalog.records(sql.text("signal_units.query")))
    samples = {}
    for entry in scope.measures:
        key = entry.run, entry.dataset
        resample = bootstrap.Resampler(entry.dataset, units.get(entry.dataset, 0), resamples, seed)
        found: dict[str, Array] = {}
        weighed: dict[str, int] = {}  # by figure, one unseen item could move it by 1 over this
        if entry.calibration:
            found["ece"] = _centred(entry.calibration.ece, resample(bootstrap.ece, items[key]))
            found["brier"] = np.append(entry.calibration.brier, resample(bootstrap.brier, items[key]))
            weighed["ece"] = weighed["brier"] = entry.calibration.items
        if drops := scope.perturbations(entry):
            arms = {row["arm"]: row for row in paired[key]}
            for name, statistic in (("clean_accuracy", bootstrap.clean_accuracy), ("drop", bootstrap.drop)):
                each = [np.append(getattr(drop, name), resample(statistic, arms[drop.arm])) for drop in drops]
                found[name] = np.mean(each, axis=0)
            weighed["drop"] = min(drop.items for drop in drops)
        methods = {row["method"]: row for row in signals[key]}
        for detection in entry.detections:
            if detection.method in METHODS and detection.auroc is not None:
                draws = resample(bootstrap.auroc, methods[detection.method])
                found[detection.method] = np.append(detection.auroc, draws)
                # An answer of the rarer kind whose signal tells nothing is misplaced in half of its pairs.
                weighed[detection.method] = 2 * min(detection.errors, detection.items - detection.errors)
        for name, count in weighed.items():
            moved = found[name][1:] + resample.unseen(name, int(entry.run == other_side), count)
            found[name][1:] = np.clip(moved, -1 if name == "drop" else 0, 1)
        samples[key] = np.array([found.get(name, np.full(resamples + 1, np.nan)) for name in FIGURES])
    return samples


def _centred(measured: float, draws: Array) -> Array:
    """Resampling adds noise, which only raises an ECE; so the draws are moved back to the measured value."""
    usable = draws[~np.isnan(draws)]
    shift = measured - usable.mean() if len(usable) else 0
    return np.append(measured, draws + shift)
