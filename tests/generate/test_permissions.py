"""Folders that may not be written, or read: each works, or is named with a remedy."""

import errno

import pytest

from steady_eval.common.errors import InputError
from steady_eval.engines.adapters.trtllm.store import EngineSpec, find_or_build
from steady_eval.engines.base import EngineConfig
from steady_eval.engines.weights import model_folder
from steady_eval.generate.datasets import load_dataset
from support.instant_engine import InstantEngine
from support.permissions import with_mode
from support.runs import write_questions

READ_ONLY, CLOSED = 0o555, 0


def test_questions_in_a_read_only_folder_are_read(run, tmp_path):
    (folder := tmp_path / "questions").mkdir()
    with with_mode(READ_ONLY, write_questions(folder / "quiz.jsonl", 1), folder):
        assert run(datasets=folder).written == 19


@pytest.mark.parametrize("named", [".", "more/quiz.jsonl"])
def test_questions_that_cannot_be_read_are_never_left_out(tmp_path, questions, named):
    (tmp_path / "more").mkdir()
    write_questions(tmp_path / "more/quiz.jsonl", 1)
    with with_mode(CLOSED, tmp_path / "more"), pytest.raises(InputError, match=r"more.*cannot read it"):
        load_dataset(str(tmp_path / named))


@pytest.mark.parametrize("name", [".", "new"])
def test_a_read_only_out_is_refused_before_any_request(run, out, name):
    out.mkdir()
    engine = InstantEngine()
    with with_mode(READ_ONLY, out), pytest.raises(InputError, match=r"Cannot write .*Give --out a folder"):
        run(engine, out=out / name)
    assert engine.asked == []


def test_a_read_only_run_shows_its_status_and_takes_nothing(steady, opened, questions, out):
    command = ["generate", "--model", "m", "--engine", "openai", "--dataset", questions, "--out", out]
    steady(*command, "--limit", 1)
    with with_mode(READ_ONLY, out, *out.rglob("*")):
        assert "complete, with 19 rows" in steady("status", out).stdout
        assert "is read-only here" in steady(*command, "--dry-run").stderr
        assert "copy it there first" in steady(*command, status=2).stderr
    assert len(opened) == 1


def test_rows_that_cannot_be_listed_are_not_generated_again(run, out):
    run(limit=1)
    with with_mode(0o333, out / "generations"), pytest.raises(PermissionError):
        run(limit=1)


def test_a_read_only_engine_cache_serves_what_it_holds_and_builds_nothing(steady, tmp_path, monkeypatch):
    def build(folder):
        folder.mkdir()
        for name in ("config.json", "rank0.engine"):
            (folder / name).write_text("{}")

    def engine(weights):
        spec = EngineSpec(weights, "sm90", "1.2.1", "auto", None, None, 1, 1, 8, 64, False)
        return find_or_build(spec, "model", build)

    monkeypatch.setenv("STEADY_CACHE", str(tmp_path))
    built = engine("first")
    with with_mode(READ_ONLY, *tmp_path.rglob("*")):
        assert engine("first") == built
        with pytest.raises(InputError, match="Set STEADY_CACHE"):
            engine("second")
    with with_mode(CLOSED, tmp_path / "engines"):
        assert "Permission denied" in steady("engine", "list", status=2).stderr


def test_a_read_only_hub_cache_is_not_blamed_on_the_name(monkeypatch):
    pytest.importorskip("transformers")
    pytest.importorskip("datasets")

    def download(*_, **__):
        raise OSError(errno.EACCES, "Permission denied", "/home/me/.cache")

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    monkeypatch.setattr("datasets.load_dataset", download)
    for fetch in (lambda: model_folder(EngineConfig("some/model")), lambda: load_dataset("gsm8k")):
        with pytest.raises(InputError, match=r"/home/me/\.cache.* Set HF_HOME"):
            fetch()
