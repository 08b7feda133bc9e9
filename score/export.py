"""Writes every graded row to a file."""

from __future__ import annotations

from pathlib import Path

import duckdb

from ..archive.folder import owning_archive
from ..common.errors import InputError
from ..common.outputs import replacing, require_writable
from ..sql.catalog import Catalog, literal

_FORMATS = {".jsonl": "json", ".csv": "csv, header", ".parquet": "parquet, compression zstd"}


def check_rows_path(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"{path}: rows are written as .jsonl, .csv or .parquet. End the name with one.")
    require_writable(path, "--rows")
    if run := owning_archive(path.resolve()):
        raise InputError(f"{path}: it would become part of the run in {run}. Choose another folder.")


def write_rows(catalog: Catalog, path: Path, with_text: bool) -> None:
    check_rows_path(path)
    suffix = path.suffix.lower()
    query = f"select * {'' if with_text else 'exclude (question, options, response)'} from graded_rows"
    if suffix == ".csv":
        if with_text:
            query = "select * replace (to_json(options)::varchar as options) from graded_rows"
        texts = catalog.records(f"from (describe {query}) where column_type = 'VARCHAR'")
        inert = ", ".join("spreadsheet_text({column_name}) as {column_name}".format(**row) for row in texts)
        query = f"select * replace ({inert}) from ({query})"
    try:
        with replacing(path) as partial:
            catalog.execute(f"copy ({query}) to {literal(str(partial))} (format {_FORMATS[suffix]})")
    except duckdb.IOException as error:
        raise InputError(f"{path}: it cannot be written. {error}") from error
