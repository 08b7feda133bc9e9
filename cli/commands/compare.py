from __future__ import annotations

from typing import Any

import click

from ..options.score import reading_options, scoring_options
from ..output import emit, format_option, warn


@click.command("compare")
@click.argument("a")
@click.argument("b", required=False)
@click.option("--run-a", metavar="NAME", help="Which run to take, where A holds several.")
@click.option("--run-b", metavar="NAME", help="Which run to take, where B holds several.")
@scoring_options
@reading_options
@format_option
def command(a: str, b: str | None, output_format: str, **options: Any) -> None:
    """Tell whether two runs differ, and why they might.

    A and B are whatever `steady score` reads. Differences are B minus A, on the items and conditions
    that both have. Without B, both runs are taken from A.
    """
    from ...score import compare
    from ..tables.compare import compare_records, compare_tables

    comparison = compare(a, b, **options)
    emit(
        output_format,
        document=comparison.to_dict(),
        records=compare_records(comparison),
        tables=compare_tables(comparison),
    )
    warn(comparison.warnings)
