"""Stages a table: any format becomes cells, and one query turns the cells into checked rows."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import duckdb

from ...common.columns import Record, Records, column_key
from ...sql.catalog import literal
from ..database import room_for
from .fields import Layout
from .scans import Scan, scans
from .staging import Source, Stage

_NOT_READ = (duckdb.InvalidInputException, duckdb.DataError, duckdb.IOException)
_INSERT = "insert into {} by name select * exclude (fault), {} as source_id from ({})"


def stage_table(stage: Stage, source: Source, layout: Layout, records: Records | None = None) -> set[str]:
    """Add a file's rows to the layout's table, and return its columns.

    Python splits the file only where DuckDB cannot, or meets a bad row, whose line it does not know. A caller
    that has begun to split it gives its `records`.
    """
    stage.catalog.require("cell_values", "cell_doubts", layout.table)
    source = replace(source, columns=source.columns or layout.columns)
    source_id, path = stage.add_source(source), Path(source.name)
    with closing(scans(stage.catalog, path, source.columns, stage.scratch)) as ways:
        for scan in () if layout.needs_reshaping(()) else ways:
            columns = {column_key(column.name) for column in scan.columns}
            if len(columns) < len(scan.columns) or layout.needs_reshaping(tuple(columns)):
                break
            with room_for(stage.catalog.connection, stage.size + scan.size), suppress(*_NOT_READ):
                unless_faulty = f"if(fault is null, {source_id}, error('not read'))"
                stage.catalog.execute(
                    _INSERT.format(layout.table, unless_faulty, _scanned_rows(scan, layout))
                )
                stage.size += scan.size
                return columns
    columns = set()
    for rows in _split_rows(stage, path, layout, records or stage.records(path, layout.columns), columns):
        stage.catalog.execute(_INSERT.format(layout.table, source_id, rows))
    return columns


def _scanned_rows(scan: Scan, layout: Layout) -> str:
    by_key = {column_key(column.name): column for column in scan.columns}
    found = {name: by_key[layout.column(name)] for name in layout.fields if layout.column(name) in by_key}
    doubts = [*scan.doubts, *(found[name].not_text for name in found if layout.fields[name].is_text)]
    flat = [found[name] for name in found if layout.fields[name].is_text or layout.fields[name].expected]
    doubts += [column.too_deep for column in scan.columns if column not in flat]
    cells = [
        f"{found[name].cell if name in found else 'null::varchar'} as {name}_cell" for name in layout.fields
    ]
    has_response = "response" in found and found["response"].in_every_row
    return _rows(
        f"select null as line, ({') or ('.join(doubts)}) as doubt, {', '.join(cells)}, "
        f"{has_response} as has_response from {scan.source}",
        layout,
        found,
        " or ".join(["doubt", *(layout.fields[name].needs_python.format(f"{name}_cell") for name in found)]),
    )


def _split_rows(stage: Stage, path: Path, layout: Layout, records: Records, seen: set[str]) -> Iterator[str]:
    """A query for the good rows of each batch, once its bad ones are reported. Adds the columns to `seen`."""
    filled: set[str] = set()

    def cells() -> Iterator[Record]:
        for line, record in records:
            seen.update(record)
            try:
                row = layout.cells(record)
            except ValueError as error:
                stage.notes.bad_row(f"{path}, line {line}: {error}.")
            else:
                filled.update(row)
                yield {"line": line, "has_response": "response_cell" in row, **row}

    types = {
        "line": "bigint",
        "has_response": "boolean",
        **{f"{name}_cell": "varchar" for name in layout.fields},
    }
    for batch in stage.batches(cells(), types):
        present = [name for name in layout.fields if f"{name}_cell" in filled]
        rows = _rows(f"from {batch}", layout, present)
        for row in stage.catalog.records(f"select line, fault from ({rows}) where fault is not null"):
            stage.notes.bad_row(f"{path}, line {row['line']}: {row['fault']}.")
        yield f"from ({rows}) where fault is null"


def _rows(cells: str, layout: Layout, present: Collection[str], doubt: str = "false") -> str:
    """A query for each row of cells: its `line`, its fields, and the `fault` that keeps it out."""
    values, settled, faults = {}, {}, [f"when {doubt} then 'doubtful'"]
    for name, field in layout.fields.items():
        cell, column = f"{name}_cell", layout.column(name)
        beside = field.beside[1] if field.beside and field.beside[0] in present else None
        if name in present or name in layout.required or beside or name == "response":
            values[name], settled[name] = field.sql.format(cell), beside or name
        if name in present and field.expected:
            faults.append(
                f"when {name} is null and not cell_is_blank({cell}) "
                f"then {literal(column)} || ' is ''' || left({cell}, 40) "
                f"|| ''', and must be {field.expected}'"
            )
        if name in layout.required:
            faults.append(f"when {name} is null then {literal(f'it has no {column}')}")
    if "response" in layout.fields:
        message = f"it has no {layout.column('response')}. Write null where a model gave none"
        scores = "option_logprobs" if "option_logprobs" in values else "null"
        verdict = "logged_correct" if "logged_correct" in values and "response" not in present else "null"
        faults.append(
            f"when not has_response and response is null and {scores} is null and {verdict} is null "
            f"then {literal(message)}"
        )
    for name, default in layout.defaults.items():
        settled[name] = f"coalesce({settled.get(name, 'null')}, {literal(str(default))})"
    return (
        f"select line, case {' '.join(faults)} end as fault, {_named(settled)} "
        f"from (select *, {_named(values)} from ({cells}))"
    )


def _named(expressions: dict[str, str]) -> str:
    return ", ".join(f"{expression} as {name}" for name, expression in expressions.items())
