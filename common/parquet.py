"""Rows from Parquet, through DuckDB."""

from __future__ import annotations

import glob
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb

from . import files, limits
from .columns import row_too_long
from .errors import InputError

_BATCH_ROWS = 256
_OFFLINE = {"autoinstall_known_extensions": "false", "autoload_known_extensions": "false"}


def parquet_rows(path: Path) -> Iterator[tuple[int, Sequence[Any]]]:
    """The column names, then each row with its number."""
    with files.open_bytes(path) as stream:
        if stream.read(4) != b"PAR1":
            raise InputError(f"{path}: this is not a Parquet file. Give it the suffix of its real format.")
    if path.suffix.lower() == files.data_suffix(path) and "\\" not in str(path.absolute()):
        yield from _rows(path, path)
        return
    # DuckDB reads neither a compressed Parquet file nor, in a pattern, a backslash.
    with tempfile.TemporaryDirectory() as folder, files.open_bytes(path) as stream:
        copy = Path(folder, "copy.parquet")
        with copy.open("wb") as file:
            shutil.copyfileobj(stream, file)
        yield from _rows(copy, path)


def _rows(file: Path, shown: Path) -> Iterator[tuple[int, Sequence[Any]]]:
    try:
        with duckdb.connect(config={**_OFFLINE}) as connection:
            source, pattern = "read_parquet(?, hive_partitioning = false)", glob.escape(str(file.absolute()))
            schema = connection.execute(f"describe select * from {source}", [pattern]).fetchall()
            yield 0, [column[0] for column in schema]
            columns = ", ".join(
                plain_column(f"#{number}", column[1]) for number, column in enumerate(schema, 1)
            )
            result = connection.execute(f"select {columns} from {source}", [pattern])
            yield from _within_limits(
                chain.from_iterable(iter(lambda: result.fetchmany(_BATCH_ROWS), [])), shown
            )
    except duckdb.Error as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"{shown}: cannot read it as Parquet ({reason}). Copy it again.") from error


def _within_limits(rows: Iterator[Sequence[Any]], path: Path) -> Iterator[tuple[int, Sequence[Any]]]:
    total = 0
    for number, row in enumerate(rows, 1):
        size = _characters(row)
        total += size
        if size > limits.MAX_ROW_BYTES:
            raise InputError(f"{path}, line {number}: {row_too_long()}")
        if total > limits.MAX_DECOMPRESSED_BYTES:
            raise files.too_large(path)
        yield number, row


def _characters(cells: Iterable[Any]) -> int:
    """The length of all the text in some cells, within lists and structs too."""
    size = 0
    for cell in cells:
        if type(cell) is str:
            size += len(cell)
        elif type(cell) is list or type(cell) is dict:
            size += _characters(cell.values() if type(cell) is dict else cell)
    return size


def plain_column(column: str, kind: str) -> str:
    """The column as a type that JSON has too."""
    if kind == "FLOAT":
        return f"{column}::varchar::double"  # 0.1, not 0.10000000149
    if kind == "FLOAT[]":
        return f"{column}::varchar[]::double[]"
    if kind == "BLOB":
        return f"coalesce(try(decode({column})), {column}::varchar)"
    if kind.startswith(("DECIMAL", "TIME", "DATE", "INTERVAL", "UUID")):
        return f"{column}::varchar{'[]' * kind.count('[]')}"
    return column
