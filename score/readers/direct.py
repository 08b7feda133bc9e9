"""The short cut for large JSONL files and packed runs: DuckDB reads them without Python touching each row.

It is taken only for clean files. At any doubt nothing is staged, and the caller reads the file row by row.
"""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from pathlib import Path

import duckdb
import orjson

from ...common import files, limits
from ...common.cells import option_columns
from ...common.tables import column_key
from ...sql.catalog import literal
from ..database import file_literal
from ..staging import Layout, Stage

MIN_BYTES = 4 * 2**20
_PROBES = 500


def insert_directly(stage: Stage, path: Path, source_id: int, layout: Layout) -> set[str] | None:
    """Stage the file and return the columns seen in it, or return None."""
    suffix = files.data_suffix(path)
    if suffix not in (".jsonl", ".ndjson") or not path.is_file():
        return None
    is_compressed = path.suffix.lower() != suffix
    if path.stat().st_size < (MIN_BYTES // 4 if is_compressed else MIN_BYTES):
        return None
    if not is_compressed:
        return _insert(stage, path, source_id, layout)
    plain = stage.scratch / "decompressed.jsonl"
    try:
        with files.open_bytes(path) as stream, plain.open("wb") as out:
            shutil.copyfileobj(stream, out)
        return _insert(stage, plain, source_id, layout)
    finally:
        plain.unlink(missing_ok=True)


def insert_packed(stage: Stage, path: Path, source_id: int, layout: Layout) -> bool:
    """Stage a Parquet file whose columns already have the names and types of `staged_rows`."""
    file = file_literal(path)
    metadata = f"parquet_metadata({file})"
    source = f"read_parquet({file}, hive_partitioning = false, file_row_number = true)"
    unclean = [f"{name} is null" for name in layout.required] + [f"strlen(response) > {limits.MAX_ROW_BYTES}"]
    try:
        theirs, ours = _typed_columns(stage, source), _typed_columns(stage, "staged_rows")
        [size] = stage.catalog.records(f"select sum(total_uncompressed_size) as bytes from {metadata}")
        if (size["bytes"] or 0) > limits.MAX_DECOMPRESSED_BYTES:
            return False
        if any(column not in theirs for column in ours if column[0] in layout.fields):
            return False
        stage.catalog.execute(
            f"insert into staged_rows by name select {', '.join(layout.fields)}, "
            "file_row_number + 1 as line, "
            f"{literal(str(layout.defaults['run']))} as run, "
            f"if({' or '.join(unclean)}, error('not clean'), {source_id}) as source_id from {source}"
        )
    except duckdb.OutOfMemoryException:
        raise
    except duckdb.Error:
        return False
    return True


def _typed_columns(stage: Stage, table: str) -> set[tuple[str, str]]:
    return {
        (row["column_name"], row["column_type"]) for row in stage.catalog.records(f"describe from {table}")
    }


def _insert(stage: Stage, path: Path, source_id: int, layout: Layout) -> set[str] | None:
    seen: set[str] = set()
    defaulted: set[str] = set()
    texts = [layout.column(name) for name, field in layout.fields.items() if field.is_text]
    try:
        for line in _probes(path):
            if not isinstance(record := orjson.loads(line), dict):
                return None
            if any(_holds_float(record.get(column)) for column in texts):
                return None
            layout.convert(record)
            seen.update(record)
            defaulted.update(name for name in layout.defaults if record.get(layout.column(name)) is None)
    except ValueError:
        return None
    theirs = {layout.column(name) for name in layout.fields}
    respelled = any(key not in theirs and column_key(key) in theirs for key in seen)
    if (
        respelled
        or option_columns(dict.fromkeys(map(column_key, seen)))
        or "choices" in map(column_key, seen)
    ):
        return None
    try:
        stage.catalog.execute(_statement(path, source_id, layout, seen, defaulted))
    except (duckdb.InvalidInputException, duckdb.ConversionException):
        return None
    [first] = stage.catalog.records(f"select min(rowid) as id from staged_rows where source_id = {source_id}")
    stage.first_rows[source_id] = first["id"]
    return seen


def _holds_float(value: object) -> bool:
    return float in map(type, value if isinstance(value, list) else [value])


def _probes(path: Path) -> Iterator[bytes]:
    """Lines from all through the file, the first and the last among them."""
    size = path.stat().st_size
    with path.open("rb") as file:
        for offset in range(0, size, size // _PROBES + 1):
            if offset < file.tell():
                continue
            file.seek(offset)
            if offset:
                file.readline(limits.MAX_ROW_BYTES)
            if (line := file.readline(limits.MAX_ROW_BYTES)).strip():
                yield line
        file.seek(max(0, size - 2**18))
        yield from filter(bytes.strip, file.readlines()[1:])


def _statement(path: Path, source_id: int, layout: Layout, seen: set[str], defaulted: set[str]) -> str:
    """Raises on any value that is not clean, and on any in a column that the probes did not meet.

    A part of the key that every probe had may be spelled otherwise where it seems absent.
    """
    values = {name: literal(str(default)) for name, default in layout.defaults.items()}
    cells = {name: '"' + layout.column(name).replace('"', '""') + '"' for name in layout.fields}
    unmet = [f"strlen({cells['response']}) > {limits.MAX_ROW_BYTES}"]
    for name, cell in cells.items():
        if layout.column(name) not in seen:
            unmet.append(f"{cell} is not null")
            continue
        is_needed = name in layout.required or (name in layout.defaults and name not in defaulted)
        fallback = "error('blank')" if is_needed else values.get(name, "null")
        values[name] = f"coalesce({layout.fields[name].sql.format(cell)}, {fallback})"
    # DuckDB reads an absent response as null, so a null one must be explained by its row.
    unmet.append(
        f"{cells['response']} is null and {cells['option_logprobs']} is null "
        f"and {cells['finish_reason']} is distinct from 'prompt_too_long'"
    )
    columns = ", ".join(f"{cell}: 'varchar'" for cell in dict.fromkeys(cells.values()))
    selected = ", ".join(f"{value} as {name}" for name, value in values.items())
    source = (
        f"read_json({file_literal(path)}, format = 'newline_delimited', hive_partitioning = false, "
        f"maximum_object_size = {limits.MAX_ROW_BYTES}, columns = {{{columns}}})"
    )
    return (
        f"insert into staged_rows by name select "
        f"if({' or '.join(unmet)}, error('not clean'), {source_id}) as source_id, {selected} from {source}"
    )
