"""`steady check` against a baseline run, and what changed."""

import json
import random
from xml.etree import ElementTree

import numpy as np
import pytest

from steady_eval.gate import replay
from steady_eval.generate import generate
from steady_eval.score import check, compare
from support.instant_engine import InstantEngine
from support.rows import prompt_rows
from support.runs import write_questions

STRICT = ("--parser", "strict")


def run_of(answers, **extra):
    return [row for n, each in enumerate(answers) for row in prompt_rows(each, f"q{n}", **extra)]


def with_losses(lost, items=400, **extra):
    return run_of("C" * lost + "B" * (items - lost), **extra)


@pytest.fixture
def verdict(saved):
    def of(old, new, tolerance=0.02, **options):
        paths = saved("new", new), saved("old", old)
        return check(paths[0], baseline=paths[1], tolerance=tolerance, parser="strict", **options).verdicts[0]

    return of


def test_three_verdicts_in_every_form(steady, saved, tmp_path):
    old = "--baseline", saved("old", with_losses(0)), "--tolerance", 0.02, *STRICT
    runs = [saved(name, with_losses(lost)) for name, lost in (("same", 0), ("so <near>", 5), ("worse", 40))]
    assert steady("check", runs[0], *old).stdout.splitlines()[0] == (
        "PASS: same is no more than 2 points worse than old: "
        "accuracy 0.0 points (-0.7 to +0.7), on 400 items."
    )
    text = steady("check", *runs[:2], *old, "--format", "markdown", status=3).stdout
    assert text.startswith("UNDECIDED: for so \\<near\\> against old, accuracy may be down by more than 2 ")
    assert "\n\nPASS: same" in text
    assert "| accuracy | 100.0 | 98.8 |" in text

    junit = tmp_path / "reports" / "steady.xml"
    document = json.loads(steady("check", *runs, *old, "--format", "json", "--junit", junit, status=1).stdout)
    same, near, worse = document["verdicts"]
    assert [each["verdict"] for each in (same, near, worse)] == ["pass", "undecided", "fail"]
    assert (document["passed"], worse["criteria"][0]["difference"]) == (False, -0.1)
    assert worse["parts"][0]["lost_items"] == sorted(f"q{n}" for n in range(40))
    assert f"about {near['items_needed']:,} items would probably settle it" in near["sentence"]
    root = ElementTree.parse(junit).getroot()
    assert (root.get("tests"), root.get("failures")) == ("3", "2")
    assert [suite.get("name") for suite in root] == ["same", "so <near>", "worse"]
    assert [failure.get("type") for failure in root.iter("failure")] == ["undecided", "fail"]


