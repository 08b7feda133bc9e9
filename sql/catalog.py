"""Runs the SQL files in dependency order.

A file `NAME.sql`, in any folder here, creates the one table, view or macro called NAME; tables
and views use `create or replace`. A query depends on NAME when it says `from NAME`, `join NAME` or
`NAME(`, so never give a CTE a file's name.
Files with a dot in their stem are bare queries, read with `text` and never built: parsers, mostly.
"""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import duckdb

FOLDER = Path(__file__).parent

_COMMENT_OR_STRING = re.compile(r"--[^\n]*|'[^']*'")
_REFERENCE = re.compile(r"\b(?:from|join)\s+(\w+)|\b(\w+)\(", re.IGNORECASE)


@functools.cache
def files() -> Mapping[str, Path]:
    return {path.stem: path for path in sorted(FOLDER.rglob("*.sql"))}


def text(name: str) -> str:
    return files()[name].read_text(encoding="utf-8")


def literal(value: str) -> str:
    """`value` as an SQL string, for statements that take no parameters."""
    return "'" + value.replace("'", "''") + "'"


class Catalog:
    """A DuckDB connection that creates each object when a query first needs it."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection
        self._built: set[str] = set()
        self._building: list[str] = []
        self._dependents: defaultdict[str, set[str]] = defaultdict(set)
        self._builders: dict[str, Callable[[], object]] = {}

    def provide(self, name: str, builder: Callable[[], object]) -> None:
        """Have Python create the object `name`, in place of a file."""
        self._builders[name] = builder

    def require(self, *names: str) -> None:
        for name in names:
            self._dependents[name].update(self._building[-1:])
            if name in self._built:
                continue
            self._built.add(name)
            self._building.append(name)
            try:
                if name in self._builders:
                    self._builders[name]()
                else:
                    self.execute(text(name))
            except BaseException:
                self._built.discard(name)
                raise
            finally:
                self._building.pop()

    def outdate(self, name: str) -> None:
        """Have `name`, and all that rests on it, created again when next needed."""
        self._built.discard(name)
        self.outdate_dependents(name)

    def outdate_dependents(self, name: str) -> None:
        """The rows of `name` have changed: have all that rests on it created again."""
        for dependent in self._dependents.pop(name, ()):
            self.outdate(dependent)

    def prepare(self, query: str) -> None:
        """Create whatever `query` refers to."""
        for relation, call in _REFERENCE.findall(_COMMENT_OR_STRING.sub(" ", query)):
            name = (relation or call).lower()
            if name in self._builders or name in files():
                self.require(name)

    def execute(self, query: str, parameters: object = None) -> None:
        self._run(query, parameters)

    def records(self, query: str, parameters: object = None) -> list[dict[str, Any]]:
        rows = self._run(query, parameters)
        columns = [column[0] for column in self.connection.description or ()]
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def _run(self, query: str, parameters: object) -> list[tuple[Any, ...]]:
        self.prepare(query)
        try:
            return self.connection.execute(query, parameters).fetchall()
        except duckdb.OutOfMemoryException:
            # Each thread holds 2,048 rows at once, which cannot spill: 200 MB a copy, for long reasoning.
            if self.connection.sql("select current_setting('threads')").fetchall() == [(1,)]:
                raise
        self.connection.execute("set threads = 1")
        return self.connection.execute(query, parameters).fetchall()
