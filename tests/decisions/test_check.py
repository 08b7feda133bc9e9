import csv
import hashlib
import io
import json
import os

import pytest

from steady_eval.score import check, score
from support.rows import CITIES, order_rows, prompt_rows, write_archive, write_jsonl

STRICT = ("--parser", "strict")


def run_of(*answers, **extra):
    return [
        row
        for n, each in enumerate(answers)
        for row in prompt_rows(
            each, **{"item": f"q{n}", "question": f"Q{n}?", "category": f"c{n % 2}", **extra}
        )
    ]


GOOD = run_of("BB", "BB", "BB", "BC", "CC")  # accuracy 0.7, from 0.6 to 0.8; CR 0.8
WORSE = run_of("BB", "BB", "BC", "BC", "CC")  # accuracy 0.6; CR 0.6


@pytest.fixture
def gate(steady, saved):
    return lambda rows, *options, status=0: steady(
        "check", saved("run", rows), *STRICT, *options, status=status
    )


@pytest.fixture(scope="module")
def scores_by_input():
    return {}


@pytest.fixture
def stored(saved, tmp_path, scores_by_input):
    """Store a baseline, and give the flag that names it. The same rows are scored only once."""

    def store(rows, edit=None, **options):
        if (key := repr((rows, options))) not in scores_by_input:
            scores_by_input[key] = score(saved("before", rows), parser="strict", **options)
        document = scores_by_input[key].to_dict()
        document["results"][0].update(edit or {})
        (tmp_path / "baseline.json").write_text(json.dumps(document))
        return "--baseline", tmp_path / "baseline.json"

    return store


def test_figures_at_their_limits_pass(gate):
    assert "Passed 3 checks" in gate(GOOD, "--min-accuracy", 0.7, "--min-cr", 0.8, "--max-range", 0.2).stdout


@pytest.mark.parametrize(("sizes", "status"), [((4, 4), 0), ((4, 3), 2)])
def test_a_baseline_from_the_old_definition_of_a_missing_slot_is_refused(gate, stored, sizes, status):
    rows = [row for n, size in enumerate(sizes) for row in order_rows(lambda shown: "A", n, CITIES[:size])]
    flag, path = stored(rows)
    gate(rows, flag, path, "--tolerance", 0.5)
    document = json.loads(path.read_text())
    del document["results"][0]["short_items"]
    path.write_text(json.dumps(document))
    refusal = gate(rows, flag, path, "--tolerance", 0.5, status=status).stderr
    assert ("old definition of a missing slot" in refusal) == bool(status)


def test_all_that_fell_short_is_named(gate):
    result = gate(GOOD, "--min-accuracy", 0.700001, "--min-cr", 0.5, "--max-range", 0.1, status=1)
    assert result.stderr.splitlines()[-2:] == [
        "  run, default, prompt: accuracy 0.700000 is below --min-accuracy 0.700001.",
        "  run, default, prompt: accuracy_range 0.2000 is above --max-range 0.1.",
    ]
    assert "Failed 2 of 3 checks" in result.stdout


def test_every_format_gives_the_verdict(gate):
    document = json.loads(gate(GOOD, "--min-cr", 0.9, "--format", "json", status=1).stdout)
    assert (document["passed"], document["criteria"][-1]["value"]) == (False, 0.8)
    records = csv.DictReader(io.StringIO(gate(GOOD, "--min-cr", 0.9, "--format", "csv", status=1).stdout))
    assert [(record["figure"], record["passed"]) for record in records] == [
        ("missing", "True"),
        ("cr", "False"),
    ]
    assert "| FAIL |" in gate(GOOD, "--min-cr", 0.9, "--format", "markdown", status=1).stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "nothing to check"),
        (["--min-accuracy", 85], "For 85%, write 0.85"),
        (["--min-accuracy", "85%"], "such as 0.85"),
        (["--min-cr", "nan"], "fraction from 0 to 1"),
        (["--max-range", -0.1], "fraction from 0 to 1"),
        (["--min-cr", 0, "--tolerance", 0.1], "Give --baseline too"),
        (["--min-cr", 0, "--arm", "prompt", "--arm", "ordre"], "--arm ordre"),
        (["--min-cr", 0, "--dataset", "other"], "default/prompt"),
        (["--min-cr", 0, "--run", "other"], "no run called 'other'"),
        (["--baseline", "nowhere.json"], "no such file"),
        (["--min-cr", 0, "--max-changed", 0.1], "needs the baseline's responses"),
    ],
)
def test_bad_input(gate, options, message):
    assert message in gate(GOOD, *options, status=2).stderr


