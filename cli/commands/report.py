from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from ..options.score import paths_argument, reading_options, reference_ece_option, scoring_options
from ..options.verdict import fraction_option, pairing_options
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
@click.option("--title", metavar="TEXT", help="The heading.")
@click.option("--no-text", is_flag=True, help="Leave out questions, responses, prompts and system messages.")
@click.option("--all-items", is_flag=True, help="Rank each run on all its items, not on those all share.")
@click.option("--baseline", metavar="PATH", help="A run to hold the others to.  [default: the first of two]")
@fraction_option("--tolerance", "How far accuracy and CR may fall below the baseline.  [default: 0]")
@pairing_options
@scoring_options
@reference_ece_option
@reading_options
def command(
    paths: tuple[str, ...], out: Path | None, output_format: str | None, title: str | None, **options: Any
) -> None:
    """Write results and their evidence as one HTML file that works offline.

    With two runs or --baseline, it opens with the verdict of `steady check`.
    """
    from ...score.report.building import build
    from ...score.report.files import SUFFIXES, check_destination, write_whole

    if output_format is None:
        output_format = "markdown" if out and out.suffix.lower() in SUFFIXES["markdown"] else "html"
    if out is None and output_format == "html":
        out = Path("report.html")
    if out:
        out = out.expanduser()
        check_destination(out, output_format, [*paths, *filter(None, [options["baseline"]])])
    summary, evidence = build(paths, warn, with_evidence=output_format == "html", **options)
    if evidence:
        from ...score.report.page import render

        text = render(summary, evidence, title)
    else:
        from ..tables.report import model_card

        text = model_card(summary, title)
    if out:
        write_whole(out, text)
        for decision in summary.decisions:
            note(decision.verdict.sentence)
        note(f"Wrote {out}.")
    else:
        click.echo(text, nl=False)
