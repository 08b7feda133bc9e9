"""A report as a block of Markdown for a model card."""

from __future__ import annotations

from collections.abc import Iterator

from ...common.text import counted
from ...score.metrics.columns import estimate, filled, legend_in_prose
from ...score.metrics.results import RESULT_COLUMNS, Overall
from ...score.report.content import Summary
from ...score.report.provenance import method_of, origins_of
from ...score.report.ranking import Board
from ...score.report.wording import listed
from ..output import Table, Value, markdown
from .crs import composite_table
from .protocol import calibration_tables, variant_tables
from .score import UNITS

_COLUMNS = [column for column in RESULT_COLUMNS if not column.detail]


def model_card(summary: Summary) -> str:
    return markdown(table for table in _tables(summary) if table.rows or table.notes)


def _tables(summary: Summary) -> Iterator[Table]:
    yield from (_leaderboard(board) for board in summary.boards if board.is_ranked)
    for board in summary.boards:
        if not board.is_ranked or len(board.parts) > 1 or board.left_out or board.standings[0].widest:
            yield from (_run(summary, board, row.overall) for row in board.standings)
    yield from variant_tables(summary.results)
    yield from calibration_tables(summary.calibration)
    if summary.reliability and summary.has_crs:
        yield composite_table(summary.reliability, commands=False)
    notes = [f"Note: {text}" for text in [*summary.exclusions, *summary.warnings]]
    yield Table(notes=[_method(summary), *notes])


def _leaderboard(board: Board) -> Table:
    rows = []
    for row in board.standings:
        figures = estimate(row.overall, "accuracy"), estimate(row.overall, "cr"), row.unparsed
        rows.append((row.rank.replace("–", "-"), row.run, *figures))
    items = listed(f"{dataset} ({counted(count, 'shared item')})" for dataset, count in board.items.items())
    ties = "A rank such as 2-3 is a tie: the paired difference is within chance, given the number of pairs."
    notes = [ties] * any(row.tied_with for row in board.standings)
    return _filled(
        Table(("Rank", "Run", "Accuracy", "CR", "Unparsed"), rows, f"Leaderboard on {items}", notes)
    )


def _run(summary: Summary, board: Board, overall: Overall) -> Table:
    results = [result for result in summary.results if result.run == overall.run]
    rows: list[list[Value]] = [[r.dataset, r.arm, *(column.cell(r) for column in _COLUMNS)] for r in results]
    if len(rows) > 1:
        arms = listed(dict.fromkeys(part.arm for part in board.parts), 8)
        rows.append(
            ["Overall", arms, *(c.cell(overall) if hasattr(overall, c.key) else None for c in _COLUMNS)]
        )
    headings = ["Dataset", "Arm", *(column.heading for column in _COLUMNS)]
    unranked = len(summary.runs) > 1 and not board.is_ranked
    return _filled(Table(headings, rows, overall.run + " (not ranked)" * unranked))


def _filled(table: Table) -> Table:
    """Without the columns that hold only dashes."""
    kept = [column for column in zip(table.columns, *table.cells, strict=True) if set(column[1:]) != {"-"}]
    headings, *rows = zip(*kept, strict=True)
    return Table(headings, rows, table.title, table.notes)


def _method(summary: Summary) -> str:
    explained = legend_in_prose(filled(_COLUMNS, summary.results))
    sentences = [UNITS, "An unparsed response counts as wrong.", explained]
    if any(len(board.parts) > 1 for board in summary.boards):
        sentences.append(f"Overall figures weigh {summary.boards[0].standings[0].overall.weighting}.")
    return " ".join([*sentences, method_of(summary.results), *origins_of(summary.runs, summary.provenance)])
