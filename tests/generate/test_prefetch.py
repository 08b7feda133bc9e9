"""`steady prefetch` and pinned datasets, through the real Hugging Face clients and a hub on loopback."""

import json
import os
import subprocess
import sys

import pytest

from support.hub_server import hub_server
from support.runs import expected_keys, manifest_of, records_in, rows_of
from support.tiny_helpers import tiny_bert
from support.tiny_model import tiny_model

# The clients read their address as they are imported, so they get a process of their own, for many commands.
# Its first line keeps `datasets` from two further services that it would call.
_SHELL = """
import datasets; datasets.config.USE_PARQUET_EXPORT = datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False
import json, sys, click.testing, huggingface_hub
from steady_eval.cli.main import main
for line in sys.stdin:
    offline, arguments = json.loads(line)
    datasets.config.HF_HUB_OFFLINE = huggingface_hub.constants.HF_HUB_OFFLINE = offline
    result = click.testing.CliRunner().invoke(main, arguments, catch_exceptions=False)
    print(json.dumps([result.exit_code, result.stdout, result.stderr]), flush=True)
"""


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    pytest.importorskip("datasets")
    pytest.importorskip("torch")
    folder = tmp_path_factory.mktemp("hub")
    models = {name: tiny_bert(folder / name, name) for name in ("encoder", "entailment", "masked")}
    with hub_server() as server:
        server.commits = {
            name: server.push(f"team/{name}", {path.name: path.read_bytes() for path in model.iterdir()})
            for name, model in {"tiny": tiny_model(folder / "tiny"), **models}.items()
        }
        env = os.environ | {"HF_HOME": str(folder / "home"), "HF_ENDPOINT": server.url}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, "-c", _SHELL], env=env, **pipes) as shell:

            def steady(*arguments, offline=False, status=0):
                print(json.dumps([offline, list(map(str, arguments))]), file=shell.stdin, flush=True)
                code, stdout, stderr = json.loads(shell.stdout.readline())
                assert code == status, stderr
                return stderr if status else stdout

            server.steady = steady
            yield server


def questions(word):
    lines = [
        {"question": f"Is the {word} car {n}?", "options": ["yes", "no"], "answer": "AB"[n]} for n in (0, 1)
    ]
    return {"README.md": b"Questions.", "test.jsonl": "\n".join(map(json.dumps, lines)).encode()}


def test_after_prefetch_a_run_needs_no_hub(hub, out):
    commit = hub.push("team/quiz", questions("big"))
    flags = ["--model", "team/tiny", "--dataset", "hf:team/quiz:test", "--out", out, "--arms", "adversarial"]
    flags += ["--similarity-model", "team/encoder", "--entailment-model", "team/entailment"]
    flags += ["--masked-model", "team/masked", "--query-budget", 3]
    assert "team/quiz" in hub.steady("generate", *flags, offline=True, status=2)
    hub.steady("generate", *flags, "--dry-run")
    assert not any("team/tiny" in path and "safetensors" in path for path in hub.requests)
    assert "steady prefetch" in hub.steady("generate", *flags, "--dry-run", offline=True, status=2)

    fetched = json.loads(hub.steady("prefetch", *flags, "--engine", "vllm", "--format", "json"))["fetched"]
    assert {each["name"][5:]: each["revision"] for each in fetched} == {**hub.commits, "quiz": commit}
    hub.requests.clear()
    hub.steady("generate", *flags, offline=True)
    assert hub.requests == []
    assert set(rows_of(out)) == expected_keys(out)
    assert manifest_of(out)["datasets"]["quiz"]["revisions"] == [f"team/quiz@{commit}"]


def test_a_run_keeps_its_revision_when_the_hub_and_the_cache_move_on(hub, out, tmp_path):
    def generate(out, *flags, **options):
        shared = ("--model", "team/tiny", "--dataset", "hf:team/sums", "--arms", "order", "--max-tokens", 1)
        return hub.steady("generate", *shared, "--out", out, *flags, **options)

    def read(out):
        [revision] = manifest_of(out)["datasets"]["sums"]["revisions"]
        return revision, {item["question"].split()[2] for item in records_in(out / "items.jsonl")}

    first = f"team/sums@{hub.push('team/sums', questions('red'))}"
    generate(out, "--limit", 1)
    second = f"team/sums@{hub.push('team/sums', questions('blue'))}"
    generate(tmp_path / "new")
    assert read(tmp_path / "new") == (second, {"blue"})
    for offline in (True, False):
        generate(out, offline=offline)
        assert (read(out), len(rows_of(out))) == ((first, {"red"}), 4)
    generate(tmp_path / "pinned", "--dataset-revision", first, offline=True)
    assert read(tmp_path / "pinned") == (first, {"red"})

    third = f"team/sums@{hub.push('team/sums', questions('green'))}"
    assert "steady prefetch" in generate(
        tmp_path / "third", "--dataset-revision", third, offline=True, status=2
    )
    hub.steady("prefetch", "--model", "team/tiny", "--dataset", "hf:team/sums", "--dataset-revision", third)
    generate(tmp_path / "third", "--dataset-revision", third, offline=True)
    assert read(tmp_path / "third") == (third, {"green"})
