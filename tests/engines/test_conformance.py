"""One suite for every engine: stand-ins, a real llama-server, and the GPU libraries where they import.

For the real GPU libraries, STEADY_TEST_MODEL names a small chat model: their kernels reject the tiny one.
On a GPU they run in half precision, with looser bounds. On a CPU, vLLM is held to the same as the rest.
"""

import importlib.util
import itertools
import json
import os
import shutil
from contextlib import ExitStack
from dataclasses import replace
from types import SimpleNamespace

import pytest

pytest.importorskip("transformers")
pytest.importorskip("torch")

from steady_eval.common.errors import InputError
from steady_eval.common.sampling import Sampling
from steady_eval.engines.base import EngineConfig, LikelihoodRequest, Prompt, Request
from steady_eval.engines.check import check_engine
from steady_eval.engines.registry import capabilities_of, open_engine
from steady_eval.engines.weights import resolve_model
from support.llama_server import llama_server
from support.reference_model import DEVICE, Reference, asking, in_order
from support.stand_ins import trtllm, vllm
from support.stand_ins.decoding import load_model
from support.tiny_model import tiny_model

CONTEXT = 256
PROMPTS = [asking(f"What is {'the capital of ' * n}France?") for n in range(5)]
PYTORCH = {"backend": "pytorch"}


def real(library, name, options):
    absent = pytest.mark.skipif(importlib.util.find_spec(library) is None, reason=f"{library} is absent")
    label = "-".join(["real", name, *options.values()])
    return pytest.param((name, "real", options), id=label, marks=[pytest.mark.real_engine, absent])


ENGINES = [
    pytest.param(("transformers", None, {}), id="transformers"),
    pytest.param(("trtllm", "1.2.1", {}), id="trtllm-1.2-tensorrt"),
    pytest.param(("trtllm", "1.2.1", PYTORCH), id="trtllm-1.2-pytorch"),
    pytest.param(("trtllm", "1.2.1", {"likelihood": True}), id="trtllm-1.2-likelihood"),
    pytest.param(("trtllm", "1.3.0rc23", {}), id="trtllm-1.3.0rc23"),
    pytest.param(("trtllm", "1.4.0rc1", {}), id="trtllm-1.4"),
    pytest.param(("vllm", "0.35.0", {}), id="vllm"),
    pytest.param(
        ("openai", None, {}),
        id="llama-server",
        marks=pytest.mark.skipif(not shutil.which("llama-server"), reason="llama-server is not on PATH"),
    ),
    real("tensorrt_llm", "trtllm", {}),
    real("tensorrt_llm", "trtllm", PYTORCH),
    real("vllm", "vllm", {}),
]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return tiny_model(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="module", params=ENGINES)
def subject(request, model, tmp_path_factory):
    name, version, options = request.param
    config = EngineConfig(str(model), batch_size=4, max_length=CONTEXT, options=options)
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        if version == "real":
            config = replace(config, model=os.environ.get("STEADY_TEST_MODEL", "Qwen/Qwen2.5-0.5B-Instruct"))
            if DEVICE == "cpu" and name == "vllm":
                config = replace(config, dtype="float32", options={"enforce_eager": True})
        elif name == "trtllm":
            trtllm.install(patch, version)
        elif name == "vllm":
            vllm.install(patch)
        elif name == "openai":
            pytest.importorskip("openai")
            pytest.importorskip("gguf")
            patch.delenv("OPENAI_API_KEY", raising=False)
            url = stack.enter_context(llama_server(tmp_path_factory.mktemp("llama"), CONTEXT))
            config = EngineConfig("/models/tiny.gguf", batch_size=1, base_url=url)
        reference = None if name == "openai" else Reference(resolve_model(config).folder)
        engine = stack.enter_context(open_engine(name, config))
        yield SimpleNamespace(
            engine=engine, reference=reference, rounds=version == "real" and DEVICE != "cpu"
        )


@pytest.fixture
def engine(subject):
    return subject.engine


@pytest.fixture
def reference(subject):
    return subject.reference or pytest.skip("a server hides its weights")


