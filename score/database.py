"""The DuckDB database that a scoring session works in."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from ..common.errors import InputError
from ..sql.catalog import literal
from . import memory

# A thread takes a row group at a time, and a whole run fills only three of the usual size. Only a file
# can have smaller ones, so attach one, and write to it only in `room_for`. There is never a checkpoint,
# which would renumber the rows.
_TABLES = """
    set enable_optimistic_write = false;
    set disabled_compression_methods = 'fsst,zstd,alp,alprd,roaring';
    set enable_external_file_cache = false;
    set checkpoint_threshold = '1000TB';
    pragma disable_checkpoint_on_shutdown;
    attach {file} as steady (row_group_size 16384, recovery_mode no_wal_writes);
    use steady
"""


def connect(scratch: Path) -> duckdb.DuckDBPyConnection:
    """A database that stays in memory, spills into `scratch` and never reaches for the network."""
    limit = memory.limit()
    try:
        connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "python_enable_replacements": False,
                "temp_directory": str(scratch / "spill"),
                "memory_limit": limit,
                "threads": min(os.cpu_count() or 1, 4) if limit == memory.DEFAULT else os.cpu_count() or 1,
            }
        )
    except duckdb.Error as error:
        raise InputError(f"STEADY_MEMORY={limit} is not an amount of memory, such as 8GB.") from error
    connection.execute("set enable_progress_bar = false")
    connection.execute(_TABLES.format(file=literal(str(scratch / "tables.duckdb"))))
    return connection


@contextmanager
def room_for(connection: duckdb.DuckDBPyConnection, size: int) -> Iterator[None]:
    """Send what is inserted to the file, if `size` bytes will not fit in memory. Spilling it is dearer."""
    connection.execute(f"set enable_optimistic_write = {size / 1e9 > memory.gigabytes(memory.limit()) / 2}")
    try:
        yield
    finally:
        connection.execute("set enable_optimistic_write = false")


def file_pattern(path: Path) -> str:
    """`path` for one of DuckDB's readers, which would take brackets and stars in it for a pattern."""
    return glob.escape(str(path.absolute()))


def file_literal(path: Path) -> str:
    return literal(file_pattern(path))
