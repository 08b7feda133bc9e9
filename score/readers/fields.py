"""The kinds of column that a table can have. sql/read/cell_values.sql says what their cells mean."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import orjson

from ...common.cells import as_list, as_text, from_json
from ...common.columns import Record
from ...common.labels import strip_labels
from .logs.prompts import listed_options


def _text(value: Any) -> str | None:
    if type(value) is str:
        return value
    if isinstance(value, list | dict):
        raise ValueError(
            "is a list or an object, and must be text. --map takes a path into it, such as NAME[0] or "
            "NAME.text, and reads NAME[*] as samples"
        )
    return as_text(value)


def _prose(value: Any) -> str | None:
    return orjson.dumps(value).decode() if isinstance(value, list | dict) else as_text(value)


def _id(value: Any) -> str | None:
    return _text(int(value) if isinstance(value, float) and repr(value).endswith(".0") else value)


def _numbers(value: Any) -> str | None:
    if isinstance(value, str) and (listed := as_list(value)):
        value = [None if each in ("", "None") else each for each in listed]
    return as_text(value)


def texts(value: Any) -> list[str]:
    """A list, or one written in a cell. A blank cell is an empty one."""
    if isinstance(value := from_json(value), list | tuple):
        return [(_text(each) or "").strip() for each in value]
    if (listed := as_list(value)) is None and (as_text(value) or "").strip():
        raise ValueError('must be a list, such as ["one", "two"]')
    return [each.strip() for each in listed or ()]


def _options(value: Any) -> str:
    """A list, or a question that lists them on lines of their own."""
    in_text = listed_options(value) if isinstance(value, str) and as_list(value) is None else {}
    return json.dumps(list(in_text.values()) or strip_labels(texts(value)))


@dataclass(frozen=True)
class Field:
    """In the SQL, `{0}` is the field's cell, and a field's name is its value."""

    sql: str  # the value
    expected: str = ""  # what the cell must be, if `sql` cannot read every one
    cell: Callable[[Any], str | None] = _text  # from what Python read; a ValueError follows the column's name
    needs_python: str = "false"  # true of a cell that `cell` would change
    is_text: bool = True  # the spelling of a number in it matters
    beside: tuple[str, str] | None = None  # another field, and this one's value in a file that has that


VERBATIM = Field("{0}")
PROSE = Field("{0}", cell=_prose, needs_python="may_be_float({0}) or may_hold_floats({0})", is_text=False)
# CSV has no null, which is the response of a row that was scored by likelihood.
RESPONSE = Field(
    "{0}", beside=("option_logprobs", "if(option_logprobs is null, response, nullif(response, ''))")
)
NAME = Field("cell_name({0})")
KEYWORD = Field("lower(cell_name({0}))")
ID = replace(NAME, cell=_id)
WHOLE_NUMBER = Field("cell_whole_number({0})", "a whole number")
NUMBER = Field("cell_number({0})", "a number", is_text=False)
TRUTH = Field("cell_truth({0})", "true or false")
WHOLE_NUMBERS = Field("cell_whole_numbers({0})", "a list of whole numbers", _numbers, is_text=False)
NUMBERS = Field("cell_numbers({0})", "a list of numbers", _numbers, is_text=False)
TEXTS = Field(
    "cell_texts({0})",
    "a list",
    lambda value: json.dumps(texts(value)),
    "not is_list_of_texts({0})",
    is_text=False,
)
OPTIONS = replace(
    TEXTS,
    cell=_options,
    needs_python=f"{TEXTS.needs_python} or may_have_labels(options)",
)
LOGGED_ANSWER = replace(NAME, beside=("kind", "short_answer(logged_answer, kind)"))
GOLD = replace(NAME, beside=("kind", "short_answer(gold, kind)"))
ALIASES = replace(TEXTS, beside=("kind", "short_aliases(aliases, gold, kind)"))
# CSV cannot say whether `1.0` or `[1, 2]` is text. They are taken for what JSON would write so.
UNTYPED = {
    "item": Field("without_point_zero(cell_name({0}))"),
    "gold": replace(GOLD, needs_python="may_list_answers({0}, kind_cell)"),
}


@dataclass(frozen=True)
class Layout:
    """How the columns of a file fill those of a staging table."""

    fields: Mapping[str, Field]
    required: tuple[str, ...]  # must not be blank
    defaults: Mapping[str, str | int] = field(default_factory=dict)
    renames: Mapping[str, str] = field(default_factory=dict)  # our name to the file's
    table: str = "staged_rows"
    reshape: Callable[[Record], Record] = lambda record: record  # gives a record one column for each field
    needs_reshaping: Callable[[tuple[str, ...]], bool] = lambda columns: False

    def column(self, name: str) -> str:
        return self.renames.get(name, name)

    @cached_property
    def columns(self) -> frozenset[str]:
        return frozenset(map(self.column, self.fields))

    def cells(self, record: Record) -> Record:
        """Raises ValueError with what is wrong."""
        record, cells = self.reshape(record), {}
        for column, key, cell in self._readers:
            if column in record:
                try:
                    cells[key] = cell(record[column])
                except ValueError as error:
                    raise ValueError(f"{column} {error}") from None
        return cells

    @cached_property
    def _readers(self) -> list[tuple[str, str, Callable[[Any], str | None]]]:
        return [(self.column(name), f"{name}_cell", field.cell) for name, field in self.fields.items()]
