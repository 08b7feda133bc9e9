"""Whole runs against imitations of hosted APIs, Ollama and SGLang."""

import json
import time
from functools import partial

import pytest

pytest.importorskip("openai")

from steady_eval.engines.base import EngineConfig, Message, Prompt, Request
from steady_eval.engines.registry import open_engine
from support.chat_server import chat_server, failure, ollama, reasoning_model, seeded_answer, served, sglang
from support.runs import manifest_of, records_in, rows_of, write_questions


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with chat_server() as script:
        yield script


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def generate(steady, server, tmp_path, out):
    questions = write_questions(tmp_path / "quiz.jsonl", 2)

    def call(flags="", out=out, status=0):
        fixed = ("--model", "m", "--base-url", server.url, "--dataset", questions, "--format", "json")
        return steady("generate", *fixed, "--out", out, *flags.split(), status=status)

    return call


def stored(out, name):
    return {each["arm"]: each["settings"].get(name) for each in manifest_of(out)["conditions"]}


def as_the_first_release_wrote_it(out, request_fields, settings):
    for path in (out / "manifest.json", *out.glob("writers/*")):
        manifest = json.loads(path.read_text())
        del manifest["engine"]["refused_fields"]
        manifest["engine"]["request_fields"] |= request_fields
        for condition in manifest["conditions"]:
            condition["settings"] |= settings
        path.write_text(json.dumps(manifest))


def test_sampling_flags_are_sent_in_each_spelling(generate, server):
    generate("--arms seed --top-k 20 --repetition-penalty 1.1 --presence-penalty 1.5")
    sent = {
        "top_k": 20,
        "repetition_penalty": 1.1,
        "repeat_penalty": 1.1,
        "presence_penalty": 1.5,
        "top_p": 1,
    }
    assert sent.items() <= server.requests[-1].body.items()


def test_sampling_in_extra_body_is_recorded_and_compared(generate, steady, out, tmp_path):
    flags = '--arms seed --engine-option extra_body={"top_p":0.5}'
    generate(f"{flags} --seeds 2")
    assert stored(out, "top_p") == {"seed": 0.5}
    as_the_first_release_wrote_it(out, {}, {"top_p": 1.0})
    generate("--arms seed --seeds 2", out=tmp_path / "plain")
    compared = steady("compare", out, tmp_path / "plain", "--format", "json").stdout
    assert "conditions.top_p" in compared and '"changes_task": true' in compared
    assert json.loads(generate(f"{flags} --seeds 3").stdout)["written"] == 2
    assert "'extra_body' too" in generate(f"{flags} --top-p 0.9", out=tmp_path / "both", status=2).stderr


def test_a_reasoning_model_runs_every_arm_and_resumes(generate, server, steady, out, tmp_path):
    server.answer = reasoning_model
    assert "every arm samples" in generate("--limit 1").stderr
    assert json.loads(generate().stdout)["written"] == 19
    assert json.loads(generate().stdout)["written"] == 0
    assert stored(out, "temperature") == {"prompt": 1, "order": 1, "seed": 1}
    assert set(stored(out, "top_p").values()) == {None}
    assert {"temperature", "top_p", "stop", "logprobs"} <= set(manifest_of(out)["engine"]["refused_fields"])
    assert "That is the floor" in steady("score", out).output
    for flag in ("--top-p 0.9", "--presence-penalty 1"):
        assert f"refuses {flag}." in generate(flag, out=tmp_path / "other", status=2).stderr
    steady("engine", "check", "--model", "m", "--base-url", server.url)


def test_a_model_that_takes_no_temperature_at_all_gets_none(generate, server, out):
    server.answer = lambda body: (
        failure(400, "No temperature") if "temperature" in body else reasoning_model(body)
    )
    generate("--arms order")
    assert stored(out, "temperature") == {"order": None}


@pytest.mark.parametrize(
    "blocked",
    [
        failure(400, "The prompt triggered the content management policy.", "content_filter"),
        failure(403, 'm requires moderation on Acme. Your input was flagged for "violence"', 403),
    ],
    ids=["Azure", "OpenRouter"],
)
def test_a_filtered_prompt_is_final_and_counted_apart(generate, server, steady, out, blocked):
    server.answer = lambda body: blocked if "thing 1" in str(body) else seeded_answer(body)
    summary = json.loads(generate("--arms order").stdout)
    assert (summary["written"], summary["filtered"], summary["failed"]) == (8, 4, 0)
    assert json.loads(generate("--arms order").stdout)["requests"] == 0
    assert "blocked 4 rows of 1 item" in " ".join(steady("score", out).output.split())


def test_failures_show_in_the_progress_line(generate, server):
    server.answer = lambda body: failure(400) if "thing 1" in str(body) else seeded_answer(body)
    assert "8/8 requests (100%), 4 failed, " in generate("--arms order", status=1).stderr


