"""The short cut for large JSONL files and packed runs: DuckDB reads them without Python touching each row.

It is taken only for clean files. At any doubt nothing is staged, and the caller reads the file row by row.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import duckdb

from ...common import files, limits
from ...common.cells import option_columns
from ...common.tables import column_key
from ...sql.catalog import literal
from ..database import file_literal
from .staging import Layout, Source, Stage
from .survey import Survey, census, sample

MIN_BYTES = 4 * 2**20
MAX_CENSUS_BYTES = 64 * 2**20
_CHUNK_BYTES = 2**20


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
        return _insert(stage, plain, source_id, layout) if _decompress(path, plain) else None
    finally:
        plain.unlink(missing_ok=True)


def _decompress(path: Path, target: Path) -> bool:
    """Gives up as soon as a line is past the limit, rather than fill the disk with it."""
    unended = 0
    with files.open_bytes(path) as stream, target.open("wb") as out:
        while unended <= limits.MAX_ROW_BYTES and (chunk := stream.read(_CHUNK_BYTES)):
            out.write(chunk)
            end = chunk.rfind(b"\n")
            unended = unended + len(chunk) if end < 0 else len(chunk) - end
    return unended <= limits.MAX_ROW_BYTES


def insert_packed(stage: Stage, path: Path, source_id: int, layout: Layout) -> bool:
    """Stage a Parquet file whose columns already have the names and types of `staged_rows`."""
    file = file_literal(path)
    source = f"read_parquet({file}, hive_partitioning = false, file_row_number = true)"
    unclean = [f"{name} is null" for name in layout.required] + [f"strlen(response) > {limits.MAX_ROW_BYTES}"]
    try:
        theirs, ours = _typed_columns(stage, source), _typed_columns(stage, "staged_rows")
        if any(column not in theirs for column in ours if column[0] in layout.fields):
            return False
        if _is_too_large(stage, file, source, [name for name, kind in ours & theirs if kind == "VARCHAR"]):
            raise files.too_large(path)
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


def _is_too_large(stage: Stage, file: str, source: str, texts: list[str]) -> bool:
    """The size that a Parquet file states counts a repeated text once, so measure the texts too."""
    lengths = " + ".join(f"coalesce(sum(strlen({name})), 0)" for name in texts)
    return any(
        (stage.catalog.records(query)[0]["bytes"] or 0) > limits.MAX_DECOMPRESSED_BYTES
        for query in (
            f"select sum(total_uncompressed_size) as bytes from parquet_metadata({file})",
            f"select {lengths} as bytes from {source}",
        )
    )


def _typed_columns(stage: Stage, table: str) -> set[tuple[str, str]]:
    return {
        (row["column_name"], row["column_type"]) for row in stage.catalog.records(f"describe from {table}")
    }


def _insert(stage: Stage, path: Path, source_id: int, layout: Layout) -> set[str] | None:
    for found in _surveys(stage, path, stage.sources[source_id], layout):
        if _needs_reshaping(found.keys, layout):
            return None
        try:
            stage.catalog.execute(_statement(path, source_id, layout, found))
        except (duckdb.InvalidInputException, duckdb.ConversionException):
            continue
        query = f"select min(rowid) as id from staged_rows where source_id = {source_id}"
        stage.first_rows[source_id] = stage.catalog.records(query)[0]["id"]
        return found.keys
    return None


def _surveys(stage: Stage, path: Path, source: Source, layout: Layout) -> Iterator[Survey]:
    """A sample is tried first where a census would be felt, or where steady wrote the keys."""
    if (sampled := sample(path, layout)) is None:
        return
    if source.is_archive or path.stat().st_size > MAX_CENSUS_BYTES:
        yield sampled
    if counted := census(stage.catalog, path, layout):
        yield counted


def _needs_reshaping(keys: set[str], layout: Layout) -> bool:
    """Whether a column is spelled in another way, or options stand elsewhere than in `options`."""
    theirs = {layout.column(name) for name in layout.fields}
    plain = dict.fromkeys(map(column_key, keys))
    respelled = any(key not in theirs and column_key(key) in theirs for key in keys)
    return respelled or "choices" in plain or bool(option_columns(plain))


def _statement(path: Path, source_id: int, layout: Layout, found: Survey) -> str:
    """Raises on any value that is not clean, and on any in a column that the survey did not meet."""
    values = {name: literal(str(default)) for name, default in layout.defaults.items()}
    cells = {name: '"' + layout.column(name).replace('"', '""') + '"' for name in layout.fields}
    unclean = [f"strlen({cells['response']}) > {limits.MAX_ROW_BYTES}"]
    for name, cell in cells.items():
        if layout.column(name) not in found.keys:
            unclean.append("true" if name in layout.required else f"{cell} is not null")
            continue
        is_needed = name in layout.required or (name in values and layout.column(name) in found.always_filled)
        fallback = "error('blank')" if is_needed else values.get(name, "null")
        values[name] = f"coalesce({layout.fields[name].sql.format(cell)}, {fallback})"
    if found.responses_are_text:
        values["response"] = cells["response"]
    else:
        # DuckDB reads an absent response as null, so a null one must be explained by its row.
        unclean.append(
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
        f"if({' or '.join(unclean)}, error('not clean'), {source_id}) as source_id, {selected} from {source}"
    )
