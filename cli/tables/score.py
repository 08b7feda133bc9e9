"""Results as tables for people, within 80 columns."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ...score.report.wording import is_real, p_value
from ..output import Table, percent
from .protocol import calibration_tables, variant_tables

if TYPE_CHECKING:
    from ...score.metrics.results import Overall, Result, Scores

_LEGEND = (
    "Figures are percentages, with 95% intervals in brackets.\n"
    "min-max: over the arm's conditions. noise: the range that chance alone gives.\n"
    "spread: real if the conditions differ by more than chance (p below 0.05).\n"
    "CR: how often two answers to one item agree."
)


def spread_in_words(p: float | None) -> str:
    return "-" if p is None else f"{'real' if is_real(p) else 'unproven'}\n{p_value(p)}"


def span(low: float | None, high: float | None) -> str:
    return "-" if low is None else f"{percent(low)}-{percent(high)}"


def with_interval(of: Result | Overall, figure: str) -> str:
    value, low, high = (getattr(of, figure + end) for end in ("", "_low", "_high"))
    return "-" if value is None else f"{percent(value)}\n({span(low, high)})"


def score_tables(scores: Scores) -> Iterator[Table]:
    yield from _result_tables(scores.results)
    yield from variant_tables(scores.results)
    yield from calibration_tables(scores.calibration)
    yield _overall_table(scores.overall)
    yield Table((), (), notes=[_LEGEND])


def card_notes(scores: Scores, provenance: Mapping[str, Mapping[str, Any]], paths: Sequence[str]) -> Table:
    """Markdown gets pasted far from its command and from stderr, so it says how it was made."""
    from ...score.report.files import without_folders
    from ...score.report.provenance import method_of, origins_of

    method = [method_of(scores.results)] if scores.results else []
    origins = origins_of(dict.fromkeys(result.run for result in scores.results), provenance)
    notes = [f"Note: {text}" for text in without_folders(scores.warnings, paths)]
    return Table((), (), notes=[" ".join(method + origins), *notes])


def score_records(document: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The JSON document as one flat record for each result, with its run's overall figures beside it."""
    overall = {row["run"]: row for row in document["overall"]}
    figures = [f"{figure}{end}" for figure in ("accuracy", "cr") for end in ("", "_low", "_high")]
    all_details = document.get("details") or [{}] * len(document["results"])
    for result, details in zip(document["results"], all_details, strict=True):
        yield {
            **result,
            **{f"overall_{key}": overall[result["run"]][key] for key in figures},
            **{key: value for key, value in details.items() if key not in result},
        }


def _overall_table(overall: Sequence[Overall]) -> Table:
    left_out = dict.fromkeys(part.arm for row in overall for part in row.left_out)
    notes = [f"Weighting: {overall[0].weighting}."] if overall else []
    if left_out:
        notes.append(f"Arms left out: {', '.join(left_out)}.")
    if len({tuple(row.parts) for row in overall}) > 1:
        notes.append("These runs differ in datasets or arms, so their rows cannot be compared.")
    return Table(
        title="Overall",
        columns=("run", "datasets", "arms", "accuracy", "CR"),
        rows=[
            [
                row.run,
                str(len({part.dataset for part in row.parts})),
                str(len({part.arm for part in row.parts})),
                with_interval(row, "accuracy").replace("\n", " "),
                with_interval(row, "cr").replace("\n", " "),
            ]
            for row in overall
        ],
        notes=notes,
    )


def _result_tables(results: Sequence[Result]) -> Iterator[Table]:
    """One table for each run and dataset, or for each arm when results are by category."""
    by_category = any(result.category is not None for result in results)
    groups = itertools.groupby(
        results, lambda r: (r.run, r.dataset, r.arm) if by_category else (r.run, r.dataset)
    )
    for key, grouped in groups:
        group = list(grouped)
        first = group[0]
        details = [f"parser {first.parser}", *(["macro average"] if first.average == "macro" else [])]
        details += [f"profile {first.profile}"] if first.profile else []
        yield Table(
            title=f"{' / '.join(key)} ({', '.join(details)})",
            columns=(
                "category" if by_category else "arm",
                *("items", "accuracy", "min-max", "range\n(noise)", "spread", "CR", "unparsed\n(trunc.)"),
            ),
            rows=[
                _row(result, (result.category or "(none)") if by_category else result.arm) for result in group
            ],
        )


def _row(result: Result, name: str) -> list[str]:
    return [
        name,
        f"{result.items:,}",
        with_interval(result, "accuracy") + ("" if result.f1 is None else f"\nF1 {percent(result.f1)}"),
        "-" if result.accuracy_range is None else span(result.accuracy_min, result.accuracy_max),
        "-"
        if result.accuracy_range is None
        else f"{percent(result.accuracy_range)}\n({percent(result.noise_range)})",
        spread_in_words(result.variant_effect_p),
        with_interval(result, "cr"),
        f"{percent(result.unparsed)}\n({percent(result.truncated)})",
    ]
