"""DuckDB's reader for each format, as a query that gives a file's cells.

Whatever DuckDB would read otherwise than `common.tables` does is refused, here or by `Scan.doubts` on the
row itself. Python then splits the file instead, so no row's fate depends on its neighbours.
"""

from __future__ import annotations

import re
from collections.abc import Generator, Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import duckdb

from ...common import files, limits
from ...common.delimited import plain_header
from ...common.parquet import ParquetTable, can_be_named
from ...common.tables import JSON_SUFFIXES, format_of
from ...sql.catalog import Catalog, literal
from ..database import file_literal

_BLOCK_BYTES = 2**20
_MOST_KEYS = 1000


class UnscannableError(Exception):
    """DuckDB cannot read this file."""


@dataclass(frozen=True)
class Column:
    name: str  # as written
    cell: str  # SQL for its text
    not_text: str = "false"  # SQL: the value may be a float or nested, which `cell` does not give as written
    too_deep: str = "false"  # SQL
    in_every_row: bool = True


@dataclass(frozen=True)
class Scan:
    source: str  # follows `from`
    columns: Sequence[Column]
    doubts: Sequence[str]  # SQL conditions on a row
    size: int  # in bytes, unpacked


def scans(catalog: Catalog, path: Path, known: Set[str], scratch: Path) -> Generator[Scan, None, None]:
    """Ways to read the file, the quickest first."""
    if not (path.is_file() and can_be_named(path)):  # a pipe can be read only once
        return
    suffix, copy = format_of(path), scratch / "plain"
    try:
        if suffix == ".parquet":
            yield _parquet(catalog, path)
        elif suffix in JSON_SUFFIXES:
            yield from _json_lines(catalog, _as_utf8(path, copy))
        elif suffix != ".xlsx" and (header := plain_header(path, known)):
            yield _delimited(_as_utf8(path, copy), *header)
    except duckdb.OutOfMemoryException:
        raise
    except (UnscannableError, duckdb.Error):
        return
    finally:
        copy.unlink(missing_ok=True)


def _json_lines(catalog: Catalog, path: Path) -> Iterator[Scan]:
    file = f"{file_literal(path)}, hive_partitioning = false, maximum_object_size = {limits.MAX_ROW_BYTES}"
    query = f"select distinct json_keys(json) as keys from read_ndjson_objects({file}) limit {_MOST_KEYS}"
    shapes = [row["keys"] for row in catalog.records(query)]
    keys = sorted(set().union(*shapes))
    are_names = keys and all(keys) and len(set(map(str.lower, keys))) == len(keys)
    if not are_names or max(len(shapes), len(keys)) >= _MOST_KEYS:
        return
    cells = [f"#{number}" for number, _ in enumerate(keys, 1)]
    # Read as text, a value does not say what it was. Read as JSON it does, at twice the cost.
    for kind, text in (("varchar", "{}"), ("json", "({} ->> '$')")):
        types = ", ".join(f"{literal(key)}: '{kind}'" for key in keys)
        columns = [
            Column(
                key,
                text.format(cell),
                not_text=f"may_be_float({cell}::varchar) or may_be_nested({cell}::varchar)",
                too_deep=f"nests_beyond({cell}::varchar, {limits.MAX_NESTING - 1})",
                in_every_row=all(key in shape for shape in shapes),
            )
            for key, cell in zip(keys, cells, strict=True)
        ]
        source = f"read_json({file}, format = 'newline_delimited', records = true, columns = {{{types}}})"
        yield Scan(source, columns, [_near_row_limit(cells)], path.stat().st_size)


def _delimited(path: Path, delimiter: str, names: list[str]) -> Scan:
    _insist_on_standard_quotes(path, delimiter)
    cells = [f"c{number}" for number, _ in enumerate(names)]
    types = ", ".join(f"{cell}: 'varchar'" for cell in cells)
    source = (
        f"read_csv({file_literal(path)}, auto_detect = false, header = true, hive_partitioning = false, "
        f"compression = 'none', delim = {literal(delimiter)}, quote = '\"', escape = '\"', "
        f"max_line_size = {limits.MAX_ROW_BYTES // 8}, columns = {{{types}}})"
    )
    doubts = [_near_row_limit(cells), f"may_start_a_file(c0, {literal(names[0])})"]
    doubts += [f"may_hold_rows({cell})" for cell in cells if delimiter == "\t"]
    columns = [Column(name, f"delimited_cell({cell})") for name, cell in zip(names, cells, strict=True)]
    return Scan(source, columns, doubts, path.stat().st_size)


def _parquet(catalog: Catalog, path: Path) -> Scan:
    table = ParquetTable(catalog.connection, path, path)
    columns = []
    for name, kind, value in table.columns:
        is_nested = kind.endswith("]") or kind.startswith(("STRUCT", "MAP"))
        not_text = f"{value} is not null" if is_nested or kind in ("FLOAT", "DOUBLE") else "false"
        columns.append(Column(name, f"{'to_json' * is_nested}({value})::varchar", not_text))
    return Scan(table.source, columns, [f"{table.row_size} > {limits.MAX_ROW_BYTES}"], table.size)


def _near_row_limit(cells: Sequence[str]) -> str:
    """Escapes can make a line six times as long as its text. Naming a cell has DuckDB check its bytes."""
    return " + ".join(f"coalesce(strlen({cell}), 0)" for cell in cells) + f" > {limits.MAX_ROW_BYTES // 8}"


def _as_utf8(path: Path, copy: Path) -> Path:
    """The file if it starts as plain UTF-8, which DuckDB checks of the rest. Otherwise a copy that is."""
    with files.open_utf8(path) as stream, path.open("rb") as raw:
        blocks = _blocks(stream)
        if (first := next(blocks, b"")) == raw.read(len(first)):
            return path
        with copy.open("wb") as out:
            out.writelines(chain([first], blocks))
    return copy


def _blocks(stream: BinaryIO) -> Iterator[bytes]:
    """Whole lines, many at a time."""
    while block := stream.read(_BLOCK_BYTES):
        if len(rest := stream.readline(limits.MAX_ROW_BYTES)) == limits.MAX_ROW_BYTES:
            raise UnscannableError
        yield block + rest


def _insist_on_standard_quotes(path: Path, delimiter: str) -> None:
    """DuckDB passes over spaces beside a quote, and reads `"a" "b"` as one cell."""
    stray, open_quote = re.compile(rf'"(?:[^"\r\n{delimiter}]|(?<=[^"\r\n{delimiter}]"))'.encode()), b""
    with path.open("rb") as file:
        for block in _blocks(file):
            pieces = (open_quote + block).split(b'"')
            open_quote = b"" if len(pieces) % 2 else b'"'
            if stray.search(b'"'.join(pieces[::2]) + open_quote):
                raise UnscannableError
