import csv
import io
import json
import random
import statistics

import pytest

from steady_eval.score import Session, compare
from support.reports import graded_rows
from support.rows import CITIES, order_rows, prompt_rows, write_archive, write_jsonl


def run_of(*answers, **extra):
    return [row for n, each in enumerate(answers) for row in prompt_rows(each, item=f"q{n}", **extra)]


def edit_manifest(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_a_worked_case(saved):
    a, b = saved("a", run_of("BC", "BC", "BB", "CC")), saved("b", run_of("CB", "BB", "BB", "CD"))
    comparison = compare(a, b, parser="strict")
    [result] = comparison.results
    assert (result.accuracy.a, result.accuracy.b, result.accuracy.difference) == (0.5, 0.625, 0.125)
    assert (result.cr.a, result.cr.b, result.accuracy.is_real) == (0.5, 0.5, False)
    assert (result.gained_items, result.lost_items, result.winner_changes) == (["q1"], [], True)
    assert [each.accuracy.difference for each in result.conditions] == [-0.25, 0.5]
    assert (comparison.comparable, comparison.settings) == (True, None)
    assert comparison.overall.accuracy == result.accuracy


def test_only_what_is_shared_counts(saved):
    def item(name, answers, **extra):
        return prompt_rows(answers, item=name, **{"question": "Capital of France?", **extra})

    a = [
        row for name in ("spaced", "unknown", "moved", "asked", "gold", "short") for row in item(name, "BBC")
    ]
    a += item("own", "CCC") + order_rows(lambda shown: "A")
    b = item("spaced", "BB", question=" Capital of\u00a0\nFrance ?") + item("unknown", "BB", question=None)
    b += item("moved", "AC", gold="A", options=["Paris ", "Madrid", "Rome", "Oslo"])
    b += item("asked", "CC", question="Capital of Italy?") + item("gold", "AA", gold="C") + item("short", "C")
    comparison = compare(saved("a", a), saved("b", b), parser="strict")
    assert [(each.arm, each.reason, each.examples) for each in comparison.exclusions] == [
        ("prompt", "absent", ["own"]),
        ("prompt", "condition", ["2"]),
        ("prompt", "gold", ["gold"]),
        ("prompt", "incomplete", ["short"]),
        ("prompt", "question", ["asked"]),
        ("order", "arm", ["A", "B", "C", "D"]),
    ]
    [result] = comparison.results
    assert (result.accuracy.items, result.accuracy.a, result.cr.a) == (3, 1, 1)
    assert (result.accuracy.b, result.lost_items) == (pytest.approx(5 / 6), ["moved"])
    assert not comparison.comparable
    assert any("holds a different question" in warning for warning in comparison.warnings)


def test_golds_are_letters_where_a_run_has_no_options(saved):
    bare = run_of("BB", options=None) + prompt_rows("BB", item="q1", gold="C", options=None)
    comparison = compare(saved("a", run_of("BB", "BB")), saved("b", bare), parser="strict")
    assert [(each.reason, each.examples) for each in comparison.exclusions] == [("gold", ["q1"])]


def test_other_options_are_compared_with_a_warning(saved):
    comparison = compare(
        saved("a", run_of("BB")), saved("b", run_of("BB", options=CITIES[:3])), parser="strict"
    )
    assert (comparison.comparable, comparison.results[0].accuracy.items) == (False, 1)
    assert "options differ in 1 item" in comparison.warnings[-1]


def test_an_item_unfinished_in_one_arm_stays_in_the_others(tmp_path):
    write_archive(tmp_path / "a")
    rows = write_archive(tmp_path / "b")
    kept = [row for row in rows if (row["item"], row["arm"], row["seed"]) != ("q0", "seed", 2)]
    write_jsonl(tmp_path / "b" / "generations" / "a.jsonl", kept)
    with Session([tmp_path / "a", tmp_path / "b"], parser="strict") as session:
        assert [result.missing for result in session.results()] == [0, 0, 0, 0, 0, 1]
        [exclusion] = session.keep_shared()
        assert (exclusion.arm, exclusion.reason, exclusion.count) == ("seed", "incomplete", 1)
        assert [(r.items, r.missing) for r in session.results()] == [(3, 0), (3, 0), (2, 0)] * 2


def test_an_arm_that_some_runs_lack_can_stay(saved):
    paths = [saved("a", run_of("BB", "BB")), saved("b", run_of("BC")), saved("c", run_of("BB", arm="seed"))]
    with Session(paths, parser="strict") as session:
        assert [each.examples for each in session.keep_shared(every_run=False)] == [["q1"]]
        assert [(r.run, r.items) for r in session.results()] == [("a", 1), ("b", 1), ("c", 1)]
        found = session.differences([("a", "b"), ("a", "c"), ("b", "a")])
        assert [(d.run_a, d.arm, d.accuracy.difference) for d in found] == [
            ("a", "prompt", -0.5),
            ("a", None, -0.5),
            ("b", "prompt", 0.5),
            ("b", None, 0.5),
        ]


@pytest.mark.parametrize("average", ["micro", "macro"])
def test_differences_match_the_scores_of_random_runs(saved, average):
    rng = random.Random(5)
    rows = [
        row
        for run in "abc"
        for dataset, arm in [("d", "prompt"), ("d", "seed"), ("d", "typos"), ("e", "prompt")]
        for n in range(30)
        for row in prompt_rows(
            rng.choices(["B", "B", "C", None], k=3),
            item=f"q{n}",
            run=run,
            dataset=dataset,
            arm=arm,
            category="xxyz"[n % 4],
            cluster=n // 2,
        )
        if rng.random() > 0.03
    ]
    with Session(saved("rows", rows), parser="strict") as session:
        session.keep_shared()
        scores = session.scores(average=average)
        differences = session.differences([("a", "b"), ("c", "a")], average=average)
    figures = {(r.run, r.dataset, r.arm): r for r in scores.results}
    figures |= {(r.run, None, None): r for r in scores.overall}
    assert len(differences) == 10
    for each in differences:
        for key in ("accuracy", "cr"):
            a, b = (getattr(figures[run, each.dataset, each.arm], key) for run in (each.run_a, each.run_b))
            gap = getattr(each, key)
            assert (gap.a, gap.b, gap.difference) == pytest.approx((a, b, b - a))
            assert gap.low < gap.difference < gap.high


def test_conditions_and_moved_items_match_a_naive_count(saved):
    rng = random.Random(2)
    a, b = ([rng.choices("BC", k=4) for _ in range(40)] for _ in "ab")
    [result] = compare(saved("a", run_of(*a)), saved("b", run_of(*b)), parser="strict").results
    moves = [y.count("B") - x.count("B") for x, y in zip(a, b, strict=True)]
    assert (result.gained, result.lost) == (sum(m > 0 for m in moves), sum(m < 0 for m in moves))
    assert moves[int(result.lost_items[0][1:])] == min(moves)
    for n, condition in enumerate(result.conditions):
        expected = [statistics.mean(answers[n] == "B" for answers in run) for run in (a, b)]
        assert [condition.accuracy.a, condition.accuracy.b] == pytest.approx(expected)


def test_every_manifest_difference_is_listed(steady, tmp_path):
    for name, dtype, temperature in (("a", "bfloat16", 0.7), ("b", "fp8", 1.0)):
        write_archive(tmp_path / name)

        def change(manifest, name=name, dtype=dtype, temperature=temperature):
            manifest["engine"] = {"model": "m", "dtype": dtype, "chat_template_kwargs": {name: True}}
            manifest["datasets"]["d"]["fingerprint"] = name
            manifest["environments"] = [{"gpus": ["H100"], "packages": {"torch": v}} for v in {"2", name}]
            manifest["checks"] = [{"name": "seeds", "passed": name == "a", "detail": name}]
            for condition in manifest["conditions"]:
                template = "Think. " * 30 + name if condition["arm"] == "prompt" else "same"
                condition["settings"] = {"template": template, "temperature": 0}
            manifest["conditions"][-1]["settings"]["temperature"] = temperature

        edit_manifest(tmp_path / name, change)
    comparison = compare(tmp_path / "a", tmp_path / "b", parser="strict")
    assert {each.setting: (each.places, each.changes_task) for each in comparison.settings} == {
        "engine.dtype": ([], False),
        "engine.chat_template_kwargs.a": ([], False),
        "engine.chat_template_kwargs.b": ([], False),
        "datasets.fingerprint": (["d"], True),
        "conditions.template": (["d/prompt/0", "d/prompt/1", "d/prompt/2"], True),
        "conditions.temperature": (["d/seed/default"], True),
        "environments.packages.torch": ([], False),
        "checks.seeds": ([], False),
    }
    shown = steady("compare", tmp_path / "a", tmp_path / "b", "--parser", "strict")
    assert max(map(len, shown.stdout.splitlines())) <= 80
    assert "Think. b" in shown.stdout
    assert "differ in datasets.fingerprint, conditions.template, conditions.temperature" in shown.stderr


def test_another_build_of_the_model_is_comparable(tmp_path):
    for name in ("bf16", "fp8"):
        write_archive(tmp_path / name / "run")
        edit_manifest(tmp_path / name / "run", lambda m, name=name: m.update(engine={"quantization": name}))
    comparison = compare(tmp_path / "bf16" / "run", tmp_path / "fp8" / "run", parser="strict")
    assert (comparison.comparable, [each.b for each in comparison.settings]) == (True, ["fp8"])
    assert comparison.run_a != comparison.run_b


def test_runs_are_chosen_by_name(steady, saved):
    three = [
        row
        for run, answers in zip("xyz", ("BB", "BC", "CC"), strict=True)
        for row in run_of(answers, run=run)
    ]
    path, two = saved("three", three), saved("two", three[:4])

    def difference(*arguments):
        document = json.loads(steady("compare", *arguments, "--parser", "strict", "--format", "json").stdout)
        return document["results"][0]["accuracy"]["difference"]

    assert difference(path, "--run-a", "z", "--run-b", "x") == 1
    assert difference(path, two, "--run-a", "z", "--run-b", "y") == 0.5
    assert (difference(two), difference(two, "--run-b", "x")) == (-0.5, 0.5)
    assert "--run-a:\n  x\n  y\n  z" in steady("compare", path, two, status=2).stderr
    assert "no run called 'w'" in steady("compare", path, "--run-a", "w", status=2).stderr
    assert "Choose two runs" in steady("compare", path, "--run-a", "x", "--run-b", "x", status=2).stderr
    assert "second path" in steady("compare", saved("one", three[:2]), status=2).stderr


def test_runs_that_share_nothing_are_refused(steady, saved):
    result = steady("compare", saved("a", run_of("BB")), saved("b", run_of("BB", dataset="other")), status=2)
    assert "share nothing" in result.stderr
    assert "b: other/prompt" in result.stderr


def test_text_stays_text_in_every_format(steady, saved):
    name = "=1+1|'[red]\x1b[2J"
    paths = saved("a", run_of(*["BC"] * 50, run=name)), saved("b", run_of(*["CB"] * 50))
    table = steady("compare", *paths, "--parser", "strict")
    assert "A: =1+1|'[red]\\x1b[2J" in table.stdout
    assert "yes, beyond noise" in table.stdout
    assert r"=1+1\|'\[red\]" in steady("compare", *paths, "--parser", "strict", "--format", "markdown").stdout
    first, *_ = csv.DictReader(
        io.StringIO(steady("compare", *paths, "--parser", "strict", "--format", "csv").stdout)
    )
    assert (first["run_a"][:2], first["difference"], first["winner_changes"]) == ("'=", "0.0", "True")


def test_published_outputs_from_two_versions_of_mmlu_pro(shared):
    folder = shared / "data" / "archives" / "mmlu_pro"
    a, b = (next(folder.glob(f"*{name}*")) for name in ("Phi-3", "3_1-8B"))
    comparison = compare(a, b, parser="mmlu-pro")
    assert {each.reason: each.count for each in comparison.exclusions} == {"gold": 3, "question": 2}
    [result] = comparison.results
    assert abs(result.gained - result.lost - (5217 - 4991)) <= 5
    assert (result.accuracy.is_real, result.cr, comparison.comparable) == (True, None, False)


def test_an_unanswerable_question_differs_from_one_with_an_answer(saved):
    a, b = (
        [{"item": n, "kind": "qa", "gold": gold, "response": "Paris"} for n, gold in enumerate(golds)]
        for golds in (["", ""], ["", "Paris"])
    )
    assert [(each.reason, each.examples) for each in compare(saved("a", a), saved("b", b)).exclusions] == [
        ("gold", ["1"])
    ]


def test_another_model_engine_or_quantization_is_comparable(tmp_path):
    for name in "ab":
        write_archive(tmp_path / name)
        asked = dict.fromkeys(("model", "engine", "quantization"), name)
        edit_manifest(tmp_path / name, lambda manifest, asked=asked: manifest.update(settings=asked))
    comparison = compare(tmp_path / "a", tmp_path / "b", parser="strict")
    assert (comparison.comparable, len(comparison.settings)) == (True, 3)


def test_an_id_in_two_datasets_is_two_items(saved):
    rng = random.Random(0)
    verdicts = {(run, dataset): [rng.random() < 0.6 for _ in range(30)] for run in "ab" for dataset in "xy"}
    same_ids, other_ids = (
        [
            row
            for (run, dataset), marks in verdicts.items()
            for row in graded_rows(run, marks, dataset=dataset, first=first * (dataset == "y"))
        ]
        for first in (0, 1000)
    )
    one, other = (compare(saved("rows", rows), parser="strict").overall for rows in (same_ids, other_ids))
    assert one.accuracy == other.accuracy


def test_what_neither_archive_has_generated_yet_is_stated(tmp_path):
    for name in "ab":
        rows = write_archive(tmp_path / name)
        done = [row for row in rows if row["variant"] != "2" and row["arm"] != "seed"]
        write_jsonl(tmp_path / name / "generations" / "a.jsonl", done)
        no_item_has = {"dataset": "d", "arm": "order", "variant": "E", "seeds": [0], "min_options": 5}
        edit_manifest(tmp_path / name, lambda manifest, slot=no_item_has: manifest["conditions"].append(slot))
    comparison = compare(tmp_path / "a", tmp_path / "b", parser="strict")
    assert [(each.arm, each.reason, each.examples) for each in comparison.exclusions] == [
        ("prompt", "condition", ["2"]),
        ("seed", "arm", ["seed 1", "seed 2"]),
    ]
