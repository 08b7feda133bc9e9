"""The looks and the estimates, on values that no model or parser made."""

from statistics import NormalDist

import numpy as np
import pytest

from steady_eval.common.errors import InputError
from steady_eval.gate.looks import Rule
from steady_eval.gate.sample import Pool
from steady_eval.score.decide.verdict import Limits


def pool(size, categories=None, units=None):
    units = np.arange(size) if units is None else units
    names = [str(n) for n in range(size)]
    return Pool("d", {"prompt": True}, names, categories or [None] * size, units, np.full(size, 10))


def decide(rule, *differences, **figures):
    values = [
        {
            name: np.array([each], float)
            for name, each in dict(figures, accuracy=d, baseline_accuracy=d * 0).items()
        }
        for d in differences
    ]
    return rule.decide("old", "new", lambda _: (values, []), lambda _: None)


def test_looks_double_and_end_with_everything():
    def schedule(*pools):
        return Rule(pools, Limits(0.01)).schedule()

    assert schedule(pool(50)) == [(50,)]
    assert schedule(pool(600)) == [(70,), (140,), (280,), (600,)]
    assert schedule(pool(100), pool(9000)) == [(70, 70), (100, 140), (100, 280), (100, 9000)]
    assert schedule(pool(600, [str(n % 150) for n in range(600)])) == [(150,), (280,), (600,)]


def test_the_interval_is_the_documented_one():
    signs = np.resize([0.5, -0.5], 4000)
    first = decide(Rule([pool(4000), pool(4000)], Limits(0.01)), signs, signs * 0).looks[0].criteria[0]
    error = (((0.25 * 70 / 69 + 2 / 140) + 2 / 140) / (4 * 70)) ** 0.5
    assert -first.low == first.high == pytest.approx(NormalDist().inv_cdf(1 - 0.05 / 7) * error, rel=0.015)


def test_a_sample_is_weighed_back_to_the_categories_sizes():
    categories = [f"small {n}" for n in range(50)] + ["large"] * 950
    lost = np.array([-1.0] * 50 + [0] * 950)
    for average, expected in (None, -0.05), ("macro", -50 / 51):
        looks = decide(Rule([pool(1000, categories)], Limits(0.05), average=average), lost).looks
        assert [look.criteria[0].difference for look in looks] == pytest.approx([expected] * len(looks))


def test_items_of_a_passage_count_as_one():
    signs = np.repeat(np.resize([1, -1], 12), 5)
    apart, together = (
        decide(Rule([pool(60, units=units)], Limits(0.01)), signs).criteria[0].high
        for units in (None, np.arange(60) // 5)
    )
    assert together > 2.2 * apart


def test_a_budget_stops_before_the_look_that_would_pass_it():
    same, pools = np.zeros(2000), [pool(2000)]
    short = decide(Rule(pools, Limits(0.01), budget=2799), same)
    assert (short.verdict, short.rows_used, short.rows_total) == ("undecided", 1400, 20_000)
    assert short.sentence.endswith("the next look needs --budget 2800.")
    assert decide(Rule(pools, Limits(0.01)), same).looks[:2] == short.looks
    with pytest.raises(InputError, match="the first look takes 700"):
        Rule(pools, Limits(0.01), budget=699)


def test_no_change_at_all_needs_every_item():
    same, rule = np.zeros(300), Rule([pool(300)], Limits(0.5, max_changed=0))
    assert (result := decide(rule, same, changed=same)).verdict == "pass"
    assert result.rows_used == result.rows_total
    assert decide(rule, same, changed=np.arange(300) == 299).verdict == "fail"


def test_a_build_at_the_limit_seldom_passes():
    """Rare losses of whole items are the hardest to see. benchmarks/gate_simulation.py has the full study."""
    rng, rule = np.random.default_rng(0), Rule([pool(1500)], Limits(0.02))
    verdicts = [decide(rule, -1.0 * (rng.random(1500) < 0.02)).verdict for _ in range(600)]
    assert verdicts.count("pass") <= 30
    assert verdicts.count("fail") <= 30