@pytest.fixture
def tolerance(subject):
    return 0.3 if subject.rounds else 1e-3


def run(engine, *requests):
    return in_order(engine.generate(requests))


def test_it_passes_every_check(subject):
    checks = check_engine(subject.engine)
    assert len(checks) == 7
    assert [check for check in checks if (check.fatal if subject.rounds else not check.passed)] == []


def test_each_request_gets_exactly_one_result(engine):
    requests = [Request(100 - n, PROMPTS[n % 5], 1 + n % 3) for n in range(23)]
    results = list(engine.generate(iter(requests)))
    assert sorted(result.id for result in results) == sorted(request.id for request in requests)
    assert all(result.completion_tokens <= 1 + (100 - result.id) % 3 for result in results)
    assert list(engine.generate([])) == []


def test_requests_are_drawn_lazily_and_a_call_can_be_abandoned(engine):
    requests = (Request(n, PROMPTS[0], 1) for n in range(100_000))
    results = engine.generate(requests)
    next(results)
    results.close()
    assert next(requests).id < 5_000
    assert [result.id for result in run(engine, Request(-1, PROMPTS[1], 2))] == [-1]


def test_greedy_text_is_the_models_own(subject, reference):
    results = run(subject.engine, *(Request(n, prompt, 6) for n, prompt in enumerate(PROMPTS)))
    same = [r.token_ids == reference.greedy(p, 6) for r, p in zip(results, PROMPTS, strict=True)]
    assert sum(same) >= (3 if subject.rounds else 5)
    for result, prompt in zip(results, PROMPTS, strict=True):
        assert result.text == reference.chat.decode(result.token_ids)
        assert result.prompt_text == reference.chat.render(prompt)
        assert result.prompt_tokens == len(reference.chat.encode(prompt))


def test_a_sample_does_not_depend_on_its_neighbours(subject):
    requests = [Request(n, PROMPTS[0], 4, temperature=1.0, seed=n) for n in range(6)]
    together = run(subject.engine, *requests)
    same = [run(subject.engine, request)[0].text == together[request.id].text for request in requests]
    assert sum(same) >= (3 if subject.rounds else 6)


def test_sampling_is_not_cut_to_the_likeliest_tokens(engine):
    results = run(engine, *(Request(n, PROMPTS[0], 1, temperature=2.0, seed=n) for n in range(150)))
    assert len({result.token_ids or result.text for result in results}) > 50


@pytest.mark.parametrize("cut", [{"top_k": 1}, {"top_p": 1e-4}, {"min_p": 1.0}], ids=str)
def test_the_narrowest_cut_samples_the_greedy_text(engine, cut):
    greedy = Request(0, PROMPTS[0], 3)
    hot = replace(greedy, id=1, temperature=2.0, seed=5)
    texts = [result.text for result in run(engine, greedy, hot, replace(hot, id=2, sampling=Sampling(**cut)))]
    assert texts[0] == texts[2] != texts[1]


@pytest.mark.parametrize(
    "penalty", [{"repetition_penalty": 0.2}, {"presence_penalty": -2}, {"frequency_penalty": -2}], ids=str
)
def test_a_penalty_changes_the_text(engine, penalty):
    plain = Request(0, PROMPTS[0], 24)
    one, other = run(engine, plain, replace(plain, id=1, sampling=Sampling(**penalty)))
    assert other.text not in (one.text, None)


@pytest.mark.parametrize(
    "penalty", [{"repetition_penalty": 1.5}, {"presence_penalty": -2}, {"frequency_penalty": -2}], ids=str
)
def test_only_the_repetition_penalty_counts_the_prompt(subject, reference, penalty):
    if subject.rounds:
        pytest.skip("needs exact texts")
    (result,) = run(subject.engine, Request(0, PROMPTS[3], 8, sampling=Sampling(**penalty)))
    model = load_model(str(reference.model.name_or_path))
    steps = model.steps(reference.chat.encode(PROMPTS[3]), 0, None, Sampling(**penalty))
    expected = itertools.takewhile(lambda step: step[0] not in reference.chat.end_token_ids, steps)
    assert result.token_ids == tuple(token for token, _ in itertools.islice(expected, 8))


