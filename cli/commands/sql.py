from __future__ import annotations

import sys
from contextlib import closing
from typing import Any

import click

from ...common.spreadsheets import write_csv
from ..options.score import parser_option, paths_argument, profile_option, reading_options
from ..output import emit, format_option, warn
from ..tables.sql import MOST_ROWS, sql_tables


@click.command("sql")
@paths_argument
@click.option("--query", required=True, metavar="SQL", help="A DuckDB query, or - to read one from stdin.")
@parser_option
@profile_option
@reading_options
@format_option
def command(paths: tuple[str, ...], query: str, output_format: str, **reading: Any) -> None:
    """Query generations, grades and results with SQL.

    The views are generations, prompts, graded, unparsed_rows, item_scores, results and missing_rows.
    `describe graded` lists a view's columns.
    """
    from ...score.audit.query import QuerySession, check_syntax

    query = sys.stdin.buffer.read().decode("utf-8-sig", "surrogateescape") if query == "-" else query
    check_syntax(query)
    with closing(QuerySession(paths, **reading)) as session:
        columns, rows = session.run(query, MOST_ROWS + 1 if output_format == "table" else None)
        warnings = list(dict.fromkeys(session.reading_warnings))  # the others would need every row parsed
    if output_format == "csv":
        write_csv(sys.stdout, columns, rows)
    else:
        document = {"rows": [dict(zip(columns, row, strict=True)) for row in rows], "warnings": warnings}
        tables = sql_tables(columns, rows, for_terminal=output_format == "table")
        emit(output_format, document=document, records=(), tables=tables)
    warn(warnings)
