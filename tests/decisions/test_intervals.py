"""The interval of a paired difference, on simulated runs whose true difference is known."""

import duckdb
import numpy as np
import pytest
from scipy import stats

from steady_eval.score import compare
from steady_eval.sql.catalog import Catalog
from support.reports import graded_rows

REPEATS = 2000


def intervals(differences, cluster_size=1, first_stratum=0):
    """One interval for each row of per-item differences."""
    repeats, items = differences.shape
    connection = duckdb.connect()
    keys, places = np.divmod(np.arange(repeats * items), items)
    columns = {"key": keys, "unit": places // cluster_size, "value": differences.ravel().astype(float)}
    connection.register("drawn", columns)
    connection.execute(
        f"create table observed as select *, unit < {first_stratum} as stratum, 1 as weight from drawn"
    )
    rows = Catalog(connection).records("select * from difference_interval(observed) order by key")
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def simulate(items, conditions, cluster_size, shift, seed=0):
    """Per-item differences in accuracy, and their true mean. Items, passages and runs all vary."""
    rng = np.random.default_rng(seed)

    def by_passage(spread):
        return rng.normal(0, spread, (REPEATS, items // cluster_size)).repeat(cluster_size, axis=1)

    ease = by_passage(1) + rng.normal(0, 1, (REPEATS, items))
    a, b = (rng.binomial(conditions, stats.norm.cdf(ease + by_passage(0.5) + s)) for s in (0, shift))
    return (b - a) / conditions, stats.norm.cdf(shift / np.sqrt(3.25)) - 0.5


@pytest.mark.parametrize(
    ("items", "conditions", "cluster_size", "shift"),
    [(50, 10, 1, 0), (100, 1, 1, 0.3), (200, 1, 1, 0), (200, 10, 1, 0.3), (200, 1, 5, 0), (200, 5, 10, 0.3)],
)
def test_intervals_cover_93_to_97_percent(items, conditions, cluster_size, shift):
    differences, truth = simulate(items, conditions, cluster_size, shift)
    found = intervals(differences, cluster_size)
    coverage = covered(found, truth)
    print(f"coverage {coverage:.3f}")
    assert 0.93 <= coverage <= 0.97


def covered(found, truth):
    return np.mean((found["low"] <= truth) & (truth <= found["high"]))


@pytest.mark.parametrize("rate", [0.015, 0.025, 0.04, 0.08])
@pytest.mark.parametrize(("usual", "rare"), [(-1, 0), (-1, 1), (1, -1)])
def test_a_collapse_on_nearly_every_item_is_covered(rate, usual, rare):
    found = intervals(np.where(np.random.default_rng(3).random((600, 100)) < rate, rare, usual))
    assert covered(found, usual + rate * (rare - usual)) >= 0.93


@pytest.mark.parametrize("rate", [0.01, 0.02, 0.04])
def test_a_few_ruined_items_among_small_differences_are_covered(rate):
    rng = np.random.default_rng(4)
    a, b = rng.binomial(10, 0.99, (2, 600, 100)) / 10
    assert covered(intervals(b * (rng.random(b.shape) > rate) - a), -0.99 * rate) >= 0.93


@pytest.mark.parametrize("rate", [0.2, 0.8])
def test_losses_in_a_dataset_of_8_beside_one_of_100_are_covered(rate):
    rng = np.random.default_rng(5)
    lost, (a, b) = rng.random((600, 8)) < rate, rng.integers(2, size=(2, 600, 100))
    assert covered(intervals(np.hstack([-1 * lost, b - a]), first_stratum=8), -rate / 2) >= 0.93


def test_the_p_value_agrees_with_the_interval():
    found = intervals(simulate(40, 1, 1, 0.5)[0])
    clear = abs(found["p"] - 0.05) > 0.0005
    assert ((found["p"] < 0.05) == ((found["low"] > 0) | (found["high"] < 0)))[clear].all()


@pytest.mark.parametrize("rate", [0.005, 0.015, 0.02, 0.03, 0.05])
def test_rare_losses_are_covered(rate):
    found = intervals(-(np.random.default_rng(0).random((1000, 200)) < rate).astype(float))
    assert covered(found, -rate) >= 0.93


def test_the_detectable_difference_is_found_four_times_in_five():
    differences, truth = simulate(200, 5, 1, 0.26)
    found = intervals(differences)
    assert found["detectable"].mean() == pytest.approx(truth, rel=0.05)
    assert np.mean(found["low"] > 0) == pytest.approx(0.8, abs=0.04)


@pytest.mark.parametrize("cluster_size", [1, 4])
def test_many_items_give_the_paired_t_interval(cluster_size):
    differences = np.random.default_rng(1).integers(-3, 5, (1, 4000)) / 10
    expected = stats.ttest_1samp(differences.reshape(-1, cluster_size).mean(axis=1), 0).confidence_interval()
    found = intervals(differences, cluster_size)
    assert (found["low"][0], found["high"][0]) == pytest.approx(tuple(expected), abs=2e-5)


@pytest.mark.parametrize("items", [1, 2, 30, 1000])
def test_equal_differences_still_have_width(items):
    found = intervals(np.array([[0], [1], [-1], [0.1]]).repeat(items, axis=1))
    assert (found["high"] > found["low"]).all()
    assert (found["low"] >= -1).all() and (found["high"] <= 1).all()
    exact = stats.binomtest(0, items).proportion_ci(0.9).high  # one-sided 95%
    assert found["high"][0] >= 0.9 * exact


@pytest.mark.parametrize(("column", "average"), [("dataset", None), ("category", "macro")])
def test_groups_of_equal_weight_give_the_stratified_interval(saved, column, average):
    rng = np.random.default_rng(2)
    groups = [rng.random((2, items)) < 0.6 for items in (1500, 400)]
    rows = [
        row
        for n, verdicts in enumerate(groups)
        for run, marks in zip("ab", verdicts, strict=True)
        for row in graded_rows(run, marks, first=5000 * n, **{column: str(n)})
    ]
    gap = compare(saved("rows", rows), parser="strict", average=average).overall.accuracy
    differences = [b.astype(int) - a for a, b in groups]
    mean, error = np.mean([each.mean() for each in differences]), np.hypot(*map(stats.sem, differences)) / 2
    assert (gap.low, gap.high) == pytest.approx(stats.norm.interval(0.95, mean, error), abs=2e-4)
