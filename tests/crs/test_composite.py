import json
import math
import re
import shlex

import numpy as np
import pytest

from steady_eval.score import Session, compare
from steady_eval.score.crs import reliability
from steady_eval.score.crs.pillars import Pillars, ranks, tier
from support.reliability import likelihood_rows, stated_rows
from support.rows import write_archive, write_jsonl


@pytest.fixture(scope="module")
def two_runs(tmp_path_factory):
    rows = [
        row
        for seed, (run, dataset) in enumerate((run, dataset) for run in ("cool", "hot") for dataset in "xy")
        for row in likelihood_rows(run, dataset=dataset, items=100, heat=1 + 3 * (run == "hot"), seed=seed)
    ]
    return write_jsonl(tmp_path_factory.mktemp("crs") / "rows.jsonl", rows)


@pytest.fixture(scope="module")
def session(two_runs):
    with Session(two_runs) as session:
        yield session


@pytest.fixture(scope="module")
def found(session):
    return reliability(session, resamples=200)


def pillars(result):
    return result.calibration, result.robustness, result.uncertainty


def test_the_papers_figures_follow_its_formulas():
    figures = np.array([[0.031, 0.062], [0, 0], [0.8, 0.8], [0.08, 0.9], [0.7, 0.4], [0.9, np.nan]])[
        ..., None
    ]
    assert pytest.approx(np.array([[0.5, 0.9, 0.8], [0, 0, 0]])) == Pillars.of(figures, None).values[..., 0].T
    assert [tier(score) for score in (0.8, 0.799, 0.6, 0.599)] == ["high", "moderate", "moderate", "low"]
    assert ranks(np.array([[0.5], [0.7], [0.7], [np.nan]]))[:3, 0].tolist() == [3, 1, 1]


def test_calibration_is_against_the_worst_run_or_a_fixed_reference(session, found):
    cool, hot = found.results
    assert cool.ece == pytest.approx(np.mean([e.calibration.ece for e in found.measures if e.run == "cool"]))
    assert (cool.calibration, hot.calibration) == pytest.approx((1 - cool.ece / hot.ece, 0))
    assert (found.reference.kind, found.reference.run, cool.rank, hot.rank) == ("worst", "hot", 1, 2)
    fixed = reliability(session, reference_ece=0.5, weights="2,1,1", resamples=0)
    assert fixed.reference.kind == "fixed"
    for result in fixed.results:
        assert result.calibration == pytest.approx(1 - result.ece / 0.5)
        assert result.crs == pytest.approx(np.dot(pillars(result), (0.5, 0.25, 0.25)))


def test_presets_and_leaving_a_dataset_out(session, found):
    cool = found.results[0]
    weights = [(1 / 3, 1 / 3, 1 / 3), (0.5, 0.25, 0.25), (0.2, 0.5, 0.3)]
    assert [e.crs for e in found.presets if e.run == "cool"] == pytest.approx(np.dot(weights, pillars(cool)))
    alone = reliability(session, datasets=["y"], resamples=0)
    assert {e.run: e.crs for e in found.leave_one_out if e.name == "x"} == {
        r.run: r.crs for r in alone.results
    }
    lead = np.subtract(pillars(cool), pillars(found.results[1]))
    held = [np.dot(lead, (c, r, 10 - c - r)) > 0 for c in range(1, 9) for r in range(1, 10 - c)]
    assert cool.rank_held_across_weights == pytest.approx(np.mean(held))


def test_intervals_are_seeded_and_hold_the_score(session, found):
    assert reliability(session, resamples=200) == found
    assert reliability(session, resamples=200, seed=1).results[0].crs_low != found.results[0].crs_low
    assert all(0 < r.crs_low < r.crs < r.crs_high < 1 for r in found.results)


