"""Rows from Parquet, through DuckDB."""

from __future__ import annotations

import glob
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb

from . import files, limits
from .columns import row_too_long
from .errors import InputError

_BATCH_ROWS = 256
_TEXT = re.compile("VARCHAR|BLOB|JSON")
_OFFLINE = {"autoinstall_known_extensions": "false", "autoload_known_extensions": "false"}


def parquet_rows(path: Path) -> Iterator[tuple[int, Sequence[Any]]]:
    """The column names, then each row with its number."""
    with files.open_bytes(path) as stream:
        if stream.read(4) != b"PAR1":
            raise InputError(f"{path}: this is not a Parquet file. Give it the suffix of its real format.")
    if path.suffix.lower() == files.data_suffix(path) and can_be_named(path):
        yield from _rows(path, path)
        return
    with tempfile.TemporaryDirectory() as folder, files.open_bytes(path) as stream:
        copy = Path(folder, "copy.parquet")
        with copy.open("wb") as file:
            shutil.copyfileobj(stream, file)
        yield from _rows(copy, path)


def can_be_named(path: Path) -> bool:
    """In DuckDB's SQL, which takes a backslash for part of a pattern and must be valid text."""
    return "\\" not in (name := str(path.absolute())) and name.isprintable()


class ParquetTable:
    """A file as SQL. One that unpacks to more than the limit is refused."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, file: Path, shown: Path) -> None:
        pattern = "'" + glob.escape(str(file.absolute())).replace("'", "''") + "'"
        self.source = f"read_parquet({pattern}, hive_partitioning = false)"
        described = enumerate(connection.sql(f"describe from {self.source}").fetchall(), 1)
        self.columns = [(name, kind, _plain(f"#{number}", kind)) for number, (name, kind, *_) in described]
        texts = [sql for _, kind, sql in self.columns if _TEXT.search(kind)]
        self.row_size = " + ".join(f"coalesce(strlen({sql}::varchar), 0)" for sql in texts) or "0"
        # The size that the file states counts a repeated text once.
        for query in (
            f"select sum(total_uncompressed_size) from parquet_metadata({pattern})",
            f"select sum({self.row_size}) from {self.source}",
        ):
            self.size: int = connection.sql(query).fetchall()[0][0] or 0
            if self.size > limits.MAX_DECOMPRESSED_BYTES:
                raise files.too_large(shown)


def _rows(file: Path, shown: Path) -> Iterator[tuple[int, Sequence[Any]]]:
    try:
        with duckdb.connect(config={**_OFFLINE}) as connection:
            table = ParquetTable(connection, file, shown)
            yield 0, [name for name, _, _ in table.columns]
            values = ", ".join(sql for _, _, sql in table.columns)
            result = connection.execute(f"select {table.row_size}, {values} from {table.source}")
            rows = chain.from_iterable(iter(lambda: result.fetchmany(_BATCH_ROWS), []))
            for number, (length, *cells) in enumerate(rows, 1):
                if length > limits.MAX_ROW_BYTES:
                    raise InputError(f"{shown}, line {number}: {row_too_long()}")
                yield number, cells
    except duckdb.OutOfMemoryException:
        raise
    except duckdb.Error as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"{shown}: cannot read it as Parquet ({reason}). Copy it again.") from error


def _plain(column: str, kind: str) -> str:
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
