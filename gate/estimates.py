"""What a sample says of the whole baseline's items, with intervals that allow for repeated looks.

docs/comparing.md gives the rule. The figures of each item come from sql/compare/gate_values.query.sql.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist, fmean

import numpy as np

from ..score.decide.changes import Changes, Share
from ..score.decide.outcomes import ArmChange, CategoryChange
from ..score.decide.pairing import Difference, Gap
from ..score.decide.verdict import Z_95, Evidence
from .sample import Floats, Pool, Values

RISK = 0.05  # of passing a build that is at the limit, and of failing one, over all looks
_SHARES = ("changed", "flipped", "seed_changed", "seed_flipped")
_Z_POWER = NormalDist().inv_cdf(0.8)


@dataclass(frozen=True)
class Mean:
    value: float
    variance: float
    skew: float  # its third central moment
    units: float  # Kish's effective number of items, or of passages
    items: int

    def critical(self, z: float) -> float:
        """Student's t in place of z, by the expansion that sql/stats/t_critical.sql uses."""
        freedom = max(self.units - 1, 1)
        second = (5 * z**5 + 16 * z**3 + 3 * z) / 96
        third = (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384
        return z + ((z**3 + z) / 4 + (second + third / freedom) / freedom) / freedom

    def gap(self, baseline: float, down: float = Z_95, up: float = Z_95) -> Gap:
        """Of differences. The variance gains two unseen items that change wholly, one each way.

        A few large losses suggest more that the sample missed, so the end on the side of the skew goes
        further, by the first term of the Edgeworth expansion of Student's statistic.
        """
        error = math.sqrt(self.variance + 2 / self.units**2)
        lean = self.skew / error**2 / 6
        low = max(-1, self.value - self.critical(down) * error + (2 * down**2 + 1) * min(lean, 0))
        high = min(1, self.value + self.critical(up) * error + (2 * up**2 + 1) * max(lean, 0))
        detectable = min(1, (self.critical(down) + _Z_POWER) * error)
        figures = baseline, baseline + self.value, self.value, low, high, detectable
        a, b, difference, low, high, detectable = (round(each, 12) + 0 for each in figures)
        return Gap(self.items, a, b, difference, low, high, detectable, low > 0 or high < 0)

    def share(self, down: float = Z_95, up: float = Z_95) -> Share:
        """Of values from 0 to 1: Wilson's interval, as in sql/stats/rate_interval.sql."""
        mean, coin = self.value, 0.25 / self.units
        spread = max(0, mean * (1 - mean))

        def end(critical: float) -> float:
            pull = critical**2 * (self.variance + coin / self.units) / (spread + coin)
            return (mean + pull / 2 + math.copysign(math.sqrt(pull * spread + pull**2 / 4), critical)) / (
                1 + pull
            )

        ends = max(0, end(-self.critical(down))), min(1, end(self.critical(up)))
        return Share(*(round(each, 12) + 0 for each in (mean, *ends)))


@dataclass(frozen=True)
class Drawn:
    """The first items of a pool, as many as `values` has columns."""

    pool: Pool
    values: Values
    macro: bool = False

    @cached_property
    def answered(self) -> np.typing.NDArray[np.bool_]:
        return np.asarray(~np.isnan(self.values["accuracy"]).all(axis=0))

    @cached_property
    def counted(self) -> list[int]:
        return [place for place, counts in enumerate(self.pool.arms.values()) if counts]

    def has(self, figure: str, arms: Sequence[int]) -> list[int]:
        """Those of `arms` in which some item has the figure."""
        return [arm for arm in arms if figure in self.values and self._weighed[figure][1][arm].any()]

    def level(self, figure: str, arms: Sequence[int], only: Floats | None = None) -> float | None:
        """Over arms, each weighing the same, of the items for which `only` is 1."""
        values, weights = self._terms(figure, arms, only)
        return float((weights * values).sum()) if weights.size else None

    def mean(self, figure: str, arms: Sequence[int], only: Floats | None = None) -> Mean | None:
        """`level`, with its spread."""
        values, weights = self._terms(figure, arms, only)
        if not weights.size:
            return None
        parts = (weights * values).sum(axis=1, keepdims=True)
        units, own = self.pool.units[: weights.shape[1]], weights.sum(axis=0)
        shares = np.bincount(units, own)
        residuals = np.bincount(units, (weights * (values - parts * len(weights))).sum(axis=0))
        squares = residuals * residuals
        variance, skew = (squares / np.maximum(1 - shares, 1e-9)).sum(), (squares * residuals).sum()
        figures = parts.sum(), variance, skew, 1 / (shares * shares).sum()
        value, variance, skew, count = map(float, figures)
        return Mean(value, variance, skew, count, int(np.count_nonzero(own)))

    def _terms(self, figure: str, arms: Sequence[int], only: Floats | None) -> tuple[Floats, Floats]:
        """Values, and weights that sum to 1, in those arms that have any."""
        if figure not in self.values:
            return np.empty(0), np.empty(0)
        values, weights = self._weighed[figure]
        weights = weights if only is None else weights * only
        totals = weights.sum(axis=1, keepdims=True)
        kept = [arm for arm in arms if totals[arm, 0]]
        return values[kept], weights[kept] / (totals[kept] * len(kept))

    @cached_property
    def _weighed(self) -> dict[str, tuple[Floats, Floats]]:
        """The shuffle opens with an item of every category, so each is weighed back to its size."""
        strata = self.pool.strata[: len(self.answered)]
        alike = 1 / np.maximum(np.bincount(strata, self.answered)[strata], 1)
        by_size, weighed = alike * self.pool.stratum_sizes[strata], {}
        for figure, values in self.values.items():
            lacking = np.isnan(values)
            weights = alike if self.macro and "cr" not in figure else by_size
            weighed[figure] = np.where(lacking, 0, values), np.where(lacking, 0, weights)
        return weighed


def weigh(baseline: str, run: str, sample: Sequence[Drawn], looks: int, *, limits_changes: bool) -> Evidence:
    """The overall intervals reach as far towards a pass, and towards a fail, as that verdict must be sure."""
    figures = [
        name for name in ("accuracy", "cr") if all(d.has(name, d.counted) == d.counted for d in sample)
    ]
    to_pass, to_fail = (
        NormalDist().inv_cdf(1 - min(RISK / 2, RISK / looks / criteria))
        for criteria in (1, max(1, len(figures) + limits_changes))
    )
    gaps = {
        name: mean.gap(fmean(d.level(f"baseline_{name}", d.counted) or 0 for d in sample), to_pass, to_fail)
        for name in figures
        if (mean := _overall(sample, name))
    }
    changes = Changes(
        **{
            name: mean.share(to_fail, to_pass) if name == "changed" and limits_changes else mean.share()
            for name in _SHARES
            if (mean := _overall(sample, name))
        }
    )
    overall = Difference(baseline, run, None, None, gaps.get("accuracy"), gaps.get("cr"))
    items = sum(int(drawn.answered.sum()) for drawn in sample)
    is_whole = items == sum(len(drawn.pool.items) for drawn in sample)
    return Evidence(
        overall, [part for drawn in sample for part in _parts(drawn)], changes, items, (), looks, is_whole
    )


def by_category(sample: Sequence[Drawn]) -> Iterator[CategoryChange]:
    for drawn in (each for each in sample if len(each.pool.stratum_sizes) > 1):
        strata = drawn.pool.strata[: len(drawn.answered)]
        names = dict(zip(drawn.pool.categories, strata, strict=False))
        for name in sorted(filter(None, names)):
            only = (strata == names[name]).astype(float)
            if gap := _gap(drawn, "accuracy", drawn.counted, only):
                yield CategoryChange(drawn.pool.name, name, gap)


def _overall(sample: Sequence[Drawn], figure: str) -> Mean | None:
    """Each dataset weighs the same."""
    means = [mean for drawn in sample if (mean := drawn.mean(figure, drawn.counted))]
    if not means:
        return None
    count = len(means)
    return Mean(
        fmean(each.value for each in means),
        sum(each.variance for each in means) / count**2,
        sum(each.skew for each in means) / count**3,
        count**2 / sum(1 / each.units for each in means),
        sum(each.items for each in means),
    )


def _gap(drawn: Drawn, figure: str, arms: Sequence[int], only: Floats | None = None) -> Gap | None:
    mean = drawn.mean(figure, arms, only)
    return None if mean is None else mean.gap(drawn.level(f"baseline_{figure}", arms, only) or 0)


def _parts(drawn: Drawn) -> Iterator[ArmChange]:
    for place, arm in enumerate(drawn.pool.arms):
        accuracy, cr = (_gap(drawn, name, [place]) for name in ("accuracy", "cr"))
        shares = {name: mean.share() for name in _SHARES if (mean := drawn.mean(name, [place]))}
        yield ArmChange(drawn.pool.name, arm, accuracy, cr, Changes(**shares))
