"""What `steady gate` decides and spends on simulated builds, for a full SCORE run at a tolerance of a point.

    python benchmarks/gate_simulation.py [--trials 500]

Each item has its own chance of a right answer and a favourite wrong one. A build answers some rows afresh,
which changes neither accuracy nor CR on average, and may then lose right answers. Each trial draws new
items, and runs the gate's own rule on them. Exits with 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from dataclasses import dataclass

import numpy as np

from steady_eval.gate.looks import Rule
from steady_eval.gate.sample import Pool
from steady_eval.generate.datasets.items import Item
from steady_eval.generate.datasets.selection import sample
from steady_eval.score.decide.verdict import Limits

TOLERANCE = 0.01
# The sizes of each dataset's categories, and an item's rows in each arm: 420,260 rows in all.
MMLU_PRO = [381, 410, 499, 717, 789, 798, 818, 844, 924, 969, 1101, 1132, 1299, 1351]
DATASETS = {
    "mmlu_pro": (MMLU_PRO, {"prompt": 10, "order": 10, "seed": 5}),
    "agieval": ([206, 220, 230, 254, 269, 510, 651], {"prompt": 10, "order": 4, "seed": 5}),
    "math": ([474, 479, 540, 546, 871, 903, 1187], {"prompt": 10, "seed": 5}),
}
ACCURACY = 0.55  # an item's chance is Beta(0.55, 0.45), so a fresh answer flips a row 24.75% of the time
AGAIN = ACCURACY * (1 - ACCURACY)


@dataclass(frozen=True)
class Build:
    name: str
    flips: float = 0.07  # the share of rows, before any loss
    loss: float = 0  # of accuracy
    together: bool = False  # whole items flip, or are lost, in place of single rows
    broken: int | None = None  # the category of MMLU-Pro, by size, in which every answer is wrong
    wanted: str | None = None  # the verdict of 99 trials in 100
    most_rows: float = 1


BUILDS = [
    Build("Equal, 7% of rows flip", wanted="pass", most_rows=0.06),
    Build("Equal, 22% flip", flips=0.22, wanted="pass", most_rows=0.13),
    Build("Three points worse", loss=0.03, wanted="fail", most_rows=0.05),
    Build("At the limit", loss=TOLERANCE),
    Build("Equal, 7% flip in whole items", together=True),
    Build("Three points worse in whole items", loss=0.03, together=True),
    Build("At the limit, in whole items and with no other flip", flips=0, loss=TOLERANCE, together=True),
    Build("Always wrong in MMLU-Pro's largest category", broken=13),
    Build("Always wrong in its smallest", broken=0),
]


def pool_of(name: str) -> Pool:
    sizes, arms = DATASETS[name]
    items = [
        Item(name, f"{category}/{number}", "mcq", "", "A", category=str(category))
        for category, size in enumerate(sizes)
        for number in range(size)
    ]
    order, rows = sample(items, None), np.full(len(items), sum(arms.values()))
    ids, categories = [each.item for each in order], [each.category for each in order]
    return Pool(name, dict.fromkeys(arms, True), ids, categories, np.arange(len(items)), rows)


def answers(rng: np.random.Generator, chance: np.ndarray, rows: int) -> np.ndarray:
    """A row for each item. 0 is the right answer, and 1 the favourite wrong one."""
    shape = len(chance), rows
    return np.where(rng.random(shape) < chance, 0, rng.choice([1, 2, 3], shape, p=[0.7, 0.2, 0.1]))


def figures(given: np.ndarray) -> np.ndarray:
    """Each item's accuracy and CR."""
    votes, rows = np.stack([(given == answer).sum(axis=1) for answer in range(4)]), given.shape[1]
    return np.stack([votes[0] / rows, (votes * (votes - 1)).sum(axis=0) / (rows * (rows - 1))])


def population(rng: np.random.Generator, arms: dict[str, int], build: Build, size: int) -> np.ndarray:
    """By figure, arm and item: the baseline's accuracy and CR, their changes, and a broken build's."""
    chance, other = rng.beta(ACCURACY, 1 - ACCURACY, (2, size, 1))
    lots, columns = rng.random((2, size, 1)), []
    for rows in arms.values():
        old, wrong = answers(rng, chance, rows), answers(rng, chance * 0, rows)
        if build.together:
            (first, second), fresh, rate = lots, answers(rng, other, rows), 2 * AGAIN
        else:
            (first, second), fresh, rate = rng.random((2, size, rows)), answers(rng, chance, rows), AGAIN
        equal = np.where(first < build.flips / rate, fresh, old)
        new = np.where((second < build.loss / ACCURACY) & (equal == 0), wrong, equal)
        before, after = figures(old), figures(new)
        if build.loss == TOLERANCE:
            after[1] = figures(equal)[1]  # the hardest case: CR gives no warning
        columns.append([*before, *(after - before), *(figures(wrong) - before)])
    values = np.stack(columns, axis=1)
    values[2] -= values[2].mean() + build.loss  # exactly, not only on average
    return values


def simulate(build: Build, trials: int, size: int = 100_000) -> tuple[Counter[str], float]:
    """How often each verdict came, and the mean share of rows."""
    rng, pools = np.random.default_rng(0), [pool_of(name) for name in DATASETS]
    populations = [population(rng, arms, build, size) for _, arms in DATASETS.values()]
    broken = [np.array(pool.categories) == str(build.broken if pool is pools[0] else None) for pool in pools]
    rule, verdicts, shares = Rule(pools, Limits(TOLERANCE)), Counter[str](), []
    for _ in range(trials):
        picks = [rng.integers(size, size=len(pool.items)) for pool in pools]

        def measure(sizes, picks=picks):
            values = []
            for everything, pick, is_broken, count in zip(populations, picks, broken, sizes, strict=True):
                drawn = everything.take(pick[:count], axis=2)
                accuracy, cr = np.where(is_broken[:count], drawn[4:], drawn[2:4])
                values.append(
                    {"baseline_accuracy": drawn[0], "baseline_cr": drawn[1], "accuracy": accuracy, "cr": cr}
                )
            return values, []

        verdict = rule.decide("baseline", "build", measure, lambda _: None)
        verdicts[verdict.verdict] += 1
        verdicts["named"] += any(
            each.fell and (each.dataset, each.category) == ("mmlu_pro", str(build.broken))
            for each in verdict.categories
        )
        shares.append(verdict.rows_used / verdict.rows_total)
    return verdicts, float(np.mean(shares))


def meets_target(build: Build, verdicts: Counter[str], share: float, trials: int) -> bool:
    if build.loss == TOLERANCE:
        return verdicts["pass"] <= 0.05 * trials
    return build.wanted is None or (verdicts[build.wanted] >= 0.99 * trials and share <= build.most_rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trials", type=int, default=500)
    trials, missed = parser.parse_args().trials, []
    print("| The build | Pass | Fail | Undecided | Mean share of rows |\n| --- | ---: | ---: | ---: | ---: |")
    for build in BUILDS:
        verdicts, share = simulate(build, trials)
        cells = [f"{verdicts[name] / trials:.1%}" for name in ("pass", "fail", "undecided")]
        named = "" if build.broken is None else f" (named in {verdicts['named'] / trials:.0%})"
        print(f"| {build.name}{named} | {' | '.join(cells)} | {share:.1%} |", flush=True)
        if not meets_target(build, verdicts, share, trials):
            missed.append(build.name)
    if missed:
        sys.exit(f"Targets missed: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()
