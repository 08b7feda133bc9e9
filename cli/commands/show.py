from __future__ import annotations

from contextlib import closing
from typing import Any

import click

from ..options.score import parsers_option, paths_argument, reading_options
from ..output import emit, format_option, warn


@click.command("show")
@paths_argument
@click.option("--item", required=True, metavar="ID", help="The item to show.")
@click.option("--run", help="Only this run.")
@click.option("--dataset", help="Only this dataset.")
@click.option("--arm", help="Only this arm.")
@click.option("--variant", help="Only this variant.")
@click.option("--seed", type=int, help="Only this seed.")
@parsers_option
@click.option("--full", is_flag=True, help="Print prompts and responses whole. JSON and CSV always do.")
@click.option(
    "--explain", is_flag=True, help="List the default parser's candidates, and why each won or was set aside."
)
@reading_options
@format_option
def command(
    paths: tuple[str, ...], item: str, full: bool, explain: bool, output_format: str, **options: Any
) -> None:
    """Print one item's prompts, responses and readings side by side."""
    from ...score.audit.item import item_generations
    from ...score.audit.session import AuditSession
    from ..tables.show import show_tables

    filters = {name: options.pop(name) for name in ("run", "dataset", "arm", "variant", "seed")}
    with closing(AuditSession(paths, **options)) as session:
        item = item.strip().encode(errors="replace").decode()
        generations = item_generations(session, item, filters, explain)
        warnings = list(dict.fromkeys(session.notes))
    records = (
        {**{key: value for key, value in row.items() if key != "readings"}, **reading}
        for row in generations
        for reading in row["readings"]
    )
    document = {"generations": generations, "warnings": warnings}
    emit(output_format, document=document, records=records, tables=show_tables(generations, full))
    warn(warnings)
