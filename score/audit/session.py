"""A session that keeps several parsers' readings of the same responses."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import Any

from ...common.errors import InputError
from ...common.text import counted
from ...sql import catalog as sql
from ..grading.maths import build_math_verdicts
from ..grading.parsers import ParserLike, build_parsed, find_parser
from ..metrics.caveats import caveats
from ..readers.validation import set_aside_bad_golds
from ..session import PathLike, Session

Record = dict[str, Any]

_COMPARISONS = ("audit_answer", "audit_gold", "audit_label")


class AuditSession(Session):
    """Rows whose gold cannot be graded against are set aside as faults, where `Session` would stop."""

    def __init__(self, paths: Sequence[PathLike], parsers: Sequence[str] = (), **reading: Any) -> None:
        # A mistyped name should not wait for the files to load, and a Python file is to run only once.
        self._named = {name: find_parser(name) for name in dict.fromkeys(parsers) if name != "default"}
        if reading.get("rules") and parsers and "default" not in parsers:
            raise InputError("--rule adds to the default parser: add --parser default.")
        super().__init__(paths, **reading)
        self.notes = self.reading_warnings
        self.parsers = list(dict.fromkeys(parsers)) or self._usual_parsers()
        for name in _COMPARISONS:
            self.catalog.provide(f"{name}_verdicts", functools.partial(self._compare_math, name))
        self._check_logged()
        if parsers:
            self._note_unread_kinds()
        if bad := self.catalog.records(
            "select *, count(row_id) over () as total from audit_bad_golds order by all limit 1"
        ):
            self.notes.append(
                f"Left out {counted(bad[0]['total'], 'row')} whose gold cannot be graded against, such as "
                f"item {bad[0]['item']}: {bad[0]['fault']}."
            )

    def use_parser(self, parser: ParserLike) -> None:
        if isinstance(parser, str) and parser in self._named:
            self._parser = self._named[parser]
            self.catalog.outdate("parsed")
        else:
            super().use_parser(parser)

    def read_with(self, parser: str) -> None:
        """Make `parser` the current one, and add its readings to `audit_readings`."""
        self.use_parser(parser)
        found = self._parser
        # Unlike a score, an audit can use `logged` on just the runs that have it.
        self.catalog.provide("parsed", lambda: build_parsed(self.catalog, found))
        place = self.parsers.index(parser) + 1 if parser in self.parsers else None
        self.catalog.require("audit_readings")
        self.catalog.execute(sql.text("audit_readings.insert"), [parser, place, list(found.queries)])
        self.notes += found.warnings

    def read_with_all(self, meanwhile: Callable[[str], object] = str) -> list[Record]:
        """Returns each parser's results, and calls `meanwhile` with each while it is the current one.

        `default` is read in any case, since support rests on it.
        """
        results = []
        if "default" not in self.parsers:
            self.read_with("default")
        for parser in self.parsers:
            self.read_with(parser)
            reached = self.catalog.records(
                "select distinct run, dataset from audit_readings where parser = $1", [parser]
            )
            results += [
                {**dataclasses.asdict(result), "parser": parser}
                for result in self.results()
                if {"run": result.run, "dataset": result.dataset} in reached
            ]
            self.notes += self._caveats(parser)
            meanwhile(parser)
        return results

    def _load(self, paths: Sequence[PathLike | list[PathLike]], apart: bool) -> list[list[str]]:
        self._stage.notes.keep_bad_golds = True
        runs = super()._load(paths, apart)
        set_aside_bad_golds(self._stage)
        return runs

    @functools.cached_property
    def _logged_runs(self) -> Mapping[tuple[str, str], str | None]:
        rows = self.catalog.records("select * from audit_logged_runs order by all")
        return {(row["run"], row["dataset"]): row["own_parser"] for row in rows}

    def _usual_parsers(self) -> list[str]:
        own = sorted({parser for parser in self._logged_runs.values() if parser})
        return ["default", "strict", *own, *(["logged"] if self._logged_runs else [])]

    def _check_logged(self) -> None:
        if "logged" not in self.parsers:
            return
        if not self._logged_runs:
            self.close()
            raise InputError(
                "These files hold no logged answers or verdicts for --parser logged to use. In plain rows, "
                "name them with --map logged_answer=… or logged_correct=…."
            )
        for row in self.catalog.records(sql.text("unlogged_runs.query")):
            self.notes.append(f"{row['run']}, {row['dataset']}: its source logged no answers to compare.")

    def _note_unread_kinds(self) -> None:
        for row in self.catalog.records("select distinct kind from generations order by kind"):
            self.notes += [
                f"The parser {parser} does not read {row['kind']} answers. It is left out of datasets "
                "that hold no others, and elsewhere default reads them."
                for parser, found in self._named.items()
                if row["kind"] not in found.queries
            ]

    def _caveats(self, parser: str) -> list[str]:
        """The first parser's warnings, less the advice to run an audit; of the others, undecided answers."""
        if parser == self.parsers[0] and parser != "logged":
            return [text for text in caveats(self.catalog, parser) if "steady audit" not in text]
        if undecided := self.catalog.records("select 1 from graded where status in ('timeout', 'error')"):
            count = counted(len(undecided), "answer")
            return [f"{count} that {parser} read could not be compared with gold, and counted as wrong."]
        return []

    def _compare_math(self, name: str) -> None:
        """Create NAME_verdicts from NAME_pairs, in a schema of its own: the score's tables must stand."""
        self.catalog.execute(f"create table {name}_verdicts (a varchar, b varchar, verdict varchar)")
        if not self.catalog.records("select 1 from generations where kind = 'math' limit 1"):
            return
        self.catalog.require(f"{name}_pairs")
        with closing(self.catalog.connection.cursor()) as connection:
            connection.execute(f"use steady; create schema {name}; set search_path = '{name},main'")
            apart = sql.Catalog(connection)
            pairs = f"create table math_pairs as select distinct a, b from main.{name}_pairs"
            apart.provide("math_pairs", lambda: connection.execute(pairs))
            build_math_verdicts(apart)
            connection.execute(f"insert into main.{name}_verdicts from {name}.math_verdicts")
