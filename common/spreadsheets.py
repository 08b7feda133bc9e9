"""What spreadsheets make of cells, and writing CSV in which text stays text."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable
from typing import Any, TextIO

from .text import printable

ERROR_CELL = re.compile(r"#(?:[A-Z/0]+[!?]|N/[AD]|NV)|Err:\d+")  # not a colour such as #FF0000
DECIMAL_COMMA = re.compile(r"-?(?:0,\d+|\d+,(?:\d\d?|\d{4,}))")  # 1,250 is more likely thousands
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


def write_csv(stream: TextIO, columns: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(_csv_cell, columns))
    writer.writerows(map(_csv_cell, row) for row in rows)


def _csv_cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        import orjson

        value = orjson.dumps(value, default=str).decode()
    if not isinstance(value, str):
        return value
    # A spreadsheet runs a cell that starts like a formula; an apostrophe marks it as text.
    is_formula = value.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(value)
    return printable(f"'{value}" if is_formula else value)