def test_a_change_of_provider_is_recorded_and_told_across_commands(generate, server, out):
    server.answer = lambda body: served(seeded_answer(body), model="m-1", provider="Acme")
    assert "changed" not in generate("--arms order --limit 1").stderr
    server.answer = lambda body: served(
        seeded_answer(body), model="m-1", provider="Zenith", system_fingerprint="f"
    )
    (warning,) = json.loads(generate("--arms order").stdout)["warnings"]
    assert "provider changed within the run, from Acme to Zenith" in warning
    found = {(row["served_model"], row["provider"], row.get("fingerprint")) for row in rows_of(out).values()}
    assert found == {("m-1", "Acme", None), ("m-1", "Zenith", "f")}


def test_what_ollama_drops_is_not_recorded_as_applied(generate, server, out):
    server.answer = ollama
    generate("--arms order --limit 1")
    assert manifest_of(out)["engine"]["request_fields"] == {"top_p": 1.0}
    as_the_first_release_wrote_it(out, {"top_k": 0, "min_p": 0.0}, {})
    for written in (4, 0):
        assert json.loads(generate("--arms order").stdout)["written"] == written


@pytest.mark.parametrize(
    "flags",
    ["--top-k 20", '--chat-template-kwargs {"think":false}', '--engine-option extra_body={"min_p":0.1}'],
)
def test_what_ollama_would_drop_is_refused(generate, server, flags):
    server.answer = ollama
    assert "Ollama drops" in generate(flags, status=2).stderr


@pytest.mark.parametrize(
    ("lengths", "reason"),
    [((150,), "stop"), ((198,), "stop"), ((201,), "prompt_too_long"), ((90, 5, 140), "prompt_too_long")],
)
def test_a_prompt_that_ollama_cut_is_caught(server, lengths, reason):
    server.answer = ollama
    prompt = Prompt(tuple(Message("user", "word " * length) for length in lengths))
    with open_engine("openai", EngineConfig("m", base_url=server.url)) as engine:
        (result,) = engine.generate([Request(0, prompt, 8)])
    assert result.finish_reason == reason


def test_tempered_logprobs_are_not_taken_for_raw_ones(generate, server, out):
    server.answer = sglang
    generate("--arms order --logprobs")
    assert "SGLANG_RETURN_ORIGINAL_LOGPROB=1" in generate("--arms seed --logprobs", status=2).stderr
    server.answer = partial(sglang, original_logprobs=True)
    generate("--arms order,seed --logprobs")
    assert len({tuple(row["token_logprobs"]) for row in rows_of(out).values()}) == 1


def test_rows_hold_their_timing_and_the_servers_account(generate, server, out):
    usage = {"prompt_tokens": 9, "completion_tokens": 7, "cost": 0.002}
    usage |= {
        "prompt_tokens_details": {"cached_tokens": 4},
        "completion_tokens_details": {"reasoning_tokens": 5},
    }
    server.answer = lambda body: time.sleep(0.02) or served(seeded_answer(body), usage=usage)
    began = time.time()
    generate("--arms order --limit 1")
    for row in records_in(out / "generations"):
        assert (row["cached_tokens"], row["reasoning_tokens"], row["cost"]) == (4, 5, 0.002)
        assert 0.02 <= row["seconds"] <= row["finished_at"] - began <= time.time() - began


def test_requests_that_always_fail_do_not_keep_a_resumed_run_from_the_rest(generate, server, out):
    flags = "--arms prompt --batch-size 1 --engine-option max_retries=0"
    server.answer = lambda body: failure(500) if "thing 1" in str(body) else seeded_answer(body)
    for _ in range(3):
        generate(flags, status=1)
    assert {row["item"] for row in rows_of(out).values()} == {"q0"} and len(rows_of(out)) == 10


def test_the_report_holds_versions_checks_and_both_throughputs(steady, server, tmp_path):
    report = tmp_path / "report.json"
    steady("engine", "check", "--model", "m", "--base-url", server.url, "--report", report, status=1)
    found = json.loads(report.read_text())
    assert {"python", "steady-eval", "openai"} <= found["versions"].keys()
    assert (found["passed"], len(found["checks"]), found["throughput"]["requests"]) == (False, 7, 76)
    assert {found["throughput"][side]["tokens"] for side in ("engine_alone", "with_pipeline")} == {152}
    timed = [str(request.body["messages"]) for request in server.requests[-152:]]
    assert len(set(timed)) == 152


def test_the_report_is_written_when_the_engine_does_not_start(steady, server, tmp_path):
    server.answer = lambda body: failure(404)
    flags = ("engine", "check", "--model", "m", "--base-url", server.url, "--report")
    assert "absent" in steady(*flags, tmp_path / "absent/report.json", status=2).stderr
    assert server.requests == []
    steady(*flags, tmp_path / "report.json", status=2)
    assert "HTTP 404" in json.loads((tmp_path / "report.json").read_text())["error"]
