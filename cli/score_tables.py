"""Results as tables for people, within 80 columns."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from .output import Table, percent

if TYPE_CHECKING:
    from ..score.results import Result

SIGNIFICANCE = 0.05

_LEGEND = (
    "Figures are percentages, with 95% intervals in brackets.",
    "min-max: over the arm's conditions. noise: the range that chance alone gives.",
    "spread: real if the conditions differ by more than chance (p below 0.05).",
    "CR: how often two answers to one item agree.",
)


def spread_in_words(p: float | None) -> str:
    if p is None:
        return "-"
    return f"{'real' if p < SIGNIFICANCE else 'unproven'}\n{'p<0.001' if p < 0.001 else f'p={p:.3f}'}"


def span(low: float | None, high: float | None) -> str:
    return "-" if low is None else f"{percent(low)}-{percent(high)}"


def score_tables(results: Sequence[Result]) -> Iterator[Table]:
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
    yield Table((), (), notes=_LEGEND)


def _row(result: Result, name: str) -> list[str]:
    return [
        name,
        f"{result.items:,}",
        _with_interval(result.accuracy, result.accuracy_low, result.accuracy_high)
        + ("" if result.f1 is None else f"\nF1 {percent(result.f1)}"),
        "-" if result.accuracy_range is None else span(result.accuracy_min, result.accuracy_max),
        "-"
        if result.accuracy_range is None
        else f"{percent(result.accuracy_range)}\n({percent(result.noise_range)})",
        spread_in_words(result.variant_effect_p),
        _with_interval(result.cr, result.cr_low, result.cr_high),
        f"{percent(result.unparsed)}\n({percent(result.truncated)})",
    ]


def _with_interval(value: float | None, low: float | None, high: float | None) -> str:
    return "-" if value is None else f"{percent(value)}\n({span(low, high)})"
