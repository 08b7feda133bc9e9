"""`compare`, `check` and a replayed gate take whatever `score` takes."""

import json

import pandas as pd
import polars as pl
import pytest

from steady_eval.common.errors import InputError
from steady_eval.gate import replay
from steady_eval.score import check, compare
from support.logs import generated, write_lm_eval
from support.rows import CITIES, prompt_rows


def run_of(letters, **extra):
    return [row for n, letter in enumerate(letters) for row in prompt_rows(letter, f"q{n}", **extra)]


OLD, NEW = "B" * 50 + "C" * 10, "B" * 20 + "C" * 35 + "D" * 5  # 30 items lost, and 5 more changed


def figures(old, new, **reading):
    """The difference, and the shares changed and flipped, on which all three commands must agree."""
    compared = compare(old, new, **reading)
    [checked] = check(new, baseline=old, tolerance=0.01, **reading).verdicts
    [replayed] = replay(old, new, tolerance=0.01, **reading).verdicts
    assert checked.verdict == replayed.verdict == "fail"
    differences = compared.overall.accuracy, checked.criteria[0], replayed.criteria[0]
    [found] = {
        (gap.difference, *(share and share.value for share in (each.changes.changed, each.changes.flipped)))
        for gap, each in zip(differences, (compared, checked, replayed), strict=True)
    }
    return pytest.approx(found)


def test_tables_in_memory(saved):
    assert figures(pd.DataFrame(run_of(OLD)), run_of(NEW), parser="strict") == (-0.5, 35 / 60, 0.5)
    both = pl.DataFrame(run_of(OLD, run="old") + run_of(NEW, run="new"))
    options = {"tolerance": 0.01, "parser": "strict"}
    [whole] = check(both, baseline=both, baseline_run="old", **options).verdicts
    halves = [both[60:90], both[90:]]
    assert check(halves, baseline=saved("old", run_of(OLD)), **options).verdicts == [whole]
    with pytest.raises(InputError, match=r"^The table holds 2 runs"):
        check(halves, baseline=both, **options)


def test_a_map_joined_golds_and_a_rule(saved):
    old, new = (
        saved(name, [{"n": n, "out": f"Pick[{letter.lower()}]"} for n, letter in enumerate(letters)])
        for name, letters in (("old", OLD), ("new", NEW))
    )
    golds = saved("golds", [{"id": n, "gold": "B", "options": CITIES[:4]} for n in range(60)])
    reading = {"columns": {"item": "n", "response": "out"}, "gold": golds, "rules": [r"Pick\[(\w)\]"]}
    assert figures(old, new, **reading) == (-0.5, 35 / 60, 0.5)


def test_verdicts_alone_flip_and_have_no_answers_to_change(saved):
    old, new = (
        saved(name, [{"item": n, "logged_correct": letter == "B"} for n, letter in enumerate(letters)])
        for name, letters in (("old", OLD), ("new", NEW))
    )
    assert figures(old, new, parser="logged") == (-0.5, None, 0.5)
    with pytest.raises(InputError, match="--max-changed needs answers"):
        check(new, baseline=old, tolerance=0.01, max_changed=0.1, parser="logged")


@pytest.mark.parametrize("options", [None, [f"{city[:2]}\u00a0{city[2:]}" for city in CITIES[:4]]])
def test_a_choice_is_unchanged_however_a_run_records_its_options(saved, options):
    old, new = saved("old", run_of(OLD)), saved("new", run_of(NEW, options=options))
    assert compare(old, new, parser="strict").changes.changed.value == pytest.approx(35 / 60)


def test_each_of_several_runs_has_its_math_compared_with_the_baselines(saved):
    def boxed(name, answer):
        return saved(name, [{"item": 1, "kind": "math", "gold": "2", "response": rf"\boxed{{{answer}}}"}])

    runs = [boxed("equal", r"2\sqrt{2}"), boxed("other", r"\sqrt{7}"), boxed("too", r"\frac{4}{\sqrt2}")]
    verdicts = check(runs, baseline=boxed("old", r"\sqrt{8}"), tolerance=0.01).verdicts
    assert {each.run: each.changes.changed.value for each in verdicts} == {"equal": 0, "other": 1, "too": 0}


def test_a_workbook_is_a_baseline(saved, tmp_path, steady):
    pd.DataFrame(run_of(OLD)).drop(columns="options").to_excel(old := tmp_path / "old.xlsx", index=False)
    new, flags = saved("new", run_of(NEW)), ("--tolerance", 0.01, "--parser", "strict", "--format", "json")
    [verdict] = json.loads(steady("check", new, "--baseline", old, *flags, status=1).stdout)["verdicts"]
    assert verdict["criteria"][0]["difference"] == -0.5


def test_logs_do_not_pass_if_one_of_their_tasks_sampled_otherwise(tmp_path):
    for name, heat in ("old", 0.7), ("same", 0.7), ("hot", 1.0):
        sampled = generated(settings={"do_sample": True, "temperature": heat})
        tasks = {"gsm8k": [generated()], "minerva_math_algebra": [sampled]}
        write_lm_eval(tmp_path / name, tasks, model_args=f"pretrained={name}")
    options = {"baseline": tmp_path / "old", "tolerance": 0.5, "parser": "logged"}
    result = check([tmp_path / "same", tmp_path / "hot"], **options)
    doubts = [each for each in result.criteria if each.figure == "comparable"]
    assert [(each.run, "settings.temperature" in each.failure) for each in doubts] == [("hot", True)]
    assert not [each for each in result.warnings if "on trust" in each]
    greedy = check(tmp_path / "hot", datasets=["gsm8k"], **options)
    assert [each.figure for each in greedy.criteria] == ["accuracy"]


def test_sampling_that_no_source_records_draws_a_warning(saved):
    result = check(
        saved("new", run_of(OLD)), baseline=saved("old", run_of(OLD)), tolerance=0.1, parser="strict"
    )
    assert result.passed and "on trust" in result.warnings[-1]
