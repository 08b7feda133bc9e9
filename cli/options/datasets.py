"""The options that say how questions are read."""

from __future__ import annotations

import functools
from typing import Any, cast

import click

from ...common.errors import InputError
from ..output import F
from .config_file import CommaList

_NAMES = ("kind", "answer_base", "columns", "choices", "sheet", "shuffle_options")


class _Labels(CommaList):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return tuple(value.split(",") if isinstance(value, str) else value)


def _map(_context: click.Context, _option: click.Parameter, renames: tuple[str, ...]) -> dict[str, str]:
    columns = {}
    for rename in renames:
        field, _, column = (part.strip() for part in rename.partition("="))
        if not field or not column or field in columns:
            raise InputError(f"--map {rename}: expected FIELD=COLUMN, once for each field.")
        columns[field] = column
    return columns


def dataset_options(function: F) -> F:
    """Adds `reading`, the keyword arguments of `load_parts`."""

    @click.option("--kind", type=click.Choice(["mcq", "math", "qa"]), help="The kind of your own questions.")
    @click.option(
        "--answer-base",
        type=click.IntRange(0, 1),
        metavar="0|1",
        help="The first option's number, where answers are numbers.",
    )
    @click.option(
        "--map", "columns", multiple=True, callback=_map, metavar="FIELD=COLUMN",
        help="As in question=stem. Repeatable.",
    )  # fmt: skip
    @click.option("--choices", type=_Labels(), default=(), help="Labels to offer as options, such as yes,no.")
    @click.option("--sheet", metavar="NAME", help="The sheet to read in an .xlsx workbook.")
    @click.option(
        "--shuffle-options", is_flag=True, help="Shuffle each item's options, alike for every model."
    )
    @functools.wraps(function)
    def gathered(**arguments: Any) -> Any:
        reading = {name: arguments.pop(name) for name in _NAMES}
        return function(reading=reading, **arguments)

    return cast(F, gathered)
