"""The report's plots. Each draws one panel, on a scale that also fits the `related`, inside `svg.drawing`."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ..crs.results import Bin
from ..metrics.columns import percent
from ..metrics.results import Result
from ..metrics.stability import PositionBias
from .svg import COLOURS, INK, MUTED, new_axes
from .wording import shortened

BLUE, ORANGE, BAND = COLOURS["blue"], COLOURS["orange"], COLOURS["band"]
_ARM_COLOURS = {"prompt": BLUE, "order": ORANGE, "seed": COLOURS["green"]}
_OTHER_COLOURS = [COLOURS[name] for name in ("violet", "red", "teal", "muted")]
_ROW = 48
_MOST_DOTS = 30

Limits = tuple[float, float]


def _limits(rates: Iterable[float | None]) -> Limits:
    """Whole tens of points around the rates, with room for a marker at either end."""
    known = [rate for rate in rates if rate is not None]
    low, high = max(0, math.floor(min(known) * 10 - 0.1)), min(10, math.ceil(max(known) * 10 + 0.1))
    margin = (high - low) * 0.003
    return low / 10 - margin, high / 10 + margin


def _band(result: Result) -> Limits:
    """The range that chance gives, centred on the mean."""
    mean, half = result.accuracy or 0, (result.noise_range or 0) / 2
    return max(0, mean - half), min(1, mean + half)


def ranges(
    rows: Sequence[Result], related: Sequence[Result], name: str, is_real: Callable[[Result], bool]
) -> Axes:
    """A row for each result, headed by its `name`: a dot for each condition, over the noise band."""
    axes = new_axes(_ROW * len(rows) + 26, left=14, right=16, top=2, bottom=24)
    across = axes.get_yaxis_transform()
    for y, result in enumerate(rows):
        real = is_real(result)
        colour = ORANGE if real else BLUE
        rates, heights = _dots(result)
        axes.plot(_band(result), [y, y], color=BAND, linewidth=15, solid_capstyle="butt")
        axes.plot(
            rates,
            [y + height for height in heights],
            "o",
            color=colour,
            markersize=7,
            alpha=0.75,
            markeredgewidth=0,
        )
        axes.plot([result.accuracy or 0], [y], "|", color=INK, markersize=15, markeredgewidth=1.5)
        verdict = f"range {percent(result.accuracy_range)}, {'real' if real else 'unproven'}"
        axes.text(-0.04, y - 0.28, shortened(getattr(result, name), 32), transform=across, size=11.5)
        axes.text(1.04, y - 0.28, verdict, transform=across, ha="right", color=ORANGE if real else MUTED)
    limits = _limits(rate for r in related for rate in (r.accuracy_min, r.accuracy_max, *_band(r)))
    axes.set(xlim=limits, ylim=(len(rows) - 0.65, -0.65), yticks=[])
    _in_percent(axes.xaxis)
    return axes


def _dots(result: Result) -> tuple[list[float], list[float]]:
    """Equal accuracies stack. Of very many conditions, evenly spaced ones are drawn, with both extremes."""
    rates = sorted(each.accuracy for each in result.variants if each.accuracy is not None)
    rates = [*rates[:-1][:: math.ceil(len(rates) / _MOST_DOTS)], rates[-1]]
    heights: list[float] = []
    for count in Counter(rates).values():
        step = min(0.11, 0.3 / count)
        heights += [(place - (count - 1) / 2) * step for place in range(count)]
    return rates, heights


def accuracy_against_cr(
    results: Sequence[Result],
    related: Sequence[Result],
    runs: Sequence[str],
    floors: Mapping[tuple[str, str, str], float],
) -> Axes:
    """A point for each result, with both intervals. If there are several `runs`, it has its run's number."""
    arms = list(dict.fromkeys(result.arm for result in results))
    legend = 18 * math.ceil(len(arms) / 3) + 8
    axes = new_axes(250 + legend, left=52, right=16, top=legend, bottom=38)
    others = [arm for arm in arms if arm not in _ARM_COLOURS]
    colours = _ARM_COLOURS | {arm: _OTHER_COLOURS[n % len(_OTHER_COLOURS)] for n, arm in enumerate(others)}
    for result in results:
        x, y, colour = result.accuracy or 0, result.cr or 0, colours[result.arm]
        across = [result.accuracy_low or 0, result.accuracy_high or 0, math.nan, x, x]
        up = [y, y, math.nan, result.cr_low or 0, result.cr_high or 0]
        axes.plot(across, up, color=colour, linewidth=1, alpha=0.4)
        axes.plot(
            x, y, "o", color=colour, markersize=9, markeredgecolor=COLOURS["paper"], zorder=3, clip_on=False
        )
    if len(runs) == 1:
        for floor in {floors[place] for r in results if (place := (r.run, r.dataset, r.arm)) in floors}:
            axes.axhline(floor, color=MUTED, linewidth=1, linestyle="--")
    keys = [Line2D([], [], color=colours[arm], marker="o", linestyle="") for arm in arms]
    axes.legend(
        keys, [shortened(arm, 12) for arm in arms], ncols=3, loc="lower left", bbox_to_anchor=(0, 1.02)
    )
    axes.set_xlim(_limits(rate for r in related for rate in (r.accuracy_low, r.accuracy_high)))
    axes.set_ylim(_limits(rate for r in related for rate in (r.cr_low, r.cr_high)))
    axes.set(xlabel="accuracy", ylabel="consistency rate")
    if len(runs) > 1:
        _number_points(axes, results, runs)
    _in_percent(axes.xaxis, axes.yaxis)
    return axes


