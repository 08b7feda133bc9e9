"""The Composite Reliability Score as tables for people, within 80 columns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ..output import Table, decimal, percent

if TYPE_CHECKING:
    from ...score.crs.results import Alternative, Calibration, Composite, Measures, Reliability

_BAR_WIDTH = 25
_FEW_DIAGRAMS = 2


def crs_tables(found: Reliability, *, diagrams: bool | None) -> Iterator[Table]:
    """The evidence first, so that the score is what stays on the screen."""
    rated = [(_place(entry), entry.calibration) for entry in found.measures if entry.calibration]
    if diagrams is None:
        diagrams = len(rated) <= _FEW_DIAGRAMS
    tables = [
        *(_diagram(place, calibration) for place, calibration in rated if diagrams),
        _calibration(rated, found.bins),
        _recalibration(rated),
        _robustness(found.measures),
        _uncertainty(found.measures),
        _alternatives("CRS (rank) under each preset's weights", found.presets, found.results),
        _alternatives("CRS (rank) without each dataset", found.leave_one_out, found.results),
        _stability(found.results),
        composite_table(found, commands=True),
    ]
    return (table for table in tables if table.rows)


def _place(entry: Measures) -> str:
    return f"{entry.run} / {entry.dataset}"


def _calibration(rated: Sequence[tuple[str, Calibration]], bins: int) -> Table:
    return Table(
        title=f"Calibration ({bins} bins)",
        columns=("run / dataset", "rows used", "items", "accuracy", "confidence", "ECE", "Brier", "NLL"),
        rows=[
            [
                place,
                c.arm if c.variant == "default" else f"{c.arm} {c.variant}",
                f"{c.items:,}",
                *map(percent, (c.accuracy, c.confidence)),
                *map(decimal, (c.ece, c.brier, c.nll)),
            ]
            for place, c in rated
        ],
    )


def _diagram(place: str, calibration: Calibration) -> Table:
    rows = []
    for entry in calibration.diagram:
        bar = list(("#" * round(entry.accuracy * _BAR_WIDTH)).ljust(_BAR_WIDTH, "."))
        bar.insert(round(entry.confidence * _BAR_WIDTH), "|")
        span = f"{percent(entry.low)}-{percent(entry.high)}"
        rows.append(
            [span, f"{entry.answers:,}", percent(entry.confidence), percent(entry.accuracy), "".join(bar)]
        )
    return Table(
        title=f"Reliability diagram: {place}",
        columns=("bin", "items", "confidence", "accuracy", "# accuracy, | confidence"),
        rows=rows,
    )


def _recalibration(rated: Sequence[tuple[str, Calibration]]) -> Table:
    rows = []
    for place, calibration in rated:
        if fit := calibration.recalibration:
            stages = {
                "none": fit.before,
                f"temperature {fit.temperature:.3g}": fit.after_temperature,
                "isotonic": fit.after_isotonic,
            }
            for name, losses in stages.items():
                lead = [place, f"{fit.test_items:,}"] if name == "none" else ["", ""]
                rows.append([*lead, name, *map(decimal, (losses.ece, losses.brier, losses.nll))])
    return Table(
        title="Recalibration (fitted on half the items, measured on the rest)",
        columns=("run / dataset", "items", "method", "ECE", "Brier", "NLL"),
        rows=rows,
    )


def _robustness(measures: Sequence[Measures]) -> Table:
    return Table(
        title="Robustness (accuracy on the same items)",
        columns=("run / dataset", "perturbation", "items", "clean", "perturbed", "drop"),
        rows=[
            [
                "" if n else _place(entry),
                p.arm,
                f"{p.items:,}",
                *map(percent, (p.clean_accuracy, p.accuracy, p.drop)),
            ]
            for entry in measures
            for n, p in enumerate(entry.perturbations)
        ],
    )


def _uncertainty(measures: Sequence[Measures]) -> Table:
    rows = [
        [
            "" if n else _place(entry),
            d.method + (f" ({d.members}{', identical' if d.identical else ''})" if d.members else ""),
            f"{d.items:,}",
            f"{d.errors:,}",
            decimal(d.auroc),
        ]
        for entry in measures
        for n, d in enumerate(entry.detections)
    ]
    apart = any(row[1] == "disagreement" for row in rows)
    return Table(
        title="Uncertainty (how well each signal detects errors)",
        columns=("run / dataset", "signal", "items", "errors", "AUROC"),
        rows=rows,
        notes=["disagreement: across the prompt, order and seed arms; no part of the score."] * apart,
    )


def _alternatives(title: str, entries: Sequence[Alternative], results: Sequence[Composite]) -> Table:
    cells = {
        (entry.run, entry.name): decimal(entry.crs) + (f" ({entry.rank})" if entry.rank else "")
        for entry in entries
    }
    names = list(dict.fromkeys(entry.name for entry in entries))
    scored = {entry.run for entry in entries if entry.crs is not None}
    rows = [[r.run, *(cells[r.run, name] for name in names)] for r in results if r.run in scored]
    return Table(("run", *names), rows, title)


def _stability(results: Sequence[Composite]) -> Table:
    return Table(
        title="Rank stability",
        columns=(
            "run",
            "rank",
            "held in\nresamples (%)",
            "held across\nweights (%)",
            "ranks across\nweights",
        ),
        rows=[
            [
                r.run,
                str(r.rank),
                *map(percent, (r.rank_held_in_resamples, r.rank_held_across_weights)),
                str(r.best_rank) if r.best_rank == r.worst_rank else f"{r.best_rank}-{r.worst_rank}",
            ]
            for r in results
            if r.rank
        ],
    )


def composite_table(found: Reliability, *, commands: bool) -> Table:
    """The `commands` that supply missing pillars name the user's folders, so a model card goes without."""
    notes = ["Brackets hold 95% bootstrap intervals. Tiers: high from 0.8, moderate from 0.6."]
    if (reference := found.reference) and reference.kind == "fixed":
        notes.append(f"Calibration is against a fixed reference ECE of {reference.ece:g}.")
    elif reference:
        notes.append(
            f"Calibration is against the worst ECE here: {reference.ece:.3f}, of {reference.run}.\n"
            "So it changes with the runs compared, unless you give --reference-ece."
        )
    for result in found.results:
        remedies = dict.fromkeys(gap.remedy for gap in result.missing if commands or not gap.is_command)
        notes += [f"{result.run} has no {gap.pillar}: {gap.reason}." for gap in result.missing]
        notes += [f"  {remedy}" for remedy in remedies]
    weights = ", ".join(f"{weight:.3g}" for weight in found.weights.values())
    return Table(
        title=f"Composite Reliability Score (weights {weights})",
        columns=("run", "CRS", "tier", *found.weights),
        rows=[
            [
                r.run,
                _with_interval(r, "crs"),
                r.tier or "-",
                *(_with_interval(r, name) for name in found.weights),
            ]
            for r in found.results
        ],
        notes=notes,
    )


def _with_interval(result: Composite, name: str) -> str:
    value, low, high = (getattr(result, name + end) for end in ("", "_low", "_high"))
    return decimal(value) + ("" if low is None else f"\n({low:.2f}-{high:.2f})")
