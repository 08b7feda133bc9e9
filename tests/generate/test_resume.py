"""Carrying a run on, adding to it, and refusing what would spoil it."""

import errno
import json
import os
import shutil

import pytest

from steady_eval.common.errors import InputError, SteadyError
from support.instant_engine import InstantEngine
from support.runs import expected_keys, key_of, manifest_of, records_in, rows_of, write_questions


def files_in(folder):
    return {
        path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"
    }


@pytest.fixture
def whole(run, tmp_path):
    """The rows of an undisturbed run."""
    run(out=tmp_path / "whole")
    return rows_of(tmp_path / "whole")


def test_a_finished_run_is_left_as_it_is(run, out):
    run()
    before, engine = files_in(out), InstantEngine()
    summary = run(engine)
    assert (summary.present, summary.written, summary.warnings, engine.asked) == (230, 0, (), [])
    assert files_in(out) == before
    assert not engine.closed


def test_arms_seeds_and_items_can_be_added_and_nothing_is_asked_twice(run, out, whole):
    steps = [
        run(arms=["prompt"], limit=3),
        run(arms=["order"], limit=3),
        run(seeds=[2, 4], limit=7),
        run(),
    ]
    assert rows_of(out) == whole
    assert expected_keys(out) == set(whole)
    assert sum(step.requests for step in steps) == 218
    assert not any(step.warnings for step in steps)


def test_rows_that_the_command_leaves_out_are_counted(run):
    run(arms=["prompt"], limit=3)
    assert "lacks 20 rows that this command did not ask for" in run(arms=["seed"], limit=5).warnings[0]


def test_questions_can_be_appended_to_the_source(run, out, questions):
    run(datasets=write_questions(questions, 3))
    fingerprint = manifest_of(out)["datasets"]["quiz"]["fingerprint"]
    assert run(datasets=write_questions(questions, 4)).written == 19
    assert manifest_of(out)["datasets"]["quiz"]["fingerprint"] != fingerprint


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"max_tokens": 9}, "max_tokens was 1024, now 9"),
        ({"temperature": 1}, "temperature was 0.7, now 1.0"),
        ({"system": "Hi"}, 'system was null, now "Hi"'),
        ({"logprobs": True}, "logprobs was false, now true"),
        ({"engine": InstantEngine(model="other")}, 'model was "stub", now "other"'),
        ({"engine": InstantEngine(quantization="fp8")}, 'quantization was null, now "fp8"'),
    ],
)
def test_changed_settings_are_refused_by_name(run, out, change, named):
    run(limit=2)
    before = files_in(out)
    with pytest.raises(InputError, match=named):
        run(**change)
    assert files_in(out) == before


def test_settings_that_the_engine_rejects_at_once_do_not_bind_the_run(run):
    class Fussy(InstantEngine):
        def generate(self, requests):
            raise InputError("This model takes no system message.")

    with pytest.raises(InputError, match="no system message"):
        run(Fussy(), system="Hi", arms=["prompt"])
    assert run().written == 230


def test_changed_instructions_are_refused(run, tmp_path):
    run(limit=1)
    (tmp_path / "mine.json").write_text(json.dumps(["{question} {options}"]))
    with pytest.raises(InputError, match=r'template was .* now "{question} {options}"'):
        run(prompts=tmp_path / "mine.json")


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [("thing 0", "thing zero", "question"), ("choice 0w", "other", "options"), ('"A"', '"B"', "gold")],
)
def test_a_changed_item_is_refused(run, questions, old, new, named):
    run()
    questions.write_text(questions.read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=f"Item q0 of quiz has changed .* another {named}"):
        run(limit=1)


def test_failed_requests_are_listed_and_retried(run, out, whole):
    summary = run(InstantEngine(fails=lambda prompt: "thing 4?" in prompt))
    errors = records_in(out / "errors")
    assert (summary.written, summary.failed) == (211, 19)
    assert {key_of(error) for error in errors} == set(whole) - set(rows_of(out))
    assert {error["error"] for error in errors} == {"out of luck"}
    assert run().requests == 18
    assert rows_of(out) == whole


def test_a_request_that_the_engine_forgets_counts_as_failed(run):
    class Forgetful(InstantEngine):
        def generate(self, requests):
            return (result for result in super().generate(requests) if result.id != 5)

    assert run(Forgetful(), arms=["prompt"]).failed == 1


