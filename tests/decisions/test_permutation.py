import itertools

import pytest

from steady_eval.score import score
from support.rows import CITIES, LETTERS, order_rows


def statistic(items):
    total = 0
    for slot in range(4):
        held = [(marks[slot], sum(marks) / len(marks)) for marks in items if slot < len(marks)]
        total += sum(mark - mean for mark, mean in held) ** 2 / sum(mean * (1 - mean) for _, mean in held)
    return total


def test_the_p_value_is_that_of_every_arrangement_counted(saved):
    items = [(1, 0), (1, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (1, 0, 0, 0), (1, 0, 1, 0), (1, 1, 1, 1)]
    rows = []
    for n, marks in enumerate(items):

        def pick(shown, marks=marks):
            return LETTERS[shown.index("Madrid" if marks[shown.index("Madrid")] else "Paris")]

        rows += order_rows(pick, f"q{n}", CITIES[: len(marks)])
    arrangements = itertools.product(*(set(itertools.permutations(marks)) for marks in items))
    as_extreme = [statistic(each) >= statistic(items) - 1e-9 for each in arrangements]
    [result] = score(saved("rows", rows), parser="strict").results
    assert result.variant_effect_p == pytest.approx(sum(as_extreme) / len(as_extreme), abs=0.012)
