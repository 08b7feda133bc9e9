"""Intervals and tests, against scipy and statsmodels and by seeded simulation."""

import duckdb
import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.contingency_tables import cochrans_q

from steady_eval.score import Session
from steady_eval.sql.catalog import Catalog
from support.rows import CITIES, LETTERS, order_rows, prompt_rows


@pytest.fixture
def catalog():
    return Catalog(duckdb.connect())


def rows_of(right, run="run", clusters=None):
    """Plain rows for a matrix of items by prompts. Wrong answers are all the same option."""
    return [
        {
            "run": run,
            "item": item,
            "variant": variant,
            "kind": "mcq",
            "gold": "A",
            "response": "BA"[int(cell)],
        }
        | ({} if clusters is None else {"cluster": int(clusters[item])})
        for item, cells in enumerate(right)
        for variant, cell in enumerate(cells)
    ]


def intervals(catalog, values, units, strata=None):
    """`values` is trials by items."""
    trials, items = values.shape
    columns = {
        "key": np.repeat(np.arange(trials), items),
        "stratum": np.tile(np.zeros(items) if strata is None else strata, trials),
        "unit": np.tile(units, trials),
        "weight": np.ones(values.size),
        "value": values.ravel(),
    }
    catalog.connection.register("simulated", columns)
    return catalog.records("select * from rate_interval(simulated) order by key")


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 9, 30, 199])
def test_distributions_match_scipy(catalog, freedom):
    for q in (0.01, 1, 7.5, 31, 33, 250):
        [row] = catalog.records(f"select chi_square_tail({q}::double, {freedom}) as p")
        assert row["p"] == pytest.approx(stats.chi2.sf(q, freedom), rel=1e-5)
    [row] = catalog.records(f"select t_critical({freedom}::double) as t")
    assert row["t"] == pytest.approx(stats.t.ppf(0.975, freedom), rel=2e-3)
    for p in (0.5, 0.05, 0.001):
        [row] = catalog.records(f"select t_tail({stats.t.isf(p / 2, freedom)}::double, {freedom}) as p")
        assert 0.98 * p <= row["p"] <= (1.05 * p if freedom > 4 else 1.3 * p + 0.005)


def test_variance_matches_statsmodels(catalog):
    rng = np.random.default_rng(0)
    units = np.repeat(np.arange(40), 5)
    values = (rng.random(40)[units] + rng.random(200)) / 2
    clustered = sm.OLS(values, np.ones(200)).fit(cov_type="cluster", cov_kwds={"groups": units})
    assert intervals(catalog, values[None], units)[0]["variance"] == pytest.approx(clustered.bse[0] ** 2)
    assert intervals(catalog, values[None], np.arange(200))[0]["variance"] == pytest.approx(
        stats.sem(values) ** 2
    )


@pytest.mark.parametrize(
    ("sizes", "conditions", "skill", "macro"),
    [
        ([1] * 30, 10, (1, 1), False),
        ([1] * 100, 1, (3, 2), False),
        ([1] * 100, 5, (2.7, 0.3), False),
        ([1] * 400, 10, (1, 3), False),
        ([6] * 25, 5, (2, 2), False),
        ([1] * 60 + [10] * 12, 5, (2, 1), False),
        ([1] * 120, 5, (1, 1), True),
    ],
)
def test_intervals_cover_93_to_97_percent(catalog, sizes, conditions, skill, macro):
    rng, trials = np.random.default_rng(1), 2000
    units = np.repeat(np.arange(len(sizes)), sizes)
    chance = rng.beta(*skill, size=(trials, len(sizes)))[:, units]
    values = rng.binomial(conditions, chance) / conditions
    strata = np.digitize(units, [10, 40]) if macro else None
    truth = skill[0] / sum(skill)
    covered = np.mean(
        [row["low"] <= truth <= row["high"] for row in intervals(catalog, values, units, strata)]
    )
    assert 0.93 <= covered <= 0.97