@pytest.mark.parametrize(("cut", "redone"), [(1, 0), (2, 1), (40, 1)])
def test_a_torn_last_line_is_mended(run, out, whole, cut, redone):
    run()
    (path,) = (out / "generations").iterdir()
    os.truncate(path, path.stat().st_size - cut)
    assert run().written == redone
    assert rows_of(out) == whole


def test_other_damage_is_placed_and_left_alone(run, out):
    run()
    (path,) = (out / "generations").iterdir()
    path.write_bytes(path.read_bytes().replace(b"}\n", b"}\n[1]\n", 1))
    before = files_in(out)
    with pytest.raises(InputError, match=f"{path.name}, line 2"):
        run()
    assert files_in(out) == before


@pytest.mark.parametrize("room", [0, 5_000, 33_333])
def test_a_full_disk_is_explained_and_loses_nothing(run, out, whole, monkeypatch, room):
    write = os.write

    def write_until_full(descriptor, data):
        nonlocal room
        if data.startswith(b"{") or not room:
            if not room:
                raise OSError(errno.ENOSPC, "No space left on device")
            data = data[:room]
            room -= len(data)
        return write(descriptor, data)

    with monkeypatch.context() as patch, pytest.raises(SteadyError, match=r"no room to write .* free some"):
        patch.setattr("steady_eval.archive.disk.os.write", write_until_full)
        run()
    assert rows_of(out).items() <= whole.items()
    run()
    assert rows_of(out) == whole


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("thesis.tex", "", "not empty and is not a run"),
        ("manifest.json", '{"name": "my app"}', "not the manifest of a run"),
        ("manifest.json", '{"format_version": 2}', "format_version is 2"),
        ("generations", "", "no manifest.json"),
    ],
)
def test_a_folder_that_is_no_run_is_left_alone(run, out, name, content, message):
    out.mkdir()
    (out / name).write_text(content)
    with pytest.raises(InputError, match=message):
        run()
    assert [path.name for path in out.iterdir()] == [name]


def test_the_archive_names_no_absolute_path(run, out, tmp_path):
    run()
    assert not any(str(tmp_path).encode() in content for content in files_in(out).values())


def test_shards_in_one_folder_make_the_whole_run(run, out, whole):
    summaries = [run(shard=f"{index}/3") for index in range(3)]
    assert all(summary.written and not summary.warnings for summary in summaries)
    assert rows_of(out) == whole


def test_shards_merge_by_copying_their_folders(run, out, whole, tmp_path):
    for index in range(3):
        run(InstantEngine(node=f"node {index}"), shard=f"{index}/3", out=tmp_path / str(index))
        shutil.copytree(tmp_path / str(index), out, dirs_exist_ok=True)
    assert rows_of(out) == whole
    assert expected_keys(out) == set(whole)
    assert run().requests == 0
    assert sorted(each["node"] for each in manifest_of(out)["environments"]) == ["node 0", "node 1", "node 2"]


def test_folders_of_different_models_copied_together_are_noticed(run, out, tmp_path):
    run(shard="0/2")
    run(InstantEngine(model="other"), shard="1/2", out=tmp_path / "other")
    shutil.copytree(tmp_path / "other", out, dirs_exist_ok=True)
    with pytest.raises(InputError, match="mixes runs with different settings"):
        run()


def test_a_run_resumes_with_another_number_of_shards(run, out, whole):
    run(shard="1/2")
    run(InstantEngine(fails=lambda prompt: "Please" in prompt), shard="0/2")
    for index in range(5):
        run(shard=f"{index}/5")
    assert rows_of(out) == whole


@pytest.mark.parametrize(
    ("first", "second", "refused"),
    [
        ("0/1", "0/1", True),
        ("0/1", "1/2", True),
        ("1/2", "0/1", True),
        ("0/2", "1/3", True),
        ("0/2", "2/4", True),
        ("0/2", "1/2", False),
        ("0/2", "3/4", False),
    ],
)
def test_a_second_writer_is_refused_where_it_could_double_a_row(run, out, first, second, refused):
    class Interrupted(InstantEngine):
        def generate(self, requests):
            if refused:
                with pytest.raises(InputError, match="Another process is writing"):
                    run(shard=second, arms=["prompt"])
            else:
                run(shard=second, arms=["prompt"])
            return super().generate(requests)

    written = run(Interrupted(), shard=first, arms=["prompt"]).written
    assert (len(rows_of(out)) == written) == refused
