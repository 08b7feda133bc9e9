"""Puts rows into the staging tables, and remembers where each came from."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson

from ...common import files, limits
from ...common.tables import read_records
from ...sql.catalog import Catalog
from ..database import file_literal
from .base import Notes
from .fields import Field

Record = dict[str, Any]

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
        for column, written in record.items():
            for name, kind in self._fields_by_column.get(column, ()):
                try:
                    if written is not None and (value := kind.convert(written)) is not None:
                        row[name] = value
                except ValueError as error:
                    raise ValueError(f"{column} {error}.") from None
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

    @functools.cached_property
    def _fields_by_column(self) -> Mapping[str, list[tuple[str, Field]]]:
        by_column: dict[str, list[tuple[str, Field]]] = {}
        for name, kind in self.fields.items():
            by_column.setdefault(self.column(name), []).append((name, kind))
        return by_column


class Stage:
    def __init__(self, catalog: Catalog, scratch: Path, notes: Notes) -> None:
        self.catalog = catalog
        self.notes = notes
        self.sources: list[Source] = []
        self.first_rows: dict[int, int] = {}  # the first rowid of each source staged without line numbers
        self.scratch = scratch

    def add_source(self, source: Source) -> int:
        self.sources.append(source)
        return len(self.sources) - 1

    def records(
        self, path: Path, known: Iterable[str], *, is_archive: bool = True
    ) -> Iterator[tuple[int, Record]]:
        """The file's records, with damage reported through the notes.

        A torn line hides nothing in an archive, which lists the rows that it should have.
        """
        return read_records(
            path,
            known_columns=set(known),
            on_bad_row=self.notes.bad_row,
            on_torn_line=self.notes.warnings.append if is_archive else self.notes.cut_short,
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
        batch = self.scratch / "batch.jsonl"
        lines = (orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)
        while _write_batch(batch, lines):
            self.catalog.execute(
                f"insert into {table} by name select *{extra} from read_json({file_literal(batch)}, "
                f"format = 'newline_delimited', hive_partitioning = false, columns = {{{columns}}}, "
                f"maximum_object_size = {2 * limits.MAX_ROW_BYTES})"
            )
        batch.unlink()

    def locate(self, row_id: int) -> str:
        """The file and line of a staged row."""
        [row] = self.catalog.records(f"select source_id, line from staged_rows where rowid = {row_id}")
        name, line = self.sources[row["source_id"]].name, row["line"]
        if line is None:
            with files.open_bytes(Path(name)) as stream:
                filled = (number for number, text in enumerate(stream, 1) if text.strip())
                line = next(itertools.islice(filled, row_id - self.first_rows[row["source_id"]], None))
        return f"{name}, line {line}"


def _write_batch(path: Path, lines: Iterator[bytes]) -> int:
    size = 0
    with path.open("wb") as out:
        for line in lines:
            size += out.write(line)
            if size > _BATCH_BYTES:
                break
    return size