@pytest.mark.parametrize("option", [("--min-cr", 0), ("--max-range", 0.9)])
def test_a_null_figure_fails_unless_it_is_left_out(gate, option):
    rows = GOOD + run_of("B", arm="once")
    assert "once: " in gate(rows, *option, status=1).stderr
    gate(rows, *option, "--arm", "prompt")


def test_an_incomplete_run_fails(gate, steady, tmp_path):
    assert "1 row missing" in gate(GOOD[:-1], "--min-accuracy", 0, status=1).stderr
    rows = write_archive(tmp_path / "archive")
    (tmp_path / "baseline.json").write_text(
        steady("score", tmp_path / "archive", *STRICT, "--format", "json").stdout
    )
    write_jsonl(tmp_path / "archive/generations/a.jsonl", [row for row in rows if row["item"] != "q1"])
    verdict = check(tmp_path / "archive", baseline=tmp_path / "baseline.json", tolerance=0.9, parser="strict")
    assert [each.value for each in verdict.criteria if not each.passed] == [3, 4, 2]


def test_skipped_rows_fail(gate):
    rows = [*GOOD, {**GOOD[0], "item": "bad", "gold": "Z"}]
    assert "1 bad row could not" in gate(rows, "--min-accuracy", 0, "--skip-bad-rows", status=1).stderr


def test_a_fall_beyond_the_tolerance_fails(gate, stored):
    baseline = stored(GOOD)
    gate(GOOD[::-1], *baseline)
    gate(WORSE, *baseline, "--tolerance", 0.2)
    failures = gate(WORSE, *baseline, "--tolerance", 0.1, status=1).stderr
    assert "cr 0.6000 is below the baseline's 0.8000" in failures
    assert "accuracy" not in failures.partition("The check failed")[2]
    gate(GOOD, *stored(WORSE))


def test_a_baseline_by_category_is_checked_by_category(gate, stored):
    swapped = run_of("BC", "BB", "BB", "BB", "CC")
    gate(swapped, *stored(GOOD))
    assert "prompt, c0: accuracy" in gate(swapped, *stored(GOOD, by_category=True), status=1).stderr


def test_a_baseline_with_one_condition_holds_accuracy_alone(gate, stored):
    assert "Passed 1 check," in gate(run_of("B", "C"), *stored(run_of("C", "B"))).stdout


def test_a_result_absent_from_the_run_fails(gate, stored):
    baseline = stored(GOOD + run_of("BB", arm="seed"))
    assert "seed: the baseline has this result" in gate(GOOD, *baseline, status=1).stderr
    gate(GOOD, *baseline, "--arm", "seed", status=1)
    gate(GOOD, *baseline, "--arm", "prompt")


def test_a_baseline_of_several_runs_is_matched_by_name(gate, stored):
    good, worse = ([{**row, "run": name} for row in rows] for name, rows in (("x", GOOD), ("y", WORSE)))
    baseline = stored(good + worse)
    gate(good + worse, *baseline)
    assert "y, default, prompt: the baseline has" in gate(good, *baseline, status=1).stderr
    gate(good, *baseline, "--run", "x")
    assert "none is called run" in gate(GOOD, *baseline, status=2).stderr


@pytest.mark.parametrize(
    ("rows", "edit", "message"),
    [
        (GOOD, {"parser_version": "0"}, "parser version 0"),
        (GOOD, {"parser": "default"}, "same --parser"),
        (GOOD, {"profile": "lm-eval"}, "same --profile"),
        (GOOD, {"average": "macro"}, "same --average"),
        (GOOD, {"missing": 2}, "incomplete"),
        (GOOD, {"accuracy": 70}, "accuracy cannot be 70"),
        (GOOD, {"variants": [1]}, "variants cannot be"),
        (GOOD[:-2], None, "another item set"),
        (GOOD[:-2] + run_of("CC", item="other", question="Q4?"), None, "another item set"),
        (GOOD[:-2] + run_of("CC", item="q4", question="Other?"), None, "another item set"),
        (GOOD[:-2] + run_of("CC", item="q4", question="Q4?", gold="D"), None, "another item set"),
        (run_of(*["BBB"] * 5), None, "only the run has variant 2"),
        (GOOD + run_of("BB", arm="seed"), None, "no result for run, default, seed"),
    ],
)
def test_a_baseline_of_something_else_is_refused(gate, stored, rows, edit, message):
    assert message in gate(rows, *stored(GOOD, edit), "--tolerance", 0.9, status=2).stderr


