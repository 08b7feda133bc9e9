import json
import math

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import expit, logit, softmax
from sklearn.calibration import calibration_curve
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, log_loss

from steady_eval.score import Session
from steady_eval.score.crs import reliability
from steady_eval.sql import catalog as sql
from support.reliability import likelihood_rows, stated_rows
from support.rows import CITIES, write_jsonl


def losses(correct, confidence, bins=15):
    accuracy, mean = calibration_curve(correct, confidence, n_bins=bins)
    counts = np.bincount(np.searchsorted(np.linspace(0, 1, bins + 1)[1:-1], confidence))
    ece = np.average(np.abs(accuracy - mean), weights=counts[counts > 0])
    return ece, brier_score_loss(correct, confidence), log_loss(correct, confidence)


def figures(found):
    return found.ece, found.brier, found.nll


def calibrated(tmp_path, rows, **options):
    """The calibration, and which items it was fitted on."""
    with Session(write_jsonl(tmp_path / "rows.jsonl", rows), parser="strict") as session:
        [entry] = reliability(session, resamples=0, **options).measures
        [items] = session.catalog.records(sql.text("calibration_items.query"), {"bins": 15, "seed": "0"})
    return entry.calibration, np.array(items["fits"])


def test_a_lone_confidence_agrees_with_scikit_learn(tmp_path):
    generator = np.random.default_rng(1)
    confidence = generator.uniform(0.02, 0.98, 400).round(2) + 0.001
    correct = generator.random(400) < expit(logit(confidence) / 2)
    found, fits = calibrated(tmp_path, stated_rows(zip(confidence, correct, strict=True)), bins=10)
    assert figures(found) == pytest.approx(losses(correct, confidence, 10))
    accuracy, mean = calibration_curve(correct, confidence, n_bins=10)
    assert [entry.accuracy for entry in found.diagram] == pytest.approx(accuracy)
    assert [entry.confidence for entry in found.diagram] == pytest.approx(mean)

    fit, logits = found.recalibration, logit(confidence)[:, None]
    scaled = LogisticRegression(C=1e12, fit_intercept=False, tol=1e-10).fit(logits[fits], correct[fits])
    isotonic = IsotonicRegression(out_of_bounds="clip").fit(confidence[fits], correct[fits])
    assert (fit.fit_items, fit.test_items) == (200, 200)
    assert fit.temperature == pytest.approx(1 / scaled.coef_[0, 0], rel=1e-4)
    for ours, theirs in [
        (fit.before, confidence[~fits]),
        (fit.after_temperature, scaled.predict_proba(logits[~fits])[:, 1]),
        (fit.after_isotonic, isotonic.predict(confidence[~fits])),
    ]:
        assert figures(ours) == pytest.approx(losses(correct[~fits], theirs, 10), rel=1e-4)


def test_a_softmax_over_options_agrees_with_scikit_learn(tmp_path):
    rows = [row for row in likelihood_rows("hot", items=400, heat=3, passes=0) if row["arm"] == "clean"]
    found, fits = calibrated(tmp_path, rows)
    logits, gold = np.array([row["option_logprobs"] for row in rows]), np.arange(400) % 4
    probabilities, correct = softmax(logits, axis=1), logits.argmax(axis=1) == gold
    assert figures(found) == pytest.approx(losses(correct, probabilities.max(axis=1)))
    assert found.option_nll == pytest.approx(log_loss(gold, probabilities))
    assert found.option_brier == pytest.approx(brier_score_loss(gold, probabilities))
    best = minimize_scalar(
        lambda t: log_loss(gold[fits], softmax(logits[fits] / t, axis=1)), bounds=(1, 9), method="bounded"
    )
    assert found.recalibration.temperature == pytest.approx(best.x, rel=1e-3)
    cooled = softmax(logits[~fits] / best.x, axis=1).max(axis=1)
    assert figures(found.recalibration.after_temperature) == pytest.approx(
        losses(correct[~fits], cooled), rel=1e-3
    )


def test_the_split_keeps_a_cluster_whole(tmp_path):
    rows = [{**row, "cluster": f"c{n // 5}"} for n, row in enumerate(stated_rows([(0.7, 1), (0.4, 0)] * 25))]
    _, fits = calibrated(tmp_path, rows)
    assert sorted(fits.reshape(10, 5).sum(axis=1)) == [0] * 5 + [5] * 5


def test_certainty_and_the_edges_of_bins(crs):
    pairs = [(0, False), (0.2, True), (0.6, True), (1, False)]
    found = crs(stated_rows(pairs)).measures[0].calibration
    assert [round(entry.high * 15) for entry in found.diagram] == [1, 3, 9, 15]
    assert found.nll == pytest.approx(log_loss([0, 1, 1, 0], [0, 0.2, 0.6, 1]))
    assert found.recalibration is None


def test_each_source_of_confidence(crs):
    choice = {"item": "q", "kind": "mcq", "gold": "A", "options": CITIES[:3], "response": None}
    short = {"item": "q", "kind": "qa", "gold": "x", "response": "x"}
    logprobs = [math.log(0.04), math.log(0.03), math.log(0.03)]
    cases = [
        ({**choice, "option_logprobs": logprobs}, 0.4),
        ({**choice, "option_logprobs": logprobs, "confidence": 0.9}, 0.9),
        ({**choice, "option_logprobs": logprobs, "options": ["x", "y", "x"]}, 0.7),
        ({**choice, "option_logprobs": logprobs, "options": None}, 0.4),
        ({**choice, "option_logprobs": logprobs, "response": "The answer is B."}, 0.3),
        ({**choice, "option_logprobs": [-2000, "-inf", -2000]}, 0.5),
        ({**choice, "option_logprobs": ["-inf"] * 3}, None),
        ({**short, "token_logprobs": [math.log(0.9), math.log(0.4)]}, 0.6),
        ({**short, "token_logprobs": [0.9, 0.4]}, None),
        ({**short, "token_logprobs": []}, None),
    ]
    found = crs([{**row, "dataset": str(n)} for n, (row, _) in enumerate(cases)]).measures
    assert [e.calibration and round(e.calibration.confidence, 9) for e in found] == [
        case[1] for case in cases
    ]


def test_without_a_clean_arm_the_rows_used_are_named(crs):
    conditions = [("typos", "default"), ("seed", "default"), ("protocol", "acc"), ("protocol", "letter")]
    rows = [row for arm, variant in conditions for row in stated_rows([(0.7, 1)], arm=arm, variant=variant)]
    assert any("of arm protocol, variant letter" in warning for warning in crs(rows).warnings)
    assert crs(rows[:1]).measures[0].calibration is None


def test_an_lm_eval_log_is_calibrated_on_its_raw_likelihoods(shared):
    folder = shared / "data/archives/lm_eval_score/real/multiple_choice"
    logged = [json.loads(line) for line in next(folder.rglob("samples*")).read_text().splitlines()]
    confidence = [softmax([float(each[0]) for each in row["filtered_resps"]]).max() for row in logged]
    with Session(folder) as session:
        found = reliability(session, resamples=0).measures[0].calibration
    assert figures(found) == pytest.approx(losses([row["acc"] for row in logged], confidence))
