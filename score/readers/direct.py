"""The short cut for large JSONL files: DuckDB reads them without Python touching each row.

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


def _insert(stage: Stage, path: Path, source_id: int, layout: Layout) -> set[str] | None:
    seen: set[str] = set()
    try:
        for line in _probes(path):
            if not isinstance(record := orjson.loads(line), dict):
                return None
            layout.convert(record)
            seen.update(record)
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
        stage.catalog.execute(_statement(path, source_id, layout, seen))
    except (duckdb.InvalidInputException, duckdb.ConversionException):
        return None
    return seen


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


def _statement(path: Path, source_id: int, layout: Layout, seen: set[str]) -> str:
    """Raises on any value that is not clean, and on any in a column that the probes did not meet."""
    values = {name: literal(str(default)) for name, default in layout.defaults.items()}
    cells = {name: '"' + layout.column(name).replace('"', '""') + '"' for name in layout.fields}
    unmet = []
    for name, cell in cells.items():
        if layout.column(name) not in seen:
            unmet.append(f"{cell} is not null")
            continue
        fallback = values.get(name, "error('blank')" if name in layout.required else "null")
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
