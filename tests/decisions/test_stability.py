import csv
import io
import itertools
import json
import random
import statistics
from collections import Counter

import pytest

from steady_eval.score import Session
from support.rows import CITIES, LETTERS, order_rows, prompt_rows, write_archive


@pytest.fixture
def details(saved):
    def run(rows, parser="strict", **options):
        with Session(saved("rows", rows), parser=parser) as session:
            return session.stability(**options)

    return run


def test_each_pattern_and_vote(details):
    cases = {  # gold is B
        "BBBB": ("always_right", 1),
        "CCCC": ("same_wrong", 0),
        "CCCD": ("switching", 0),
        "CCC-": ("switching", 0),
        "----": ("switching", 0),
        "B---": ("flipping", 1),
        "BCCD": ("flipping", 0),
        "BBCC": ("flipping", 1 / 2),
        "CCBB": ("flipping", 1 / 2),
        "ABC-": ("flipping", 1 / 3),
    }
    rows = [row for case in cases for row in prompt_rows([None if a == "-" else a for a in case], run=case)]
    found = {each.run: each for each in details(rows)}
    for case, (pattern, vote) in cases.items():
        assert (getattr(found[case], pattern), found[case].majority_vote) == (1, pytest.approx(vote)), case
        assert found[case].never_answered == (case == "----")
    assert found["----"].unstable_items == found["CCCC"].unstable_items == []


def test_pass_rates_are_the_shares_of_all_sets_of_k_samples(details, steady, saved):
    items = ["BBBBB", "BCBCB", "CCCCB", "CCCCC", "BB-BB"]
    rows = [
        {**row, "arm": "seed", "variant": "default", "seed": seed}
        for item in items
        for seed, row in enumerate(prompt_rows([None if a == "-" else a for a in item], item))
    ]
    prompts, seeds = details(rows + prompt_rows("BC"))
    assert (prompts.pass_rates, [rate.k for rate in seeds.pass_rates]) == ([], [1, 2, 3, 4, 5])
    for rate in seeds.pass_rates:
        sets = [drawn for item in items for drawn in itertools.combinations(item, rate.k)]
        assert rate.pass_at_k == pytest.approx(statistics.mean("B" in drawn for drawn in sets))
        assert rate.pass_hat_k == pytest.approx(statistics.mean(set(drawn) == {"B"} for drawn in sets))
    text = steady("score", saved("rows", rows), "--parser", "strict", "--details").stdout
    assert ["5", "80.0", "20.0"] in [line.split() for line in text.splitlines()]


def test_equal_math_answers_pool_their_votes(details):
    def item(run, answers):
        common = {"run": run, "item": "q", "kind": "math", "gold": "0.5"}
        return [{**common, "seed": n, "response": f"\\boxed{{{a}}}"} for n, a in enumerate(answers)]

    rows = item("pooled", ["0.5", "\\frac{1}{2}", "\\frac{2}{4}", "3", "3"])
    rows += item("tied", ["0.5", "\\frac{1}{2}", "3", "3", "4"])
    rows += item("wrong", ["0.25", "\\frac{1}{4}"])
    pooled, tied, wrong = details(rows)
    assert (pooled.majority_vote, tied.majority_vote, wrong.same_wrong) == (1, 0.5, 1)


def test_position_bias_of_a_model_that_always_says_a(details):
    rows = [row for n in range(3) for row in order_rows(lambda shown: "A", item=f"q{n}", gold=n)]
    rows += order_rows(lambda shown: LETTERS[shown.index("Madrid")], item="short", options=CITIES[:2])
    [found] = details(rows)
    four, two = found.position_bias
    assert (four.options, four.items, two.options, two.items) == (4, 3, 2, 1)
    assert [(slot.accuracy, slot.pick_share) for slot in four.slots] == [(1, 1), (0, 0), (0, 0), (0, 0)]
    assert (four.rstd, two.rstd) == (pytest.approx(statistics.pstdev([1, 0, 0, 0])), 0)


def test_what_needs_answers_is_null_with_verdicts_alone(details):
    rows = [{**row, "logged_correct": n == 0} for n, row in enumerate(prompt_rows("BC"))]
    rows += prompt_rows("CC", item="other", logged_correct=False)
    [found] = details(rows, parser="logged")
    assert (found.worst_case, found.best_case, found.flipping) == (0, 0.5, 0.5)
    assert (found.same_wrong, found.switching, found.majority_vote, found.never_answered) == (None,) * 4


def test_one_condition_has_position_bias_alone(details):
    [found] = details(prompt_rows("B") + prompt_rows("B", item="other", gold="A"))
    assert (found.worst_case, found.majority_vote, found.position_bias[0].rstd) == (None, None, 0.5)


def random_items(rng):
    """(rows, choices) for each item of an order arm; the gold option is Madrid."""
    for n in range(rng.randint(5, 25)):
        options, liked = CITIES[: rng.choice([3, 4, 4])], rng.sample(CITIES[:3], rng.randint(1, 3))
        choices = []

        def pick(shown, liked=liked, choices=choices):
            choices.append(None if rng.random() < 0.1 else rng.choice(liked))
            return choices[-1] and LETTERS[shown.index(choices[-1])]

        yield order_rows(pick, item=f"q{n}", options=options, category=rng.choice("xyz")), choices


