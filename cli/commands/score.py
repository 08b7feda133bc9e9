from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import Any

import click

from ..options.score import paths_argument, reading_options, scoring_options
from ..output import emit, format_option, warn


@click.command("score")
@paths_argument
@scoring_options
@click.option("--by", type=click.Choice(["category"]), help="Give one result for each category.")
@click.option(
    "--details",
    is_flag=True,
    help="Add position bias, worst and best cases, a majority vote, and the least stable items.",
)
@click.option(
    "--rows",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write every graded row to this .jsonl, .csv or .parquet file.",
)
@click.option("--with-text", is_flag=True, help="Give --rows the question, the options and the response too.")
@reading_options
@format_option
def command(
    paths: tuple[str, ...],
    by: str | None,
    average: str | None,
    details: bool,
    rows: Path | None,
    with_text: bool,
    output_format: str,
    **reading: Any,
) -> None:
    """Compute accuracy, its range and the consistency rate.

    A PATH is a run made by `steady generate`, a file of plain rows, another tool's log, a folder of
    any of these, or a glob.
    """
    from ...score import Session
    from ...score.export import check_rows_path
    from ..tables.score import card_notes, score_records, score_tables
    from ..tables.stability import stability_tables

    if rows:
        check_rows_path(rows)
    elif with_text:
        raise click.UsageError("--with-text adds to the file of --rows. Give --rows FILE too.")
    with Session(paths, **reading) as session:
        scores = session.scores(by_category=by is not None, average=average)
        stability = session.stability(by_category=by is not None, average=average) if details else []
        if rows:
            session.write_rows(rows, with_text=with_text)
    document = scores.to_dict()
    tables = list(score_tables(scores))
    if details:
        document["details"] = [dataclasses.asdict(each) for each in stability]
        tables += stability_tables(stability)
    if output_format == "markdown":
        tables.append(card_notes(scores, session.provenance, paths))
    emit(output_format, document=document, records=score_records(document), tables=tables)
    warn(scores.warnings)
