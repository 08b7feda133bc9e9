"""Looks over a JSONL file for what DuckDB's reader would hide: its keys, and which values are not text."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import duckdb
import orjson

from ...common import limits
from ...sql import catalog as sql
from ..database import file_pattern
from .fields import NAME, OPTIONS, TEXTS, VERBATIM
from .staging import Layout

_PROBES = 500
_TAIL_BYTES = 2**18
_MOST_SHAPES = 1000
# What DuckDB reads as Python would. None stands for an absent key.
_TEXT_TYPES = {"VARCHAR", "BIGINT", "UBIGINT", "BOOLEAN", "NULL", None}
_LIST_TYPES = {"ARRAY", "NULL", None}


@dataclass(frozen=True)
class Survey:
    keys: set[str]
    always_filled: set[str]  # where a row lacks one of these keys, it may have another spelling of it
    responses_are_text: bool = False  # every row is known to have a response that is a string or null


def sample(path: Path, layout: Layout) -> Survey | None:
    """From a few hundred rows. None if one is bad, or has a float where its spelling matters."""
    texts = {layout.column(name) for name, field in layout.fields.items() if field.is_text}
    records = []
    try:
        for line in _probes(path):
            if not isinstance(record := orjson.loads(line), dict):
                return None
            layout.convert(record)
            records.append(record)
    except ValueError:
        return None
    keys = set().union(*records)
    if any(_holds_float(record.get(key)) for key in keys & texts for record in records):
        return None
    return Survey(keys, {key for key in keys if all(record.get(key) is not None for record in records)})


def census(catalog: sql.Catalog, path: Path, layout: Layout) -> Survey | None:
    """As `sample`, from every row. It takes about as long as reading the file."""
    texts = ["response", *(name for name, field in layout.fields.items() if field in (NAME, VERBATIM))]
    lists = [name for name, field in layout.fields.items() if field in (TEXTS, OPTIONS)]
    pointers = ["/" + layout.column(name).replace("~", "~0").replace("/", "~1") for name in texts + lists]
    try:
        shapes = catalog.records(
            sql.text("json_shapes.query"), [file_pattern(path), pointers, limits.MAX_ROW_BYTES, _MOST_SHAPES]
        )
    except duckdb.InvalidInputException:
        return None
    allowed = [_TEXT_TYPES] * len(texts) + [_LIST_TYPES] * len(lists)
    if len(shapes) == _MOST_SHAPES or not all(
        found in types for shape in shapes for found, types in zip(shape["types"], allowed, strict=True)
    ):
        return None
    return Survey(
        keys={key for shape in shapes for key in shape["keys"]},
        always_filled=set(),
        responses_are_text=all(shape["types"][0] in ("VARCHAR", "NULL") for shape in shapes),
    )


def _holds_float(value: object) -> bool:
    return float in map(type, value) if isinstance(value, list) else isinstance(value, float)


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
        file.seek(max(0, size - _TAIL_BYTES))
        yield from filter(bytes.strip, file.readlines()[1:])
