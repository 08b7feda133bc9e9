"""A query's rows as tables for people."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator, Sequence
from typing import Any

from ..output import Table, clipped

MOST_ROWS = 200

_LONGEST_CELL = 300
_NARROWEST_TEXT = 20


def sql_tables(
    columns: Sequence[str], rows: Sequence[Sequence[Any]], *, for_terminal: bool
) -> Iterator[Table]:
    """On a terminal, long results are cut, and rows too wide to stand in a line are listed one by one."""
    cells = [[_cell(value) for value in row] for row in rows]
    if not for_terminal:
        yield Table(columns, cells)
        return
    shown = [[clipped(cell, _LONGEST_CELL) for cell in row] for row in cells[:MOST_ROWS]]
    widths = [
        max(len(name), min(_NARROWEST_TEXT, max((len(row[at]) for row in shown), default=0))) + 2
        for at, name in enumerate(columns)
    ]
    if sum(widths) - 2 > max(shutil.get_terminal_size().columns, 80):
        for number, row in enumerate(shown, 1):
            yield Table((f"row {number}", ""), list(zip(columns, row, strict=True)))
    else:
        yield Table(columns, shown)
    if not rows:
        yield Table(notes=["No rows."])
    elif shown != cells:
        what = f"The first {MOST_ROWS} rows are shown" if len(rows) > MOST_ROWS else "Long cells are cut"
        yield Table(notes=[f"{what}. --format csv or json prints everything."])


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return str(round(value, 6)) if abs(value) >= 1e-3 else f"{value:.4g}"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
