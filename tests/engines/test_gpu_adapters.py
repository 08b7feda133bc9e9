"""The TensorRT-LLM and vLLM adapters on their stand-ins: what the conformance suite cannot see."""

import json
import os
import threading
from dataclasses import replace

import pytest

pytest.importorskip("transformers")
pytest.importorskip("torch")

from transformers import AutoTokenizer

from steady_eval.common.errors import InputError, SteadyError
from steady_eval.common.sampling import Sampling
from steady_eval.engines.adapters.trtllm.phases import open_for
from steady_eval.engines.base import EngineConfig, LikelihoodRequest, Request
from steady_eval.engines.chat import ChatTokenizer
from steady_eval.engines.registry import check_config, open_engine, resolve_engine
from support.reference_model import Reference, asking, in_order
from support.stand_ins import trtllm, vllm
from support.stand_ins.decoding import show_gpus
from support.tiny_model import tiny_model

REQUESTS = [Request(n, asking(f"{'AB'[n % 2] * 20} question {n}"), 2) for n in range(12)]
LETTERS = tuple(f" {letter}" for letter in "ABCDEFGHI")
LONG = (" the capital of France", " your final answer")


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


def test_a_sample_that_ends_early_has_all_its_logprobs(monkeypatch, model):
    trtllm.install(monkeypatch, "1.2.1")
    request = Request(0, asking("Go on."), 8, temperature=1.0, logprobs=True)
    config = EngineConfig(model, options={"backend": "pytorch"}, expected=(request,))
    with open_engine("trtllm", config) as engine:
        (whole,) = engine.generate([request])
        engine._chat.end_token_ids = {whole.token_ids[3]}
        (ended,) = engine.generate([request])
    assert (ended.finish_reason, ended.token_logprobs) == ("stop", whole.token_logprobs[:3])


def test_dropout_is_refused(name, library, model):
    with open_engine(name, EngineConfig(model)) as engine, pytest.raises(InputError, match="no dropout"):
        list(engine.loglikelihood([LikelihoodRequest(0, asking("Which?"), (" A",), dropout=0.1)]))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"device": "cpu"}, "cannot honour --device"),
        ({"options": {"llm_args": {"dtype": "float16"}}}, "cannot set dtype"),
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
        (result,) = engine.loglikelihood([LikelihoodRequest(0, REQUESTS[0].prompt, LONG)])
    assert (result.logprobs, result.finish_reason) == (None, "error")


def scoring(options):
    return LikelihoodRequest(0, replace(REQUESTS[0].prompt, text="Answer:"), options)


def test_option_letters_take_one_prefill_of_the_first_model(name, library, model):
    request = scoring(LETTERS)
    with open_engine(name, EngineConfig(model, expected=(REQUESTS[0], request))) as engine:
        (result,) = engine.loglikelihood([request])
    assert result.logprobs == pytest.approx(Reference(model).likelihoods(request.prompt, LETTERS), abs=1e-3)
    assert sum(len(instance.submitted) for instance in library.instances) == 1
    assert getattr(library.instances[-1], "reuses_blocks", True)


def test_options_are_scored_where_the_model_would_end_its_turn(name, library, tmp_path):
    request, model = scoring(LETTERS), tiny_model(tmp_path)
    (likeliest,) = Reference(model).greedy(request.prompt, 1)
    tokenizer = AutoTokenizer.from_pretrained(model)
    tokenizer.eos_token = tokenizer.convert_ids_to_tokens(likeliest)
    tokenizer.save_pretrained(model)
    with open_engine(name, EngineConfig(str(model))) as engine:
        assert [result.error for result in engine.loglikelihood([request])] == [None]


def test_logits_of_another_position_are_an_error_not_a_score(monkeypatch, model):
    library = trtllm.install(monkeypatch, "1.2.1")
    with open_engine("trtllm", EngineConfig(model)) as engine:
        decode = library.instances[-1]._decode

        def spoilt(*arguments):
            output = decode(*arguments)
            output.generation_logits = -output.generation_logits
            return output

        library.instances[-1]._decode = spoilt
        assert [result.finish_reason for result in engine.loglikelihood([scoring(LETTERS)])] == ["error"]


def test_cuda_graphs_cover_every_batch_size(monkeypatch, model):
    library = trtllm.install(monkeypatch, "1.4.0")
    open_engine("trtllm", EngineConfig(model, batch_size=300)).close()
    assert all(map(library.instances[-1].has_graph_for, range(1, 301)))


@pytest.mark.parametrize(
    ("backend", "sort", "gathers"),
    [
        ("tensorrt", {}, False),
        ("tensorrt", {"logprobs": True}, True),
        ("pytorch", {"temperature": 1.0}, False),
        ("pytorch", {"logprobs": True}, False),
        ("pytorch", {"temperature": 1.0, "logprobs": True}, True),
    ],
)
def test_logits_are_gathered_only_if_the_run_needs_them(monkeypatch, model, backend, sort, gathers):
    library, request = trtllm.install(monkeypatch, "1.2.1"), replace(REQUESTS[0], **sort)
    with open_engine(
        "trtllm", EngineConfig(model, options={"backend": backend}, expected=(request,))
    ) as engine:
        assert [result.error for result in engine.generate([request])] == [None]
    args = library.instances[-1].args
    assert args.gather_generation_logits == getattr(args, "disable_overlap_scheduler", gathers) == gathers


