"""What the engine computes, and that no pressure on its memory changes a result."""

import random

import pytest
import torch

from steady_eval.engines.adapters.transformers import TransformersEngine
from steady_eval.engines.adapters.transformers.memory import Limits
from steady_eval.engines.base import EngineConfig, LikelihoodRequest, Request
from support.reference_model import DEVICE, Reference, asking, in_order, score_like_prompts
from support.tiny_model import tiny_model

BYTES_PER_TOKEN = 256  # of the tiny model's cache


def start(folder, **settings):
    return TransformersEngine(EngineConfig(str(folder), dtype="float32", **settings))


def before_each_pass(engine, watch):
    """Call `watch` with the number of tokens that the model is about to read."""
    engine._model.get_input_embeddings().register_forward_pre_hook(lambda _, ids: watch(ids[0].numel()))


def distinct_prefixes(sequences):
    return len({tuple(ids[: n + 1]) for ids in sequences for n in range(len(ids))})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny_model(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="module")
def workload(folder):
    """Requests that end at all sorts of times, and what each gives alone."""
    lengths = random.Random(0)
    requests = [
        Request(n, prompt, lengths.choice([1, 2, 5, 20, 70]), 0.7 * (n % 2), n)
        for n, prompt in enumerate(score_like_prompts(6))
    ]
    engine = start(folder)
    return requests, [next(engine.generate([request])) for request in requests]


@pytest.mark.parametrize("batch_size", [1, 3, None])
def test_a_shared_prefix_is_read_once_and_gets_no_logits(folder, batch_size):
    engine, prompts, read, projected = start(folder, batch_size=batch_size), score_like_prompts(), [], []
    before_each_pass(engine, read.append)
    engine._model.lm_head.register_forward_pre_hook(lambda _, hidden: projected.append(hidden[0].shape[1]))
    list(engine.generate(Request(n, prompt, 1) for n, prompt in enumerate(prompts)))
    repeats = len(prompts) - len(set(prompts))  # each reads its last token again
    assert sum(read) == distinct_prefixes(map(Reference(folder).chat.encode, prompts)) + repeats
    assert sum(projected) == len(prompts)


@pytest.mark.parametrize(("continuations", "extra"), [((" A", " B", " C"), 0), ((" A B C", " A B D"), 2)])
def test_continuations_share_one_pass_with_their_prompt(folder, continuations, extra):
    engine, read = start(folder), []
    before_each_pass(engine, read.append)
    (result,) = engine.loglikelihood([LikelihoodRequest(0, asking("Which?"), continuations)])
    assert read == [result.prompt_tokens + extra]


def test_the_batch_is_refilled_while_a_long_response_runs(folder):
    engine, passes = start(folder, batch_size=2), []
    before_each_pass(engine, passes.append)
    requests = [Request(0, asking("A"), 12), *(Request(n, asking(f"B{n}"), 2) for n in range(1, 7))]
    assert [result.completion_tokens for result in in_order(engine.generate(requests))] == [12] + [2] * 6
    assert len(passes) == 12


@pytest.mark.parametrize(
    ("rows", "step_tokens", "cells"), [(24, 999, 9999), (5, 30, 9999), (9, 99, 400), (4, 9, 1)]
)
def test_results_do_not_depend_on_the_limits(folder, workload, monkeypatch, rows, step_tokens, cells):
    limits = Limits(rows, step_tokens, cells * BYTES_PER_TOKEN)
    monkeypatch.setattr("steady_eval.engines.adapters.transformers.memory.limits_for", lambda *_: limits)
    monkeypatch.setattr(Limits, "window", 11)
    requests, alone = workload
    assert in_order(start(folder).generate(requests)) == alone


def test_running_out_of_memory_in_mid_response_changes_no_result(folder, workload):
    engine, passes = start(folder), []

    def fail_now_and_then(*_):
        passes.append(None)
        if len(passes) in (1, 4, 9):
            raise torch.cuda.OutOfMemoryError("CUDA out of memory")

    engine._model.model.layers[1].register_forward_pre_hook(fail_now_and_then)
    requests, alone = workload
    assert in_order(engine.generate(requests)) == alone


@pytest.mark.parametrize("architecture", ["llama", "bloom"])
def test_only_a_request_too_big_on_its_own_fails_for_lack_of_memory(tmp_path, architecture):
    engine = start(tiny_model(tmp_path, architecture=architecture))
    prompts = [asking("A " * 150), *score_like_prompts()]
    requests = [Request(n, prompt, 4, 0.7, n) for n, prompt in enumerate(prompts)]
    asked = [LikelihoodRequest(n, prompt, (" A", " is the")) for n, prompt in enumerate(prompts)]
    texts, scores = in_order(engine.generate(requests)), in_order(engine.loglikelihood(asked))

    def limit(tokens):
        if tokens > 100:
            raise RuntimeError("DefaultCPUAllocator: can't allocate memory")

    before_each_pass(engine, limit)
    failed, *rest = in_order(engine.generate(requests))
    assert ("out of memory" in failed.error, rest) == (True, texts[1:])
    failed, *rest = in_order(engine.loglikelihood(asked))
    assert "out of memory" in failed.error
    assert [r.logprobs for r in rest] == [pytest.approx(s.logprobs, abs=1e-3) for s in scores[1:]]


@pytest.mark.skipif(DEVICE != "cuda", reason="needs CUDA")
@pytest.mark.parametrize("architecture", ["llama", "gemma2"])
def test_it_recovers_when_a_gpu_really_runs_out(tmp_path, architecture):
    folder = tiny_model(tmp_path, architecture=architecture, head_dim=256, num_key_value_heads=4)
    engine = start(folder)
    requests = [Request(n, asking(f"{n} {'A B ' * 60}"), 20, 0.7, n) for n in range(128)]
    expected = in_order(engine.generate(requests))
    torch.cuda.empty_cache()
    failures = torch.cuda.memory_stats()["num_ooms"]
    allowed = torch.cuda.memory_reserved() + 100 * 2**20
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])
    try:
        found = in_order(engine.generate(requests))
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert torch.cuda.memory_stats()["num_ooms"] > failures
    assert not any(result.error for result in found)
    # Other batch shapes round differently, which can tip a near tie.
    assert sum(one == other for one, other in zip(found, expected, strict=True)) >= 120
