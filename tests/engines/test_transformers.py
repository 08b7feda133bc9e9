"""The transformers engine as its callers see it. It runs on CUDA where there is one."""

import itertools
import json
import math
import random
import shutil
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file, save_file

from steady_eval.common.errors import InputError
from steady_eval.engines.adapters.transformers import TransformersEngine
from steady_eval.engines.adapters.transformers.sampling import sample
from steady_eval.engines.base import EngineConfig, LikelihoodRequest, Prompt, Request
from steady_eval.engines.check import check_engine
from support.reference_model import DEVICE, Reference, asking, in_order, score_like_prompts
from support.tiny_model import tiny_model

PROMPT = asking("Which of these is the best answer?")


def start(folder, **settings):
    return TransformersEngine(EngineConfig(str(folder), **{"dtype": "float32", **settings}))


def complete(engine, *requests):
    return in_order(engine.generate(replace(request, id=n) for n, request in enumerate(requests)))


def score(engine, *requests):
    return in_order(engine.loglikelihood(replace(request, id=n) for n, request in enumerate(requests)))


def edit_weights(folder, change):
    weights = load_file(folder / "model.safetensors")
    weights = {name: tensor.clone() for name, tensor in weights.items()}
    change(weights)
    save_file(weights, folder / "model.safetensors", {"format": "pt"})


@pytest.fixture(scope="module", params=["llama", "bloom"], ids=["continuous", "plain"])
def folder(request, tmp_path_factory):
    return tiny_model(tmp_path_factory.mktemp("model"), architecture=request.param)


@pytest.fixture(scope="module")
def engine(folder):
    return start(folder)


@pytest.fixture
def copy(folder, tmp_path):
    return shutil.copytree(folder, tmp_path / "copy")


def test_it_passes_every_engine_check_in_the_device_s_own_dtype(folder):
    engine = start(folder, dtype="auto")
    assert engine.describe().identity["dtype"] in (
        ["float32"] if DEVICE == "cpu" else ["bfloat16", "float16"]
    )
    assert [check for check in check_engine(engine) if not check.passed] == []


def test_a_sample_depends_on_its_seed_and_not_on_its_batch(engine):
    requests = [Request(0, p, 8, 0.7 * (n % 4 > 0), n % 3) for n, p in enumerate(score_like_prompts())]
    requests += [Request(0, PROMPT, 8, 0.7, seed) for seed in range(5)]
    alone = [complete(engine, request)[0].token_ids for request in requests]
    assert len(set(alone[-5:])) == 5
    order = random.Random(0).sample(range(len(requests)), len(requests))
    together = complete(engine, *(requests[n] for n in order))
    assert [result.token_ids for result in together] == [alone[n] for n in order]


@pytest.mark.parametrize("varied", ["seeds", "steps"])
def test_sampling_follows_the_whole_tempered_distribution(varied):
    draws, logits = 40_000, torch.tensor([2, 0, -1, 1, -math.inf, 0.5, -2, 1.5, 0, -0.5, 1], device=DEVICE)
    counter = torch.arange(draws, device=DEVICE)
    seeds, steps = (counter, 0 * counter) if varied == "seeds" else (0 * counter, counter)
    tokens = sample(logits.expand(draws, -1), torch.full((draws,), 0.7, device=DEVICE), seeds, steps)
    expected = draws * (logits / 0.7).softmax(0)
    assert ((tokens.bincount(minlength=len(logits)) - expected).abs() <= 4 * expected.sqrt()).all()


def test_the_checkpoint_s_sampling_defaults_are_ignored(engine, copy):
    defaults = {"do_sample": True, "top_k": 1, "temperature": 0.1, "repetition_penalty": 9.0}
    defaults |= {"suppress_tokens": list(range(10, 300)), "eos_token_id": [1, 2]}
    (copy / "generation_config.json").write_text(json.dumps(defaults))
    requests = [Request(0, PROMPT, 12), Request(0, PROMPT, 12, 1.0, 5)]
    assert complete(start(copy), *requests) == complete(engine, *requests)


