from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from ..options.score import paths_argument, reading_options, scoring_options
from ..options.verdict import conclude, fraction_option, verdict_options
from ..output import emit, format_option


@click.command("check")
@paths_argument
@fraction_option("--min-accuracy", "The lowest accuracy that passes, such as 0.85.")
@fraction_option("--min-cr", "The lowest consistency rate that passes.")
@fraction_option("--max-range", "The widest range of accuracy over an arm's conditions that passes.")
@click.option(
    "--baseline",
    metavar="PATH",
    help="A run to compare with item by item, or what `steady score --format json` printed for one.",
)
@fraction_option("--tolerance", "How far accuracy and CR may fall below the baseline.  [default: 0]")
@verdict_options
@scoring_options
@reading_options
@format_option
def command(paths: tuple[str, ...], junit: Path | None, output_format: str, **options: Any) -> None:
    """Say whether a run may ship, for CI.

    Exits with 0 for a pass, 1 for a fail, 2 for bad input, and 3 if the items cannot tell whether the
    run is within the tolerance of a baseline run.
    """
    from ...score import check
    from ..tables.check import check_tables

    verdict = check(paths, **options)
    document = verdict.to_dict()
    emit(output_format, document=document, records=document["criteria"], tables=check_tables(verdict))
    conclude(verdict, junit)
