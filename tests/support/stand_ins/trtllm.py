"""TensorRT-LLM by release. It takes a subset of the real arguments, and a test holds it to them."""

import enum
import json
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from packaging.version import Version

from steady_eval.engines.adapters.trtllm import TrtllmEngine

from .decoding import (
    bind,
    install_modules,
    load_model,
    lora_request,
    seeded,
    show_gpus,
    top_logprobs,
    with_lora,
)

SAMPLING = {
    **dict.fromkeys(("temperature", "top_k", "top_p", "seed", "stop", "stop_token_ids", "end_id")),
    **dict.fromkeys(("logprobs", "prompt_logprobs")),
    **dict.fromkeys(("min_p", "repetition_penalty", "presence_penalty", "frequency_penalty")),
    "prompt_ignore_length": None,
    **dict.fromkeys(
        ("return_context_logits", "return_generation_logits", "include_stop_str_in_output", "ignore_eos"),
        False,
    ),
    "max_tokens": 32,
    "add_special_tokens": True,
    "detokenize": True,
}
KV_CACHE = {"enable_block_reuse": True, "free_gpu_memory_fraction": 0.9, "dtype": "auto"}
LIMITS = {"max_batch_size": 2048, "max_input_len": 1024, "max_num_tokens": 8192, "max_seq_len": None}
BUILD = LIMITS | {"gather_context_logits": False, "lora_config": "<factory>"}
QUANT = {"quant_algo": None}
_LLM = {
    "tokenizer": None,
    "dtype": "auto",
    "tensor_parallel_size": 1,
    "pipeline_parallel_size": 1,
    "trust_remote_code": False,
    "kv_cache_config": "<factory>",
    "enable_lora": False,
    "enable_chunked_prefill": False,
}
NEW_PYTORCH_LLM = _LLM | LIMITS | {"sampler_type": "auto", "lora_config": None}
NEW_PYTORCH_LLM |= {"cuda_graph_config": "<factory>", "disable_overlap_scheduler": False}
OLD_PYTORCH_LLM = NEW_PYTORCH_LLM | {"gather_generation_logits": False}
TENSORRT_LLM = _LLM | {"gather_generation_logits": False, "build_config": None, "workspace": None}
TENSORRT_LLM |= {"quant_config": "<factory>", "calib_config": "<factory>"}

QuantAlgo = enum.Enum("QuantAlgo", "FP8 NVFP4 W8A16 W4A16_AWQ")
ARCHITECTURES = ("LlamaForCausalLM", "Qwen2ForCausalLM")  # some of those that engines have
_BLOCK = 8  # tokens in a block of the KV cache
_CHUNK = 8  # rows of logits that move to the host together


class RequestError(RuntimeError):
    pass


def install(monkeypatch, version, gpu=(9, 0), leaks=False):
    """Put the release in place of `tensorrt_llm`. What is returned records its use, and can inject faults.

    If it `leaks`, the GPU has room for one model, which `shutdown` may not free.
    """
    library = SimpleNamespace(
        version=version,
        gpu=gpu,
        leaks=leaks,
        is_new=Version(version) >= Version("1.3.0rc26"),
        instances=[],
        held=[],  # instances whose weights stay on the GPU until this process ends
        builds=[],
        before_result=lambda ids: None,
        during_save=lambda folder: None,
    )
    has_builder = Version(version) < Version("1.3.0rc22")
    llmapi = {
        "KvCacheConfig": lambda **given: bind(KV_CACHE, given),
        "QuantConfig": lambda **given: bind(QUANT, given),
        "CalibConfig": lambda **given: bind({"calib_dataset": "cnn_dailymail"}, given),
        "CudaGraphConfig": lambda **given: bind({"max_batch_size": 0, "enable_padding": False}, given),
        "QuantAlgo": QuantAlgo,
    }
    if has_builder:
        llmapi["BuildConfig"] = lambda **given: bind(BUILD, given)
    builder = {"LLM": lambda model, **given: _TensorrtLLM(library, model, given)}
    modules = {
        "tensorrt_llm": {
            "__version__": version,
            "LLM": lambda model, **given: _PytorchLLM(library, model, given),
            "SamplingParams": _sampling_params,
        },
        "tensorrt_llm.llmapi": llmapi,
        "tensorrt_llm.executor": {"RequestError": RequestError, "LoRARequest": lora_request},
        "tensorrt_llm.lora_helper": {
            "LoraConfig": lambda **given: vars(bind({"lora_dir": [], "max_lora_rank": 64}, given))
        },
        "tensorrt_llm.models": {"MODEL_MAP": dict.fromkeys(ARCHITECTURES)} if has_builder else None,
        "tensorrt_llm._tensorrt_engine": builder if has_builder else None,
    }
    install_modules(monkeypatch, modules)
    show_gpus(monkeypatch, gpu)
    return library


