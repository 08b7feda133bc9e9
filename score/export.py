"""Writes every graded row to a file."""

from __future__ import annotations

import os
from pathlib import Path

import duckdb

from ..archive.folder import owning_archive
from ..common.errors import InputError
from ..sql.catalog import Catalog, literal

_FORMATS = {".jsonl": "json", ".csv": "csv, header", ".parquet": "parquet, compression zstd"}
_TEXT_COLUMNS = (
    "run",
    "dataset",
    "item",
    "arm",
    "variant",
    "category",
    "gold",
    "answer",
    "rule",
    "finish_reason",
)


def check_rows_path(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"{path}: rows are written as .jsonl, .csv or .parquet. End the name with one.")
    if not path.absolute().parent.is_dir():
        raise InputError(f"{path}: its folder does not exist.")
    if not os.access(path.absolute().parent, os.W_OK):
        raise InputError(f"{path}: you may not write in its folder. Choose another.")
    if run := owning_archive(path.resolve()):
        raise InputError(f"{path}: it would become part of the run in {run}. Choose another folder.")


def write_rows(catalog: Catalog, path: Path) -> None:
    check_rows_path(path)
    suffix = path.suffix.lower()
    inert = ", ".join(f"spreadsheet_text({name}) as {name}" for name in _TEXT_COLUMNS)
    query = f"select * {f'replace ({inert})' if suffix == '.csv' else ''} from graded_rows"
    partial = path.absolute().with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        catalog.execute(f"copy ({query}) to {literal(str(partial))} (format {_FORMATS[suffix]})")
        partial.replace(path)
    except duckdb.IOException as error:
        raise InputError(f"{path}: it cannot be written. {error}") from error
    finally:
        partial.unlink(missing_ok=True)
