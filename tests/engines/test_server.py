"""The openai engine against scripted servers."""

import itertools
import json
import logging
import socket
import threading
import time

import pytest

pytest.importorskip("openai")

from steady_eval.common.errors import InputError, SteadyError
from steady_eval.engines.base import EngineConfig, Message, Prompt, Request
from steady_eval.engines.registry import open_engine
from support.chat_server import chat_server, completion, failure, served

KEY = "sk-test/0123456789abcdef"
PROMPT = Prompt((Message("user", "Which?"),))
REQUEST = Request(0, PROMPT, 8)
HOSTED = {"model", "messages", "max_completion_tokens", "temperature", "top_p", "seed", "stop"}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with chat_server() as script:
        yield script


@pytest.fixture
def connect(server):
    engines = []

    def connect(model="m", batch_size=None, **options):
        config = EngineConfig(
            model, base_url=server.url, batch_size=batch_size, options={"max_retries": 0} | options
        )
        engines.append(open_engine("auto", config))
        return engines[-1]

    yield connect
    for engine in engines:
        engine.close()


def answered(engine, server, *replies, request=REQUEST):
    queue = list(replies)
    server.answer = lambda body: queue.pop(0)
    (result,) = engine.generate([request])
    assert queue == []
    return result


def test_a_servers_own_cuts_are_switched_off(server, connect):
    list(connect().generate([Request(0, PROMPT, 8, temperature=0.7, seed=5)]))
    _probe, sent = server.requests
    assert (sent.path, sent.headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert sent.body == {
        "model": "m",
        "messages": [{"role": "user", "content": "Which?"}],
        "max_tokens": 8,
        "temperature": 0.7,
        "seed": 5,
        "top_p": 1.0,
        "top_k": 0,
        "min_p": 0.0,
        "repetition_penalty": 1.0,
        "repeat_penalty": 1.0,
    }


def test_a_hosted_api_gets_only_the_fields_it_takes(server, connect):
    def strict(body):
        if "max_tokens" in body:
            return failure(400, "Use 'max_completion_tokens' instead.")
        return failure(400, "Unrecognized argument") if body.keys() - HOSTED else completion()

    server.answer = strict
    engine = connect()
    assert [result.text for result in engine.generate([REQUEST])] == ["Hello."]
    assert server.requests[-1].body.keys() == HOSTED - {"stop"}
    assert engine.describe().identity["request_fields"] == {"top_p": 1.0}
    assert engine.capabilities == frozenset()


def test_top_k_is_switched_off_in_the_servers_dialect(server, connect):
    server.answer = lambda body: failure(400) if body.get("top_k") == 0 else completion()
    assert connect().describe().identity["request_fields"]["top_k"] == -1


def test_a_server_that_fails_on_the_probes_text_is_still_used(server, connect):
    server.answer = lambda body: failure(500) if body["max_tokens"] > 1 else completion()
    assert connect().describe().identity["request_fields"]["min_p"] == 0


def test_template_variables_and_extra_fields_are_sent(server, connect):
    extra = {"extra_body": {"reasoning_effort": "low"}}
    config = EngineConfig("m", base_url=server.url, chat_template_kwargs={"think": False}, options=extra)
    with open_engine("openai", config) as engine:
        list(engine.generate([REQUEST]))
    body = server.requests[-1].body
    assert (body["chat_template_kwargs"], body["reasoning_effort"]) == ({"think": False}, "low")
    with pytest.raises(InputError, match="cannot set seed"):
        connect(extra_body={"seed": 1})


THINKING = [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]}, {"type": "text", "text": "B"}]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (completion(" B\n", reasoning_content="Hm"), (" B\n", "Hm", "stop")),
        (completion(None, "length", reasoning="Hm"), ("", "Hm", "length")),
        (completion(THINKING), ("B", "Hm", "stop")),
        (completion(None, refusal="No."), ("No.", None, "stop")),
        (completion("B", None, tokens=8), (None, None, "error")),
        (completion(None, tokens=1), ("", None, "stop")),
        (completion(None, tokens=0), (None, None, "error")),
        ((200, {"choices": [{"message": {}, "finish_reason": "stop"}]}), (None, None, "error")),
        (served(completion(""), error={"code": 502}), (None, None, "error")),
        ((200, {"choices": [completion("")[1]["choices"][0] | {"error": "lost"}]}), (None, None, "error")),
        (failure(400, "Blocked.", "content_filter"), (None, None, "content_filter")),
        (failure(400, "max_tokens or model output limit was reached"), ("", None, "length")),
        (completion("B \ud83d"), ("B \ufffd", None, "stop")),
        (completion("B", "content_filter"), (None, None, "content_filter")),
        (completion("B", "abort"), (None, None, "error")),
        (completion(7), (None, None, "error")),
        ((200, {"choices": [{}]}), (None, None, "error")),
        ((200, {"choices": []}), (None, None, "error")),
        ((200, b"<html>Sign in</html>"), (None, None, "error")),
        (failure(500), (None, None, "error")),
    ],
)
def test_answers_in_each_dialect(server, connect, reply, expected):
    result = answered(connect(), server, reply)
    assert (result.text, result.reasoning, result.finish_reason) == expected


