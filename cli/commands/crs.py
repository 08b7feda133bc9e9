from __future__ import annotations

import dataclasses
from typing import Any

import click

from ...common.errors import InputError
from ..options.score import parser_option, paths_argument, reading_options, reference_ece_option
from ..output import emit, format_option, warn


@click.command("crs")
@paths_argument
@reference_ece_option
@click.option(
    "--weights",
    default="balanced",
    show_default=True,
    metavar="PRESET|C,R,U",
    help="balanced, calibration (0.5,0.25,0.25), robustness (0.2,0.5,0.3), or your own.",
)
@click.option(
    "--ensemble",
    "ensembles",
    multiple=True,
    metavar="RUN,RUN,RUN",
    help="Runs among the PATHs that are checkpoints of one model. Repeatable.",
)
@click.option(
    "--dataset", "datasets", multiple=True, metavar="NAME", help="Use only this dataset. Repeatable."
)
@click.option("--bins", default=15, show_default=True, help="Equal-width bins of confidence.")
@click.option("--resamples", default=1000, show_default=True, help="For the intervals; 0 gives none.")
@click.option("--seed", default=0, show_default=True, help="For resampling and the held-out split.")
@click.option(
    "--diagram/--no-diagram",
    default=None,
    help="Print reliability diagrams.  [default: if there are one or two]",
)
@parser_option
@reading_options
@format_option
def command(paths: tuple[str, ...], diagram: bool | None, output_format: str, **options: Any) -> None:
    """Compute the Composite Reliability Score.

    It combines calibration, robustness and uncertainty. `steady generate --arms crs` makes all that it needs.
    """
    from ...score.crs import reliability
    from ...score.crs.advice import REFERENCE_REMEDY
    from ...score.crs.session import DatasetSession
    from ..tables.crs import crs_tables

    settings = {name: options.pop(name) for name in ("weights", "reference_ece", "bins", "resamples", "seed")}
    ensembles = [[run.strip() for run in ensemble.split(",")] for ensemble in options.pop("ensembles")]
    with DatasetSession(paths, **options) as session:
        found = reliability(session, ensembles=ensembles, **settings)
        found = dataclasses.replace(found, warnings=session.warnings() + found.warnings)
    document = found.to_dict()
    reference = {f"reference_{key}": (document["reference"] or {}).get(key) for key in ("kind", "ece")}
    records = [result | reference for result in document["results"]]
    emit(output_format, document=document, records=records, tables=crs_tables(found, diagrams=diagram))
    warn(found.warnings)
    for result in found.results:
        if any(gap.remedy == REFERENCE_REMEDY for gap in result.missing):
            raise InputError(
                f"{result.run} has an ECE of {result.ece:.3f}, and no other run to measure it against. "
                f"{REFERENCE_REMEDY}"
            )
