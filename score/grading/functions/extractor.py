"""Calls an extractor on each response, and turns what it returns into a parser's columns."""

from __future__ import annotations

import inspect
import math
import numbers
import operator
import random
import re
import reprlib
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, redirect_stdout
from decimal import MAX_PREC, Context, Decimal
from enum import Enum
from pathlib import Path
from typing import Any

import orjson

from ....common.errors import InputError
from ....common.text import counted, listing
from ....sql import catalog as sql
from ...database import file_literal
from . import sources
from .sources import Source, describe, file_of

# What a parameter may ask for by its name. Never gold.
COLUMNS = (
    "response",
    "question",
    "options",
    "n_options",
    "option_labels",
    "finish_reason",
    "kind",
    "dataset",
)

_ANSWERS = "{row_id: 'bigint', answer: 'varchar', rule: 'varchar', matched: 'varchar', conflict: 'boolean'}"
_FORMS = "Return the answer as text, or None, or a dict with the key 'answer'."
_EVERY_DIGIT = Context(prec=MAX_PREC)
_KEYWORD_ONLY = inspect.Parameter.KEYWORD_ONLY
_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


class Extractor:
    def __init__(self, function: Callable[..., object], name: str, source: Source | None = None) -> None:
        self.name = name
        self._function = function
        self._source = source
        self._notes: dict[str, str] = {}  # by subject, so that reading again replaces them
        self._by_place, self._by_name = self._bind()

    @classmethod
    def from_file(cls, file: str, name: str | None) -> Extractor:
        path = Path(file).expanduser()
        if not path.is_file():
            raise InputError(f"{file}: there is no such parser file.")
        source = Source(path)
        try:
            module = source.load()
        except (Exception, SystemExit) as error:
            advice = (
                "" if isinstance(error, ImportError | SyntaxError)
                else ' What should not run on import goes under `if __name__ == "__main__":`.'
            )  # fmt: skip
            raise InputError(f"{file} could not be imported. {_failure(error, source)}{advice}") from error
        try:
            function = operator.attrgetter(name or "")(module)
        except AttributeError:
            function = None
        if not callable(function):
            known = [k for k, v in vars(module).items() if callable(v) and file_of(v) == source.path]
            raise InputError(
                f"{file}: {f'it has no function {name}' if name else 'name the function'}. Write "
                f"--parser {file}:FUNCTION{f', with one of {listing(known, 20)}' if known else ''}."
            )
        return cls(function, f"{path.name}:{name}", source)

    @classmethod
    def from_callable(cls, function: Callable[..., object]) -> Extractor:
        """A function at the top of a file has the name and the version that it has on the command line."""
        inner = inspect.unwrap(getattr(function, "func", function))
        name, file = getattr(inner, "__qualname__", type(inner).__name__), file_of(inner)
        return cls(function, f"{file.name if file else 'python'}:{name}")

    @property
    def code(self) -> str:
        """A text that changes when the extractor does."""
        if self._source:
            return self._source.describe(self.name.rpartition(":")[2])
        return describe(self._function)

    @property
    def warnings(self) -> list[str]:
        return [f"The parser {self.name} {text}" for text in self._notes.values() if text]

    def read(self, catalog: sql.Catalog, kind: str) -> None:
        """Create `function_answers`, from the responses of one kind."""
        columns = dict.fromkeys(["row_id", "run", "item", "kind", *self._by_place, *self._by_name])
        catalog.require("generations")
        rows = catalog.connection.execute(
            f"select {', '.join(columns)} from generations "
            f"where kind = '{kind}' and response is not null order by row_id"
        )
        chance = random.getstate()
        with tempfile.TemporaryDirectory(prefix="steady-") as folder:
            path = Path(folder, "answers.jsonl")
            with path.open("wb") as out, self._alone():
                while batch := rows.fetchmany(256):
                    for reading in self._readings(dict(zip(columns, row, strict=True)) for row in batch):
                        out.write(orjson.dumps(reading, option=orjson.OPT_APPEND_NEWLINE))
            catalog.execute(
                f"create or replace temp table function_answers as from read_json({file_literal(path)}, "
                f"format = 'newline_delimited', hive_partitioning = false, columns = {_ANSWERS})"
            )
        if random.getstate() != chance:
            self._notes["random"] = "drew random numbers. Any guess of its own counts as the model's answer."
        self._note_unusable(catalog, kind)

    def _alone(self) -> AbstractContextManager[object]:
        """Results go to stdout, so what the extractor prints may not."""
        return self._source.active() if self._source else redirect_stdout(sys.stderr)

    def _bind(self) -> tuple[list[str], list[str]]:
        """The columns to pass by position, and those to pass by name."""
        try:
            parameters = list(inspect.signature(self._function).parameters.values())
        except ValueError:  # written in C
            return ["response"], []
        by_place: list[str] = []
        by_name: list[str] = []
        names = [each.name for each in parameters]
        if "response" not in names:
            if not parameters or names[0] in COLUMNS or parameters[0].kind >= _KEYWORD_ONLY:
                raise InputError(f"The parser {self.name} must take the response as its first parameter.")
            by_place.append("response")
        for each in parameters[len(by_place) :]:
            if each.kind in _VARIADIC:
                continue
            if each.default is each.empty and each.name not in COLUMNS:
                raise InputError(
                    f"The parser {self.name} needs `{each.name}`, which steady cannot fill. It fills "
                    f"{', '.join(COLUMNS)}. Give it a default, or write a function that calls this one."
                )
            # A default such as options="ABCD" shows that the name means something else there.
            if each.name in COLUMNS and (each.default is each.empty or not each.default):
                (by_place if each.kind is each.POSITIONAL_ONLY else by_name).append(each.name)
            elif each.name in COLUMNS or re.search("option|choice|letter", each.name):
                self._notes[each.name] = (
                    f"is called with its default {each.name}={reprlib.repr(each.default)} for every item. If "
                    "that does not fit, write a function that takes `n_options` or `options` and calls it."
                )
        return by_place, by_name

    def _readings(self, rows: Iterable[Mapping[str, Any]]) -> Iterator[dict[str, object]]:
        for row in rows:
            try:
                returned = self._function(
                    *(row[name] for name in self._by_place), **{name: row[name] for name in self._by_name}
                )
            except (Exception, SystemExit) as error:
                lacking = [name for name in self._by_name if row[name] is None]
                raise InputError(
                    f"The parser {self.name} failed on {_place(row)}. {_failure(error, self._source)} "
                    + (f"That row has no {' or '.join(lacking)}. " if lacking else "")
                    + "Where a response holds no answer, return None."
                ) from error
            found = (
                returned if isinstance(returned, Mapping) and "answer" in returned else {"answer": returned}
            )
            if (answer := self._text(found["answer"], row)) is not None:
                texts = {"answer": answer, "rule": found.get("rule"), "matched": found.get("matched")}
                yield {
                    **{
                        key: str(text).encode(errors="replace").decode()
                        for key, text in texts.items()
                        if text
                    },
                    "row_id": row["row_id"],
                    "conflict": bool(found.get("conflict")),
                }

    def _text(self, value: object, row: Mapping[str, Any]) -> str | None:
        if isinstance(value, Enum):
            value = value.value
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return None
        if isinstance(value, str):
            return value.strip() or None
        if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal):
            advice = _FORMS
        elif row["kind"] == "mcq":
            advice = "A number could count options from 0 or from 1. Return the option's letter, or None."
        elif isinstance(value, numbers.Rational):
            return str(value)
        else:
            return format(Decimal(str(value)).normalize(_EVERY_DIGIT), "f")
        raise InputError(f"The parser {self.name} returned {reprlib.repr(value)} for {_place(row)}. {advice}")

    def _note_unusable(self, catalog: sql.Catalog, kind: str) -> None:
        [found] = catalog.records(
            "with responses as (from generations) "
            "select count(*) as total, mode(returned order by returned) as usual "
            f"from (\n{sql.text('function_readings.query')}\n) where answer is null"
        )
        what = "that name no option" if kind == "mcq" else "that only mark a failure"
        note = (
            f"returned values {what}, such as {reprlib.repr(found['usual'])}, for "
            f"{counted(found['total'], 'response')}. They count as no answer."
        )
        self._notes[kind] = note if found["total"] else ""


def _place(row: Mapping[str, Any]) -> str:
    return f"item {row['item']} of {row['run']}"


def _failure(error: BaseException, source: Source | None) -> str:
    """The error, after the last line of the extractor's own that led to it."""
    frames = [
        each for each in traceback.extract_tb(error.__traceback__)[1:] if each.filename != sources.__file__
    ]
    own = [each for each in frames if source and Path(each.filename) in source.texts] or frames[:1]
    place = f"{Path(own[-1].filename).name}, line {own[-1].lineno}: " if own else ""
    return f"{place}{type(error).__name__}: {str(error)[:300].rstrip('.')}."
