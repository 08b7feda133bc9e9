import math

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.metrics import roc_auc_score

from steady_eval.score.crs import bootstrap
from support.reliability import likelihood_rows, stated_rows
from support.rows import prompt_rows


def verdicts(arm, marks, **extra):
    return stated_rows([(0.5, mark == "1") for mark in marks], arm=arm, **extra)


def variance_auroc(members):
    """`members` holds each member's rows, in the order of the items."""
    probabilities = softmax([[row["option_logprobs"] for row in rows] for rows in members], axis=2)
    answers, items = probabilities.mean(axis=0).argmax(axis=1), np.arange(len(members[0]))
    return roc_auc_score(answers != items % 4, probabilities[:, items, answers].var(axis=0))


def test_drops_are_paired_on_the_same_items(crs):
    rows = verdicts("clean", "11110000") + verdicts("typos", "1110") + verdicts("adversarial", "10000000")
    found = crs(rows)
    drops = [(p.arm, p.items, p.clean_accuracy, p.drop) for p in found.measures[0].perturbations]
    assert drops == [("typos", 4, 1, 0.25), ("adversarial", 8, 0.5, 0.375)]
    assert found.results[0].robustness == pytest.approx(1 - 0.3125 / 0.75)
    assert any("rests on typos and adversarial alone" in warning for warning in found.warnings)


def test_robustness_stays_within_bounds_and_needs_a_right_answer(crs):
    rows = verdicts("clean", "10", run="a") + verdicts("typos", "11", run="a")
    rows += verdicts("clean", "00", run="b") + verdicts("typos", "01", run="b")
    rows += verdicts("default", "11", run="c") + verdicts("typos", "01", run="c")
    rows += verdicts("paraphrase", "00", run="c")  # the others lack it, so it must not count against c
    assert [result.robustness for result in crs(rows).results] == [1, None, 0.5]


def test_likelihood_rows_are_not_paired_with_generated_ones(crs):
    typos = [row for row in likelihood_rows("m", items=1) if row["arm"] == "typos"]
    found = crs(typos + prompt_rows("A", item="q0000", gold="A", run="m", dataset="quiz"))
    assert found.results[0].robustness is None


def test_dropout_and_ensembles_agree_with_scikit_learn(crs):
    runs = {name: likelihood_rows(name, items=80, seed=seed, passes=3) for seed, name in enumerate("abc")}
    found = crs([row for rows in runs.values() for row in rows], ensembles=[["a", "b", "c"]])
    ensemble = variance_auroc([[row for row in rows if row["arm"] == "clean"] for rows in runs.values()])
    for entry in found.measures:
        dropout = variance_auroc([[row for row in runs[entry.run] if row["seed"] == n] for n in (1, 2, 3)])
        assert [d.auroc for d in entry.detections] == pytest.approx([dropout, ensemble])
        [result] = [result for result in found.results if result.run == entry.run]
        assert result.uncertainty == pytest.approx(max(0, 2 * max(dropout, ensemble) - 1))
        assert result.uncertainty_method == ("dropout" if dropout > ensemble else "ensemble")


def passes(items, **extra):
    """A dropout arm of short answers, from (probability in each pass, correct)."""
    return [
        {"item": str(item), "kind": "qa", "gold": "yes", "response": "yes" if correct else "no", **extra}
        | {"arm": "dropout", "seed": seed, "token_logprobs": [math.log(probability)] * 2}
        for item, (probabilities, correct) in enumerate(items)
        for seed, probability in enumerate(probabilities, 1)
    ]


def test_dropout_on_short_answers(crs):
    spread = [([0.5, 0.5], True), ([0.5, 0.7], True), ([0.5, 0.7], False), ([0.1, 0.9], False)]
    rows = passes([*spread, ([0.3], False)], run="fair")  # the last item lacks a pass
    rows += passes([(given, not correct) for given, correct in spread], run="inverted")
    rows += passes([(given, True) for given, _ in spread], run="never wrong")
    rows += passes([([given[1]] * 3, correct) for given, correct in spread], run="still")
    found = crs(rows)
    detections = [(d.items, d.auroc, d.identical) for entry in found.measures for d in entry.detections]
    assert detections == [(4, 0.875, False), (4, 0.125, False), (4, None, False), (4, None, True)]
    assert [result.uncertainty for result in found.results] == [0.75, 0, None, None]
    assert [w for w in found.warnings if "identical" in w] == [
        "still, default: the 3 dropout passes are identical, and not scored. Probably dropout was not active."
    ]


def test_disagreement_needs_no_log_probabilities_and_is_no_pillar(crs):
    answers = ["BBBB", "BBBA", "BBAC", "AAAB", "AACD", [None] * 4]
    found = crs([row for n, letters in enumerate(answers) for row in prompt_rows(letters, item=str(n))])
    [result] = found.results
    expected = roc_auc_score([0, 0, 0, 1, 1, 1], [0, 1 / 2, 5 / 6, 1 / 2, 5 / 6, 1])
    assert (result.disagreement_auroc, result.uncertainty) == (pytest.approx(expected), None)


def test_a_resample_is_scored_as_its_repeated_items_would_be():
    generator = np.random.default_rng(0)
    weights, signal = generator.integers(3, size=60), np.sort(generator.integers(9, size=60))
    marks, confidence = generator.random(60) < 0.4, generator.random(60)
    found = bootstrap.auroc(weights[None], {"signal": signal, "is_error": marks})
    assert found == pytest.approx([roc_auc_score(marks.repeat(weights), signal.repeat(weights))])
    gaps, bins = (confidence - marks).repeat(weights), signal.repeat(weights)
    found = bootstrap.ece(weights[None], {"confidence": confidence, "correct": marks, "bin": signal})
    assert found == pytest.approx([np.abs(np.bincount(bins, gaps)).sum() / len(gaps)])


def test_questions_left_unchanged_are_counted(crs):
    prompts = {"clean": "abcd", "typos": "wxyz", "paraphrase": "abcz", "adversarial": "azcd"}
    rows = [
        {**row, "prompt": prompt}
        for arm, texts in prompts.items()
        for row, prompt in zip(verdicts(arm, "1100"), texts, strict=True)
    ]
    paraphrase, adversarial = [warning for warning in crs(rows).warnings if "unchanged" in warning]
    assert "paraphrase arm left 3 of 4 questions" in paraphrase
    assert "adversarial arm left 1 of 2 attacked questions" in adversarial


def test_empty_responses_are_named_as_left_out(crs):
    empty = {"item": "e", "arm": "clean", "kind": "qa", "gold": "yes", "response": "", "token_logprobs": []}
    warnings = crs([*verdicts("clean", "10"), empty]).warnings
    assert any("leaves out 1 row" in warning and "the other 2." in warning for warning in warnings)
