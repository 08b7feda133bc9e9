import gzip
import json
import shutil

import pytest

from steady_eval.common import limits
from steady_eval.common.errors import InputError
from steady_eval.score import Session, score
from support.permissions import with_mode
from support.rows import write_archive, write_jsonl

pytestmark = pytest.mark.usefixtures("either_reader")


@pytest.fixture
def run(tmp_path):
    folder = tmp_path / "it's a [run] *"
    write_archive(folder)
    return folder


def lines(run):
    return (run / "generations" / "a.jsonl").read_text().splitlines(keepends=True)


def rewrite(run, text):
    (run / "generations" / "a.jsonl").write_text("".join(text))


def results(run, **options):
    return score(run, parser="strict", **options).results


def test_an_archive_is_scored_from_its_stored_orders(run):
    scores = score(run)
    prompt, order, seed = scores.results
    assert (prompt.run, prompt.accuracy, prompt.cr, seed.cr, order.cr) == (run.name, 1, 1, 1, 0)
    # The item with three options counts in slot D with its own mean, a third.
    assert [variant.accuracy for variant in order.variants] == pytest.approx([1, 0, 0, 1 / 9])
    assert (order.generations, order.missing, order.truncated, scores.warnings) == (11, 0, 0, [])


def test_a_half_written_run_says_what_is_missing(run):
    rewrite(run, lines(run)[:10])
    scores = score(run, parser="strict")
    assert [(r.items, r.missing) for r in scores.results] == [(1, 5), (1, 7), (1, 4)]
    assert any("7 rows missing, such as item q1, variant A" in warning for warning in scores.warnings)


def test_a_run_with_no_rows_yet_has_null_figures(run):
    shutil.rmtree(run / "generations")
    assert [(r.accuracy, r.cr, r.unparsed, r.missing) for r in results(run)] == [
        (None, None, None, missing) for missing in (9, 11, 6)
    ]


def test_identical_rows_count_once(run):
    before = results(run)
    shutil.copy(run / "generations" / "a.jsonl", run / "generations" / "b.jsonl")
    assert results(run) == before


def test_conflicting_rows_are_both_named(run):
    write_jsonl(run / "generations" / "b.jsonl", [{**json.loads(lines(run)[4]), "response": "B"}])
    rewrite(run, ["\n", *lines(run)])
    with pytest.raises(InputError, match=r"a\.jsonl, line 6 and .*b\.jsonl, line 1 hold different rows"):
        results(run, skip_bad_rows=True)


def test_a_torn_last_line_is_a_warning(run):
    rewrite(run, "".join(lines(run))[:-20])
    scores = score(run, parser="strict")
    assert "line 26: the last line is incomplete" in scores.warnings[0]
    assert sum(result.missing for result in scores.results) == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda row: "{oops",
        lambda row: "[1, 2]",
        lambda row: "null",
        lambda row: json.dumps({**row, "seed": 1.5}),
        lambda row: json.dumps({**row, "arm": None}),
        lambda row: json.dumps({**row, "item": "unlisted"}),
        lambda row: json.dumps({**row, "option_order": [0, 0, 1, 2]}),
        lambda row: json.dumps({**row, "option_order": [0, 1]}),
        lambda row: json.dumps({**row, "option_order": [0, 1, 2, 2**40]}),
        lambda row: json.dumps({**row, "response": ["A", "B"]}),
        lambda row: json.dumps({key: value for key, value in row.items() if key != "response"}),
    ],
)
def test_damage_names_file_and_line_or_is_counted(run, damage):
    text = lines(run)
    text[2] = damage(json.loads(text[2])) + "\n"
    rewrite(run, text)
    with pytest.raises(InputError, match=r"a\.jsonl, line 3: .*--skip-bad-rows"):
        results(run)
    with Session(run, skip_bad_rows=True) as session:
        assert session.sql("select count(*) from generations").fetchall() == [(25,)]


def test_a_list_of_items_cut_short_is_refused(run):
    rewrite(run, lines(run)[:9])
    (run / "items.jsonl").write_text((run / "items.jsonl").read_text().splitlines()[0] + "\n")
    with pytest.raises(InputError, match="lists 1 item of d, and the manifest says 3"):
        results(run)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"question": "Other?"}, "differs from an earlier"),
        ({"item": "x", "kind": "essay"}, "kind 'essay'"),
        ({"item": "x", "gold": "Z"}, "gold 'Z' is not the letter"),
        ({"item": None}, "it has no item"),
        ({}, None),
    ],
)
def test_a_faulty_item_is_named_or_skipped_and_a_repeat_counts_once(run, change, message):
    before, listed = results(run), (run / "items.jsonl").read_text()
    (run / "items.jsonl").write_text(listed + json.dumps(json.loads(listed.splitlines()[0]) | change) + "\n")
    if message:
        with pytest.raises(InputError, match=f"items.jsonl, line 4: .*{message}"):
            results(run)
    assert results(run, skip_bad_rows=bool(message)) == before


def test_a_newer_format_is_refused_by_name(run):
    (run / "manifest.json").write_text('{"format_version": 2}')
    with pytest.raises(InputError, match="format_version is 2"):
        results(run)