@pytest.mark.parametrize(("neighbours", "in_flight"), [(1, 12), (4, 3)])
def test_only_memory_bounds_requests_with_logprobs(monkeypatch, model, caplog, neighbours, in_flight):
    library, full = trtllm.install(monkeypatch, "1.2.1"), threading.Barrier(in_flight, timeout=20)
    library.before_result = lambda ids: full.wait()
    config = EngineConfig(model, batch_size=12, neighbours=neighbours)
    logits = 1024 * 4 * ChatTokenizer(config).vocabulary_size
    monkeypatch.setattr("steady_eval.engines.adapters.trtllm.engine.memory_limit", lambda: 2 * 12 * logits)
    with open_engine("trtllm", config) as engine:
        (first,) = Reference(model).greedy(REQUESTS[0].prompt, 1)
        engine._chat.end_token_ids = {first}  # so that a high limit costs no time
        results = list(engine.generate([replace(REQUESTS[0], max_tokens=1024, logprobs=True)] * 12))
    assert len(results) == 12 and library.instances[-1].most_in_flight == in_flight
    assert ("memory allows 3 requests in flight" in caplog.text) == (in_flight == 3)


def test_the_scoring_model_loads_in_a_new_process(model):
    request, sample = scoring(LONG), replace(REQUESTS[0], temperature=1.0, logprobs=True)
    config = EngineConfig(model, options={"backend": "pytorch"}, expected=(sample, request))
    with open_for(config, trtllm.start_leaking) as engine:
        before = engine.describe()
        assert [result.error for result in engine.generate([sample])] == [None]
        (result,) = engine.loglikelihood([request])
        after = engine.describe()
    assert result.logprobs == pytest.approx(Reference(model).likelihoods(request.prompt, LONG), abs=1e-3)
    assert before.identity == after.identity
    assert [info.environment["enable_block_reuse"] for info in (before, after)] == [True, False]


@pytest.mark.parametrize(
    ("expected", "launcher", "reuses_blocks"),
    [(None, "", True), ((scoring(LONG),), "", False), ((REQUESTS[0], scoring(LONG)), "1", False)],
)
def test_otherwise_one_model_does_all(monkeypatch, model, expected, launcher, reuses_blocks):
    library = trtllm.install(monkeypatch, "1.2.1", leaks=True)
    monkeypatch.setitem(os.environ, "TLLM_SPAWN_PROXY_PROCESS", launcher)
    with open_engine("trtllm", EngineConfig(model, expected=expected)) as engine:
        results = [*engine.generate(REQUESTS[:1]), *engine.loglikelihood([scoring(LONG)])]
    assert [result.error for result in results] == [None, None]
    assert library.instances[-1].reuses_blocks == reuses_blocks


def test_further_arguments_reach_the_library_and_the_manifest(name, library, model):
    passed = {"kv_cache_config": {"dtype": "fp8"}, "enable_chunked_prefill": True}
    passed = passed if name == "trtllm" else {"kv_cache_dtype": "fp8", "download_dir": "/home/me/hub"}
    with open_engine(name, EngineConfig(model, options={"llm_args": passed})) as engine:
        stored, args = engine.describe().identity["llm_args"], library.instances[-1].args
    if name == "trtllm":
        assert (args.kv_cache_config.dtype, args.enable_chunked_prefill, stored) == ("fp8", True, passed)
    else:
        assert (args.kv_cache_dtype, stored) == ("fp8", passed | {"download_dir": "hub"})


@pytest.mark.parametrize(
    ("engine", "settings", "sort", "message"),
    [
        ("vllm", {}, {"temperature": 2.5}, "from 0.01 to 2, not 2.5"),
        ("trtllm", {}, {"temperature": 1.0, "sampling": Sampling(top_k=2000)}, "at most 1024"),
        ("trtllm", {"quantization": "fp8", "options": {"calib_dataset": "wikitext"}}, {}, "not a folder"),
    ],
)
def test_a_sure_failure_is_refused_without_the_library_or_the_model(engine, settings, sort, message):
    with pytest.raises(InputError, match=message):
        check_config(engine, EngineConfig("absent", expected=(replace(REQUESTS[0], **sort),), **settings))


@pytest.mark.parametrize(("version", "warns"), [("0.35.1", False), ("0.34.0", True), ("0.36.0", True)])
def test_an_unchecked_vllm_draws_a_warning(monkeypatch, model, caplog, version, warns):
    vllm.install(monkeypatch)
    monkeypatch.setattr("vllm.__version__", version)
    open_engine("vllm", EngineConfig(model)).close()
    assert ("steady engine check" in caplog.text) == warns


def test_vllm_keeps_its_own_batch_size(monkeypatch, model):
    library = vllm.install(monkeypatch)
    with open_engine("vllm", EngineConfig(model)) as engine:
        assert engine.describe().environment["batch_size"] == 1024
    assert library.instances[-1].args.max_num_seqs is None
