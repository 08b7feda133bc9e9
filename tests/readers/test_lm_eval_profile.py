"""`--profile lm-eval` against every generative multiple-choice figure that lm-eval 0.4.13 reported."""

import json
import re
from functools import cache

import pytest

TOLERANCE = 1e-4
SCORE_TASK = re.compile(r"(?:score_)?(prompt|option_order|non_greedy)_robustness_(agieval|mmlu_pro)_?(.*)")
ARMS = {"prompt": "prompt", "option_order": "order", "non_greedy": "seed"}


@pytest.fixture(scope="module")
def archive(shared):
    return shared / "data" / "archives" / "lm_eval_score"


@pytest.fixture(scope="module")
def scored(steady):
    """The results for a folder, by dataset, arm and category."""

    @cache
    def score(folder, *flags):
        printed = steady("score", folder, "--profile", "lm-eval", "--format", "json", *flags).stdout
        return {(r["dataset"], r["arm"], r.get("category")): r for r in json.loads(printed)["results"]}

    return score


def reported_figures(path):
    """(dataset, arm, subset), the metric, the invocation's seed and the value of each figure in a file."""
    document = json.loads(path.read_text())
    seed = document.get("config", {}).get("random_seed")
    for task, figures in document["results"].items():
        if match := SCORE_TASK.fullmatch(task):
            for key, value in figures.items():
                if key.endswith(",none") and "_stderr" not in key:
                    yield (match[2], ARMS[match[1]], match[3] or None), key.removesuffix(",none"), seed, value


def our_figure(result, metric, seed):
    if metric.endswith("consistency_rate"):
        return result["cr"]
    accuracies = {
        (variant["variant"], variant["seed"]): variant["accuracy"] for variant in result["variants"]
    }
    if metric.startswith("non_greedy"):
        return accuracies["default", seed]
    if metric.startswith("seed_"):
        return accuracies["default", int(metric.split("_")[1])]
    return accuracies[metric[-1] if metric.startswith("per_option") else metric.split("_")[0], 0]


def compare(paths, results_for):
    """How many figures were compared, and those that differ."""
    count, differing = 0, []
    for path in paths:
        for key, metric, seed, theirs in reported_figures(path):
            ours = our_figure(results_for(key)[key], metric, seed)
            count += 1
            if ours != pytest.approx(theirs, abs=TOLERANCE):
                differing.append((path.name, key, metric, theirs, ours))
    return count, differing


# Real: 11 prompt and 5 order figures, and 5 seeds. Replay: AGIEval's 7 tasks and their group with
# 11 + 5 + 5 figures each, and MMLU-Pro's 11 + 11 + 5.
@pytest.mark.parametrize(("folder", "figures"), [("real", 21), ("replay", 8 * 21 + 27)])
def test_tasks_and_groups(archive, scored, folder, figures):
    def results_for(key):
        return scored(archive / folder, "--by", "category") if key[2] else scored(archive / folder)

    assert compare((archive / folder).rglob("results_*.json"), results_for) == (figures, [])


@pytest.mark.parametrize(("folder", "figures"), [("real", 6), ("replay", 12)])
def test_seed_summarizer(archive, scored, folder, figures):
    seeds = archive / folder / "non_greedy"
    summaries = seeds.glob("*_results_*.json")
    assert compare(summaries, lambda _: scored(seeds, "--average", "micro")) == (figures, [])


def test_without_the_profile_a_different_cr_is_pointed_out(archive, steady):
    document = json.loads(steady("score", archive / "real" / "option_order", "--format", "json").stdout)
    assert document["results"][0]["cr"] < 1
    assert any("lm-eval logged 1.0000" in warning for warning in document["warnings"])


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("lm_eval_score/real/multiple_choice", {("aqua_rat", "acc"): 0.25, ("aqua_rat", "acc_norm"): 0.25}),
        (
            "lm_eval_other/mmlu_vicuna_old_format",
            {("abstract_algebra", "acc"): 0.36, ("anatomy", "acc"): 71 / 135},
        ),
        ("lm_eval_other/winogrande_loglikelihood", {(None, "acc"): 0.7}),
    ],
)
def test_log_likelihood_tasks_need_no_profile(archive, steady, folder, expected):
    by_category = ("--by", "category") if next(iter(expected))[0] else ()
    printed = steady("score", archive.parent / folder, *by_category, "--format", "json").stdout
    accuracies = {
        (result.get("category"), variant["variant"]): variant["accuracy"]
        for result in json.loads(printed)["results"]
        for variant in result["variants"]
    }
    assert accuracies == pytest.approx(expected)
