"""What `steady score` adds for the protocol arms, and for rows that have confidences."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from .output import Table, decimal, percent

if TYPE_CHECKING:
    from ..score.results import ArmCalibration, Result

_NAMED_ARMS = ("protocol", "format", "fewshot")


def variant_tables(results: Sequence[Result]) -> Iterator[Table]:
    """These arms' variants have names, and users need to know which one scored what."""
    for result in results:
        if result.arm in _NAMED_ARMS and result.category is None:
            seeded = len({each.variant for each in result.variants}) < len(result.variants)
            yield Table(
                title=f"{result.run} / {result.dataset} / {result.arm}",
                columns=("variant", "accuracy"),
                rows=[
                    [each.variant + (f", seed {each.seed}" if seeded else ""), percent(each.accuracy)]
                    for each in result.variants
                ],
            )


def calibration_tables(calibration: Sequence[ArmCalibration]) -> Iterator[Table]:
    for run in dict.fromkeys(row.run for row in calibration):
        yield Table(
            title=f"{run}: calibration (ECE and Brier from 0 to 1; lower is better)",
            columns=("dataset", "arm", "answers", "accuracy", "confidence", "ECE", "Brier"),
            rows=[
                [
                    row.dataset,
                    row.arm if row.variant is None else f"{row.arm} {row.variant}",
                    f"{row.answers:,}",
                    *map(percent, (row.accuracy, row.confidence)),
                    *map(decimal, (row.ece, row.brier)),
                ]
                for row in calibration
                if row.run == run
            ],
        )
