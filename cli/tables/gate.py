"""A gate's verdicts as tables for people, and as flat records."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...gate import GateResult, GateVerdict, Look
from ...score.decide.verdict import NAMES, interval_of
from ..output import Table, Value
from .check import paired_tables, sentences, verdict_word


def gate_records(result: GateResult) -> Iterator[dict[str, Any]]:
    for verdict in result.verdicts:
        for criterion in verdict.criteria:
            yield {**vars(criterion), "rows_used": verdict.rows_used, "rows_total": verdict.rows_total}


def gate_tables(result: GateResult) -> Iterator[Table]:
    yield sentences(result)
    for verdict in result.verdicts:
        yield _looks_table(verdict)
        yield from paired_tables(verdict)


def _looks_table(verdict: GateVerdict) -> Table:
    figures = list(dict.fromkeys(each.figure for look in verdict.looks for each in look.criteria))

    def row(look: Look) -> list[Value]:
        cells = {each.figure: "{} ({} to {})".format(*interval_of(each)) for each in look.criteria}
        return [look.items, look.rows, *map(cells.get, figures), verdict_word(look.verdict)]

    columns = ("items", "rows", *map(NAMES.__getitem__, figures), "verdict")
    title = f"{verdict.run} against {verdict.baseline} at each look, in points"
    return Table(columns, [row(look) for look in verdict.looks], title)
