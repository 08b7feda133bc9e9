"""`steady generate` on the adapters, from the command line to the archive."""

import json

import pytest

from support.chat_server import chat_server, completion
from support.runs import records_in


@pytest.fixture
def generate(steady, tmp_path):
    questions = tmp_path / "questions.jsonl"
    rows = [
        {"question": f"What is {n} + 1?", "options": [str(n), str(n + 1)], "answer": "B"} for n in range(3)
    ]
    questions.write_text("".join(json.dumps(row) + "\n" for row in rows))
    flags = ("--dataset", f"sums={questions}", "--out", tmp_path / "run", "--arms", "seed", "--max-tokens", 4)
    return lambda *more, status=0: steady("generate", *flags, *more, status=status)


@pytest.mark.parametrize("prebuilt", [False, True])
def test_trtllm_builds_once_and_a_failed_request_is_retried(
    generate, steady, tmp_path, monkeypatch, prebuilt
):
    pytest.importorskip("transformers")
    pytest.importorskip("torch")
    from support.stand_ins import trtllm
    from support.tiny_model import tiny_model

    monkeypatch.setenv("STEADY_CACHE", str(tmp_path / "cache"))
    model, library = tiny_model(tmp_path / "model"), trtllm.install(monkeypatch, "1.2.1")
    flags = ["--model", model]
    if prebuilt:
        built = steady(
            "engine", "build", *flags, "--quantization", "fp8", "--max-length", 999, "--format", "json"
        )
        flags += ["--engine-dir", json.loads(built.stdout)["engines"][0]["folder"]]

    def refuse_one_question(ids):
        if "2 + 1" in library.instances[-1].model.tokenizer.decode(ids):
            raise trtllm.RequestError("no room")

    library.before_result = refuse_one_question
    assert "trtllm engine" in generate(*flags, status=1).stderr
    assert len(records_in(tmp_path / "run/generations")) == 10
    library.before_result = lambda ids: None
    generate(*flags)
    rows = records_in(tmp_path / "run/generations")
    assert len(rows) == len({(row["item"], row["seed"]) for row in rows}) == 15
    assert len({row["response"] for row in rows}) > 5
    assert len(library.builds) == 1 and all(instance.is_shut_down for instance in library.instances)


def test_a_server_run_resumes_and_holds_neither_key_nor_path(generate, tmp_path, monkeypatch):
    pytest.importorskip("openai")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test-0123456789abcdef")
    with chat_server() as server:
        for seeds in (2, 5):
            generate("--model", "/home/someone/m.gguf", "--base-url", server.url, "--seeds", seeds)
    assert len(records_in(tmp_path / "run/generations")) == 15
    written = b"".join(path.read_bytes() for path in (tmp_path / "run").rglob("*") if path.is_file())
    assert b"sk-test" not in written and b"someone" not in written


def test_a_server_that_ignores_seeds_stops_the_seed_arm(generate, tmp_path):
    pytest.importorskip("openai")
    with chat_server() as server:
        server.answer = lambda body: completion()
        generate("--model", "m", "--base-url", server.url, status=1)
    assert records_in(tmp_path / "run/generations") == []
    assert any(check["fatal"] for check in json.loads((tmp_path / "run/manifest.json").read_text())["checks"])
