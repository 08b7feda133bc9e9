"""Reads each run's figures on each dataset from the SQL, and recalibrates its confidences."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ...sql import catalog as sql
from .fitting import Logits, fit_isotonic, fit_temperature
from .results import Bin, Calibration, Detection, Losses, Measures, Perturbation, Recalibration

Key = tuple[str, str]  # run, dataset

MIN_FIT_ITEMS = 10


def by_run_and_dataset(rows: Iterable[dict[str, Any]]) -> defaultdict[Key, list[dict[str, Any]]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.pop("run"), row.pop("dataset")].append(row)
    return groups


def read_items(catalog: sql.Catalog, bins: int, seed: int) -> dict[Key, dict[str, Any]]:
    """The items that have a confidence, as a list for each column."""
    rows = catalog.records(sql.text("calibration_items.query"), {"bins": bins, "seed": str(seed)})
    return {(row["run"], row["dataset"]): row for row in rows}


def read_measures(
    catalog: sql.Catalog, keys: Iterable[Key], items: Mapping[Key, Mapping[str, Any]], bins: int
) -> list[Measures]:
    calibrations = {}
    for row in catalog.records(sql.text("baseline_calibration.query"), {"bins": bins}):
        key = row.pop("run"), row.pop("dataset")
        row["diagram"] = [Bin(**entry) for entry in row["diagram"]]
        calibrations[key] = Calibration(**row, recalibration=_recalibrate(catalog, items[key], bins))
    drops = by_run_and_dataset(catalog.records("select * from perturbation_drops"))
    detections = by_run_and_dataset(catalog.records("select * from error_detection"))
    return [
        Measures(
            *key,
            calibrations.get(key),
            [Perturbation(**row) for row in drops[key]],
            [Detection(**row) for row in detections[key]],
        )
        for key in keys
    ]


def _recalibrate(catalog: sql.Catalog, items: Mapping[str, Any], bins: int) -> Recalibration | None:
    fits, confidence, correct = (np.array(items[name]) for name in ("fits", "confidence", "correct"))
    if min(fits.sum(), (~fits).sum()) < MIN_FIT_ITEMS or len(set(correct[fits])) < 2:
        return None
    logits = Logits.of(items)
    temperature, tested = fit_temperature(logits.take(fits)), logits.take(~fits)
    stages = [
        confidence[~fits],
        np.exp(tested.log_share(tested.is_chosen, temperature)),
        np.interp(confidence[~fits], *fit_isotonic(confidence[fits], correct[fits])),
    ]
    predictions = {
        "key": np.repeat(np.arange(len(stages)), len(stages[0])),
        "confidence": np.concatenate(stages),
        "correct": np.tile(correct[~fits], len(stages)),
    }
    catalog.connection.register("held_out_predictions", predictions)
    rows = catalog.records(sql.text("held_out_calibration.query"), {"bins": bins})
    catalog.connection.unregister("held_out_predictions")
    losses = {row.pop("key"): Losses(**row) for row in rows}
    return Recalibration(int(fits.sum()), len(stages[0]), temperature, losses[0], losses[1], losses[2])
