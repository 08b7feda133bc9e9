from __future__ import annotations

from contextlib import closing
from typing import Any

import click

from ...common.labels import STATUSES
from ..options.score import parsers_option, paths_argument, reading_options
from ..output import emit, format_option, warn

_ROWS, _MOST_ROWS = 20, 100_000
_KEY = ("item", "run", "dataset", "arm", "variant", "seed")
_LISTING = ("category", "status", "unstable", "changed")


@click.command("show")
@paths_argument
@click.option("--item", metavar="ID", help="The item to show. Without it, rows of any item are listed.")
@click.option("--run", help="Only this run.")
@click.option("--dataset", help="Only this dataset.")
@click.option("--arm", help="Only this arm.")
@click.option("--variant", help="Only this variant.")
@click.option("--seed", type=int, help="Only this seed.")
@click.option("--category", help="List rows of this category.")
@click.option("--status", type=click.Choice(STATUSES), help="List rows with this status.")
@click.option("--unstable", is_flag=True, help="List rows of items whose answers differ within an arm.")
@click.option("--changed", is_flag=True, help="List rows that another run answered differently.")
@click.option(
    "--limit", type=click.IntRange(1, _MOST_ROWS), help=f"List at most this many rows.  [default: {_ROWS}]"
)
@parsers_option
@click.option("--full", is_flag=True, help="Print prompts and responses whole. JSON and CSV always do.")
@click.option(
    "--explain", is_flag=True, help="List the default parser's candidates, and why each won or was set aside."
)
@reading_options
@format_option
def command(
    paths: tuple[str, ...], limit: int | None, full: bool, explain: bool, output_format: str, **options: Any
) -> None:
    """Print one item's prompts, responses and readings side by side, or list the rows that pass a filter."""
    from ...score.audit.item import item_generations, listed_generations
    from ...score.audit.listing import Filter
    from ...score.audit.session import AuditSession
    from ..tables.show import listing_tables, show_tables

    key = {name: _typed(options.pop(name)) for name in _KEY}
    narrower = {name: _typed(options.pop(name)) for name in _LISTING}
    is_listing = key["item"] is None or limit or any(narrower.values())
    if is_listing:
        options["parsers"] = options["parsers"] or ["default"]
    with closing(AuditSession(paths, **options)) as session:
        if is_listing:
            total, generations = listed_generations(
                session, Filter(**key, **narrower), limit or _ROWS, explain
            )
            tables = listing_tables(generations, total, full)
        else:
            generations = item_generations(session, key.pop("item").strip(), key, explain)
            total, tables = len(generations), show_tables(generations, full)
        warnings = list(dict.fromkeys(session.notes))
    records = (
        {**{name: value for name, value in row.items() if name != "readings"}, **reading}
        for row in generations
        for reading in row["readings"]
    )
    document = {"generations": generations, "total": total, "warnings": warnings}
    emit(output_format, document=document, records=records, tables=tables)
    warn(warnings)


def _typed(value: Any) -> Any:
    """An argument may hold bytes that are not text."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
