"""The Composite Reliability Score as tables for people, within 80 columns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...score.crs.results import Alternative, Calibration, Composite, Losses, Measures, Reliability
from ...score.metrics.columns import decimal, number_estimate, percent
from ..output import Table, Value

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


def _rows_used(of: Calibration) -> str:
    return of.arm if of.variant == "default" else f"{of.arm} {of.variant}"


def _losses(of: Calibration | Losses) -> list[str]:
    return [decimal(of.ece), decimal(of.brier), decimal(of.nll)]


def _calibration(rated: Sequence[tuple[str, Calibration]], bins: int) -> Table:
    return Table(
        title=f"Calibration ({bins} bins)",
        columns=("run / dataset", "rows used", "items", "accuracy", "confidence", "ECE", "Brier", "NLL"),
        rows=[(place, _rows_used(c), c.items, c.accuracy, c.confidence, *_losses(c)) for place, c in rated],
    )


def _diagram(place: str, calibration: Calibration) -> Table:
    rows = []
    for entry in calibration.diagram:
        bar = list(("#" * round(entry.accuracy * _BAR_WIDTH)).ljust(_BAR_WIDTH, "."))
        bar.insert(round(entry.confidence * _BAR_WIDTH), "|")
        span = f"{percent(entry.low)}-{percent(entry.high)}"
        rows.append((span, entry.answers, entry.confidence, entry.accuracy, "".join(bar)))
    columns = ("bin", "items", "confidence", "accuracy", "# accuracy, | confidence")
    return Table(columns, rows, f"Reliability diagram: {place}")


def _recalibration(rated: Sequence[tuple[str, Calibration]]) -> Table:
    rows: list[Sequence[Value]] = []
    for place, calibration in rated:
        if fit := calibration.recalibration:
            rows.append((place, fit.test_items, "none", *_losses(fit.before)))
            rows.append(("", "", f"temperature {fit.temperature:.3g}", *_losses(fit.after_temperature)))
            rows.append(("", "", "isotonic", *_losses(fit.after_isotonic)))
    columns = ("run / dataset", "items", "method", "ECE", "Brier", "NLL")
    return Table(columns, rows, "Recalibration (fitted on half the items, measured on the rest)")


def _robustness(measures: Sequence[Measures]) -> Table:
    rows = [
        (_place(entry), p.arm, p.items, p.clean_accuracy, p.accuracy, p.drop)
        for entry in measures
        for p in entry.perturbations
    ]
    columns = ("run / dataset", "perturbation", "items", "clean", "perturbed", "drop")
    return Table(columns, rows, "Robustness (accuracy on the same items)", grouped=True)


def _uncertainty(measures: Sequence[Measures]) -> Table:
    rows = []
    for entry in measures:
        for d in entry.detections:
            members = f" ({d.members}{', identical' if d.identical else ''})" if d.members else ""
            rows.append((_place(entry), d.method + members, d.items, d.errors, decimal(d.auroc)))
    apart = any(row[1] == "disagreement" for row in rows)
    notes = ["disagreement: across the prompt, order and seed arms; no part of the score."] * apart
    columns = ("run / dataset", "signal", "items", "errors", "AUROC")
    return Table(columns, rows, "Uncertainty (how well each signal detects errors)", notes, grouped=True)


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
    rows = []
    for r in results:
        if r.rank:
            ranks = r.best_rank if r.best_rank == r.worst_rank else f"{r.best_rank}-{r.worst_rank}"
            rows.append((r.run, r.rank, r.rank_held_in_resamples, r.rank_held_across_weights, ranks))
    columns = ("run", "rank", "held in\nresamples (%)", "held across\nweights (%)", "ranks across\nweights")
    return Table(columns, rows, "Rank stability")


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
            (r.run, number_estimate(r, "crs"), r.tier, *(number_estimate(r, name) for name in found.weights))
            for r in found.results
        ],
        notes=notes,
    )
