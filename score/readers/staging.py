"""Puts rows into the staging tables, and remembers where each came from."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import orjson

from ...common import limits
from ...common.columns import Record
from ...common.tables import read_records
from ...sql.catalog import Catalog
from ..database import file_literal
from .base import Notes

_BATCH_BYTES = 64 * 2**20
_HEAD_ROWS = 100
_HINT_ROWS = 200_000


@dataclass(frozen=True)
class Source:
    name: str  # the file, for messages
    is_archive: bool = False
    columns: frozenset[str] = frozenset()  # those sought in it, if it is a table
    sheet: str | None = None


class Stage:
    def __init__(self, catalog: Catalog, scratch: Path, notes: Notes) -> None:
        self.catalog = catalog
        self.notes = notes
        self.sources: list[Source] = []
        self.scratch = scratch
        self.size = 0  # of the tables that DuckDB has read, in bytes

    def add_source(self, source: Source) -> int:
        self.sources.append(source)
        return len(self.sources) - 1

    def records(
        self, path: Path, known: Iterable[str], *, is_archive: bool = True, sheet: str | None = None
    ) -> Iterator[tuple[int, Record]]:
        """The file's records, with damage reported through the notes.

        A torn line hides nothing in an archive, which lists the rows that it should have.
        """
        return read_records(
            path,
            known_columns=set(known),
            sheet=sheet,
            on_bad_row=self.notes.bad_row,
            on_torn_line=self.notes.warnings.append if is_archive else self.notes.cut_short,
        )

    def insert(self, table: str, rows: Iterable[Record]) -> None:
        """Append rows whose keys are the table's columns; any other key is ignored."""
        self.catalog.require(table)
        types = {
            name: kind for name, kind, *_ in self.catalog.connection.execute(f"describe {table}").fetchall()
        }
        for batch in self.batches(rows, types):
            self.catalog.execute(f"insert into {table} from {batch}")

    def batches(self, rows: Iterable[Record], types: Mapping[str, str]) -> Iterator[str]:
        """The rows a batch at a time, each as a table that SQL can read until the next is asked for."""
        columns = ", ".join(f"{name}: '{kind}'" for name, kind in types.items())
        lines = (orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)
        batch = self.scratch / "batch.jsonl"
        while _write_batch(batch, lines):
            yield (
                f"read_json({file_literal(batch)}, format = 'newline_delimited', hive_partitioning = false, "
                f"columns = {{{columns}}}, maximum_object_size = {2 * limits.MAX_ROW_BYTES})"
            )
        batch.unlink()

    def locate(self, row_id: int, table: str = "staged_rows") -> str:
        """The file and line of a staged row."""
        source, line = self._place(row_id, table)
        return f"{source.name}, line {line}"

    def written(self, row_id: int) -> Record:
        """The record that gave a staged row, if it is in a table that can be read again."""
        source, line = self._place(row_id, "staged_rows")
        if not (source.columns and Path(source.name).is_file()):
            return {}
        return next((record for number, record in _read_again(source) if number == line), {})

    def _place(self, row_id: int, table: str) -> tuple[Source, int]:
        [row] = self.catalog.records(f"select source_id, line from {table} where rowid = {row_id}")
        source, line = self.sources[row["source_id"]], row["line"]
        if line is None:
            earlier = f"from {table} where source_id = {row['source_id']} and rowid < {row_id}"
            [count] = self.catalog.records(f"select count(*) as rows {earlier}")
            line, _ = next(itertools.islice(_read_again(source), count["rows"], None))
        return source, line


class OpenTable:
    """A user's table, being read. Its first records show its layout."""

    def __init__(self, stage: Stage, source: Source) -> None:
        self.source = source
        rest = self._numbered(stage)
        first = list(itertools.islice(rest, _HEAD_ROWS))
        self.head = [record for _, _, record in first]
        self.records = itertools.chain(first, rest)

    def _numbered(self, stage: Stage) -> Iterator[tuple[int, int, Record]]:
        """Each record after its line, and its number among the rows. A damaged row keeps its number."""
        path, bad_rows = Path(self.source.name), stage.notes.bad_rows
        number, skipped = 0, len(bad_rows)
        for line, record in stage.records(
            path, self.source.columns, is_archive=False, sheet=self.source.sheet
        ):
            number += 1 + len(bad_rows) - skipped
            yield line, number, record
            skipped = len(bad_rows)


def later_records(source: Source) -> Iterator[Record]:
    """Those after a table's first, as far as a hint is worth waiting for. A pipe has none."""
    if Path(source.name).is_file():
        yield from (record for _, record in itertools.islice(_read_again(source), _HEAD_ROWS, _HINT_ROWS))


def _read_again(source: Source) -> Iterator[tuple[int, Record]]:
    path = Path(source.name)
    return read_records(path, known_columns=source.columns, sheet=source.sheet, on_bad_row=lambda _: None)


def _write_batch(path: Path, lines: Iterator[bytes]) -> int:
    size = 0
    with path.open("wb") as out:
        for line in lines:
            size += out.write(line)
            if size > _BATCH_BYTES:
                break
    return size