def naive_figures(choices):
    right = [choice == "Madrid" for choice in choices]
    votes = Counter(filter(None, choices))
    winners = [choice for choice, count in votes.items() if count == max(votes.values())]
    same = len(set(choices)) == 1 and choices[0] is not None
    return {
        "worst_case": all(right),
        "best_case": any(right),
        "flipping": any(right) and not all(right),
        "same_wrong": same and not any(right),
        "switching": not same and not any(right),
        "majority_vote": ("Madrid" in winners) / max(len(winners), 1),
    }


@pytest.mark.parametrize("average", ["micro", "macro"])
def test_random_runs_match_a_naive_count(details, average):
    runs = {f"{seed:02}": list(random_items(random.Random(seed))) for seed in range(30)}
    rows = [{**row, "run": run} for run, items in runs.items() for asked, _ in items for row in asked]
    for found, items in zip(details(rows, average=average), runs.values(), strict=True):
        strata = {}
        for asked, choices in items:
            strata.setdefault(average == "macro" and asked[0]["category"], []).append(naive_figures(choices))
        for key in naive_figures([None]):
            means = [statistics.mean(item[key] for item in stratum) for stratum in strata.values()]
            assert getattr(found, key) == pytest.approx(statistics.mean(means)), key
        for bias in found.position_bias:
            alike = [(asked, choices) for asked, choices in items if len(choices) == bias.options]
            recalls = [statistics.mean(c[n] == "Madrid" for _, c in alike) for n in range(bias.options)]
            picks = [
                row["response"][-2] for asked, _ in alike for row in asked if "answer" in row["response"]
            ]
            assert bias.rstd == pytest.approx(statistics.pstdev(recalls))
            assert [s.pick_share for s in bias.slots] == [
                picks.count(s.letter) / len(picks) for s in bias.slots
            ]
        changes = [
            statistics.mean(x != y for n, x in enumerate(choices) for y in choices[:n])
            for _, choices in items
        ]
        expected = sorted(filter(None, changes), reverse=True)[:10]
        assert [item.changes for item in found.unstable_items] == pytest.approx(expected)
        assert [each.cr for each in found.categories] == sorted(each.cr for each in found.categories)


def overall_of(steady, path, *options):
    document = json.loads(steady("score", path, "--parser", "strict", "--format", "json", *options).stdout)
    return document["overall"]


def test_overall_weighs_datasets_equally_and_leaves_out_harder_arms(steady, saved):
    rows = [row for n in range(9) for row in prompt_rows("BB", item=f"q{n}", dataset="large")]
    rows += prompt_rows("BC", dataset="large", arm="seed") + prompt_rows("CC", dataset="large", arm="typos")
    rows += prompt_rows("CC", dataset="small", arm="mine")
    path = saved("rows", rows)
    [overall] = overall_of(steady, path)
    assert (overall["accuracy"], overall["cr"]) == ((0.75 + 0) / 2, (0.5 + 1) / 2)
    assert overall["accuracy_low"] < overall["accuracy"] < overall["accuracy_high"]
    assert overall["left_out"] == [{"dataset": "large", "arm": "typos"}]
    assert overall_of(steady, path, "--by", "category") == [overall]
    table = steady("score", path, "--parser", "strict").stdout
    assert "Weighting: each dataset equally" in table
    assert "Arms left out: typos" in table


def test_overall_of_a_reliability_run_is_its_clean_arm(steady, saved):
    rows = prompt_rows("B", arm="clean") + prompt_rows("C", arm="adversarial")
    assert overall_of(steady, saved("rows", rows))[0]["accuracy"] == 1


def test_overall_is_null_where_a_part_is(steady, saved):
    rows = prompt_rows("BB", dataset="two") + prompt_rows("C", dataset="one")
    [overall] = overall_of(steady, saved("rows", rows))
    assert (overall["accuracy"], overall["cr"], overall["cr_low"]) == (0.5, None, None)


@pytest.mark.parametrize("average", ["micro", "macro"])
def test_overall_of_one_arm_is_that_arm(saved, average):
    rows = [row for asked, _ in random_items(random.Random(1)) for row in asked]
    with Session(saved("rows", rows), parser="strict") as session:
        scores = session.scores(average=average)
    keys = ["accuracy", "cr", "cr_low", "cr_high"] + ["accuracy_low", "accuracy_high"] * (average == "micro")
    [result], [overall] = scores.results, scores.overall
    assert [getattr(overall, key) for key in keys] == pytest.approx([getattr(result, key) for key in keys])


def test_details_in_every_format(steady, tmp_path):
    write_archive(tmp_path / "run", sizes=[10] * 3)
    command = ("score", tmp_path / "run", "--parser", "strict")
    assert "details" not in json.loads(steady(*command, "--format", "json").stdout)
    document = json.loads(steady(*command, "--details", "--format", "json").stdout)
    assert [each["flipping"] for each in document["details"]] == [0, 1, 0]
    records = csv.DictReader(io.StringIO(steady(*command, "--details", "--format", "csv").stdout))
    assert [(r["arm"], r["worst_case"], r["overall_accuracy"]) for r in records] == [
        ("prompt", "1.0", "0.7"),
        ("order", "0.0", "0.7"),
        ("seed", "1.0", "0.7"),
    ]
    table = steady(*command, "--details").stdout
    assert "position bias, on the 3 items with 10 options" in table
    assert max(map(len, table.splitlines())) <= 80
    assert "| order: right | 100.0 | 0.0 |" in steady(*command, "--details", "--format", "markdown").stdout
