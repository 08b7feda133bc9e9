"""Scoring and resuming take the same view of folders that were copied together."""

import gzip
import json
import shutil

import pytest

from steady_eval.common.errors import InputError
from steady_eval.generate import generate
from steady_eval.score import Session
from support.instant_engine import InstantEngine
from support.permissions import with_mode
from support.runs import manifest_of, write_questions


def resume(run):
    generate(InstantEngine(), run.with_name("quiz.jsonl"), run, arms="clean", progress=False)
    return manifest_of(run)


def score(run):
    with Session(run) as session:
        return session.provenance[run.name]


either = pytest.mark.parametrize("read", [resume, score])


@pytest.fixture
def run(tmp_path):
    write_questions(tmp_path / "quiz.jsonl", 2)
    resume(tmp_path / "run")
    return tmp_path / "run"


def add_writer(run, change):
    writer = json.loads(next((run / "writers").iterdir()).read_text())
    change(writer)
    (run / "writers" / "z.json").write_text(json.dumps(writer))


@either
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda writer: writer["engine"].update(model="other"), 'model was "stub", now "other"'),
        (lambda writer: writer["settings"].update(system="Hi"), 'system was null, now "Hi"'),
        (lambda writer: writer["settings"].update(use_chat_template=False), "use_chat_template was true"),
        (lambda writer: writer["conditions"][0]["settings"].update(stop=["."]), "stop was null"),
        (lambda writer: writer["conditions"][0]["settings"].pop("method"), 'method was "letter", now null'),
        (lambda writer: writer.update(format_version=2), "format_version is 2"),
        (lambda writer: writer.update(engine=["stub"]), "under engine is damaged"),
        (lambda writer: writer.update(datasets={"quiz": 1}), "under datasets is damaged"),
        (lambda writer: writer["conditions"][0].pop("seeds"), "conditions are damaged"),
    ],
)
def test_a_writer_that_does_not_fit_is_refused(run, read, change, message):
    add_writer(run, change)
    with pytest.raises(InputError, match=rf"(?s)z\.json.*{message}"):
        read(run)


@either
def test_what_the_writers_recorded_is_gathered(run, read):
    def change(writer):
        writer["settings"]["template_date"] = "2001-01-01"
        writer["conditions"][0]["seeds"] = [7]
        writer["datasets"] = {"quiz": {"fingerprint": "stale"}, "more": {"kind": "qa"}}
        writer.update(environments=[{"node": "two"}], checks=[{"name": "seeds", "passed": True}])

    before = manifest_of(run)
    add_writer(run, change)
    whole = read(run)
    assert whole["settings"] == before["settings"]
    assert whole["conditions"][0]["seeds"] == [0, 7]
    assert (whole["datasets"]["quiz"], whole["datasets"]["more"]["kind"]) == (
        before["datasets"]["quiz"],
        "qa",
    )
    assert [each["node"] for each in whole["environments"]] == ["one", "two"]
    assert whole["checks"] == [{"name": "seeds", "passed": True}]


@either
def test_a_false_start_copied_over_a_run_binds_nothing(run, read):
    before = manifest_of(run)
    (run / "manifest.json").write_text(json.dumps(before | {"engine": {"model": "unfit"}, "conditions": []}))
    assert read(run) == before


@either
def test_keys_of_a_later_release_are_kept(run, read):
    (run / "manifest.json").write_text(json.dumps(manifest_of(run) | {"later": [1]}))
    assert read(run)["later"] == [1]


@either
def test_writers_that_may_not_be_read_are_not_taken_for_none(run, read):
    with with_mode(0, run / "writers"), pytest.raises((InputError, PermissionError)):
        read(run)


def test_compressed_rows_are_not_generated_again(run):
    (path,) = (run / "generations").iterdir()
    with gzip.open(f"{path}.gz", "wb") as packed, path.open("rb") as plain:
        shutil.copyfileobj(plain, packed)
    path.unlink()
    with pytest.raises(InputError, match="can be scored but not added to"):
        resume(run)