@pytest.mark.parametrize("end", [[], [""], ["<|im_end|>"]])
def test_the_end_tokens_logprob_is_left_out(server, connect, end):
    entries = [{"token": token, "logprob": -n} for n, token in enumerate(["It is", " B", *end])]
    reply = completion("It is B", logprobs={"content": entries})
    server.answer = lambda body: reply
    result = answered(connect(), server, reply, request=Request(0, PROMPT, 8, logprobs=True))
    assert result.token_logprobs == (0, -1)


def test_a_prompt_that_fits_is_not_called_too_long(server, connect):
    engine, full = connect(), failure(400, "This model's maximum context length is 10 tokens.")
    assert answered(engine, server, full, completion("B", "length")).text == "B"
    assert answered(engine, server, full, full).finish_reason == "prompt_too_long"
    assert answered(engine, server, full, completion(tokens=9)).finish_reason == "error"


def test_retry_after_is_honoured(server, connect, monkeypatch):
    engine, waits, clock = connect(max_retries=2), [], time.monotonic
    monkeypatch.setattr(time, "sleep", waits.append)
    monkeypatch.setattr(time, "monotonic", lambda: clock() + sum(waits))
    result = answered(engine, server, failure(429, Retry_After=30), failure(503), completion())
    assert result.text == "Hello."
    assert waits[0] == pytest.approx(30, abs=5) and 0 < waits[-1] <= 1


def test_a_silent_server_times_out(server, connect):
    released = threading.Event()
    engine = connect(timeout=1)
    server.answer = lambda body: released.wait() and completion()
    (result,) = engine.generate([REQUEST])
    released.set()
    assert "--timeout" in result.error


def test_concurrency_reaches_its_bound_and_no_more(server, connect):
    engine, together, drawn = connect(batch_size=3), threading.Barrier(3, timeout=30), []

    def in_threes(body):
        together.wait()
        return completion()

    server.answer = in_threes
    requests = (drawn.append(n) or Request(n, PROMPT, 8) for n in range(9))
    for done, result in enumerate(engine.generate(requests)):
        assert result.text == "Hello." and len(drawn) <= done + 3
    assert done == 8


def test_the_timeout_holds_while_keep_alive_bytes_trickle_in(server, connect):
    engine, hung_up = connect(timeout=1), threading.Event()

    def spaces():
        try:
            while not hung_up.wait(0.05):
                yield b" "
        finally:
            hung_up.set()

    server.answer = lambda body: (200, spaces())
    (result,) = engine.generate([REQUEST])
    assert "--timeout" in result.error and hung_up.wait(30)


