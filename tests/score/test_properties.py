"""The SQL against a naive computation from the definitions, on seeded random runs."""

import itertools
import random
from collections import defaultdict
from statistics import mean

import pytest

from support.rows import CITIES, LETTERS, says, swapped

RUNS = 25


def random_run(rng, run):
    rows = []
    for number in range(rng.randint(2, 12)):
        size = 6 if number == 0 else rng.randint(3, 6)
        options = rng.sample(CITIES, size)
        gold = rng.randrange(size)
        if rng.random() < 0.2:
            options[rng.randrange(size)] = options[rng.randrange(size)]
        item = {"run": run, "item": f"i{number}", "kind": "mcq", "category": rng.choice("xyz")}
        conditions = [("prompt", str(n), 0, gold) for n in range(4)] + [
            ("seed", "s", n, gold) for n in (1, 2, 3)
        ]
        conditions += [("order", LETTERS[slot], 0, slot) for slot in range(size)]
        greedy = {}
        for arm, variant, seed, slot in conditions:
            if number and rng.random() < 0.02:
                continue
            letter = rng.choice([None, LETTERS[slot], *LETTERS[:size]])
            if arm == "order":  # greedy, so an order that twin options repeat gets the same answer
                letter = greedy.setdefault(tuple(swapped(options, gold, slot)), letter)
            shown = {"options": swapped(options, gold, slot), "gold": LETTERS[slot], "letter": letter}
            key = {"arm": arm, "variant": variant, "seed": seed}
            rows.append({**item, **key, **shown, "response": says(letter)})
    return rows


def choice(row):
    return row["letter"] and row["options"][LETTERS.index(row["letter"])]


def is_right(row):
    return choice(row) == row["options"][LETTERS.index(row["gold"])]


def agreement(answers):
    pairs = list(itertools.combinations(answers, 2))
    return mean(a is not None and a == b for a, b in pairs) if pairs else None


def mean_of_known(values):
    known = [value for value in values if value is not None]
    return mean(known) if known else None


def naive(rows, macro):
    items = defaultdict(dict)
    for row in rows:
        items[row["item"]][row["variant"], row["seed"]] = row
    conditions = sorted({key for item in items.values() for key in item})
    grid, answers, missing = defaultdict(list), [], 0
    for item in items.values():
        first = next(iter(item.values()))
        is_order = first["arm"] == "order"
        expected = conditions[: len(first["options"])] if is_order else conditions
        missing += len(expected) - len(item)
        if len(item) == len(expected):
            own = mean(map(is_right, item.values()))
            grid[first["category"] if macro else ""].append(
                [is_right(item[c]) if c in item else own for c in conditions]
            )
        distinct = {tuple(item[c]["options"]) if is_order else c: item[c] for c in sorted(item, reverse=True)}
        answers.append([choice(row) for row in distinct.values()])
    accuracies = [
        mean(mean(cells[n] for cells in group) for group in grid.values()) for n in range(len(conditions))
    ]
    return accuracies, {
        "items": sum(map(len, grid.values())),
        "generations": len(rows),
        "missing": missing,
        "accuracy": mean(accuracies),
        "accuracy_min": min(accuracies),
        "accuracy_max": max(accuracies),
        "accuracy_range": max(accuracies) - min(accuracies),
        "cr": mean_of_known(map(agreement, answers)),
        "cr_parsed": mean_of_known(agreement([a for a in item if a]) for item in answers),
        "unparsed": mean(row["letter"] is None for row in rows),
    }


def random_runs(seed):
    rng = random.Random(seed)
    return [row for run in range(RUNS) for row in random_run(rng, f"run{run}")]


@pytest.mark.parametrize("average", ["micro", "macro"])
@pytest.mark.parametrize("seed", range(2))
def test_sql_agrees_with_the_definitions(scored, either_reader, seed, average):
    rows = random_runs(seed)
    results = scored(rows, average=average).results
    assert len(results) == 3 * RUNS
    for result in results:
        own = [row for row in rows if (row["run"], row["arm"]) == (result.run, result.arm)]
        accuracies, figures = naive(own, average == "macro")
        assert {name: getattr(result, name) for name in figures} == pytest.approx(figures), result
        assert [variant.accuracy for variant in result.variants] == pytest.approx(accuracies)
        assert 0 <= result.accuracy_low <= result.accuracy <= result.accuracy_high <= 1


def test_no_figure_depends_on_row_order(scored):
    rows = random_runs(2)
    assert scored(random.Random(0).sample(rows, len(rows))).results == scored(rows).results


def test_cr_does_not_depend_on_how_options_are_labelled(scored):
    rows, relabelled = random_runs(3), []
    for row in rows:
        size = len(row["options"])
        places = random.Random(row["run"] + row["item"]).sample(range(size), size)
        moved = {LETTERS[old]: LETTERS[new] for new, old in enumerate(places)}
        options = [row["options"][old] for old in places]
        response = says(moved.get(row["letter"]))
        relabelled.append({**row, "options": options, "gold": moved[row["gold"]], "response": response})
    assert [(r.cr, r.cr_parsed) for r in scored(relabelled).results] == [
        (r.cr, r.cr_parsed) for r in scored(rows).results
    ]
