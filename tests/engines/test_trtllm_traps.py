"""A naive adapter falls into each documented trap of the stand-ins, so passing on them means something."""

import importlib
import json

import pytest

pytest.importorskip("transformers")
pytest.importorskip("torch")

from steady_eval.engines.base import Completion, Engine, EngineInfo
from steady_eval.engines.check import check_seeds
from support.stand_ins import trtllm
from support.tiny_model import tiny_model

IDS = list(range(20, 45))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return str(tiny_model(tmp_path_factory.mktemp("tiny"), context_length=2048))


@pytest.fixture
def start(monkeypatch, model):
    def start(version, module="tensorrt_llm", **arguments):
        trtllm.install(monkeypatch, version)
        return importlib.import_module(module).LLM(model, **arguments)

    return start


def ask(llm, prompt=IDS, **params):
    return llm.generate_async(
        prompt, importlib.import_module("tensorrt_llm").SamplingParams(**params)
    ).result()


class Naive(Engine):
    name = "naive"

    def __init__(self, llm):
        self.llm = llm

    def generate(self, requests):
        for r in requests:
            (output,) = ask(self.llm, max_tokens=6, temperature=r.temperature, seed=r.seed).outputs
            yield Completion(r.id, output.text, output.finish_reason)

    def describe(self):
        return EngineInfo({}, {})

    def close(self):
        pass


@pytest.mark.parametrize(
    ("version", "arguments", "failed"),
    [
        ("1.2.1", {}, ["equal_seeds_agree"]),
        ("1.3.0rc23", {}, ["equal_seeds_agree"]),
        ("1.2.1", {"sampler_type": "TRTLLMSampler"}, ["different_seeds_differ"]),
        ("1.2.1", {"module": "tensorrt_llm._tensorrt_engine"}, ["different_seeds_differ"]),
        ("1.3.0rc26", {}, []),
    ],
)
def test_the_seed_check_catches_a_naive_adapter(start, version, arguments, failed):
    checks = check_seeds(Naive(start(version, **arguments)))
    assert [check.name for check in checks if check.fatal] == failed


def test_restarting_for_each_seed_repeats_one_text(start):
    texts = {
        ask(start("1.2.1"), temperature=0.7, seed=seed, max_tokens=6).outputs[0].text for seed in range(5)
    }
    assert len(texts) == 1


@pytest.mark.parametrize(
    ("version", "arguments", "error"),
    [
        ("1.2.1", {"seed": 1}, ValueError),
        ("1.2.1", {"quant_config": None}, ValueError),
        ("1.3.0rc26", {"sampler_type": "TRTLLMSampler"}, ValueError),
        ("1.3.0rc22", {"module": "tensorrt_llm._tensorrt_engine"}, ImportError),
    ],
)
def test_what_a_release_lacks_is_rejected(start, version, arguments, error):
    with pytest.raises(error):
        start(version, **arguments)


@pytest.mark.parametrize(
    ("params", "error"),
    [
        ({"max_new_tokens": 4}, TypeError),
        ({"top_k": -1}, ValueError),
        ({"stop": ["x"], "end_id": 2}, RuntimeError),
        ({"logprobs": 1}, ValueError),
        ({"return_context_logits": True}, ValueError),
        ({"max_tokens": 2048}, ValueError),
        ({"max_tokens": 0}, RuntimeError),
        ({"prompt": [9] * 1025}, ValueError),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_a_default_engine_rejects_naive_requests(start, params, error):
    with pytest.raises(error):
        ask(start("1.2.1", "tensorrt_llm._tensorrt_engine"), **params)


def test_a_rendered_template_gets_a_second_bos(start):
    assert ask(start("1.2.1"), "<s>Question", max_tokens=1).prompt_token_ids[:2] == [0, 0]


def test_a_cached_prefix_gives_no_logits(start):
    llm = start("1.2.1")
    rows = [len(ask(llm, return_context_logits=True, max_tokens=1).context_logits) for _ in range(2)]
    assert rows == [len(IDS), 1]


@pytest.mark.parametrize(("version", "holds_them"), [("1.2.1", False), ("1.4.0", True)])
def test_top_logprobs_may_lack_the_token_that_matters(start, version, holds_them):
    (output,) = ask(start(version), prompt_logprobs=1, logprobs=1, temperature=2.0, max_tokens=8).outputs
    assert (
        all(token in step for token, step in zip(IDS[1:], output.prompt_logprobs, strict=False)) == holds_them
    )
    assert (
        all(token in step for token, step in zip(output.token_ids, output.logprobs, strict=True))
        == holds_them
    )


def test_the_seeded_sampler_gives_logprobs_after_temperature(start):
    llm = start("1.2.1", sampler_type="TRTLLMSampler")
    cold, greedy = (
        ask(llm, logprobs=1, max_tokens=1, top_p=1.0, temperature=t).outputs[0] for t in (0.01, 0)
    )
    (token,) = cold.token_ids
    assert cold.logprobs[0][token].logprob > greedy.logprobs[0][token].logprob + 0.5


def test_a_matched_stop_leaves_its_logprob_behind(start):
    llm = start("1.2.1")
    stop = ask(llm, max_tokens=3).outputs[0].token_ids[2]
    (output,) = ask(llm, stop_token_ids=[stop], logprobs=1).outputs
    assert len(output.logprobs) == len(output.token_ids) + 1


@pytest.mark.parametrize(
    ("signature", "release", "backend", "name"),
    [
        (trtllm.TENSORRT_LLM, "1.2", "tensorrt", "LLM"),
        (trtllm.BUILD, "1.2", "tensorrt", "BuildConfig"),
        (trtllm.QUANT, "1.2", "tensorrt", "QuantConfig"),
        (trtllm.OLD_PYTORCH_LLM, "1.2", "pytorch", "LLM"),
        (trtllm.NEW_PYTORCH_LLM, "1.3.0rc26+", "pytorch", "LLM"),
        *(
            (signature, release, backend, name)
            for signature, name in [(trtllm.SAMPLING, "SamplingParams"), (trtllm.KV_CACHE, "KvCacheConfig")]
            for release, backend in [("1.2", "tensorrt"), ("1.2", "pytorch"), ("1.3.0rc26+", "pytorch")]
        ),
    ],
)
def test_the_stand_in_takes_only_real_arguments_with_real_defaults(shared, signature, release, backend, name):
    api = json.loads((shared / "reference" / "trtllm_api.json").read_text())
    real = api["versions"][release][backend]["signatures"][name]
    if release != "1.2":  # the later list holds only a stable core
        real = api["versions"]["1.2"][backend]["signatures"][name] | real
    real.setdefault("prompt_ignore_length", None)  # the list lacks it; upstream has it since 1.2.0rc4
    assert signature == {argument: real[argument] for argument in signature}