@pytest.mark.parametrize(
    ("reply", "message", "most_requests"),
    [
        (failure(401), "Check the key", 1),
        (failure(402), "no credit", 1),
        (failure(429, "You exceeded your quota.", "insufficient_quota"), "no credit", 1),
        (failure(200, "Insufficient credits", 402), "no credit", 1),
        (failure(500), "HTTP 500", 32),
        (completion("", None), "no finish reason", 8),
    ],
)
def test_a_server_that_has_gone_ends_the_run_within_a_minute(
    server, monkeypatch, reply, message, most_requests
):
    waits = []
    with open_engine("openai", EngineConfig("m", base_url=server.url, batch_size=1)) as engine:
        monkeypatch.setattr(time, "sleep", waits.append)
        server.answer = lambda body: reply
        with pytest.raises(SteadyError, match=message):
            list(engine.generate(itertools.repeat(REQUEST, 100)))
    assert len(server.requests) == 1 + most_requests and sum(waits) < 30


def test_an_error_inside_a_200_is_retried(server, connect, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    assert answered(connect(max_retries=1), server, failure(200, code=502), completion()).text == "Hello."


def test_a_redirect_is_not_followed(server, connect):
    with chat_server() as elsewhere:
        result = answered(connect(), server, failure(307, Location=f"{elsewhere.url}/chat/completions"))
    assert (result.finish_reason, elsewhere.requests) == ("error", [])


def test_the_key_is_written_nowhere(server, connect, caplog):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.DEBUG, logger="openai")
    engine = connect("/home/someone/model.gguf")
    escaped = json.dumps(KEY).replace("/", "\\/").encode()
    replies = [failure(500, f"Bad {KEY}"), failure(400, "x" * 460 + KEY), (502, escaped), completion(KEY)]
    written = f"{[answered(engine, server, reply) for reply in replies]} {engine.describe()} {caplog.text}"
    assert "sk-test" not in written and "someone" not in written
    assert written.count("[key]") == 4


def test_a_placeholder_key_mangles_nothing(server, connect, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "x")
    engine, full = connect(), failure(400, "The context length is exceeded")
    assert answered(engine, server, completion("x = 2")).text == "x = 2"
    assert answered(engine, server, full, full).finish_reason == "prompt_too_long"


def test_a_rejected_key_is_not_quoted(server, steady):
    server.answer = lambda body: failure(401, f"Incorrect API key: {KEY[:10]}***")
    output = steady("engine", "check", "--model", "m", "--base-url", server.url, status=2).output
    assert "Check the key in OPENAI_API_KEY" in output and "sk-test" not in output


def test_the_key_can_come_from_another_variable(server, connect, monkeypatch):
    monkeypatch.setenv("OTHER_KEY", "other\n")
    connect(api_key_env="OTHER_KEY")
    assert server.requests[-1].headers["Authorization"] == "Bearer other"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "There is no default"),
        ("--base-url http://user:hunter2@{host}/v1", "no credentials"),
        ("--base-url http://{host}/v1?key=hunter2", "no credentials"),
        ("--base-url {host}/hunter2", "must look like"),
        ("--base-url http://{host}/v1 --api-key-env hunter2", "must name an environment variable"),
        ("--base-url http://{host}/v1 --engine-option api_key=hunter2", "has no option"),
        ("--base-url http://{host}/v1 --dtype float16", "cannot honour --dtype"),
    ],
)
def test_bad_settings_are_refused_before_any_request(server, steady, monkeypatch, flags, message):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    flags = flags.format(host=server.url.split("/")[2]).split()
    output = steady("engine", "check", "--engine", "openai", "--model", "m", *flags, status=2).output
    assert message in output and "hunter2" not in output
    assert server.requests == []


def test_a_server_that_is_down_gets_one_message(steady):
    with socket.socket() as reserved:  # bound, so that no one else answers, but not listening
        reserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}/v1"
        flags = ("--base-url", url, "--engine-option", "max_retries=0")
        assert "Check that it is up" in steady("engine", "check", "--model", "m", *flags, status=2).stderr


def test_check_exits_1_on_a_server_that_ignores_seeds(server, steady):
    server.answer = lambda body: completion()
    result = steady("engine", "check", "--model", "m", "--base-url", server.url, "--format", "json", status=1)
    assert json.loads(result.stdout)["passed"] is False
    assert "different_seeds_differ" in result.stderr
