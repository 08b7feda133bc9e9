"""The TensorRT-LLM and vLLM adapters on their stand-ins: what the conformance suite cannot see."""

import json
import threading

import pytest

pytest.importorskip("transformers")
pytest.importorskip("torch")

from steady_eval.common.errors import InputError, SteadyError
from steady_eval.engines.base import EngineConfig, LikelihoodRequest, Request
from steady_eval.engines.chat import ChatTokenizer
from steady_eval.engines.registry import open_engine, resolve_engine
from support.reference_model import asking, in_order
from support.stand_ins import trtllm, vllm
from support.stand_ins.decoding import show_gpus
from support.tiny_model import tiny_model

REQUESTS = [Request(n, asking(f"{'AB'[n % 2] * 20} question {n}"), 2) for n in range(12)]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return str(tiny_model(tmp_path_factory.mktemp("tiny")))


@pytest.fixture(params=["trtllm", "vllm"])
def name(request):
    return request.param


@pytest.fixture
def library(monkeypatch, name):
    return trtllm.install(monkeypatch, "1.2.1") if name == "trtllm" else vllm.install(monkeypatch)


def on_request(library, model, request, action):
    ids = ChatTokenizer(EngineConfig(model)).encode(request.prompt)
    library.before_result = library.before_request = lambda given: action() if given == ids else None


def raising(error):
    def fail(*arguments):
        raise error

    return fail


def test_shared_prefixes_are_submitted_together(name, library, model):
    with open_engine(name, EngineConfig(model, batch_size=3)) as engine:
        assert len(list(engine.generate(REQUESTS))) == 12
    instance = library.instances[-1]
    assert instance.submitted == sorted(instance.submitted)
    assert instance.most_in_flight <= 3


def test_one_refused_request_does_not_end_the_run(name, library, model):
    error = trtllm.RequestError if name == "trtllm" else vllm.VLLMValidationError
    on_request(library, model, REQUESTS[4], raising(error("no room")))
    with open_engine(name, EngineConfig(model)) as engine:
        errors = [result.error for result in in_order(engine.generate(REQUESTS))]
    assert errors == [None] * 4 + ["no room"] + [None] * 7


def test_a_dead_runtime_ends_the_run_and_is_shut_down(name, library, model):
    on_request(library, model, REQUESTS[4], raising(vllm.EngineDeadError("CUDA error")))
    with (
        pytest.raises(SteadyError, match="stopped: CUDA error"),
        open_engine(name, EngineConfig(model)) as engine,
    ):
        list(engine.generate(REQUESTS))
    assert all(instance.is_shut_down for instance in library.instances)


def test_every_end_token_ends_a_response(name, library, tmp_path):
    config = EngineConfig(str(tiny_model(tmp_path)))
    request = Request(0, asking("Go on."), 8, logprobs=True)
    with open_engine(name, config) as engine:
        (whole,) = engine.generate([request])
    (tmp_path / "generation_config.json").write_text(json.dumps({"eos_token_id": [1, whole.token_ids[3]]}))
    with open_engine(name, config) as engine:
        (ended,) = engine.generate([request])
    assert (ended.finish_reason, ended.token_ids) == ("stop", whole.token_ids[:3])
    assert ended.token_logprobs == whole.token_logprobs[:3]


def test_dropout_is_refused(name, library, model):
    with open_engine(name, EngineConfig(model)) as engine, pytest.raises(InputError, match="no dropout"):
        list(engine.loglikelihood([LikelihoodRequest(0, asking("Which?"), (" A",), dropout=0.1)]))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"device": "cpu"}, "cannot honour --device"),
        ({"options": {"top_k": 5}}, "has no option 'top_k'"),
        ({"options": {"enforce_eager": "yes"}}, "'enforce_eager'"),
    ],
)
def test_a_setting_that_cannot_be_honoured_is_refused(name, library, model, settings, message):
    with pytest.raises(InputError, match=message):
        open_engine(name, EngineConfig(model, **settings))
    assert library.instances == []


