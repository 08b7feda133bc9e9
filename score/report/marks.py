"""The columns of results as a report shows them. Its marks and its findings rest on one test."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ..metrics.columns import Cell, Column, p_value, percent
from ..metrics.results import RESULT_COLUMNS, Result
from .content import Summary


def result_columns(summary: Summary) -> list[Column]:
    def spread(result: Result, _key: str) -> Cell:
        p = result.variant_effect_p or 0
        return Cell("real" if summary.is_real(result) else "unproven", -p, remark=p_value(p))

    def reach(result: Result) -> str:
        ends = summary.reaches.get((result.run, result.dataset, result.arm))
        return f"could be read as {percent(ends[0])}-{percent(ends[1])}" if ends else ""

    def doubt(result: Result) -> str:
        place = result.run, result.dataset, result.arm
        if place in summary.inflated:
            return "inflated"
        return f"floor {percent(summary.floors[place])}" if place in summary.floors else ""

    allowance = f" after multiplying by the {summary.tests:,} ranges tested" * (summary.tests > 1)
    legend = f"real if the conditions differ by more than chance (p below 0.05{allowance})."
    columns = {each.key: each for each in RESULT_COLUMNS}
    columns["variant_effect_p"] = replace(columns["variant_effect_p"], format=spread, legend=legend)
    columns["accuracy"] = _remarking(columns["accuracy"], reach)
    columns["cr"] = _remarking(columns["cr"], doubt)
    return list(columns.values())


def _remarking(column: Column, remark: Callable[[Result], str]) -> Column:
    def cell(record: object, key: str) -> Cell:
        return replace(
            column.format(record, key), remark=remark(record) if isinstance(record, Result) else ""
        )

    return replace(column, format=cell)
