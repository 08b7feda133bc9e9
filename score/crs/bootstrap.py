"""The figures behind the pillars, again on resampled items.

Each dataset's units (clusters, or lone items) are drawn with replacement, and every run sees the same draws.
A resample is a row of `counts`: how often each unit was drawn.

A plain bootstrap is too sure of few units, and cannot draw what it never saw: where no answer changed, its
interval has no width. `Resampler` widens its draws for the first, and `unseen` supplies the second.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from .fitting import Array

Items = Mapping[str, Any]  # equally long lists, one of them `unit`
Statistic = Callable[[Array, Items], Array]

MIN_UNITS = 10
_CELLS_AT_ONCE = 2_000_000


class Resampler:
    def __init__(self, dataset: str, units: int, resamples: int, seed: int) -> None:
        self._entropy = [seed, zlib.crc32(dataset.encode())]
        self._units = units
        self._resamples = resamples

    def __call__(self, statistic: Statistic, items: Items) -> Array:
        """The statistic of each resample; NaN where it has none."""
        units = len(set(items["unit"]))
        if not self._resamples or units < MIN_UNITS:
            return np.full(self._resamples, np.nan)
        unit = np.array(items["unit"])
        with np.errstate(invalid="ignore", divide="ignore"):
            draws = np.concatenate([statistic(counts[:, unit], items) for counts in self._counts(len(unit))])
            [measured] = statistic(np.ones((1, len(unit))), items)
        # Hesterberg's (2015) expansion, sqrt(n / (n - 1)) * t / z, to within 0.5%.
        return np.asarray(measured + (draws - measured) * units / (units - 1.75))

    def unseen(self, figure: str, side: int, items: int) -> Array:
        """How far two imagined items, one each way, move a mean over `items` in each resample.

        Each is drawn as often as a real one. Where the real ones are all alike, that gives the rule of three.
        """
        generator = np.random.default_rng([*self._entropy, zlib.crc32(figure.encode()), side])
        up, down = generator.poisson(size=(2, self._resamples))
        return np.asarray((up - down) / items)

    def _counts(self, items: int) -> Iterator[Array]:
        generator = np.random.default_rng(self._entropy)
        step = max(1, _CELLS_AT_ONCE // max(items, self._units))
        for start in range(0, self._resamples, step):
            rows = range(min(step, self._resamples - start))
            draws = (generator.integers(self._units, size=self._units) for _ in rows)
            yield np.array([np.bincount(draw, minlength=self._units) for draw in draws], float)


def ece(weights: Array, items: Items) -> Array:
    gaps = np.subtract(items["confidence"], items["correct"])
    bins = (np.equal(items["bin"], number) for number in np.unique(items["bin"]))
    return np.asarray(
        sum(np.abs(_total(weights[:, held], gaps[held])) for held in bins) / weights.sum(axis=1)
    )


def brier(weights: Array, items: Items) -> Array:
    return _mean(weights, np.subtract(items["confidence"], items["correct"]) ** 2)


def clean_accuracy(weights: Array, items: Items) -> Array:
    return _mean(weights, np.array(items["clean"], float))


def drop(weights: Array, items: Items) -> Array:
    return _mean(weights, np.subtract(items["clean"], items["perturbed"]))


def auroc(weights: Array, items: Items) -> Array:
    """The items stand in order of their signal."""
    ties, is_error = np.unique(items["signal"], return_index=True)[1], np.array(items["is_error"])
    errors = np.add.reduceat(weights * is_error, ties, axis=1)
    rights = np.add.reduceat(weights * ~is_error, ties, axis=1)
    beaten = np.cumsum(rights, axis=1) - rights / 2
    return np.asarray((errors * beaten).sum(axis=1) / (errors.sum(axis=1) * rights.sum(axis=1)))


def _mean(weights: Array, values: Array) -> Array:
    return np.asarray(_total(weights, values) / weights.sum(axis=1))


def _total(weights: Array, values: Array) -> Array:
    """Not `@`, which adds in an order that depends on the number of threads."""
    return np.asarray(np.einsum("ri,i->r", weights, values))
