"""A report as a block of Markdown for a model card."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...common.text import counted
from ...score.decide.outcomes import Verdict, worst
from ...score.metrics.columns import Column, estimate, filled, legend_in_prose
from ...score.metrics.results import Overall
from ...score.report.asking import asked
from ...score.report.content import Summary
from ...score.report.marks import result_columns
from ...score.report.provenance import method_of, origins_of
from ...score.report.ranking import Board
from ...score.report.wording import listed
from ..output import Table, Value, markdown
from .check import check_tables
from .crs import composite_table
from .labels import label_tables
from .protocol import calibration_tables, variant_tables
from .score import UNITS


def model_card(summary: Summary, title: str | None = None) -> str:
    heading = Table(title=title or "", notes=[asked(summary.results)])
    return markdown(table for table in (heading, *_tables(summary)) if table.rows or table.notes)


def _tables(summary: Summary) -> Iterator[Table]:
    columns = [column for column in result_columns(summary) if not column.detail]
    if verdicts := [decision.verdict for decision in summary.decisions]:
        criteria = [each for verdict in verdicts for each in verdict.criteria]
        yield from check_tables(Verdict(worst(criteria) == "pass", criteria, [], verdicts))
    yield from (_leaderboard(board, summary.all_items) for board in summary.boards if board.is_ranked)
    for board in summary.boards:
        has_more = any(
            r.accuracy_range is not None or r.contains is not None for r in board.standings[0].results
        )
        if not board.is_ranked or len(board.parts) > 1 or board.left_out or has_more:
            yield from (_run(summary, board, row.overall, columns) for row in board.standings)
    yield from variant_tables(summary.results)
    yield from label_tables(summary.classifications)
    yield from calibration_tables(summary.calibration)
    if summary.reliability and summary.has_crs:
        yield composite_table(summary.reliability, commands=False)
    notes = [f"Note: {text}" for text in [*summary.exclusions, *summary.warnings]]
    yield Table(notes=[_method(summary, columns), *notes])


def _leaderboard(board: Board, all_items: bool) -> Table:
    rows = []
    for row in board.standings:
        figures = (
            estimate(row.overall, "accuracy"),
            estimate(row.steadiness or row.overall, "cr"),
            row.unparsed,
        )
        rows.append((row.rank.replace("–", "-"), row.run, *figures))
    items = listed(f"{dataset} ({counted(count, 'shared item')})" for dataset, count in board.items.items())
    if all_items:
        items = f"{listed(board.items)}, each run on all its own items"
    ties = "A rank such as 2-3 is a tie: the difference is within chance, given the number of pairs."
    notes = [ties] * any(row.tied_with for row in board.standings)
    return _filled(
        Table(("Rank", "Run", "Accuracy", "CR", "Unparsed"), rows, f"Leaderboard on {items}", notes)
    )


def _run(summary: Summary, board: Board, overall: Overall, columns: Sequence[Column]) -> Table:
    results = [result for result in summary.results if result.run == overall.run]
    rows: list[list[Value]] = [[r.dataset, r.arm, *(column.cell(r) for column in columns)] for r in results]
    if len(rows) > 1:
        arms = listed(dict.fromkeys(part.arm for part in board.parts), 8)
        rows.append(
            ["Overall", arms, *(c.cell(overall) if hasattr(overall, c.key) else None for c in columns)]
        )
    headings = ["Dataset", "Arm", *(column.heading for column in columns)]
    unranked = len(summary.runs) > 1 and not board.is_ranked
    return _filled(Table(headings, rows, overall.run + " (not ranked)" * unranked))


def _filled(table: Table) -> Table:
    """Without the columns that hold only dashes."""
    kept = [column for column in zip(table.columns, *table.cells, strict=True) if set(column[1:]) != {"-"}]
    headings, *rows = zip(*kept, strict=True)
    return Table(headings, rows, table.title, table.notes)


def _method(summary: Summary, columns: Sequence[Column]) -> str:
    explained = legend_in_prose(filled(columns, summary.results))
    sentences = [UNITS, "An unparsed response counts as wrong.", explained]
    if any(len(board.parts) > 1 for board in summary.boards):
        sentences.append(f"Overall figures weigh {summary.boards[0].standings[0].overall.weighting}.")
    return " ".join([*sentences, method_of(summary.results), *origins_of(summary.runs, summary.provenance)])
