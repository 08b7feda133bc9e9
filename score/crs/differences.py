"""How two runs differ in calibration and in the other pillars, with intervals from paired resamples."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ...sql import catalog as sql
from .composite import with_interval
from .fitting import Array
from .measures import read_items, read_measures
from .pillars import Pillars
from .results import Measures, ReliabilityGap
from .samples import sample_figures
from .scope import Scope

if TYPE_CHECKING:
    from ..session import Session

_BINS, _RESAMPLES, _SEED = 15, 1000, 0


def reliability_gaps(session: Session, a: str, b: str) -> list[ReliabilityGap]:
    """For each dataset, every figure that both runs have. Call `session.keep_shared` first."""
    catalog = session.catalog
    if not catalog.records(sql.text("any_crs_rows.query")):
        return []
    datasets = [
        row["dataset"] for row in catalog.records("select distinct dataset from conditions order by 1")
    ]
    items = read_items(catalog, _BINS, _SEED)
    measures = read_measures(catalog, [(run, name) for name in datasets for run in (a, b)], items, _BINS)
    scope = Scope({a: measures[::2], b: measures[1::2]}, comparable=True, left_out=[])
    samples = sample_figures(catalog, scope, items, _RESAMPLES, _SEED, other_side=b)
    return [
        gap
        for first, second in zip(measures[::2], measures[1::2], strict=True)
        for gap in _gaps(first, second, np.stack([samples[run, first.dataset] for run in (a, b)], axis=1))
    ]


def _gaps(first: Measures, second: Measures, samples: Array) -> Iterator[ReliabilityGap]:
    pillars = Pillars.of(samples, None)
    figures = {"robustness": pillars.values[1], "uncertainty": pillars.values[2]}
    one, other = first.calibration, second.calibration
    if one and other and (one.arm, one.variant, one.source) == (other.arm, other.variant, other.source):
        figures = {"ece": pillars.ece, "brier": pillars.brier, **figures}
    for figure, (a, b) in figures.items():
        difference, low, high = with_interval(figure, b - a).values()
        if difference is not None:
            in_a, in_b = (round(float(side[0]), 12) for side in (a, b))
            yield ReliabilityGap(first.dataset, figure, in_a, in_b, difference, low, high)
