"""Runs the SQL files in dependency order.

A file `NAME.sql`, in any folder here, creates the one table, view or macro called NAME; tables
and views use `create or replace`. A query depends on NAME when it says `from NAME`, `join NAME` or
`NAME(`, so never give a CTE a file's name.
A file of macros that change together is named for the group, and is run when any of them is needed.
A file may end in a query with the one column `statement`, whose rows are then run: that is how rows of
rules become macros, since DuckDB compiles a pattern once only if it is a constant.
Files with a dot in their stem are bare queries, read with `text` and never built: parsers, mostly.
"""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

FOLDER = Path(__file__).parent

Cell = str | int | None
Rows = list[Sequence[Cell]]

_COMMENT_OR_STRING = re.compile(r"--[^\n]*|'[^']*'")
_REFERENCE = re.compile(r"\b(?:from|join)\s+(\w+)|\b(\w+)\(", re.IGNORECASE)
_MACRO = re.compile(r"\bcreate (?:or replace )?macro (\w+)\(")
_LISTS_TABLES = re.compile(
    r"(?i)\b(show[\s_]+(all|tables)|information_schema|duckdb_(tables|views|columns))\b"
)
# The second is what `with results as (from results)` gets, while there is no such table.
_MISSING = re.compile(r'(?:with name (?=\S+ does not exist)|Circular reference to CTE )"?(\w+)')


@functools.cache
def files() -> Mapping[str, Path]:
    return {path.stem: path for path in sorted(FOLDER.rglob("*.sql"))}


def text(name: str) -> str:
    return files()[name].read_text(encoding="utf-8")


@functools.cache
def homes() -> Mapping[str, str]:
    """The file that creates each name."""
    macros = {macro: name for name in files() for macro in _MACRO.findall(text(name))}
    return macros | {name: name for name in files()}


def literal(value: Cell) -> str:
    """`value` as SQL, for statements that take no parameters."""
    if isinstance(value, str):
        return "'" + value.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"
    return "null" if value is None else str(value)


def references(query: str) -> list[str]:
    """The names that one of our own queries may depend on."""
    found = _REFERENCE.findall(_COMMENT_OR_STRING.sub(" ", query))
    return [(relation or call).lower() for relation, call in found]


class Catalog:
    """A DuckDB connection that creates each object when a query first needs it."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection
        self._built: set[str] = set()
        self._ever_built: set[str] = set()
        self._building: list[str] = []
        self._dependents: defaultdict[str, set[str]] = defaultdict(set)
        self._builders: dict[str, Callable[[], object]] = {}
        self._depth = 0  # of `temporarily`
        self._lent: set[str] = set()  # what relations in a user's hands may read
        self._wanted: dict[str, Rows] = {}  # by table, as `fill` last asked
        self._filled: dict[str, Rows] = {}  # and as the last query saw

    def provide(self, name: str, builder: Callable[[], object]) -> None:
        """Have Python create the object `name`, in place of a file."""
        self._builders[name] = builder

    def fill(self, name: str, rows: Iterable[Sequence[Cell]]) -> None:
        """Give the small table `name` these rows. Nothing is made again until a query finds them changed."""
        self._wanted[name] = list(rows)

    @contextmanager
    def temporarily(self) -> Iterator[None]:
        """Undo, afterwards, every `fill` made within."""
        before = dict(self._wanted)
        self._depth += 1
        try:
            yield
        finally:
            self._wanted = before
            self._depth -= 1
        if not self._depth:
            self.require(*sorted(self._lent))

    def require(self, *names: str) -> None:
        for name in self._wanted.keys() | self._filled.keys():
            if self._filled.get(name, []) != self._wanted.get(name, []):
                self._filled[name] = self._wanted.get(name, [])
                self.outdate(name)
        for name in (homes().get(name, name) for name in names):
            if [name] == self._building[-1:]:
                continue
            self._dependents[name].update(self._building[-1:])
            if name in self._built:
                continue
            self._built.add(name)
            self._building.append(name)
            try:
                if name in self._builders:
                    self._builders[name]()
                else:
                    for row in self.records(text(name)):
                        if "statement" in row:
                            self.execute(row["statement"])
                if rows := self._filled.get(name):
                    values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
                    self.execute(f"insert into {name} values {values}")
                self._ever_built.add(name)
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

    def relation(self, query: str, public: Sequence[str]) -> duckdb.DuckDBPyRelation | None:
        """Run a user's statements, whatever their syntax: DuckDB says what each one lacks.

        It cannot say what is out of date, so any word that names such an object has it made again.
        All of `public` is made for a list of tables, and before a transaction, which an error would abort.
        """
        statements = self.connection.extract_statements(query)
        if _LISTS_TABLES.search(query) or any(
            each.type == duckdb.StatementType.TRANSACTION for each in statements
        ):
            self.require(*public)
        words = set(re.findall(r"\w+", query.lower()))
        self.require(*sorted(words & self._ever_built | self._lent))
        relation = None
        for statement in statements:
            if relation is not None:
                relation.fetchall()
            relation = self._bound(statement)
        self._lent |= words & self._built
        return relation

    def execute(self, query: str, parameters: object = None) -> None:
        self._run(query, parameters)

    def records(self, query: str, parameters: object = None) -> list[dict[str, Any]]:
        rows = self._run(query, parameters)
        columns = [column[0] for column in self.connection.description or ()]
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def _knows(self, name: str) -> bool:
        return name in self._builders or name in homes()

    def _bound(self, statement: duckdb.Statement) -> duckdb.DuckDBPyRelation | None:
        while True:
            try:
                return self.connection.sql(statement)
            except (duckdb.CatalogException, duckdb.BinderException) as error:
                name = missing[1].lower() if (missing := _MISSING.search(str(error))) else ""
                if homes().get(name, name) in self._built or not self._knows(name):
                    raise
            self.require(name)

    def _run(self, query: str, parameters: object) -> list[tuple[Any, ...]]:
        self.require(*filter(self._knows, references(query)))
        try:
            return self.connection.execute(query, parameters).fetchall()
        except duckdb.OutOfMemoryException:
            # Each thread holds 2,048 rows at once, which cannot spill: 200 MB a copy, for long reasoning.
            if self.connection.sql("select current_setting('threads')").fetchall() == [(1,)]:
                raise
        self.connection.execute("set threads = 1")
        return self.connection.execute(query, parameters).fetchall()
