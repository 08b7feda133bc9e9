"""The report of a run against a baseline."""

import json

import pytest

from steady_eval.score import check, score
from support.reports import Page, graded_rows
from support.rows import says, write_jsonl


def flat(text):
    return " ".join(text.split())


def test_the_verdict_is_that_of_steady_check_with_the_settings_that_differ(decision_file, builds):
    page = Page(decision_file)
    [verdict] = check(builds[1], baseline=builds[0], tolerance=0.01).verdicts
    assert verdict.verdict == "fail"
    assert verdict.sentence in page.text["top"]
    assert "Release <2.4>" in page.text["top"]
    assert "engine.quantization – fp8" in flat(page.text["settings"])
    plotted = {row[0]: row for row in page.rows["difference"]}
    for each in verdict.categories:
        assert plotted[each.category][1].startswith(f"−{-100 * each.accuracy.difference:.1f}")


def test_labels_floors_wordings_and_prompts_are_shown(decision_file, builds):
    page, scores = Page(decision_file), score(builds[1])
    rates = {result.arm: f"{100 * result.cr:.1f}" for result in scores.results}
    shown = {row[0]: row for row in page.rows["results"]}
    assert shown["fp8 wording"][2].startswith(rates["wording"])
    assert shown["fp8 wording"][2].endswith(f"floor {rates['seed']}")
    [first] = [each for each in scores.classifications if each.arm == "seed"]
    assert [f"fp8 {first.arm}", f"{100 * first.macro_f1:.1f}"] in [row[:2] for row in page.rows["labels"]]
    for label in first.labels:
        cells = {cell.answered: cell.items for cell in first.confusion if cell.label == label.label}
        answers = [*(each.label for each in first.labels), None]
        confusion = [f"{100 * cells.get(answer, 0) / label.items:.1f}" for answer in answers]
        assert [label.label, *confusion] in page.rows["labels"]
    assert {"original", "paraphrase 1", "1: Curtly reply."} <= {row[0] for row in page.rows["asking"]}
    for words in ("Whence my invoice 0?", "Curtly reply.", "Zealously sort messages."):
        assert words in page.text["prompts"]


def test_of_two_runs_the_first_is_the_baseline_and_each_changed_question_has_both_answers(page_of):
    old, new = graded_rows("z-old", [1, 1, 0, 0, 1]), graded_rows("a-new", [0, 0, 1, 0, 1])
    new[1]["response"], new[3]["response"] = says(None), says("D")
    page = page_of(old + new)
    assert "UNDECIDED: for a-new against z-old" in page.text["top"]
    assert "4 changed: 2 lost, 1 gained and 1 no better or worse" in page.text["top"]
    lost, gained, other = flat(page.text["changes"].replace("No better or worse", "Gained")).split("Gained")
    assert "q0 quiz right B Paris → wrong C Rome" in lost
    assert "q1 quiz right B Paris → no answer" in lost
    assert "q2 quiz wrong C Rome → right B Paris" in gained
    assert "q3 quiz wrong C Rome → wrong D Oslo" in other
    assert "q4" not in page.text["changes"]


@pytest.mark.parametrize(
    "flags",
    [
        ("--tolerance", 0.2),
        ("--tolerance", 0.2, "--run", "short", "--dataset", "quiz"),
        ("--run", "worse", "--max-changed", 0.05, "--average", "macro"),
    ],
)
def test_every_run_gets_the_sentence_of_steady_check(steady, report, tmp_path, flags):
    runs = {"old": [1] * 40, "same": [1] * 40, "worse": [1, 0] * 20, "short": [1] * 30}
    path = write_jsonl(tmp_path / "rows.jsonl", [row for run in runs for row in graded_rows(run, runs[run])])
    flags = (path, "--baseline", path, "--baseline-run", "old", "--parser", "strict", *flags)
    status = 3 if "short" in flags else 1
    verdicts = json.loads(steady("check", *flags, "--format", "json", status=status).stdout)["verdicts"]
    page = Page(report(*flags))
    assert all(each["sentence"] in page.text["top"] for each in verdicts)
    ranked = {row[0].split()[1] for row in page.rows["leaderboard"][1:]}
    assert ranked == {"old", *(each["run"] for each in verdicts)}


def test_a_verdict_that_cannot_be_given_is_refused_with_the_remedy(steady, tmp_path):
    path, out = write_jsonl(tmp_path / "rows.jsonl", graded_rows("a", [1, 0])), tmp_path / "report.html"
    assert "--baseline" in steady("report", path, "--tolerance", 0.01, "--out", out, status=2).stderr
    (tmp_path / "scores.json").write_text(steady("score", path, "--format", "json").stdout)
    refusal = steady("report", path, "--baseline", tmp_path / "scores.json", "--out", out, status=2)
    assert "needs the baseline's responses" in refusal.stderr
    assert not out.exists()


def test_a_model_card_opens_with_the_title_and_the_verdict(steady, builds):
    card = steady("report", *builds, "--title", "Release", "--format", "markdown").stdout
    assert card.startswith("**Release**\n\n12 questions from support")
    assert "FAIL: for fp8 against bf16" in card
    assert "Macro-F1" in card


def test_qwen_at_int4_shows_its_two_drops_and_every_changed_question(report, shared):
    runs = [f"--run=Qwen2.5-3B-Instruct-{precision}" for precision in ("fp16", "int4")]
    page = Page(report(shared / "data/archives/quantized_pairs.jsonl.gz", *runs, "--tolerance", 0.01))
    assert "FAIL: for Qwen2.5-3B-Instruct-int4" in page.text["top"]
    assert [row[0] for row in page.rows["difference"] if "fell" in row] == ["arc", "mmlu"]
    assert sum("move" in attributes.get("class", "") for _, attributes in page.tags) == 342


def test_a_verdict_says_what_the_user_did_not_choose(steady, tmp_path):
    path = write_jsonl(tmp_path / "rows.jsonl", graded_rows("a", [1] * 30) + graded_rows("b", [1, 0] * 15))
    card = steady("report", path, "--format", "markdown").stdout
    assert "takes a as the baseline" in card
    assert "allows no fall at all" in card
    card = steady("report", path, "--baseline-run", "b", "--tolerance", 0.01, "--format", "markdown").stdout
    assert "PASS: a is no more than 1 point worse than b" in card
    assert "as the baseline" not in card
    assert "allows no fall" not in card


def test_the_rate_between_seeds_stands_beside_the_seed_arm_alone(page_of):
    rows = [
        row
        for run, sampled in (("old", ([1, 1], [1, 0])), ("new", ([0, 0], [0, 0])))
        for arm, seed, verdicts in (("prompt", 0, [1, 1]), ("seed", 1, sampled[0]), ("seed", 2, sampled[1]))
        for row in graded_rows(run, verdicts, arm=arm, seed=seed)
    ]
    top = page_of(rows).text["top"]
    assert "37.5% of answers changed. " in top
    assert "In the seed arm, 75.0% of answers changed, against 50.0% between" in top
