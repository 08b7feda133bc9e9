"""Which datasets and perturbations the composite rests on, so that runs are compared on like terms."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from .pillars import METHODS
from .results import Measures, Perturbation


@dataclass(frozen=True)
class Scope:
    by_run: dict[str, list[Measures]]
    comparable: bool  # the runs have a dataset in common
    left_out: list[str]  # datasets

    @classmethod
    def of(cls, measures: Sequence[Measures]) -> Scope:
        """The datasets that bear on a pillar in some run, and that every such run has."""
        bearing = [entry for entry in measures if _bears_on_a_pillar(entry)]
        runs = {entry.run for entry in bearing}
        held = [{entry.dataset for entry in measures if entry.run == run} for run in runs]
        relevant = {entry.dataset for entry in bearing}
        shared = relevant.intersection(*held)
        by_run = {}
        for run in dict.fromkeys(entry.run for entry in measures):
            own = [entry for entry in measures if entry.run == run]
            by_run[run] = [entry for entry in own if entry.dataset in (shared or relevant)] or own
        used = {entry.dataset for own in by_run.values() for entry in own}
        return cls(by_run, bool(shared) or not runs, sorted({entry.dataset for entry in measures} - used))

    @property
    def measures(self) -> list[Measures]:
        return [entry for own in self.by_run.values() for entry in own]

    def perturbations(self, entry: Measures) -> list[Perturbation]:
        """Those that every perturbed run has on this dataset."""
        others = [other.perturbations for other in self.measures if other.dataset == entry.dataset]
        held = [{drop.arm for drop in drops} for drops in others if drops]
        return [drop for drop in entry.perturbations if all(drop.arm in arms for arms in held)]


def _bears_on_a_pillar(entry: Measures) -> bool:
    return bool(
        entry.calibration or entry.perturbations or any(d.method in METHODS for d in entry.detections)
    )