@pytest.mark.parametrize(("small", "large"), [(0.5, 0.5), (0.8, 0.95), (0.85, 0.5), (0.1, 0.3)])
@pytest.mark.parametrize("conditions", [1, 10])
def test_a_dataset_of_8_beside_one_of_100_is_covered(catalog, small, large, conditions):
    rng, strata = np.random.default_rng(7), np.repeat([0, 1], [8, 100])
    means = np.array([small, large])[strata]
    values = rng.binomial(conditions, rng.beta(means, 1 - means, (500, 108))) / conditions
    found = intervals(catalog, values, np.arange(108), strata)
    assert np.mean([row["low"] <= (small + large) / 2 <= row["high"] for row in found]) >= 0.93
    plain = 2 * 1.96 * values.mean(axis=1, where=strata == 0).std() / 2
    assert np.mean([row["high"] - row["low"] for row in found]) < 2 * plain


def test_the_overall_interval_is_the_same_for_a_small_dataset_and_a_small_category(scored):
    right = np.random.default_rng(12).random((108, 1)) < np.repeat([1, 0.9], [8, 100])[:, None]
    by_dataset, by_category = (
        scored([{**row, column: str(row["item"] < 8)} for row in rows_of(right)], average="macro").overall[0]
        for column in ("dataset", "category")
    )
    assert by_dataset.accuracy_low < 0.8
    assert by_category.accuracy_low == pytest.approx(by_dataset.accuracy_low)


def test_clusters_widen_both_intervals(scored):
    clusters = np.repeat(np.arange(20), 8)
    right = np.random.default_rng(2).random((20, 4))[clusters] < 0.7
    apart, together = scored(rows_of(right, "apart") + rows_of(right, "together", clusters)).results
    assert together.accuracy_high - together.accuracy_low > 2.5 * (apart.accuracy_high - apart.accuracy_low)
    assert together.cr_high - together.cr_low > 2.5 * (apart.cr_high - apart.cr_low)


@pytest.mark.parametrize(("items", "answers"), [(1, "BB"), (3, "BB"), (3, "BC"), (50, "BB"), (50, "CC")])
def test_equal_values_give_an_interval_with_width(scored, items, answers):
    [result] = scored([row for item in range(items) for row in prompt_rows(answers, item)]).results
    assert result.accuracy_high - result.accuracy_low > 0.05
    assert result.cr_high - result.cr_low > 0.05


@pytest.mark.parametrize(("k", "d2"), [(4, 2.059), (5, 2.326), (10, 3.078)])
def test_the_test_is_cochrans_q_and_noise_follows_its_formula(scored, k, d2):
    right = np.random.default_rng(k).random((60, k)) < np.linspace(0.4, 0.6, k)
    [result] = scored(rows_of(right)).results
    disagreement = np.mean([right[:, a] != right[:, b] for a in range(k) for b in range(a)])
    assert result.variant_effect_p == pytest.approx(cochrans_q(right).pvalue, rel=1e-6)
    assert result.noise_range == pytest.approx(d2 * np.sqrt(disagreement / 120), rel=1e-3)


def test_with_no_effect_the_range_is_noise_and_the_test_rejects_five_percent(scored):
    rng = np.random.default_rng(3)
    runs = [rng.random((50, 5)) < rng.beta(1, 1, (50, 1)) for _ in range(600)]
    results = scored([row for run, right in enumerate(runs) for row in rows_of(right, run)]).results
    observed = np.mean([result.accuracy_range for result in results])
    assert np.mean([result.noise_range for result in results]) == pytest.approx(observed, rel=0.1)
    assert 0.03 <= np.mean([result.variant_effect_p < 0.05 for result in results]) <= 0.07


def uneven_run(rng, run, pull_to_a=0.0):
    rows = []
    for item in range(36):
        chance, size = rng.beta(2, 2), (3, 3, 6)[item % 3]

        def pick(shown, chance=chance):
            right = "Madrid" if rng.random() < chance else "Paris"
            return "A" if rng.random() < pull_to_a else LETTERS[shown.index(right)]

        rows += order_rows(pick, item, CITIES[:size], run=run)
    return rows