def test_an_interval_is_as_wide_as_its_clusters_warrant(crs):
    rows = []
    for run in ("clustered", "loose"):
        for arm in ("clean", "typos"):
            made = stated_rows([(0.5, arm == "clean" or n < 200) for n in range(400)], arm=arm, dataset=run)
            rows += [
                {**r, "run": run, "cluster": n // 16 if run == "clustered" else n} for n, r in enumerate(made)
            ]
    widths = [result.robustness_high - result.robustness_low for result in crs(rows, resamples=1000).results]
    assert widths == pytest.approx([1.96 / math.sqrt(25), 1.96 / math.sqrt(400)], rel=0.15)


def perturbed_rows(kept, **extra):
    """Always right and certain when clean, and right after typos where `kept`."""
    clean = stated_rows([(1, True)] * len(kept), arm="clean", **extra)
    return clean + stated_rows([(1, right) for right in kept], arm="typos", **extra)


def test_items_that_are_all_alike_give_the_rule_of_three(crs, tmp_path):
    rows = [row for run in "ab" for row in perturbed_rows([True] * 50, run=run)]
    found = crs(rows, resamples=1000, reference_ece=0.5).results[0]
    assert (found.robustness, found.robustness_low) == pytest.approx((1, 1 - 3 / 50), abs=0.005)
    assert (found.calibration, found.calibration_low) == pytest.approx((1, 1 - 3 / 50 / 0.5), abs=0.005)
    gaps = compare(write_jsonl(tmp_path / "pair.jsonl", rows), parser="strict").reliability
    assert len(gaps) == 3 and all(gap.low < -0.03 and gap.high > 0.03 for gap in gaps)


def test_a_signal_that_finds_every_error_has_an_interval_with_width(crs):
    rows = [
        row
        for seed in (1, 2)
        for row in stated_rows(
            [(0.9 - 0.1 * seed * (n < 6), n >= 6) for n in range(40)], arm="dropout", seed=seed
        )
    ]
    [found] = crs(rows, resamples=1000).results
    assert found.uncertainty == 1 and 0.3 < found.uncertainty_low < 0.7


@pytest.mark.parametrize(("items", "rate"), [(12, 0.3), (40, 0.04)])
def test_robustness_is_covered_on_few_items_or_rare_drops(crs, items, rate):
    kept = np.random.default_rng(0).random((150, items)) > rate
    rows = [row for run, each in enumerate(kept) for row in perturbed_rows(each, run=f"r{run}")]
    found = crs([{**row, "confidence": None} for row in rows], resamples=400).results
    assert np.mean([each.robustness_low <= 1 - rate <= each.robustness_high for each in found]) >= 0.93


def test_runs_are_scored_on_the_datasets_that_they_share(crs):
    rows = [*stated_rows([(0.9, 1)], run="a", dataset="x"), *stated_rows([(0.1, 1)], run="a", dataset="y")]
    found = crs(rows + stated_rows([(0.8, 1), (0.8, 1)], run="b", dataset="x"))
    assert [(r.datasets, r.calibration) for r in found.results] == [(["x"], 0.5), (["x"], 0)]
    assert all(any(text in w for w in found.warnings) for text in ("leaves out y", "differ in their items"))
    apart = crs(rows + stated_rows([(0.8, 1)], run="b", dataset="z"))
    assert [result.calibration for result in apart.results] == [None, None]


def test_a_lone_run_needs_a_reference(tmp_path, steady):
    path = write_jsonl(tmp_path / "rows.jsonl", likelihood_rows("m", items=30))
    refused = steady("crs", path, "--format", "json", status=2)
    assert "--reference-ece" in refused.stderr
    assert json.loads(refused.stdout)["results"][0]["crs"] is None
    shown = steady("crs", path, "--reference-ece", 0.4).stdout
    assert "fixed reference ECE of 0.4" in shown
    assert "Reliability diagram: m / quiz" in shown


def test_a_missing_pillar_names_the_command_that_supplies_it(tmp_path, steady):
    folder = tmp_path / "my run"
    write_archive(folder)
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["engine"] = {"engine": "transformers", "model": "org/model"}
    clean = {"dataset": "d", "arm": "clean", "variant": "default", "seeds": [0]}
    manifest["conditions"].append({**clean, "settings": {"max_tokens": 8}})
    (folder / "manifest.json").write_text(json.dumps(manifest))
    [result] = json.loads(steady("crs", folder, "--format", "json").stdout)["results"]
    command = (
        "steady generate --model org/model --dataset d --limit 3 --max-tokens 8 "
        "--engine transformers --out {} --arms crs"
    )
    command = command.format(shlex.quote(str(folder)))
    assert (result["crs"], [gap["remedy"] for gap in result["missing"]]) == (None, [command] * 3)
    assert command in steady("crs", folder).stdout


@pytest.mark.parametrize("form", ["table", "markdown", "csv"])
def test_every_format_shows_the_score(two_runs, found, steady, form):
    shown = steady("crs", two_runs, "--format", form, "--resamples", 100).stdout
    assert (repr(found.results[0].crs) if form == "csv" else f"{found.results[0].crs:.3f}") in shown


@pytest.mark.parametrize(
    "option",
    [
        "--weights=1,2",
        "--weights=1,-1,1",
        "--weights=1,nan,1",
        "--weights=even",
        "--reference-ece=0",
        "--reference-ece=nan",
        "--bins=0",
        "--resamples=5",
        "--seed=-1",
        "--dataset=other",
        "--ensemble=m",
        "--ensemble=m,m",
        "--ensemble=m,other",
    ],
)
def test_a_bad_option_is_named(tmp_path, steady, option):
    path = write_jsonl(tmp_path / "rows.jsonl", stated_rows([(0.5, 1)], run="m"))
    assert option.split("=")[0] in steady("crs", path, option, status=2).stderr


def test_score_shows_calibration_and_protocols_by_name(tmp_path, steady):
    rows = stated_rows([(0.9, 1), (0.9, 0)], arm="protocol", variant="letter")
    rows += stated_rows([(0.8, 1), (0.8, 1)], arm="protocol", variant="acc_norm")
    rows += [row for seed in (1, 2) for row in stated_rows([(seed / 4, 1)], arm="dropout", seed=seed)]
    path = write_jsonl(tmp_path / "rows.jsonl", rows)
    document = json.loads(steady("score", path, "--format", "json").stdout)
    figures = [(row["variant"], row["ece"], row["brier"]) for row in document["calibration"]]
    assert figures == [("acc_norm", 0.2, 0.04), ("letter", 0.4, 0.41)]
    assert not any("identical" in warning for warning in document["warnings"])
    lines = [line.split() for line in steady("score", path).stdout.splitlines()]
    assert ["letter", "50.0"] in lines
    assert ["default", "protocol", "letter", "2", "50.0", "90.0", "0.400", "0.410"] in lines


def test_compare_shows_paired_differences_in_the_pillars(two_runs, session, steady):
    gaps = json.loads(steady("compare", two_runs, "--format", "json").stdout)["reliability"]
    cool, hot = reliability(session, datasets=["x"], resamples=0).results
    on_x = {gap["figure"]: gap for gap in gaps if gap["dataset"] == "x"}
    assert list(on_x) == ["ece", "brier", "robustness", "uncertainty"]
    for figure in ("ece", "robustness", "uncertainty"):
        assert on_x[figure]["difference"] == pytest.approx(getattr(hot, figure) - getattr(cool, figure))
    assert all(gap["low"] < gap["difference"] < gap["high"] for gap in gaps)


def test_compare_calls_the_lower_error_better_and_names_protocols(tmp_path, steady):
    rows = [
        row
        for run, confidence in (("a", 0.6), ("b", 0.9))
        for row in stated_rows([(confidence, 1)] * 20, run=run, arm="protocol", variant="letter")
    ]
    shown = steady("compare", write_jsonl(tmp_path / "rows.jsonl", rows)).stdout
    lines = [" ".join(line.split()) for line in shown.splitlines()]
    assert any(
        re.fullmatch(r"default ECE 0.400 0.100 -0.300 -0.[45]\d+ to -0.1\d+ B", line) for line in lines
    )
    assert any(line.startswith("letter 20 100.0 100.0") for line in lines)


def test_other_datasets_draw_no_warnings(tmp_path, steady):
    rows = stated_rows([(0.5, 1)], run="m", dataset="x")
    rows += [{"run": run, "dataset": "other", "item": "q", "gold": "B", "response": "Hmm."} for run in "mn"]
    path = write_jsonl(tmp_path / "rows.jsonl", rows)
    assert "m, other" in steady("crs", path, "--reference-ece", 0.5).stderr
    warnings = steady("crs", path, "--reference-ece", 0.5, "--dataset", "x").stderr
    assert "other" not in warnings
    assert "n has no rows in the datasets that are scored" in warnings
