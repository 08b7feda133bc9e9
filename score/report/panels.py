"""Which charts a report has. Those of a dataset share their scales, and their number is bounded."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Callable, Sequence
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
    several = len(summary.runs) > 1
    varied = [result for result in summary.results if result.accuracy_range is not None]
    draw = functools.partial(charts.ranges, name="run" if several else "arm", is_real=summary.is_real)
    return _result_panels(varied, several, "range", "Accuracy by condition", draw)


def consistency_panels(summary: Summary) -> Panels:
    several = len(summary.runs) > 1
    known = [result for result in summary.results if result.cr is not None and result.accuracy is not None]
    draw = functools.partial(charts.accuracy_against_cr, runs=summary.runs, floors=summary.floors)
    return _result_panels(known, several, "cr", "Accuracy against CR", draw)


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
        facts = f"{counted(bias.items, 'item')} with {bias.options} options · RStd {percent(bias.rstd)}"
        title, subtitle = (each.run, f"{place} · {facts}") if several else (place, facts)
        axes = charts.position_bias(bias, [of.position_bias[0] for of in drawn if of.dataset == each.dataset])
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


def _result_panels(
    results: Sequence[Result], several: bool, chart_id: str, kind: str, draw: Callable[..., Axes]
) -> Panels:
    """For one run, a panel for each dataset; for several, one for each dataset and arm."""
    groups = defaultdict(list)
    for result in results:
        groups[f"{result.dataset} / {result.arm}" if several else result.dataset].append(result)
    shown: list[Panel] = []
    marks = 0
    for title, group in list(groups.items())[: 2 * _MOST_PANELS]:
        marks += len(group)
        if marks <= _MOST_MARKS:
            axes = draw(group, [result for result in results if result.dataset == group[0].dataset])
            shown.append(_panel(axes, f"{chart_id}{len(shown)}", kind, title, _items(group)))
    return Panels(shown, len(groups) - len(shown))


def _items(results: Sequence[Result]) -> str:
    fewest, most = min(r.items for r in results), max(r.items for r in results)
    return counted(most, "item") if fewest == most else f"{fewest:,} to {most:,} items"