@pytest.mark.parametrize("name", ["items.jsonl", "manifest.json", "generations", "generations/a.jsonl"])
def test_nothing_outside_the_run_is_read(run, tmp_path, name):
    (run / name).rename(tmp_path / "outside")
    (run / name).symlink_to(tmp_path / "outside")
    with pytest.raises(InputError, match="outside the run"):
        results(run)


def test_runs_with_one_name_stay_apart(tmp_path):
    write_archive(tmp_path / "bf16" / "run")
    write_archive(tmp_path / "fp8" / "run", lambda *key: "B")
    prompts = [(r.run, r.accuracy) for r in results(tmp_path) if r.arm == "prompt"]
    assert prompts == [("bf16/run", 1), ("fp8/run", 0)]


def test_part_of_a_run_points_to_the_whole(run):
    with pytest.raises(InputError, match="Give the run's folder"):
        results(run / "generations")


def test_prompts_can_be_recovered(run):
    with Session(run) as session:
        found = session.sql(
            "select distinct item, prompt from generations join prompts using (row_id) order by 1"
        )
        assert found.fetchall() == [("q0", "Q0?"), ("q1", "Q1?"), ("q2", "Q2?")]


@pytest.mark.parametrize("change", [None, "dtype", "system", "d/prompt/0"])
def test_folders_copied_together_must_be_one_run(run, change):
    def manifest(change, device):
        document = json.loads((run / "manifest.json").read_text())
        for condition in document["conditions"]:
            condition["settings"] = {"max_tokens": 8 if change == "d/prompt/0" else 16}
        engine = {"dtype": "float16" if change == "dtype" else "float32"}
        settings = {"system": "Be brief." if change == "system" else None}
        return json.dumps({**document, "engine": engine, "settings": settings, "environments": [device]})

    (run / "writers").mkdir()
    (run / "writers" / "a.json").write_text(manifest(change, "first"))
    (run / "manifest.json").write_text(manifest(None, "second"))
    if change:
        with pytest.raises(InputError, match=f"(?s)mixes runs .*a.json has:.*{change}"):
            results(run)
    else:
        with Session(run) as session:
            assert session.provenance[run.name]["environments"] == ["second", "first"]


def test_what_any_writer_was_asked_for_is_expected(run):
    whole = {
        **json.loads((run / "manifest.json").read_text()),
        "engine": {},
        "settings": {},
        "environments": [],
    }
    whole["conditions"] = [{**condition, "settings": {}} for condition in whole["conditions"]]
    fewer = [{**entry, "seeds": entry["seeds"][:1]} for entry in whole["conditions"][1:]]
    (run / "writers").mkdir()
    (run / "writers" / "a.json").write_text(json.dumps(whole))
    (run / "manifest.json").write_text(json.dumps({**whole, "conditions": fewer}))
    rows = [json.loads(line) for line in lines(run)]
    write_jsonl(run / "generations" / "a.jsonl", [r for r in rows if r["seed"] != 2 and r["variant"] != "0"])
    assert {result.arm: result.missing for result in results(run)} == {"prompt": 3, "order": 0, "seed": 3}


def test_graded_rows_are_not_written_among_the_generations(run, steady):
    assert "part of the run" in steady("score", run, "--rows", run / "generations/g.jsonl", status=2).stderr
    steady("score", run, "--parser", "strict", "--rows", run / "graded.jsonl")


def test_an_infinite_seed_is_damage(run):
    (run / "manifest.json").write_text((run / "manifest.json").read_text().replace("[1, 2]", "[Infinity]"))
    with pytest.raises(InputError, match="conditions are damaged"):
        results(run)


def test_a_read_only_run_scores(run):
    expected = score(run, parser="strict")
    with with_mode(0o555, run.parent, run, *run.rglob("*")):
        assert score(run, parser="strict") == expected


def test_a_folder_that_may_not_be_read_is_not_taken_for_an_empty_one(steady, run):
    with with_mode(0, run / "generations"):
        assert "generations: Permission denied" in steady("score", run, status=2).stderr


def test_an_endless_compressed_line_is_refused_before_it_is_all_unpacked(run):
    damaged_at_its_end = gzip.compress(b"x" * 3 * limits.MAX_ROW_BYTES, 1)[:-100]
    (run / "generations" / "b.jsonl.gz").write_bytes(damaged_at_its_end)
    with pytest.raises(InputError, match="line 1: a row may hold at most"):
        score(run)


def test_names_that_look_like_code_stay_text(steady, run, tmp_path):
    name = "'); drop table staged_rows; -- {{ 7 * 191 }} {0} %s $1 <script>"
    for path in (run / "manifest.json", run / "items.jsonl", run / "generations" / "a.jsonl"):
        text = path.read_text()
        for plain in ("d", "prompt", "default", "q0"):
            text = text.replace(f'"{plain}"', json.dumps(plain + name))
        path.write_text(text)
    rewrite(run, lines(run)[1:])  # the warning about a missing row looks its names up
    scores = score(run, parser="strict")
    assert {(result.dataset, result.arm) for result in scores.results} == {
        ("d" + name, arm) for arm in ("prompt" + name, "order", "seed")
    }
    assert any(f"such as item q0{name}" in warning for warning in scores.warnings)
    steady("report", run, "--parser", "strict", "--out", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "{{ 7 * 191 }} {0} %s $1 &lt;script&gt;" in page
    assert "$1 <script>" not in page