def test_logprobs_are_those_of_the_tokens_before_temperature(engine, folder):
    result, silent = complete(engine, Request(0, PROMPT, 6, 0.5, 3, logprobs=True), Request(0, PROMPT, 6))
    reference = Reference(folder)
    expected = reference.logprobs([*reference.chat.encode(PROMPT), *result.token_ids], 6)
    assert result.token_logprobs == pytest.approx(expected, abs=1e-3)
    assert silent.token_logprobs is None


def test_an_end_token_named_only_in_the_generation_config_ends_the_response(engine, copy):
    tokens = complete(engine, Request(0, PROMPT, 8))[0].token_ids
    (copy / "generation_config.json").write_text(json.dumps({"eos_token_id": [1, tokens[-1]]}))
    (result,) = complete(start(copy), Request(0, PROMPT, 8))
    assert (result.finish_reason, result.token_ids) == ("stop", tokens[: tokens.index(tokens[-1])])


def test_text_is_cut_before_the_first_stop_string_even_across_tokens(engine):
    request = Request(0, PROMPT, 30, 1.0, 4)
    (whole,) = complete(engine, request)
    stops = {whole.text[n : n + 4] for n in range(len(whole.text) // 2)}
    stops = sorted(stop for stop in stops if "\ufffd" not in stop)
    assert stops
    results = complete(engine, *(replace(request, stop=("never said", stop)) for stop in stops))
    for stop, result in zip(stops, results, strict=True):
        assert (result.finish_reason, result.text) == ("stop", whole.text.partition(stop)[0])
        assert result.completion_tokens < whole.completion_tokens


def test_a_prompt_is_never_cut_to_fit(engine, folder):
    length = complete(engine, Request(0, PROMPT, 1))[0].prompt_tokens
    tight, long = start(folder, max_length=length + 2), asking("Which of these is the best answer? A B")
    fits, refused = complete(tight, Request(0, PROMPT, 50), Request(0, long, 50))
    assert (fits.finish_reason, fits.completion_tokens) == ("length", 2)
    assert (refused.finish_reason, refused.text, refused.prompt_tokens) == (
        "prompt_too_long",
        None,
        length + 2,
    )
    results = score(tight, *(LikelihoodRequest(0, PROMPT, (" A", text)) for text in (" A B", " A B C")))
    assert [(r.finish_reason, r.logprobs is None) for r in results] == [
        ("stop", False),
        ("prompt_too_long", True),
    ]


def test_a_bad_request_fails_alone(engine):
    good = Request(0, PROMPT, 3)
    bad = [{"max_tokens": 0}, {"temperature": math.nan}, {"seed": -1}, {"prompt": asking("\ud83d")}]
    *failed, last = complete(engine, *(replace(good, **change) for change in bad), good)
    assert all(result.finish_reason == "error" and result.error and result.text is None for result in failed)
    assert last.completion_tokens == 3
    good = LikelihoodRequest(0, PROMPT, (" A",))
    bad = [{"continuations": ()}, {"continuations": (" A", "")}, {"dropout": 1.0}]
    results = score(engine, *(replace(good, **change) for change in bad), good)
    assert [result.finish_reason for result in results] == ["error"] * 3 + ["stop"]


def test_a_request_that_overflows_does_not_spoil_those_that_share_its_prefix(engine, copy):
    poison = Reference(copy).chat.encode(Prompt(text="!"))[-1]

    def spoil(weights):
        (name,) = [
            name for name in weights if name.endswith(("embed_tokens.weight", "word_embeddings.weight"))
        ]
        weights[name][poison] = math.nan

    edit_weights(copy, spoil)
    prompts = [asking(f"Which of these{ending}") for ending in ("! A B C D E F", "?", " is")]
    spoilt = start(copy, batch_size=8)
    requests = [Request(0, prompt, 4) for prompt in prompts]
    first, *rest = complete(spoilt, *requests)
    assert "not a number" in first.error
    assert rest == complete(engine, *requests)[1:]
    asked = [LikelihoodRequest(0, prompt, (" A", " is the")) for prompt in prompts]
    assert [result.finish_reason for result in score(spoilt, *asked)] == ["error", "stop", "stop"]


def test_requests_are_drawn_lazily(folder):
    numbers = itertools.count()
    results = start(folder, batch_size=8).generate(Request(n, PROMPT, 1) for n in numbers)
    assert next(results).completion_tokens == 1
    assert next(numbers) <= 256


def test_dropout_depends_on_the_seed_alone_and_leaves_no_trace(engine):
    clean = LikelihoodRequest(0, PROMPT, (" A", " B", " the capital"))
    requests = [clean, *(replace(clean, dropout=0.1, seed=seed) for seed in range(4))]
    requests.append(LikelihoodRequest(0, asking("Another"), (" A",), 0.3, 1))
    alone = [score(engine, request)[0].logprobs for request in requests]
    assert len({round(logprobs[0], 3) for logprobs in alone}) == len(requests)
    for result, expected in zip(score(engine, *requests[::-1]), alone[::-1], strict=True):
        assert result.logprobs == pytest.approx(expected, abs=1e-3)


def test_a_base_model_generates_and_says_that_it_has_no_template(tmp_path):
    engine = start(tiny_model(tmp_path, chat_template=None))
    result, from_nothing = complete(engine, Request(0, asking("Question"), 2), Request(0, Prompt(), 2))
    assert (result.prompt_text, result.completion_tokens) == ("Question\n\n", 2)
    assert (from_nothing.prompt_tokens, from_nothing.error) == (1, None)
    assert engine.describe().identity["chat_template"] is None


def test_identity_survives_a_move_and_holds_no_path(engine, folder, tmp_path):
    moved = start(shutil.copytree(folder, tmp_path / folder.name)).describe()
    assert moved.identity == engine.describe().identity
    assert str(tmp_path) not in json.dumps([moved.identity, moved.environment])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tensor_parallel": 2}, "--tensor-parallel"),
        ({"quantization": "fp8"}, "--quantization"),
        ({"options": {"speed": 1}}, "no option 'speed'"),
        ({"dtype": "int8"}, "--dtype"),
        ({"device": "gpu"}, "--device"),
        ({"device": "cuda:99"}, "no device cuda:99"),
        ({"batch_size": 0}, "--batch-size"),
    ],
)
def test_settings_that_it_cannot_honour_are_refused(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        start(tmp_path, **settings)


def test_a_checkpoint_with_weights_missing_is_refused(copy):
    edit_weights(copy, lambda weights: weights.pop(next(name for name in weights if "mlp" in name)))
    with pytest.raises(InputError, match="no weights for"):
        start(copy)


@pytest.mark.real_model
def test_likelihoods_match_those_that_lm_eval_logged(shared):
    (log,) = (shared / "data/archives/lm_eval_score/real/multiple_choice").glob("*/samples_*.jsonl")
    samples = [json.loads(line) for line in log.read_text(encoding="utf-8").splitlines()[::5]]
    requests = []
    for logged in samples:
        arguments = list(logged["arguments"].values())
        continuations = tuple(pair["arg_1"] for pair in arguments)
        requests.append(LikelihoodRequest(0, asking(logged["doc"]["query"]), continuations))
    results = score(start("HuggingFaceTB/SmolLM2-135M-Instruct"), *requests)
    assert len(results) == 4
    for logged, result in zip(samples, results, strict=True):
        assert result.prompt_text == logged["arguments"]["gen_args_0"]["arg_0"]
        assert result.logprobs == pytest.approx(
            [float(pair[0]) for pair in logged["filtered_resps"]], abs=0.01
        )
