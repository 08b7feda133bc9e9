from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import Any

import click

from ..options.score import paths_argument, reading_options, reference_ece_option, scoring_options
from ..output import note, warn


@click.command("report")
@paths_argument
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write.  [default: report.html; Markdown is printed]",
)
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["html", "markdown"]),
    help="A page, or a block for a model card.  [default: html, unless --out ends with .md]",
)
@scoring_options
@reference_ece_option
@reading_options
def command(
    paths: tuple[str, ...],
    out: Path | None,
    output_format: str | None,
    average: str | None,
    reference_ece: float | None,
    **reading: Any,
) -> None:
    """Write a leaderboard and its evidence as one HTML file.

    Runs are ranked on the items that they share. The file works offline.
    """
    from ...score import Session
    from ...score.report.content import gather_evidence, summarise
    from ...score.report.files import SUFFIXES, check_destination, without_folders, write_whole

    if output_format is None:
        output_format = "markdown" if out and out.suffix.lower() in SUFFIXES["markdown"] else "html"
    if out is None and output_format == "html":
        out = Path("report.html")
    if out:
        out = out.expanduser()
        check_destination(out, output_format, paths)
    with Session(paths, **reading) as session:
        summary = summarise(session, average=average, reference_ece=reference_ece)
        warn([*summary.exclusions, *summary.warnings])
        summary = dataclasses.replace(summary, warnings=without_folders(summary.warnings, paths))
        if output_format == "html":
            from ...score.report.page import render

            text = render(summary, gather_evidence(session, summary, average=average))
        else:
            from ..tables.report import model_card

            text = model_card(summary)
    if out:
        write_whole(out, text)
        note(f"Wrote {out}.")
    else:
        click.echo(text, nl=False)