def test_as_many_items_as_it_asks_for_settle_it(verdict):
    needed = verdict(with_losses(0), with_losses(4)).items_needed
    assert 800 < needed <= 2400  # the plain t interval would need 780
    assert verdict(with_losses(0, needed), with_losses(needed // 100, needed)).verdict == "pass"


def test_a_fall_in_consistency_alone_fails(verdict):
    result = verdict(run_of(["BB", "CC"] * 50), run_of(["BC", "CB"] * 50))
    assert [(each.figure, each.difference, each.verdict) for each in result.criteria] == [
        ("accuracy", 0, "undecided"),
        ("cr", -1, "fail"),
    ]


def test_a_collapse_fails_though_a_gain_elsewhere_hides_it(verdict):
    old = with_losses(0, 200, dataset="one") + with_losses(100, 200, dataset="two")
    new = with_losses(60, 200, dataset="one") + with_losses(0, 200, dataset="two")
    result = verdict(old, new)
    assert [each.verdict for each in result.criteria] == ["pass", "fail"]
    assert "accuracy collapsed in one, prompt, by 30.0 points" in result.sentence
    assert verdict(old, new, datasets=["two"]).verdict == "pass"


def test_a_pass_names_a_category_that_fell(verdict):
    old, new = with_losses(0), with_losses(12)
    for n, pair in enumerate(zip(old, new, strict=True)):
        for row in pair:
            row["category"] = "law" if n < 20 else "art"
    result = verdict(old, new, tolerance=0.06)
    assert [(each.category, each.accuracy.difference, each.fell) for each in result.categories] == [
        ("art", 0, False),
        ("law", -0.6, True),
    ]
    assert result.verdict == "pass"
    assert result.sentence.endswith("; but law in default fell by 60.0 points.")


def test_a_pass_names_an_arm_that_fell_outside_the_overall_figures(verdict):
    old, new = (with_losses(0) + with_losses(lost, arm="typo") for lost in (0, 28))
    result = verdict(old, new)
    assert result.verdict == "pass"
    assert result.sentence.endswith("; but accuracy in default, typo, fell by 7.0 points.")
    assert verdict(old, new, arms=["typo"]).verdict == "fail"


def test_a_pass_says_when_no_build_could_have_failed(verdict):
    silent = run_of([[None]] * 400)
    assert verdict(silent, silent).sentence.endswith("accuracy is only 0.0%, so there was nothing to lose.")


def test_the_sentence_tells_apart_two_files_of_one_name(saved):
    old, new = (saved(f"{folder}/results", with_losses(0)) for folder in ("old", "new"))
    [result] = check(new, baseline=old, tolerance=0.02, parser="strict").verdicts
    assert result.sentence.startswith("PASS: results is no more than 2 points worse than its baseline:")


@pytest.mark.parametrize(
    ("old", "new", "outcome", "reason"),
    [
        (with_losses(0), with_losses(0)[:-1], "undecided", "it lacks 1 item"),
        (
            with_losses(0, prompt="Pick."),
            with_losses(0, prompt="Think."),
            "undecided",
            "prompt or options differ",
        ),
        (run_of(["BB"] * 400), with_losses(0), "undecided", "lacks prompts, slots or seeds"),
        (with_losses(0), with_losses(0)[:-1] + prompt_rows("C", "q399", "C"), "undecided", "another gold"),
        (run_of(["BB"] * 400), run_of(["BB"] * 400)[:-1], "fail", "1 row missing"),
        (with_losses(0) + with_losses(0, dataset="more"), with_losses(0), "fail", "it lacks more, prompt"),
    ],
    ids=["item", "prompt", "condition", "gold", "row", "dataset"],
)
def test_equal_figures_do_not_pass_a_run_that_was_asked_something_else(verdict, old, new, outcome, reason):
    result = verdict(old, new)
    assert (result.criteria[0].verdict, result.verdict) == ("pass", outcome)
    assert reason in result.sentence


def test_archives_pass_only_with_the_same_prompts_and_sampling(tmp_path):
    questions = write_questions(tmp_path / "q.jsonl", 12)
    changes = {"old": {}, "part": {"limit": 9}, "hot": {"temperature": 1}, "told": {"system": "Be brief."}}
    for name, settings in changes.items():
        engine = InstantEngine(dtype=name)
        generate(engine, questions, tmp_path / name, arms="seed", seeds=[1, 2], progress=False, **settings)
    old, *runs = (tmp_path / name for name in changes)
    hot, part, told = check(runs, baseline=old, tolerance=0.9, parser="strict").verdicts
    assert [each.verdict for each in (part, hot, told)] == ["pass", "undecided", "undecided"]
    assert [each.setting for each in part.settings] == ["engine.dtype"]
    assert "differ, in conditions.temperature" in hot.sentence
    assert "differ, in settings.system" in told.sentence


def test_changed_answers_are_gated_though_accuracy_is_equal(verdict):
    old, new = run_of("C" * 80 + "B" * 320), run_of("D" * 80 + "B" * 320)
    results = [verdict(old, new, max_changed=limit) for limit in (0.1, 0.2, 0.3)]
    assert [each.verdict for each in results] == ["fail", "undecided", "pass"]
    changed = results[0].changes.changed
    assert (changed.low, changed.value, changed.high) == pytest.approx(
        (0.164, 0.2, 0.242), abs=0.002
    )  # Wilson's
    assert results[0].changes.flipped.value == 0


def test_the_rate_between_seeds_stands_beside_the_rate_between_runs(saved, steady):
    def seeded(*items):
        rows = run_of(items, arm="seed")
        return [{**row, "variant": "default", "seed": int(row["variant"]) + 1} for row in rows]

    old, new = saved("old", seeded("BBC", "CDD")), saved("new", seeded("BCC", "CCD"))
    changes = compare(old, new, parser="strict").changes
    assert {name: share.value for name, share in vars(changes).items()} == pytest.approx(
        {"changed": 1 / 3, "flipped": 1 / 6, "seed_changed": 2 / 3, "seed_flipped": 1 / 3}
    )
    assert "A, between seeds" in steady("compare", old, new, *STRICT).stdout


def test_equal_mathematics_is_an_unchanged_answer(saved):
    def boxed(*answers):
        return [
            {"item": n, "kind": "math", "gold": "2", "response": rf"\boxed{{{a}}}"}
            for n, a in enumerate(answers)
        ]

    old, new = saved("old", boxed("2", "0.5", "3", "3")), saved("new", boxed("4/2", r"\frac12", "5", "2"))
    changes = compare(old, new).changes
    assert (changes.changed.value, changes.flipped.value) == (0.5, 0.25)


def test_thresholds_warn_only_within_noise(saved):
    rng = random.Random(0)
    run = saved("run", run_of(rng.choices("BBBC", k=5) for _ in range(100)))
    near = check(run, min_accuracy=0.74, max_range=0.05, parser="strict")
    far = check(run, min_accuracy=0.5, max_range=0.5, parser="strict")
    assert (near.passed, far.passed) == (False, True)
    assert [each.split()[3] for each in near.warnings if "within noise" in each] == [
        "--min-accuracy",
        "--max-range",
    ]
    assert not [each for each in far.warnings if "within noise" in each]


# From the table in the data's README: difference, answers changed and correctness flipped, in points.
PUBLISHED = {
    "Llama-3.2-3B-Instruct": [(-0.74, 5.5, 4.3), (-1.01, 12.0, 8.9)],
    "Phi-3.5-mini-instruct": [(-0.78, 5.5, 4.2), (-1.32, 7.6, 5.9)],
    "Qwen2.5-1.5B-Instruct": [(0.51, 3.9, 2.9), (-3.41, 13.4, 10.0)],
    "Qwen2.5-3B-Instruct": [(-0.61, 6.5, 5.1), (-2.50, 11.6, 8.8)],
    "gemma-2-2b-it": [(0.0, 4.1, 3.0), (-0.81, 9.9, 7.2)],
}
AT_ONE_POINT = {
    "gemma-2-2b-it-int8": "pass",
    "Qwen2.5-1.5B-Instruct-int4": "fail",
    "Llama-3.2-3B-Instruct-int4": "undecided",
}


@pytest.mark.parametrize("model", PUBLISHED)
def test_real_quantized_models(shared, model):
    path = shared / "data/archives/quantized_pairs.jsonl.gz"
    options = {"baseline_run": f"{model}-fp16", "tolerance": 0.01}
    verdicts = check(path, baseline=path, runs=[f"{model}-int8", f"{model}-int4"], **options).verdicts
    for each, published in zip(verdicts, PUBLISHED[model], strict=True):
        figures = each.criteria[0].difference, each.changes.changed.value, each.changes.flipped.value
        # The table pools items, and a verdict weighs alike three datasets of nearly one size.
        assert [100 * figure for figure in figures] == pytest.approx(published, abs=0.07)
        parts = [
            (p.accuracy.difference, p.changes.changed.value, p.changes.flipped.value) for p in each.parts
        ]
        pooled = 100 * np.average(parts, axis=0, weights=[part.accuracy.items for part in each.parts])
        assert tuple(map(round, pooled, (2, 1, 1))) == published
        if each.run in AT_ONE_POINT:
            [early] = replay(path, path, runs=[each.run], **options).verdicts
            assert each.verdict == early.verdict == AT_ONE_POINT[each.run]
            assert (early.rows_used < early.rows_total == 2961) == (each.verdict != "undecided")
