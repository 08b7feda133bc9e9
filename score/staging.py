"""Puts rows into the staging tables, and remembers where each came from."""

from __future__ import annotations

import itertools
import shutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb
import orjson

from ..common import files, limits
from ..common.tables import column_key, read_records
from ..sql.catalog import Catalog, literal
from .database import file_literal
from .fields import Field
from .readers.base import Notes

Record = dict[str, Any]

# Below this size the short cut through DuckDB's JSON reader saves nothing.
DIRECT_BYTES = 2**20
_BATCH_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Source:
    name: str  # the file, for messages
    is_archive: bool = False


@dataclass(frozen=True)
class Layout:
    """How the columns of a file fill those of `staged_rows`."""

    fields: Mapping[str, Field]
    required: tuple[str, ...]  # must not be blank
    defaults: Mapping[str, str | int] = field(default_factory=dict)
    renames: Mapping[str, str] = field(default_factory=dict)  # our name to the file's

    def column(self, name: str) -> str:
        return self.renames.get(name, name)

    def convert(self, record: Record) -> Record:
        """Raises ValueError with what is wrong."""
        row = dict(self.defaults)
        for name, kind in self.fields.items():
            if (written := record.get(self.column(name))) is not None:
                try:
                    if (value := kind.convert(written)) is not None:
                        row[name] = value
                except ValueError as error:
                    raise ValueError(f"{self.column(name)} {error}.") from None
        for name in self.required:
            if name not in row:
                raise ValueError(f"it has no {self.column(name)}.")
        if (
            "response" in self.fields
            and self.column("response") not in record
            and "option_logprobs" not in row
        ):
            raise ValueError(f"it has no {self.column('response')}. Write null where a model gave none.")
        return row


class Stage:
    def __init__(self, catalog: Catalog, scratch: Path, notes: Notes) -> None:
        self.catalog = catalog
        self.notes = notes
        self.sources: list[Source] = []
        self._scratch = scratch

    def add_source(self, source: Source) -> int:
        self.sources.append(source)
        return len(self.sources) - 1

    def records(self, path: Path, known: Iterable[str]) -> Iterator[tuple[int, Record]]:
        """The file's records, with damage reported through the notes."""
        return read_records(
            path,
            known_columns=set(known),
            on_bad_row=self.notes.bad_row,
            on_torn_line=self.notes.warnings.append,
        )

    def converted(
        self, path: Path, records: Iterable[tuple[int, Record]], layout: Layout
    ) -> Iterator[Record]:
        for line, record in records:
            try:
                row = layout.convert(record)
            except ValueError as error:
                self.notes.bad_row(f"{path}, line {line}: {error}")
            else:
                row["line"] = line
                yield row

    def insert(self, table: str, rows: Iterable[Record], **constants: int) -> None:
        """Append rows whose keys are the table's columns; any other key is ignored."""
        self.catalog.require(table)
        described = self.catalog.connection.execute(f"describe {table}").fetchall()
        columns = ", ".join(f"{name}: '{kind}'" for name, kind, *_ in described if name not in constants)
        extra = "".join(f", {value} as {name}" for name, value in constants.items())
        batch = self._scratch / "batch.jsonl"
        lines = (orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)
        while _write_batch(batch, lines):
            self.catalog.execute(
                f"insert into {table} by name select *{extra} from read_json({file_literal(batch)}, "
                f"format = 'newline_delimited', hive_partitioning = false, columns = {{{columns}}}, "
                f"maximum_object_size = {2 * limits.MAX_ROW_BYTES})"
            )
        batch.unlink()

    def insert_directly(self, path: Path, source_id: int, layout: Layout, first: Record) -> bool:
        """Have DuckDB read a large, clean JSONL file by itself. False, with nothing staged, if it is not one.

        `first` is the file's first record. A later one with a column that is new may need Python's care.
        """
        if files.data_suffix(path) not in (".jsonl", ".ndjson") or not path.is_file():
            return False
        if path.stat().st_size < DIRECT_BYTES:
            return False
        plain = self._decompressed(path)
        try:
            self.catalog.execute(_direct_insert(plain, source_id, layout, first))
        except (duckdb.InvalidInputException, duckdb.ConversionException):
            return False
        finally:
            if plain != path:
                plain.unlink()
        return True

    def locate(self, row_id: int) -> str:
        """The file and line of a staged row."""
        [row] = self.catalog.records(
            f"select source_id, line, (select count(*) from staged_rows as earlier "
            f"where earlier.source_id = here.source_id and earlier.rowid < {row_id}) as position "
            f"from staged_rows as here where rowid = {row_id}"
        )
        name, line = self.sources[row["source_id"]].name, row["line"]
        if line is None:
            with files.open_bytes(Path(name)) as stream:
                filled = (number for number, text in enumerate(stream, 1) if text.strip())
                line = next(itertools.islice(filled, row["position"], None))
        return f"{name}, line {line}"

    def _decompressed(self, path: Path) -> Path:
        if path.suffix.lower() == files.data_suffix(path):
            return path
        plain = self._scratch / "decompressed.jsonl"
        with files.open_bytes(path) as stream, plain.open("wb") as out:
            shutil.copyfileobj(stream, out)
        return plain


def _write_batch(path: Path, lines: Iterator[bytes]) -> int:
    size = 0
    with path.open("wb") as out:
        for line in lines:
            size += out.write(line)
            if size > _BATCH_BYTES:
                break
    return size


def _direct_insert(path: Path, source_id: int, layout: Layout, first: Record) -> str:
    """Reads the columns of the first record; a record with any other makes the statement raise."""
    cells = {name: f"cell_{name}" for name in layout.fields if layout.column(name) in first}
    values = {name: literal(str(default)) for name, default in layout.defaults.items()}
    for name, cell in cells.items():
        converted = layout.fields[name].sql.format(cell)
        fallback = values.get(name, "error('blank')" if name in layout.required else "null")
        values[name] = f"coalesce({converted}, {fallback})"
    known = ", ".join(literal(column_key(name)) for name in first)
    lookups = ", ".join(f"record[{literal(layout.column(name))}] as {cell}" for name, cell in cells.items())
    selected = ", ".join(f"{value} as {name}" for name, value in values.items())
    return f"""
        insert into staged_rows by name
        select {source_id} as source_id, {selected}
        from (
            select {lookups}
            from read_json(
                {file_literal(path)}, format = 'newline_delimited', records = false,
                columns = {{record: 'map(varchar, varchar)'}}, hive_partitioning = false,
                maximum_object_size = {limits.MAX_ROW_BYTES}
            )
            where if(
                list_has_all([{known}], map_keys(record))
                    and map_contains(record, {literal(layout.column("response"))}),
                true,
                error('other columns')
            )
        )
    """