def test_token_logprobs_are_the_models_before_temperature(engine, reference, tolerance):
    (result,) = run(engine, Request(0, PROMPTS[1], 6, temperature=0.5, seed=3, logprobs=True))
    ids = reference.chat.encode(PROMPTS[1]) + list(result.token_ids)
    assert result.token_logprobs == pytest.approx(
        reference.logprobs(ids, len(result.token_ids)), abs=tolerance
    )


def test_text_is_cut_before_a_stop_string(engine):
    (whole,) = run(engine, Request(0, PROMPTS[2], 16))
    stop = next(whole.text[n : n + 2] for n in range(3, 99) if whole.text[n : n + 2].isascii())
    (cut,) = run(engine, Request(0, PROMPTS[2], 16, stop=("never said", stop), logprobs=True))
    assert (cut.text, cut.finish_reason) == (whole.text.partition(stop)[0], "stop")
    assert cut.token_ids is None or len(cut.token_ids) == len(cut.token_logprobs) < 16


def test_a_long_prompt_is_reported_and_never_cut(engine):
    results = run(engine, Request(0, asking("7 x " * CONTEXT), 4), Request(1, PROMPTS[0], 2))
    assert (results[0].text, results[0].finish_reason) == (None, "prompt_too_long")
    assert results[1].finish_reason == "length"


def test_a_response_takes_the_room_that_is_left(engine):
    short, longer = run(engine, Request(0, asking("7 " * 10), 1), Request(1, asking("7 " * 20), 1))
    each = (longer.prompt_tokens - short.prompt_tokens) // 10
    (result,) = run(
        engine, Request(0, asking("7 " * (10 + (CONTEXT - 4 - short.prompt_tokens) // each)), 100)
    )
    assert result.finish_reason in ("length", "stop")
    assert CONTEXT - 6 <= result.prompt_tokens < result.prompt_tokens + result.completion_tokens <= CONTEXT


@pytest.mark.parametrize("bad", [Request(0, PROMPTS[0], 0), Request(0, asking("half a pair \ud83d"), 2)])
def test_a_bad_request_fails_alone(engine, bad):
    failed, fine = run(engine, bad, Request(1, PROMPTS[0], 2))
    assert (failed.text, failed.finish_reason, bool(failed.error)) == (None, "error", True)
    assert fine.finish_reason == "length"


def test_its_description_is_json_without_paths(engine, model):
    info = engine.describe()
    text = json.dumps([info.identity, info.environment])
    assert info.identity["engine"] == engine.name
    assert str(model.parent) not in text and '"/' not in text
    assert engine.capabilities == capabilities_of(engine.name)


@pytest.mark.parametrize("options", [(" A", " B", " the capital of France"), (" A", " B", " A", " A.")])
def test_likelihoods_are_the_models(engine, reference, tolerance, options):
    prompts = [replace(prompt, text="Answer:") for prompt in PROMPTS] + [Prompt(text="Question: what is")]
    results = in_order(engine.loglikelihood(LikelihoodRequest(n, p, options) for n, p in enumerate(prompts)))
    for result, prompt in zip(results, prompts, strict=True):
        assert result.logprobs == pytest.approx(reference.likelihoods(prompt, options), abs=3 * tolerance)
        assert result.token_counts == tuple(
            n for _, n in reference.chat.encode_continuations(prompt, options)
        )


def test_what_cannot_be_scored_is_reported(engine):
    requests = [
        LikelihoodRequest(0, asking("7 x " * CONTEXT), (" A",)),
        LikelihoodRequest(1, PROMPTS[0], ("",)),
        LikelihoodRequest(2, PROMPTS[0], (" A",)),
    ]
    if "loglikelihood" in engine.capabilities:
        reasons = [result.finish_reason for result in in_order(engine.loglikelihood(requests))]
        assert reasons == ["prompt_too_long", "error", "stop"]
    else:
        with pytest.raises(InputError, match="cannot score"):
            engine.loglikelihood(requests)
