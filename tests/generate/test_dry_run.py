"""A dry run refuses what the run itself would, in the same words."""

import json
import shutil
import sys

import pytest

from steady_eval.generate.datasets.selection import Shard
from steady_eval.generate.run.locks import shard_lock
from support.tiny_model import tiny_model

SERVER = "--base-url http://127.0.0.1:9/v1"  # never reached


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    pytest.importorskip("torch")
    folder = tmp_path_factory.mktemp("models")
    tiny_model(folder / "whole")
    for name in ("bare", "torn"):
        shutil.copytree(folder / "whole", folder / name)
    (folder / "bare/model.safetensors").unlink()
    (folder / "torn/model.safetensors").write_bytes((folder / "whole/model.safetensors").read_bytes()[:-99])
    return folder


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--model ./absent", "no model folder"),
        ("--model bare", "holds no weights"),
        ("--model torn", "cut short"),
        ("--revision main", "no revisions"),
        ("--dtype float8", "--dtype must be"),
        ("--device cuda:99", "no device cuda:99"),
        ("--tensor-parallel 2", "cannot honour --tensor-parallel"),
        ("--quantization fp8", "cannot honour --quantization"),
        ("--engine-option speed=2", "no option 'speed'"),
        ("--adapter absent", "absent"),
        ('--chat-template-kwargs {"unread":1}', "never reads it"),
        ("--arms paraphrase --translator ./absent", "--translator"),
        ("--arms typos --perturbations-from absent", "--perturbations-from"),
        ("--engine openai", "needs --base-url"),
        ("--engine openai --base-url localhost:8000", "must look like"),
        (f"--engine auto {SERVER} --arms dropout", "cannot apply dropout"),
        (f"--engine openai {SERVER} --dtype float16", "cannot honour --dtype"),
        (f"--engine openai {SERVER} --api-key-env STEADY_NO_SUCH_KEY", "--api-key-env"),
        (f'--engine openai {SERVER} --engine-option extra_body={{"seed":1}}', "cannot set seed"),
        ("--out whole/config.json/run", "Give --out a folder"),
        ("--out whole", "is not a run"),
        ("--out s3://bucket/run", "steady pack FOLDER --out s3://bucket/run"),
        ("--dataset-revision org/name@main", "all 40 digits"),
        (f"--dataset-revision org/name@{'a' * 40}", "no dataset is read from that repository"),
    ],
)
def test_both_refuse(steady, models, questions, out, monkeypatch, flags, message):
    monkeypatch.chdir(models)
    command = [
        "generate",
        "--engine",
        "transformers",
        "--model",
        "whole",
        "--dataset",
        questions,
        "--limit",
        1,
    ]
    command += ["--out", out, *flags.split()]
    dry = steady(*command, "--dry-run", status=2).stderr.splitlines()[-1]
    assert not out.exists()
    assert message in dry
    assert steady(*command, status=2).stderr.splitlines()[-1] == dry
    assert sorted(path.name for path in models.iterdir()) == ["bare", "torn", "whole"]


def test_an_engine_that_is_not_installed_is_refused(steady, models, questions, monkeypatch):
    monkeypatch.setitem(sys.modules, "vllm", None)
    command = (
        "generate",
        "--engine",
        "vllm",
        "--model",
        models / "whole",
        "--dataset",
        questions,
        "--dry-run",
    )
    refusal = steady(*command, status=2).stderr
    assert "needs vllm" in refusal and "leave out --engine" in refusal


@pytest.mark.parametrize("lacking", [["torch"], ["torch", "transformers"]])
def test_a_machine_with_no_engine_can_plan_a_run(steady, models, questions, out, monkeypatch, lacking):
    monkeypatch.setattr("steady_eval.engines.registry._is_installed", lambda library: False)
    if "transformers" in lacking:
        monkeypatch.setitem(sys.modules, "transformers", None)
    command = ("generate", "--model", models / "whole", "--dataset", questions, "--out", out)
    found = json.loads(steady(*command, "--tensor-parallel", 4, "--dry-run", "--format", "json").stdout)
    assert (found["rows"], found["requests"], out.exists()) == (230, 218, False)
    assert "cannot make the run" in found["warnings"][0]
    assert any("4 characters" in each for each in found["warnings"]) == ("transformers" in lacking)
    assert "needs torch" in steady(*command, status=2).stderr


def test_a_shard_that_is_being_written_is_refused(steady, opened, questions, out):
    command = (
        "generate",
        "--model",
        "m",
        "--engine",
        "openai",
        "--dataset",
        questions,
        "--out",
        out,
        "--dry-run",
    )
    with shard_lock(out, Shard(0, 2)):
        assert "Another process is writing" in steady(*command, status=2).stderr
        steady(*command, "--shard", "1/2")
