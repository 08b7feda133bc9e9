"""What `steady score` and `steady compare` add for the protocol arms, and for rows that have confidences."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ...score.metrics.columns import decimal
from ...score.metrics.results import CALIBRATION_COLUMNS, ArmCalibration, Result
from ...score.report.wording import NAMED_ARMS, condition
from ..output import Table

if TYPE_CHECKING:  # it would load numpy
    from ...score.crs.results import ReliabilityGap

_LOSSES = {"ece": "ECE", "brier": "Brier"}  # lower is better


def variant_tables(results: Sequence[Result]) -> Iterator[Table]:
    for result in results:
        if result.arm in NAMED_ARMS and result.category is None:
            rows = [(condition(each.variant, each.seed), each.accuracy) for each in result.variants]
            yield Table(("variant", "accuracy"), rows, f"{result.run} / {result.dataset} / {result.arm}")


def calibration_tables(calibration: Sequence[ArmCalibration]) -> Iterator[Table]:
    columns = [column for column in CALIBRATION_COLUMNS if not column.detail]
    for run in dict.fromkeys(row.run for row in calibration):
        yield Table(
            title=f"{run}: calibration (ECE and Brier from 0 to 1; lower is better)",
            columns=("dataset", "arm", *(column.label for column in columns)),
            rows=[
                [row.dataset, f"{row.arm} {row.variant or ''}".strip(), *(each.cell(row) for each in columns)]
                for row in calibration
                if row.run == run
            ],
            notes=["Rows with no confidence, such as empty responses, are left out."],
        )


def reliability_tables(gaps: Sequence[ReliabilityGap]) -> Iterator[Table]:
    if gaps:
        yield Table(
            title="Calibration, robustness and uncertainty (from 0 to 1)",
            columns=("dataset", "figure", "A", "B", "B - A", "95% interval", "better"),
            rows=[_gap_row(gap) for gap in gaps],
        )


def _gap_row(gap: ReliabilityGap) -> list[str]:
    interval, better = "-", "unproven"
    if gap.low is not None and gap.high is not None:
        interval = f"{gap.low:+.3f} to {gap.high:+.3f}"
        if gap.low > 0 or gap.high < 0:
            better = "A" if (gap.difference > 0) == (gap.figure in _LOSSES) else "B"
    name = _LOSSES.get(gap.figure, gap.figure)
    return [gap.dataset, name, decimal(gap.a), decimal(gap.b), f"{gap.difference:+.3f}", interval, better]
