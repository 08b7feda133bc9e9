"""Which charts a report has. Related panels share their scales, and their number is bounded."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup
from matplotlib.axes import Axes

from ...common.text import counted
from ..metrics.columns import percent
from ..metrics.results import Result
from ..metrics.stability import Stability
from . import charts, svg
from .content import Summary

_BIAS_ARMS = {"order": 0, "prompt": 1, "clean": 2}  # by preference
_MOST_PANELS = 12
_MOST_MARKS = 400  # rows or points in a section


@dataclass(frozen=True)
class Panel:
    title: str
    subtitle: str
    drawing: Markup


@dataclass(frozen=True)
class Panels:
    shown: list[Panel]
    omitted: int


def range_panels(summary: Summary) -> Panels:
    """For one run, a panel for each dataset; for several, one for each dataset and arm."""
    several = len(summary.runs) > 1
    varied = [result for result in summary.results if result.accuracy_range is not None]
    groups = _grouped(varied, by_arm=several)
    shown: list[Panel] = []
    for title, group in _within_budget(groups):
        limits = charts.limits_of(
            rate
            for r in varied
            if r.dataset == group[0].dataset
            for rate in (r.accuracy_min, r.accuracy_max, *charts.band(r))
        )
        axes = charts.ranges([(r.run if several else r.arm, r) for r in group], limits)
        shown.append(_panel(axes, f"range{len(shown)}", "Accuracy by condition", title, _items(group)))
    return Panels(shown, len(groups) - len(shown))


def consistency_panels(summary: Summary) -> Panels:
    known = [result for result in summary.results if result.cr is not None and result.accuracy is not None]
    numbers = {run: n for n, run in enumerate(summary.runs, 1)} if len(summary.runs) > 1 else {}
    groups = _grouped(known, by_arm=bool(numbers))
    shown: list[Panel] = []
    for title, group in _within_budget(groups):
        related = [result for result in known if result.dataset == group[0].dataset]
        limits = (
            charts.limits_of(rate for r in related for rate in (r.accuracy_low, r.accuracy_high)),
            charts.limits_of(rate for r in related for rate in (r.cr_low, r.cr_high)),
        )
        axes = charts.accuracy_against_cr(group, numbers, limits)
        shown.append(_panel(axes, f"cr{len(shown)}", "Accuracy against CR", title, _items(group)))
    return Panels(shown, len(groups) - len(shown))


def biased_arms(details: Sequence[Stability]) -> list[Stability]:
    """One arm of each run and dataset: the order arm if there is one, since it tries every slot."""
    chosen: dict[tuple[str, str], Stability] = {}
    for each in sorted(details, key=lambda each: (each.dataset, _BIAS_ARMS.get(each.arm, len(_BIAS_ARMS)))):
        if each.position_bias:
            chosen.setdefault((each.run, each.dataset), each)
    return list(chosen.values())


def bias_panels(arms: Sequence[Stability], several: bool) -> Panels:
    drawn = arms[:_MOST_PANELS]
    shown: list[Panel] = []
    for each in drawn:
        bias, place = each.position_bias[0], f"{each.dataset} / {each.arm}"
        slots = [s for other in drawn if other.dataset == each.dataset for s in other.position_bias[0].slots]
        accuracies = charts.limits_of(slot.accuracy for slot in slots)
        _, highest = charts.limits_of(share for slot in slots for share in (slot.pick_share, slot.gold_share))
        facts = f"{counted(bias.items, 'item')} with {bias.options} options · RStd {percent(bias.rstd)}"
        title, subtitle = (each.run, f"{place} · {facts}") if several else (place, facts)
        axes = charts.position_bias(bias, accuracies, highest)
        shown.append(_panel(axes, f"bias{len(shown)}", "Position bias", title, subtitle))
    return Panels(shown, len(arms) - len(shown))


def calibration_panels(summary: Summary) -> Panels:
    measures = summary.reliability.measures if summary.reliability else []
    rated = [(entry, entry.calibration) for entry in measures if entry.calibration]
    rated.sort(key=lambda pair: summary.runs.index(pair[0].run))
    shown = [
        _panel(
            charts.reliability_diagram(found.diagram),
            f"calibration{n}",
            "Reliability diagram",
            f"{entry.run} / {entry.dataset}",
            f"{found.arm}{'' if found.variant == 'default' else f' {found.variant}'} · "
            f"{counted(found.items, 'item')} · ECE {found.ece:.3f}",
        )
        for n, (entry, found) in enumerate(rated[:_MOST_PANELS])
    ]
    return Panels(shown, len(rated) - len(shown))


def _panel(axes: Axes, chart_id: str, kind: str, title: str, subtitle: str) -> Panel:
    return Panel(title, subtitle, svg.inline(axes, chart_id, f"{kind}: {title}"))


def _grouped(results: Sequence[Result], *, by_arm: bool) -> dict[str, list[Result]]:
    groups = defaultdict(list)
    for result in results:
        groups[f"{result.dataset} / {result.arm}" if by_arm else result.dataset].append(result)
    return groups


def _within_budget(groups: dict[str, list[Result]]) -> list[tuple[str, list[Result]]]:
    kept, marks = [], 0
    for title, group in list(groups.items())[: 2 * _MOST_PANELS]:
        marks += len(group)
        if marks <= _MOST_MARKS:
            kept.append((title, group))
    return kept


def _items(results: Sequence[Result]) -> str:
    fewest, most = min(r.items for r in results), max(r.items for r in results)
    return counted(most, "item") if fewest == most else f"{fewest:,} to {most:,} items"