def start_leaking(config, scores_prompts):
    """Start the adapter in whichever process calls this, on one installation for each process."""
    if "tensorrt_llm" not in sys.modules:
        install(pytest.MonkeyPatch(), "1.2.1", leaks=True)
    return TrtllmEngine(config, scores_prompts)


def _sampling_params(**given):
    params = bind(SAMPLING, given)
    if (params.top_k or 0) < 0 or (params.temperature or 0) < 0:
        raise ValueError("top_k and temperature must not be negative")
    return params


class _LLMBase:
    def __init__(self, library, args, weights, limits, sampler):
        print("[TensorRT-LLM] loading")  # the real one logs to stdout too
        self.library, self.args, self.limits, self.sampler = library, args, limits, sampler
        if library.leaks and library.held:
            raise RuntimeError("CUDA out of memory")
        if getattr(args, "gather_generation_logits", False):  # its worker then lives in the caller's process
            library.held.append(self)
        self.weights, self.model = weights, load_model(str(weights))
        self.max_seq_len = limits.max_seq_len or self.model.context_length
        self.reuses_blocks = getattr(args.kv_cache_config, "enable_block_reuse", True)
        self.submitted, self.in_flight, self.most_in_flight, self.is_shut_down = [], 0, 0, False
        self.requests = []
        self._blocks, self._shared_generator, self._lock = set(), seeded(42), threading.Lock()
        library.instances.append(self)

    def shutdown(self):
        self.is_shut_down = True

    def generate_async(self, inputs, sampling_params, lora_request=None):
        if self.is_shut_down:
            raise RuntimeError("LLM is shutting down")
        if isinstance(inputs, str):
            ids = self.model.tokenizer.encode(inputs, add_special_tokens=sampling_params.add_special_tokens)
        else:
            ids = inputs["prompt_token_ids"] if isinstance(inputs, dict) else inputs
        lora = self.limits.lora_config if self.sampler != "engine" or self.args.enable_lora else None
        self.model = with_lora(
            self.weights, lora_request, lora["max_lora_rank"] if isinstance(lora, dict) else 0
        )
        self.requests.append(sampling_params)
        self._prepare(sampling_params)
        self._check(ids, sampling_params)
        result = SimpleNamespace(prompt_token_ids=ids, outputs=[self._decode(ids, sampling_params)])
        self._add_prompt_scores(result, sampling_params)
        self.submitted.append(ids)
        self._count(+1)

        def wait():
            try:
                self.library.before_result(ids)
            finally:
                self._count(-1)
            return result

        return SimpleNamespace(result=wait)

    def _count(self, change):
        with self._lock:
            self.in_flight += change
            self.most_in_flight = max(self.most_in_flight, self.in_flight)

    def _prepare(self, params):
        """The real one too writes to the caller's object, and tokenizes `stop` only without `end_id`."""
        if params.end_id is None:
            params.end_id = self.model.tokenizer.eos_token_id
            encode = self.model.tokenizer.encode
            params.stop_ids = [encode(stop, add_special_tokens=False) for stop in params.stop or ()]
        if params.stop and not hasattr(params, "stop_ids"):
            raise RuntimeError("stop is set but was not tokenized")
        if params.max_tokens < 1:
            self.shutdown()
            raise RuntimeError("the executor crashed")

    def _temperature(self, params):
        cut_given = params.top_k is not None or params.top_p is not None
        samples = cut_given or (self.sampler == "TorchSampler" and params.temperature is not None)
        if params.top_k == 1 or params.temperature == 0 or not samples:
            return 0
        return params.temperature or 1.0

    def _decode(self, ids, params):
        ignores_seed = self.sampler == "TorchSampler" and not self.library.is_new
        generator = self._shared_generator if ignores_seed else seeded(params.seed or 0)
        temperature = self._temperature(params)
        stops = [[token] for token in params.stop_token_ids or ()] + getattr(params, "stop_ids", [])
        tokens, rows, reason, matched = [], [], "length", None
        honoured = SimpleNamespace(top_k=params.top_k, top_p=params.top_p) if ignores_seed else params
        for token, logits in self.model.steps(ids, temperature, generator, honoured):
            if token == params.end_id and not params.ignore_eos:
                reason = "stop"
                break
            tokens.append(token)
            rows.append(logits)
            matched = next((stop for stop in stops if tokens[-len(stop) :] == stop), None)
            if matched or len(tokens) >= params.max_tokens:
                reason = "stop" if matched else "length"
                break
        logprobs = self._logprobs(tokens, rows, params, temperature)
        if reason == "stop" and not getattr(self.args, "disable_overlap_scheduler", True):
            # It ran one step ahead, and drops not that row but the whole chunk that holds it.
            rows = rows[: len(rows) // _CHUNK * _CHUNK]
        if reason == "stop" and matched and not params.include_stop_str_in_output:
            tokens = tokens[: -len(matched)]  # but not from the log-probabilities
        return SimpleNamespace(
            text=self.model.tokenizer.decode(tokens, skip_special_tokens=True) if params.detokenize else "",
            token_ids=tokens,
            logprobs=logprobs,
            finish_reason=reason,
            generation_logits=torch.stack(rows) if params.return_generation_logits and rows else None,
        )

    def _logprobs(self, tokens, rows, params, temperature):
        if params.logprobs is None or not (params.logprobs or self.library.is_new):
            return []
        steps = zip(tokens, rows, strict=True)
        if self.sampler == "TRTLLMSampler":
            return [top_logprobs(row / (temperature or 1), 0, token) for token, row in steps]
        has_chosen = self.sampler == "engine" or self.library.is_new
        return [top_logprobs(row, params.logprobs, token if has_chosen else None) for token, row in steps]

    def _add_prompt_scores(self, result, params):
        ids = result.prompt_token_ids
        blocks = [tuple(ids[:end]) for end in range(_BLOCK, len(ids), _BLOCK)]
        cached = _BLOCK * sum(block in self._blocks for block in blocks) if self.reuses_blocks else 0
        self._blocks.update(blocks)
        result.context_logits = self.model.logits(ids)[cached:] if params.return_context_logits else None
        if params.prompt_logprobs:
            following = [*ids[1:], *result.outputs[0].token_ids[:1]]
            result.outputs[0].prompt_logprobs = [
                top_logprobs(row, params.prompt_logprobs, token if self.library.is_new else None)
                for token, row in zip(following, self.model.logits(ids), strict=False)
            ][cached:]


class _PytorchLLM(_LLMBase):
    def __init__(self, library, model, given):
        args = bind(NEW_PYTORCH_LLM if library.is_new else OLD_PYTORCH_LLM, given, ValueError)
        if args.sampler_type not in ("auto", "TorchSampler", *(() if library.is_new else ("TRTLLMSampler",))):
            raise ValueError(f"invalid sampler_type {args.sampler_type}")
        super().__init__(library, args, model, args, args.sampler_type.replace("auto", "TorchSampler"))

    def has_graph_for(self, batch):
        graphs = self.args.cuda_graph_config
        most = getattr(graphs, "max_batch_size", 0) or 128
        return batch <= most and (getattr(graphs, "enable_padding", False) or batch in (*range(33), 64, 128))

    def _check(self, ids, params):
        if params.return_generation_logits and not getattr(self.args, "gather_generation_logits", True):
            raise ValueError("generation logits are not gathered")
        if len(ids) > self.limits.max_num_tokens or len(ids) >= self.max_seq_len:
            raise ValueError("the prompt should not exceed max_num_tokens")
        params.max_tokens = min(params.max_tokens, self.max_seq_len - len(ids))


class _TensorrtLLM(_LLMBase):
    def __init__(self, library, model, given):
        args = bind(TENSORRT_LLM, given, ValueError)
        if (Path(model) / "rank0.engine").exists():
            self._config = json.loads((Path(model) / "config.json").read_text())
            built_on = json.loads((Path(model) / "rank0.engine").read_text())["gpu"]
            if (self._config["version"], tuple(built_on)) != (library.version, library.gpu):
                raise RuntimeError("failed to deserialize the engine")
        else:
            library.builds.append(args)
            (architecture,) = json.loads((Path(model) / "config.json").read_text())["architectures"]
            dataset = getattr(args.calib_config, "calib_dataset", "cnn_dailymail")
            if architecture not in ARCHITECTURES or not (
                "cnn_dailymail" in dataset or Path(dataset).is_dir()
            ):
                raise NotImplementedError("unsupported architecture or dataset")
            ranks = args.tensor_parallel_size * args.pipeline_parallel_size
            self._config = {
                "version": library.version,
                "pretrained_config": {"weights": str(model), "world_size": ranks},
                "build_config": vars(args.build_config) if args.build_config else BUILD,
            }
        limits = SimpleNamespace(**self._config["build_config"])
        super().__init__(library, args, self._config["pretrained_config"]["weights"], limits, "engine")

    def save(self, engine_dir):
        folder = Path(engine_dir)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "config.json").write_text(json.dumps(self._config))
        self.library.during_save(folder)
        for rank in range(self._config["pretrained_config"]["world_size"]):
            (folder / f"rank{rank}.engine").write_text(json.dumps({"gpu": self.library.gpu}))

    def _check(self, ids, params):
        if len(ids) + params.max_tokens > self.max_seq_len or len(ids) > self.limits.max_input_len:
            raise ValueError("the prompt and max_tokens should not exceed max_seq_len")
        if (params.logprobs or params.return_generation_logits) and not self.args.gather_generation_logits:
            raise ValueError("logprobs requires gather_generation_logits=True")
        if (params.return_context_logits or params.prompt_logprobs) and not self.limits.gather_context_logits:
            raise ValueError("context logits require gather_context_logits=True")