@pytest.mark.parametrize(
    "text", ["", "[]", '{"results": []}', '{"results": [1]}', '{"results": [{}]}', "a,b"]
)
def test_another_file_is_no_baseline(gate, tmp_path, text):
    (tmp_path / "file.json").write_text(text)
    assert (
        "steady score RUN --format json" in gate(GOOD, "--baseline", tmp_path / "file.json", status=2).stderr
    )


def test_the_fingerprint_never_changes(saved):
    """Stored baselines depend on it, so it is worked out here without DuckDB."""

    def md5(text):
        return hashlib.md5(text.encode()).hexdigest()

    rows = run_of("BB", "CC", question="Où est\u00a0 la\ncapitale ?")
    entries = sorted(md5(item) + md5("Oùestlacapitale?") + md5("Paris") for item in ("q0", "q1"))
    [result] = score(saved("rows", rows), parser="strict").results
    assert result.item_fingerprint == md5(" ".join(entries))[:16]


def test_an_unfinished_archive_keeps_its_fingerprint(tmp_path):
    key = {"dataset": "d", "arm": "prompt", "variant": "0"}
    manifest = {"format_version": 1, "datasets": {"d": {}}, "conditions": [{**key, "seeds": [0]}]}
    items = [{"dataset": "d", "item": n, "kind": "math", "gold": f"So \\boxed{{{n}}}."} for n in "12"]
    for name, answered in (("finished", "12"), ("unfinished", "1")):
        write_jsonl(tmp_path / name / "items.jsonl", items)
        rows = [{**key, "item": n, "seed": 0, "response": "\\boxed{1}"} for n in answered]
        write_jsonl(tmp_path / name / "generations" / "a.jsonl", rows)
        (tmp_path / name / "manifest.json").write_text(json.dumps(manifest))
    finished, unfinished = score(tmp_path, parser="strict").results
    assert (unfinished.missing, unfinished.item_fingerprint) == (1, finished.item_fingerprint)


def test_a_source_that_was_cut_short_fails(steady, tmp_path):
    path = write_jsonl(tmp_path / "rows" / "a.jsonl", GOOD)
    (path.parent / "b.jsonl").touch()
    command = ("--min-accuracy", 0, *STRICT)
    assert "incomplete. Skipped" in steady("check", path.parent, *command, status=1).stderr
    path.write_text(path.read_text() + '{"item": "q9", "ar')
    assert "FAIL" in steady("check", path, *command, status=1).stdout


def test_a_torn_line_in_a_whole_archive_passes(tmp_path):
    write_archive(tmp_path / "run")
    with (tmp_path / "run" / "generations" / "a.jsonl").open("a") as stream:
        stream.write('{"item": "q0", "ar')
    assert check(tmp_path / "run", min_accuracy=0, parser="strict").passed


def test_silence_has_no_range_to_pass_with(gate):
    assert "no response holds" in gate(run_of([None] * 2), "--max-range", 0.1, status=1).stderr


def seeded(*answers):
    return [
        {**row, "arm": "seed", "variant": "default", "seed": int(row["variant"])} for row in run_of(*answers)
    ]


def test_seeds_that_never_differ_prove_no_consistency(saved, stored):
    def failed(rows, **criteria):
        verdict = check(saved("run", rows), parser="strict", **criteria)
        return [each.figure for each in verdict.criteria if not each.passed]

    limits = {"min_accuracy": 0.3, "min_cr": 0.5, "max_range": 0.5}
    still, partly = seeded("BBB", "CCC"), seeded("BBB", "CCD")
    assert failed(still, **limits) == ["cr", "accuracy_range"]
    assert failed(partly, **limits) == []
    two_variants = [{**row, "variant": name} for name, rows in (("x", still), ("y", partly)) for row in rows]
    assert failed(two_variants, **limits) == []
    assert failed(still, baseline=stored(partly)[1]) == ["cr"]


def test_a_baseline_may_be_a_pipe(gate, stored):
    reader, writer = os.pipe()
    os.write(writer, stored(GOOD)[1].read_bytes())
    os.close(writer)
    gate(WORSE, "--baseline", f"/dev/fd/{reader}", status=1)
    os.close(reader)