def _number_points(axes: Axes, results: Sequence[Result], runs: Sequence[str]) -> None:
    """Points too close for a label each share one."""
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    labels: dict[tuple[float, float], list[str]] = {}
    for result in results:
        spot = ((result.accuracy or 0) - left) / (right - left), ((result.cr or 0) - bottom) / (top - bottom)
        near = next((other for other in labels if math.dist(other, spot) < 0.05), spot)
        labels.setdefault(near, []).append(str(runs.index(result.run) + 1))
    for spot, names in labels.items():
        label = ", ".join(names[:4]) + "…" * (len(names) > 4)
        axes.annotate(label, spot, (0, 7), "axes fraction", "offset points", ha="center", weight="bold")


def position_bias(bias: PositionBias, related: Sequence[PositionBias]) -> Axes:
    """By letter: accuracy when it is gold, above how often it is picked and how often it is gold."""
    frame = new_axes(220, left=40, top=20, bottom=22)
    frame.set_axis_off()
    upper, lower = frame.inset_axes((0, 0.6, 1, 0.4)), frame.inset_axes((0, 0, 1, 0.42))
    places = range(len(bias.slots))
    accuracies = [math.nan if slot.accuracy is None else slot.accuracy for slot in bias.slots]
    upper.plot(places, accuracies, "o", color=ORANGE, markersize=6, clip_on=False)
    lower.bar(places, [slot.pick_share or 0 for slot in bias.slots], width=0.64, color=COLOURS["bar"])
    lower.plot(
        [x + offset for x in places for offset in (-0.4, 0.4, math.nan)],
        [slot.gold_share for slot in bias.slots for _ in range(3)],
        color=INK,
        linewidth=1.5,
    )
    slots = [slot for each in related for slot in each.slots]
    upper.set(ylim=_limits(slot.accuracy for slot in slots), xticks=[])
    upper.spines.bottom.set_visible(False)
    lower.set_ylim(0, _limits(share for slot in slots for share in (slot.pick_share, slot.gold_share))[1])
    lower.set_xticks(places, [slot.letter for slot in bias.slots])
    for axes, title in ((upper, "accuracy when gold"), (lower, "share of picks")):
        axes.set_xlim(-0.6, len(places) - 0.4)
        axes.text(0, 1.09, title, transform=axes.transAxes, color=MUTED)
        _in_percent(axes.yaxis, ticks=4)
    return frame


def reliability_diagram(bins: Sequence[Bin]) -> Axes:
    axes = new_axes(260, left=52, right=16, top=10, bottom=38)
    most = max(entry.answers for entry in bins)
    axes.plot([0, 1], [0, 1], color=MUTED, linewidth=1, linestyle="--")
    axes.plot([b.confidence for b in bins], [b.accuracy for b in bins], color=BLUE, linewidth=1, alpha=0.5)
    for entry in bins:
        size = 3 + 10 * math.sqrt(entry.answers / most)
        axes.plot(entry.confidence, entry.accuracy, "o", color=BLUE, markersize=size, clip_on=False)
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xlabel="confidence", ylabel="accuracy")
    _in_percent(axes.xaxis, axes.yaxis)
    return axes


def _in_percent(*scales: Axis, ticks: int = 6) -> None:
    for axis in scales:
        axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
        axis.grid(True)