def test_the_permutation_test_rejects_five_percent_where_slots_differ(scored):
    rng = np.random.default_rng(4)
    results = scored([row for run in range(400) for row in uneven_run(rng, run)]).results
    assert 0.025 <= np.mean([result.variant_effect_p < 0.05 for result in results]) <= 0.075


def test_the_permutation_test_finds_a_lean_to_one_slot(scored):
    assert (
        scored(uneven_run(np.random.default_rng(5), "run", pull_to_a=0.7)).results[0].variant_effect_p < 0.01
    )


def called_real(results):
    return np.mean([result.variant_effect_p < 0.05 for result in results])


def range_over_noise(results):
    return sum(result.accuracy_range for result in results) / sum(result.noise_range for result in results)


@pytest.fixture
def simulated(tmp_path):
    """Score an array of runs by items by conditions, whose other columns are SQL over `item` and `n`."""

    def run(right, columns):
        runs, item, n = np.indices(right.shape).reshape(3, -1)
        connection = duckdb.connect()
        connection.register("drawn", {"run": runs, "item": item, "n": n, "ok": right.ravel()})
        connection.sql(
            f"select run, item, 'mcq' as kind, 'A' as gold, if(ok, 'A', 'B') as response, "
            f"{columns} from drawn"
        ).write_csv(str(tmp_path / "rows.csv"))
        with Session(tmp_path / "rows.csv", parser="strict") as session:
            return session.results()

    return run


def test_a_prompts_luck_with_a_passage_is_noise(simulated):
    rng = np.random.default_rng(8)
    right = rng.normal(size=(300, 100, 5)) < rng.normal(size=(300, 20, 5)).repeat(5, axis=1)
    results = simulated(right, "n as variant, item // 5 as cluster")
    assert 0.02 <= called_real(results) <= 0.08
    assert range_over_noise(results) == pytest.approx(1, abs=0.1)


def test_a_prompts_luck_with_an_item_is_noise_across_its_seeds(simulated):
    rng = np.random.default_rng(9)
    right = rng.normal(size=(200, 40, 9)) < rng.normal(0, 2, size=(200, 40, 3)).repeat(3, axis=2)
    assert 0.02 <= called_real(simulated(right, "n // 3 as variant, n % 3 as seed")) <= 0.08


@pytest.mark.parametrize(
    "columns", ["n as variant, item // 5 as cluster", "n // 2 as variant, n % 2 as seed"]
)
def test_a_worse_prompt_is_still_found_among_passages_or_seeds(simulated, columns):
    right = np.random.default_rng(10).random((20, 100, 4)) < [0.4, 0.4, 0.7, 0.7]
    assert called_real(simulated(right, columns)) >= 0.9


@pytest.mark.parametrize("passage", [1, 3])
def test_being_right_only_in_the_original_order_gives_the_range_of_chance(scored, passage):
    rng, rows = np.random.default_rng(11), []
    for run in range(100):
        for item in range(60):
            if item % passage == 0:
                options = CITIES[: rng.choice([3, 3, 4, 6])]
                gold = rng.integers(len(options))

            def pick(shown, options=options, gold=gold):
                return LETTERS[gold] if shown == options else None

            rows += order_rows(pick, item, options, gold, run=run, cluster=item // passage)
    results = scored(rows).results
    assert range_over_noise(results) == pytest.approx(1, abs=0.15)
    assert called_real(results) <= 0.09


def test_an_id_in_two_datasets_is_two_items_overall(scored):
    right = np.random.default_rng(6).random((30, 4)) < np.linspace(0, 1, 30)[:, None]
    rows = [{**row, "dataset": dataset} for dataset in "xy" for row in rows_of(right)]
    renamed = [{**row, "item": f"{row['dataset']}{row['item']}"} for row in rows]
    assert scored(rows).overall == scored(renamed).overall


def test_the_noise_range_of_few_items_is_at_most_one(scored):
    assert scored(rows_of([[True, False] * 7])).results[0].noise_range == 1
