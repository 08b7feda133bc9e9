"""The one place where users' tables become records: JSONL, JSON, CSV, TSV, Parquet and .xlsx."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence, Set
from pathlib import Path
from typing import Any

from . import files
from .cells import as_list, as_text, is_option_column, option_cells
from .columns import Record, Records, Reject, column_key
from .delimited import headed_rows
from .errors import InputError
from .json_tables import json_records

__all__ = ["SUFFIXES", "as_list", "as_text", "column_key", "option_cells", "read_records"]

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
UNTYPED_SUFFIXES = (".csv", ".tsv", ".xlsx")  # every cell is text
SUFFIXES = (*JSON_SUFFIXES, *UNTYPED_SUFFIXES, ".parquet")
_WORKBOOK = re.compile(rb"PK\x03\x04.{26}(\[Content_Types\]|_rels/|docProps/|xl/)", re.DOTALL)


def read_records(
    path: Path,
    *,
    known_columns: Collection[str] = (),
    sheet: str | None = None,
    every_column: bool = False,
    on_bad_row: Callable[[str], None] | None = None,
    on_torn_line: Callable[[str], None] | None = None,
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each record with its line, or with its position where it has no line of its own.

    Keys pass through `column_key`. CSV cells stay text, and so does a JSON number that a float
    would alter. `known_columns` helps to find the header under a title, and the one sheet of a
    workbook that has them, unless `sheet` names it. Other formats ignore `sheet`.
    `every_column` keeps the columns of a sheet that lack a name or repeat one, as `column_5` and `note.1`.

    A damaged row raises `InputError`, unless `on_bad_row` takes the message. `on_torn_line` takes
    it first for a last line of JSON that has no newline: what a writer leaves when it is stopped.
    """

    def reject(line: int, problem: str) -> None:
        if on_bad_row is None:
            raise InputError(f"{path}, line {line}: {problem}")
        on_bad_row(f"{path}, line {line}: {problem}")

    def torn(line: int, problem: str) -> None:
        if on_torn_line is None:
            reject(line, problem)
        else:
            on_torn_line(f"{path}, line {line}: the last line is incomplete, and was left out.")

    known = frozenset(map(column_key, known_columns))
    suffix = format_of(path)
    if suffix in JSON_SUFFIXES:
        return _with_plain_keys(json_records(path, known, reject, torn), known, reject)
    if suffix == ".parquet":
        from .parquet import parquet_rows  # DuckDB is slow to import

        return _under_header(parquet_rows(path), known, reject)
    if suffix == ".xlsx":
        from .workbooks import sheet_rows

        return _under_header(sheet_rows(path, sheet, known, reject), known, reject, every_column)
    return _under_header(headed_rows(path, known, reject), known, reject, every_column)


def format_of(path: Path) -> str:
    """One of SUFFIXES."""
    suffix = files.data_suffix(path)
    if suffix in SUFFIXES:
        return suffix
    if not path.is_file():  # a pipe cannot be looked at twice
        return ".jsonl"
    with files.open_bytes(path) as stream:
        start = stream.read(4096)
    if start.startswith(b"PAR1"):
        return ".parquet"
    if _WORKBOOK.match(start):
        return ".xlsx"
    with files.open_utf8(path) as stream:
        return ".json" if stream.read(4096).lstrip().startswith((b"{", b"[")) else ".csv"


def _under_header(
    rows: Iterator[tuple[int, Sequence[Any]]], known: Set[str], reject: Reject, every_column: bool = False
) -> Records:
    _, names = next(rows)
    keys = [column_key(name) for name in names]
    if every_column:
        keys = list(_told_apart(keys, known))
    is_plain = len(set(keys)) == len(keys) and all(keys)
    for line, cells in rows:
        if is_plain:
            yield line, dict(zip(keys, cells, strict=True))
        elif (record := _merged(zip(keys, cells, strict=True), line, known, reject)) is not None:
            yield line, record


def _told_apart(keys: Sequence[str], known: Set[str]) -> Iterator[str]:
    """A first column with no name is pandas' index. Columns that are read by their name must still agree."""
    seen: Counter[str] = Counter()
    for number, key in enumerate(keys, 1):
        if not key:
            yield f"column_{number}" if number > 1 else ""
        else:
            yield f"{key}.{seen[key]}" if seen[key] and not (key in known or is_option_column(key)) else key
        seen[key] += 1


def _with_plain_keys(records: Records, known: Set[str], reject: Reject) -> Records:
    plain: set[str] = set()
    for line, written in records:
        if written.keys() <= plain:
            yield line, written
            continue
        if len(plain) < 1000:
            plain.update(key for key in written if key and column_key(key) == key)
        pairs = ((column_key(key), value) for key, value in written.items())
        if (record := _merged(pairs, line, known, reject)) is not None:
            yield line, record


def _merged(pairs: Iterator[tuple[str, Any]], line: int, known: Set[str], reject: Reject) -> Record | None:
    """Columns with no name are dropped. Two with one name must agree, if anyone is to read them."""
    record: Record = {}
    for key, value in pairs:
        if not key:
            continue
        if record.get(key) in (None, ""):
            record[key] = value
        elif value not in (None, "", record[key]) and (key in known or not known or is_option_column(key)):
            reject(line, f"two columns are named {key!r}, and they differ here. Rename or remove one.")
            return None
    return record