def test_auto_takes_it_only_with_a_gpu(name, library, model, monkeypatch):
    assert resolve_engine("auto", EngineConfig(model)) == name
    assert resolve_engine("auto", EngineConfig(model, device="cpu")) == "transformers"
    show_gpus(monkeypatch)
    assert resolve_engine("auto", EngineConfig(model)) == "transformers"


def test_check_keeps_the_librarys_logs_out_of_its_results(name, library, model, steady):
    result = steady("engine", "check", "--model", model, "--format", "json")
    assert f"Checking the {name} engine" in result.stderr
    assert json.loads(result.stdout)["passed"] is True


def test_a_slow_request_holds_up_no_other(monkeypatch, model):
    released = threading.Event()
    on_request(trtllm.install(monkeypatch, "1.2.1"), model, REQUESTS[0], released.wait)
    with open_engine("trtllm", EngineConfig(model, batch_size=2)) as engine:
        results = engine.generate(REQUESTS)
        assert {next(results).id for _ in range(11)} == set(range(1, 12))
        released.set()
        assert [result.id for result in results] == [0]


def test_a_hung_executor_is_given_up_on(monkeypatch, model):
    released = threading.Event()
    on_request(trtllm.install(monkeypatch, "1.2.1"), model, REQUESTS[0], released.wait)
    config = EngineConfig(model, options={"timeout": 0.05})
    with open_engine("trtllm", config) as engine, pytest.raises(SteadyError, match="finished nothing"):
        list(engine.generate(REQUESTS[:1]))
    released.set()


@pytest.mark.parametrize(
    ("version", "options", "backend", "sampler"),
    [
        ("1.2.1", {}, "tensorrt", None),
        ("1.2.1", {"backend": "pytorch"}, "pytorch", "TRTLLMSampler"),
        ("1.3.0rc17", {}, "tensorrt", None),
        ("1.3.0rc22", {}, "pytorch", "TRTLLMSampler"),
        ("1.3.0rc26", {}, "pytorch", "TorchSampler"),
        ("1.3.0", {}, "pytorch", "TorchSampler"),
    ],
)
def test_the_release_decides_back_end_and_sampler(monkeypatch, model, version, options, backend, sampler):
    library = trtllm.install(monkeypatch, version)
    with open_engine("trtllm", EngineConfig(model, options=options)) as engine:
        identity = engine.describe().identity
    assert [identity[key] for key in ("engine_version", "backend", "sampler")] == [version, backend, sampler]
    assert library.instances[-1].sampler == (sampler or "engine")


@pytest.mark.parametrize("version", ["0.21.0", "1.0.0", "1.1.0", "1.2.0rc1", "2.0.0"])
def test_other_releases_are_refused_by_name(monkeypatch, model, steady, version):
    trtllm.install(monkeypatch, version)
    assert f"TensorRT-LLM {version} is not" in steady("engine", "check", "--model", model, status=2).stderr


def test_a_prompt_beyond_the_librarys_default_limit_is_taken(monkeypatch, model):
    trtllm.install(monkeypatch, "1.2.1")
    with open_engine("trtllm", EngineConfig(model)) as engine:
        (result,) = engine.generate([Request(0, asking("7" * 1100), 1)])
    assert (result.finish_reason, result.prompt_tokens > 1024) == ("length", True)


def test_missing_logits_are_an_error_not_a_score(monkeypatch, model):
    library = trtllm.install(monkeypatch, "1.4.0")
    with open_engine("trtllm", EngineConfig(model, options={"likelihood": True})) as engine:
        library.instances[-1].reuses_blocks = True
        (result,) = engine.loglikelihood([LikelihoodRequest(0, REQUESTS[0].prompt, (" A", " B"))])
    assert (result.logprobs, result.finish_reason) == (None, "error")
