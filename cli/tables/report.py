"""A report as a block of Markdown for a model card."""

from __future__ import annotations

import contextlib
import io
from collections.abc import Iterator

from ...common.text import counted
from ...score.metrics.results import Result
from ...score.report.content import Summary
from ...score.report.provenance import origins_of
from ...score.report.ranking import Board
from ...score.report.wording import listed
from ..output import Table, emit, percent
from .crs import composite_table
from .protocol import calibration_tables, variant_tables
from .score import span, spread_in_words, with_interval


def model_card(summary: Summary) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as stream:
        emit("markdown", document=None, records=(), tables=(t for t in _tables(summary) if t.rows or t.notes))
    return stream.getvalue().replace("\n\n\n", "\n\n")


def _tables(summary: Summary) -> Iterator[Table]:
    yield from (_leaderboard(board) for board in summary.boards if board.is_ranked)
    for board in summary.boards:
        if not board.is_ranked or len(board.parts) > 1 or board.left_out or board.standings[0].widest:
            yield from (_run(summary, board, place) for place in range(len(board.standings)))
    yield from variant_tables(summary.results)
    yield from calibration_tables(summary.calibration)
    if summary.reliability and summary.has_crs:
        yield composite_table(summary.reliability, commands=False)
    yield Table((), (), notes=[_method(summary)])
    yield Table((), (), notes=[f"Note: {text}" for text in [*summary.exclusions, *summary.warnings]])


def _leaderboard(board: Board) -> Table:
    rows = [
        [
            row.rank.replace("–", "-"),
            row.run,
            with_interval(row.overall, "accuracy"),
            with_interval(row.overall, "cr"),
            percent(row.unparsed),
        ]
        for row in board.standings
    ]
    items = listed(f"{dataset} ({counted(count, 'shared item')})" for dataset, count in board.items.items())
    ties = "A rank such as 2-3 is a tie: the 95% interval of the runs' paired difference includes zero."
    return _without_empty_columns(
        Table(
            ("Rank", "Run", "Accuracy", "CR", "Unparsed"),
            rows,
            f"Leaderboard on {items}",
            notes=[ties] * any(row.tied_with for row in board.standings),
        )
    )


def _run(summary: Summary, board: Board, place: int) -> Table:
    overall = board.standings[place].overall
    rows = [_row(result) for result in summary.results if result.run == overall.run]
    if len(rows) > 1:
        accuracy = with_interval(overall, "accuracy")
        cr = with_interval(overall, "cr")
        arms = listed(dict.fromkeys(part.arm for part in board.parts), 8)
        rows.append(["Overall", arms, "-", accuracy, "-", "-", cr, "-"])
    columns = ("Dataset", "Arm", "Items", "Accuracy", "Min-max", "Spread", "CR", "Unparsed")
    unranked = len(summary.runs) > 1 and not board.is_ranked
    return _without_empty_columns(Table(columns, rows, overall.run + " (not ranked)" * unranked))


def _row(result: Result) -> list[str]:
    return [
        result.dataset,
        result.arm,
        f"{result.items:,}",
        with_interval(result, "accuracy"),
        "-" if result.accuracy_range is None else span(result.accuracy_min, result.accuracy_max),
        spread_in_words(result.variant_effect_p),
        with_interval(result, "cr"),
        percent(result.unparsed),
    ]


def _without_empty_columns(table: Table) -> Table:
    kept = [n for n in range(len(table.columns)) if any(row[n] != "-" for row in table.rows)]
    rows = [[row[n] for n in kept] for row in table.rows]
    return Table([table.columns[n] for n in kept], rows, table.title, table.notes)


def _method(summary: Summary) -> str:
    sentences = [
        "Figures are percentages, with 95% intervals in brackets. An unparsed response counts as wrong."
    ]
    if any(result.accuracy_range is not None for result in summary.results):
        sentences.append(
            "Min-max is over an arm's conditions, and its spread is real if they differ by more than chance. "
            "CR, the consistency rate, is how often two answers to one item agree."
        )
    if any(len(board.parts) > 1 for board in summary.boards):
        sentences.append(f"Overall figures weigh {summary.boards[0].standings[0].overall.weighting}.")
    return " ".join([*sentences, summary.method, *origins_of(summary.runs, summary.provenance)])
