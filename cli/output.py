"""Printing results in the four formats. Whatever a user or a model wrote stays inert text."""

from __future__ import annotations

import functools
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import click

from ..common.spreadsheets import write_csv
from ..common.text import printable
from ..score.metrics.columns import Cell, percent

F = TypeVar("F", bound=Callable[..., Any])
Value = str | int | float | Cell | None

_MARKDOWN = re.compile(r"[\\`*\[\]<>|~$&]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=(?i:www))\.")
_BLOCK_MARK = re.compile(r"^(\d*)((?<!\d)[-+#]|(?<=\d)[.)](?= |$))")  # would open a list or a heading
_FIGURE = re.compile(r"[-+±<\d.,%()\s]*(to [-+\d.]+\)?|(?<=[-)])(\n.+ [\d.]+)+)?|[a-z]+\np[=<][\d.]+")
_MARKED = r"»[^»«]*«"  # what a parser matched: the marks show in a pipe, and a terminal adds colour


format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "json", "csv", "markdown"]),
    default="table",
    show_default=True,
    help="How to print the results.",
)


@dataclass(frozen=True)
class Table:
    """For people, on a terminal or as Markdown. An int is a count, a float a rate, and None a dash."""

    columns: Sequence[str] = ()
    rows: Sequence[Sequence[Value]] = ()
    title: str = ""
    notes: Sequence[str] = ()
    grouped: bool = False  # a first cell that repeats the one above is left blank

    @functools.cached_property
    def cells(self) -> list[list[str]]:
        cells = [[_written(value) for value in row] for row in self.rows]
        for row, above in zip(cells[1:], self.rows, strict=False):
            if self.grouped and row[0] == above[0]:
                row[0] = ""
        return cells

    def holds_figures(self, column: int) -> bool:
        return all(_FIGURE.fullmatch(row[column]) for row in self.cells)


def emit(
    output_format: str, *, document: Any, records: Iterable[Mapping[str, Any]], tables: Iterable[Table]
) -> None:
    """Print `document` as JSON, `records` as CSV, or `tables` for people."""
    if output_format == "json":
        click.echo(_json(document))
    elif output_format == "csv":
        listed = list(records)
        columns = list(dict.fromkeys(column for record in listed for column in record))
        write_csv(sys.stdout, columns, ([record.get(column) for column in columns] for record in listed))
    elif output_format == "markdown":
        click.echo(markdown(tables), nl=False)
    else:
        for position, table in enumerate(tables):
            if position:
                click.echo()
            _print_terminal(table)


def markdown(tables: Iterable[Table]) -> str:
    return "\n".join(block for table in tables for block in _markdown_blocks(table))


def note(message: str) -> None:
    click.echo(printable(message), err=True)


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        note(f"Warning: {message}")


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def _written(value: Value) -> str:
    if value is None or isinstance(value, float):
        return percent(value)
    return f"{value:,}" if isinstance(value, int) else str(value)


def _json(document: Any) -> bytes:
    import orjson

    try:
        return orjson.dumps(document, option=orjson.OPT_INDENT_2, default=str)
    except orjson.JSONEncodeError:  # a warning names a file whose name is not UTF-8
        return json.dumps(document, indent=2, default=str, ensure_ascii=False).encode(errors="replace")


def _markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(printable(text).split()))


def _markdown_blocks(table: Table) -> Iterator[str]:
    if table.title:
        yield f"**{_markdown(table.title)}**\n"
    if table.columns:
        rule = ["---:" if table.holds_figures(column) else "---" for column in range(len(table.columns))]
        header, *body = ([_markdown(cell) for cell in row] for row in (table.columns, *table.cells))
        yield "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *body))
    for line in table.notes:
        yield _BLOCK_MARK.sub(r"\1\\\2", _markdown(line)) + "\n"


def _print_terminal(table: Table) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table as Grid
    from rich.text import Text

    console = Console(highlight=False)
    console.width = max(console.width, 80)
    if table.title:
        console.print(Text(printable(table.title), style="bold"))
    widths = [
        max((len(line) for cell in column for line in cell.splitlines()), default=0)
        for column in zip(table.columns, *table.cells, strict=True)
    ]
    has_room = sum(widths) + 2 * (len(widths) - 1) <= console.width
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, int(has_room), 0, 0))
    for column, name in enumerate(table.columns):
        figures = table.holds_figures(column)
        # Figures keep their width and words fold: a cut number would read as another number.
        grid.add_column(
            Text(printable(name)),
            justify="right" if figures else "left",
            overflow="fold",
            no_wrap=figures,
        )
    for row in table.cells:
        cells = [Text(printable(cell)) for cell in row]
        for cell in cells:
            cell.highlight_regex(_MARKED, "bold reverse")
        grid.add_row(*cells)
    if table.columns:
        console.print(grid, crop=False)
    for line in table.notes:
        console.print(Text(printable(line)), soft_wrap=True)  # a command must survive being copied
