"""The DuckDB database that a scoring session works in."""

from __future__ import annotations

import glob
import os
from pathlib import Path

import duckdb

from ..common.errors import InputError
from ..sql.catalog import literal

_DEFAULT_MEMORY = "1300MB"  # keeps the whole process under 2 GB; the rest spills to disk


def connect(scratch: Path) -> duckdb.DuckDBPyConnection:
    """An in-memory database that spills into `scratch` and never reaches for the network."""
    memory = os.environ.get("STEADY_MEMORY") or _DEFAULT_MEMORY
    try:
        connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "python_enable_replacements": False,
                "temp_directory": str(scratch / "spill"),
                "memory_limit": memory,
                "threads": min(os.cpu_count() or 1, 4) if memory == _DEFAULT_MEMORY else os.cpu_count() or 1,
            }
        )
    except duckdb.Error as error:
        raise InputError(f"STEADY_MEMORY={memory} is not an amount of memory, such as 8GB.") from error
    connection.execute("set enable_progress_bar = false")
    # A thread takes a row group at a time, and a run fills only three of the usual size.
    connection.execute("attach ':memory:' as steady (row_group_size 16384); use steady")
    return connection


def file_literal(path: Path) -> str:
    """`path` for one of DuckDB's readers, which would take brackets and stars in it for a pattern."""
    return literal(glob.escape(str(path.absolute())))
