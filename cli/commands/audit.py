from __future__ import annotations

import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...common.errors import InputError
from ...common.outputs import require_writable
from ...common.spreadsheets import write_csv
from ...common.text import counted
from ..options.score import parsers_option, paths_argument, reading_options
from ..output import emit, format_option, note, warn

if TYPE_CHECKING:
    from ...score.audit.session import AuditSession


@click.command("audit")
@paths_argument
@parsers_option
@click.option(
    "--labels",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Measure each parser against this file of labelled responses.",
)
@click.option(
    "--sample",
    type=click.IntRange(min=1, max=10**9),
    metavar="N",
    help="Instead of the audit, write the N most telling rows as a CSV to label.",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The new .csv file for --sample. Without it, stdout.",
)
@click.option(
    "--examples",
    type=click.IntRange(min=0, max=10**9),
    metavar="N",
    default=3,
    show_default=True,
    help="How many examples to give of each finding.",
)
@reading_options
@format_option
def command(
    paths: tuple[str, ...],
    labels: Path | None,
    sample: int | None,
    out: Path | None,
    examples: int,
    output_format: str,
    **reading: Any,
) -> None:
    """See how much of a score is the parser's, and find faults in the dataset.

    Compares the parsers' figures, shows where they disagree and what they leave unparsed, and checks
    them against labels.
    """
    from ...common import remote
    from ...score.audit.findings import findings
    from ...score.audit.labels import load_labels
    from ...score.audit.session import AuditSession
    from ..tables.audit import audit_tables

    _check_sample_options(sample, out, output_format)
    with closing(AuditSession(paths, **reading)) as session:
        if labels:
            load_labels(session, remote.local(labels))
        if sample:
            _write_sample(session, sample, out)
            return
        document = findings(session, examples)
    records = (
        {"section": section, **record}
        for section, listed in document.items()
        if section not in ("parsers", "warnings")
        for record in listed
    )
    emit(output_format, document=document, records=records, tables=audit_tables(document, examples))
    warn(document["warnings"])


def _check_sample_options(sample: int | None, out: Path | None, output_format: str) -> None:
    if sample and output_format not in ("table", "csv"):
        raise InputError(f"--sample writes CSV. Leave out --format {output_format}.")
    if out is None:
        return
    if not sample:
        raise InputError("--out names the file for --sample N. To save an audit, redirect its output.")
    if out.suffix.lower() != ".csv":
        raise InputError(f"{out}: the sample is a CSV file. End the name with .csv.")
    require_writable(out)
    if out.exists():
        raise InputError(f"{out}: it exists, and may hold labels. Choose another name.")


def _write_sample(session: AuditSession, size: int, out: Path | None) -> None:
    from ...score.audit.sample import COLUMNS, rows_to_label

    rows = rows_to_label(session, size)
    if out:
        with out.open("x", encoding="utf-8-sig", newline="") as stream:  # Excel needs the BOM
            write_csv(stream, COLUMNS, rows)
    else:
        write_csv(sys.stdout, COLUMNS, rows)
    warn(dict.fromkeys(session.notes))
    note(
        f"Wrote {counted(len(rows), 'row')}. Under label, put what each response chose, right or not: "
        f"a letter, math between dollar signs, or 'no answer'. Then pass --labels {out or 'FILE'}."
    )
