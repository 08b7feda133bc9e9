"""Results as tables for people, within 80 columns."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...score.metrics.columns import Column, estimate, filled, legend
from ...score.metrics.results import RESULT_COLUMNS, Overall, Result, Scores
from ...score.report.files import without_folders
from ...score.report.provenance import method_of, origins_of
from ..output import Table, Value
from .labels import label_tables
from .protocol import calibration_tables, variant_tables

UNITS = "Figures are percentages, with 95% intervals in brackets."
_ONE_ANSWER = "For a range and CR, score several seeds or prompts, as steady generate makes."


def score_tables(scores: Scores) -> Iterator[Table]:
    yield from _result_tables(scores.results)
    yield from variant_tables(scores.results)
    yield from label_tables(scores.classifications)
    yield from calibration_tables(scores.calibration)
    yield _overall_table(scores.overall)
    shown = filled(RESULT_COLUMNS, scores.results)
    headed = [
        each for each in RESULT_COLUMNS if each in shown or any(each in _bracketed(other) for other in shown)
    ]
    varied = {result.run for result in scores.results if len(result.variants) > 1}
    hint = [_ONE_ANSWER] * any(result.run not in varied for result in scores.results)
    yield Table(notes=["\n".join([UNITS, *legend(headed)]), *hint])


def card_notes(scores: Scores, provenance: Mapping[str, Mapping[str, Any]], paths: Sequence[str]) -> Table:
    """Markdown gets pasted far from its command and from stderr, so it says how it was made."""
    method = [method_of(scores.results)] if scores.results else []
    origins = origins_of(dict.fromkeys(result.run for result in scores.results), provenance)
    notes = [f"Note: {text}" for text in without_folders(scores.warnings, paths)]
    return Table(notes=[" ".join(method + origins), *notes])


def score_records(document: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The JSON document as one flat record for each result, with its run's overall figures beside it.

    Columns with a default come last, so that the others keep their places for a script that counts them.
    """
    last = [field.name for field in dataclasses.fields(Result) if field.kw_only]
    overall = {row["run"]: row for row in document["overall"]}
    figures = [f"{figure}{end}" for figure in ("accuracy", "cr") for end in ("", "_low", "_high")]
    all_details = document.get("details") or [{}] * len(document["results"])
    for result, details in zip(document["results"], all_details, strict=True):
        yield {
            **{key: value for key, value in result.items() if key not in last},
            **{f"overall_{key}": overall[result["run"]][key] for key in figures},
            **{key: value for key, value in details.items() if key not in result},
            **{key: result[key] for key in last},
        }


def _overall_table(overall: Sequence[Overall]) -> Table:
    left_out = dict.fromkeys(part.arm for row in overall for part in row.left_out)
    notes = [f"Weighting: {overall[0].weighting}."] if overall else []
    if left_out:
        notes.append(f"Arms left out: {', '.join(left_out)}.")
    if len({tuple(row.parts) for row in overall}) > 1:
        notes.append("These runs differ in datasets or arms, so their rows cannot be compared.")
    figures = {"accuracy": "accuracy"} | ({"cr": "CR"} if any(row.cr is not None for row in overall) else {})
    rows: list[list[Value]] = [
        [
            row.run,
            len({part.dataset for part in row.parts}),
            len({part.arm for part in row.parts}),
            *(str(estimate(row, key)).replace("\n", " ") for key in figures),
        ]
        for row in overall
    ]
    return Table(("run", "datasets", "arms", *figures.values()), rows, "Overall", notes)


def _result_tables(results: Sequence[Result]) -> Iterator[Table]:
    """One table for each run and dataset, or for each arm when results are by category."""
    by_category = any(result.category is not None for result in results)
    groups = itertools.groupby(
        results, lambda r: (r.run, r.dataset, r.arm) if by_category else (r.run, r.dataset)
    )
    for key, grouped in groups:
        group = list(grouped)
        first = group[0]
        columns = [each for each in RESULT_COLUMNS if not each.under and _is_shown(each, group)]
        headings = ["category" if by_category else "arm", *map(_heading, columns)]
        details = [f"parser {first.parser}", *(["macro average"] if first.average == "macro" else [])]
        details += [f"profile {first.profile}"] if first.profile else []
        rows = [
            [(r.category or "(none)") if by_category else r.arm, *(_cell(column, r) for column in columns)]
            for r in group
        ]
        yield Table(headings, rows, f"{' / '.join(key)} ({', '.join(details)})")


def _is_shown(column: Column, results: Sequence[Result]) -> bool:
    return column.key == "accuracy" or bool(filled([column, *_under(column)], results))


def _under(column: Column) -> list[Column]:
    return [other for other in RESULT_COLUMNS if other.under == column.key]


def _bracketed(column: Column) -> list[Column]:
    return [] if column.format is estimate else _under(column)


def _heading(column: Column) -> str:
    return "\n".join([column.label, *(f"({other.label})" for other in _bracketed(column))])


def _cell(column: Column, result: Result) -> str:
    """Figures that share a cell go in brackets, or by name where an interval has taken those."""
    known = [other for other in _under(column) if other.cell(result).order is not None]
    if column.format is estimate:
        lines = [f"{other.label} {other.cell(result).text}" for other in known]
    elif known or column.cell(result).order is not None:
        lines = [f"({other.cell(result).text})" for other in _under(column)]
    else:
        lines = []
    return "\n".join([str(column.cell(result)), *lines])
