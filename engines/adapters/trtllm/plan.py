"""From a user's settings to what TensorRT-LLM is asked to build and load."""

from __future__ import annotations

import importlib
import json
import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from ....common.errors import InputError
from ....common.sampling import NEUTRAL, Sampling
from ...base import EngineConfig, LikelihoodRequest, Request
from ...chat import ChatTokenizer
from ...lora import find_lora, load_lora
from ...runtime import starting
from ...settings import passed_arguments, read_options, recorded, refuse_settings
from ...weights import model_folder, model_json, resolve_model
from .calibration import calibration_name, check_calibration
from .release import BUILDER_MODULE, gpu_architecture, installed_release
from .store import RECORD, BuiltEngine, EngineSpec, find_or_build, read_engine

_log = logging.getLogger(__name__)

_OPTIONS = {
    "backend": str,
    "engine_dir": str,
    "timeout": float,
    "likelihood": bool,
    "enable_block_reuse": bool,
    "free_gpu_memory_fraction": float,
    "calib_dataset": str,
    "llm_args": dict,
}
_RESERVED = (
    *("model", "tokenizer", "revision", "dtype", "trust_remote_code", "backend", "sampler_type", "workspace"),
    *("tensor_parallel_size", "pipeline_parallel_size", "max_batch_size", "max_input_len", "max_seq_len"),
    *("build_config", "quant_config", "calib_config", "enable_lora", "lora_config"),
    *("gather_generation_logits", "normalize_log_probs"),
)
_DTYPES = ("auto", "bfloat16", "float16", "float32")
# The flags that a built engine must match, and those for which it may have room to spare.
_EXACT = ("dtype", "quantization", "tensor_parallel", "pipeline_parallel")
_CEILINGS = ("batch_size", "max_length")
_DEFAULT_BATCH_SIZE = 256
# The library's own default for tokens in one step. A whole prompt must fit in a step.
_STEP_TOKENS = 8192
_MOST_TOP_K = 1024  # the C++ sampler's limit


class Plan:
    """Checked settings. Making one loads no weights."""

    def __init__(self, config: EngineConfig) -> None:
        check_settings(config)
        self.options, self._config = dict(config.options), config
        self._passed = passed_arguments("trtllm", config, _RESERVED)
        self.release = installed_release()
        architecture = gpu_architecture()
        self.backend = self._choose_backend(config)
        calibration = calibration_name(self.options.get("calib_dataset"))
        self.lora = load_lora(config)
        self.chat = ChatTokenizer(config)
        self.snapshot = resolve_model(config)
        self.spec = EngineSpec(
            weights=self.snapshot.fingerprint,
            gpu_architecture=architecture,
            version=self.release.version,
            dtype=self._dtype(),
            quantization=_quantization(config.quantization),
            calibration=calibration,
            tensor_parallel=config.tensor_parallel,
            pipeline_parallel=config.pipeline_parallel,
            batch_size=config.batch_size or _DEFAULT_BATCH_SIZE,
            max_length=min(self.chat.context_length, config.max_length or _STEP_TOKENS),
            likelihood=self.options.get("likelihood", False),
            adapter=self.lora.sha256 if self.lora else None,
            llm_args=recorded(self._passed) or None,
        )
        self.given_engine: BuiltEngine | None = None
        if "engine_dir" in self.options:
            self.given_engine = self._adopt(Path(self.options["engine_dir"]).expanduser())
            self.spec = self.given_engine.spec

    @property
    def sampler(self) -> str | None:
        """The PyTorch back end's sampler that honours each request's seed."""
        if self.backend == "tensorrt":
            return None
        return "TorchSampler" if self.release.default_sampler_is_seeded else "TRTLLMSampler"

    def takes_logits(self, temperature: float, sampling: Sampling) -> bool:
        """Whether a response's log-probabilities need every step's logits, a vocabulary wide."""
        # This sampler's own may come after the temperature and penalties, which plain greedy lacks.
        is_shaped = bool(temperature) or sampling != NEUTRAL
        return self.backend == "tensorrt" or (self.sampler == "TRTLLMSampler" and is_shaped)

    @property
    def gathers_logits(self) -> bool:
        """It slows a model down, and on one GPU moves its worker into this process."""
        scores = any(isinstance(each, LikelihoodRequest) for each in self._config.expected or ())
        return self._responses_take_logits or (scores and self.sampler != "TorchSampler")

    @property
    def _responses_take_logits(self) -> bool:
        if self._config.expected is None:
            return self.sampler != "TorchSampler"
        return any(
            isinstance(each, Request) and each.logprobs and self.takes_logits(each.temperature, each.sampling)
            for each in self._config.expected
        )

    def checkpoint_quantization(self) -> Any:
        """How the weights were quantized before they got here, if they were."""
        stated = model_json(self.snapshot.folder, "hf_quant_config.json").get("quantization")
        return stated or model_json(self.snapshot.folder, "config.json").get("quantization_config")

    def engine(self, likelihood: bool) -> BuiltEngine:
        spec = replace(self.spec, likelihood=likelihood)
        return self.given_engine or find_or_build(spec, self.snapshot.name, lambda to: self._build(spec, to))

    def load(self, likelihood: bool) -> Any:
        """A running `LLM`. One for `likelihood` reuses no prefix, since a cached prefix yields no logits."""
        from tensorrt_llm import LLM
        from tensorrt_llm.llmapi import CudaGraphConfig, KvCacheConfig

        arguments = self._model_arguments()
        # Logits for every prompt token need room beside the KV cache.
        fraction = self.options.get("free_gpu_memory_fraction", 0.6 if likelihood else 0.85)
        reuse = self.options.get("enable_block_reuse", True) and not likelihood
        cache = {"enable_block_reuse": reuse, "free_gpu_memory_fraction": fraction}
        if self.backend == "tensorrt":
            start = importlib.import_module(BUILDER_MODULE).LLM
            arguments |= {"model": str(self.engine(likelihood).folder), "tokenizer": arguments["model"]}
        if self.gathers_logits:
            arguments["gather_generation_logits"] = True
        if self.sampler == "TRTLLMSampler":
            arguments["sampler_type"] = self.sampler
            if self._responses_take_logits:
                # That scheduler loses the last logits of a response that ends before its limit.
                arguments["disable_overlap_scheduler"] = True
        with starting(f"TensorRT-LLM could not load {self.snapshot.name}"):
            if self.backend == "pytorch":
                start = LLM
                # By default graphs stop at batch 128, and serve only some sizes below it.
                graphs = CudaGraphConfig(max_batch_size=self.spec.batch_size, enable_padding=True)
                arguments = {"cuda_graph_config": graphs} | self._limits() | self._lora_config() | arguments
            arguments["kv_cache_config"] = KvCacheConfig(**cache, **self._passed.get("kv_cache_config", {}))
            return start(**arguments)

    def _build(self, spec: EngineSpec, folder: Path) -> None:
        from tensorrt_llm.llmapi import BuildConfig

        remedy = "--backend pytorch needs no build."
        with starting(f"TensorRT-LLM could not build an engine for {self.snapshot.name}", remedy):
            llm = importlib.import_module(BUILDER_MODULE).LLM(
                build_config=BuildConfig(
                    gather_context_logits=spec.likelihood, **self._limits(), **self._lora_config()
                ),
                workspace=str(folder.parent),
                **self._model_arguments(),
                **self._quantization_arguments(),
            )
            try:
                llm.save(str(folder))
            finally:
                llm.shutdown()

    def _model_arguments(self) -> dict[str, Any]:
        # A downloaded snapshot, not a hub name: the library does not apply `revision` to the tokenizer.
        return {
            "model": str(self.snapshot.folder),
            "dtype": self.spec.dtype,
            "tensor_parallel_size": self.spec.tensor_parallel,
            "pipeline_parallel_size": self.spec.pipeline_parallel,
            "trust_remote_code": self._config.trust_remote_code,
            **({"enable_lora": True} if self.lora and self.backend == "tensorrt" else {}),
            **self._passed,
        }

    def _limits(self) -> dict[str, int]:
        spec = self.spec
        step = self._passed.get("max_num_tokens", max(spec.max_length, spec.batch_size, _STEP_TOKENS))
        return {
            "max_batch_size": spec.batch_size,
            "max_input_len": spec.max_length,
            "max_seq_len": spec.max_length,
            "max_num_tokens": step,
        }

    def _lora_config(self) -> dict[str, Any]:
        if not self.lora:
            return {}
        helper = importlib.import_module("tensorrt_llm.lora_helper")
        return {
            "lora_config": helper.LoraConfig(lora_dir=[str(self.lora.folder)], max_lora_rank=self.lora.rank)
        }

    def _quantization_arguments(self) -> dict[str, Any]:
        llmapi = importlib.import_module("tensorrt_llm.llmapi")
        arguments = {}
        if self.spec.quantization:
            arguments["quant_config"] = llmapi.QuantConfig(
                quant_algo=llmapi.QuantAlgo[self.spec.quantization.upper()]
            )
        if self.spec.calibration:
            dataset = str(Path(self.options["calib_dataset"]).expanduser())
            arguments["calib_config"] = llmapi.CalibConfig(calib_dataset=dataset)
        return arguments

    def _choose_backend(self, config: EngineConfig) -> str:
        has_builder = self.release.has_builder
        backend = str(self.options.get("backend", "tensorrt" if has_builder else "pytorch"))
        if backend not in ("tensorrt", "pytorch"):
            raise InputError("The TensorRT-LLM back end must be tensorrt or pytorch.")
        if not has_builder and (backend == "tensorrt" or "engine_dir" in self.options):
            raise InputError(
                f"TensorRT-LLM {self.release.version} can neither build nor load engines. "
                "Leave out --backend and --engine-dir to use its PyTorch back end, or install 1.2."
            )
        if backend == "pytorch" and "engine_dir" in self.options:
            raise InputError("The PyTorch back end loads no engine. Leave out --backend or --engine-dir.")
        lacking = ""
        if backend == "tensorrt" and "engine_dir" not in self.options and (name := _unbuildable(config)):
            backend, lacking = "pytorch", f"TensorRT-LLM builds no engines for {name}. "
            if "backend" in self.options:
                raise InputError(f"{lacking}Leave out --backend to use its PyTorch back end.")
        if backend == "pytorch" and config.quantization:
            raise InputError(
                f"{lacking}The PyTorch back end of TensorRT-LLM {self.release.version} cannot quantize. "
                "Leave out --quantization, and give --model a quantized checkpoint (one with "
                "hf_quant_config.json)."
            )
        if lacking:
            _log.warning(f"{lacking}Its PyTorch back end runs the model instead.")
        return backend

    def _dtype(self) -> str:
        """Spelling out what `auto` means lets both spellings share one engine."""
        model_config = model_json(self.snapshot.folder, "config.json")
        stored = model_config.get("dtype") or model_config.get("torch_dtype")
        is_half = stored in ("bfloat16", "float16")
        return str(stored) if self._config.dtype == "auto" and is_half else self._config.dtype

    def _adopt(self, folder: Path) -> BuiltEngine:
        """The engine in `folder`, if it suits this machine and model and all that the user asked for."""
        engine = read_engine(folder)
        built, wanted, default = engine.spec, self.spec, EngineConfig(self._config.model)
        faults = [] if engine.is_whole() else ["its files are damaged"]
        if built.weights != wanted.weights:
            faults.append(f"it holds other weights than {self._config.model}")
        if built.gpu_architecture != wanted.gpu_architecture:
            faults.append(
                f"it was built for GPU {built.gpu_architecture}, and this is {wanted.gpu_architecture}"
            )
        if built.version != wanted.version:
            faults.append(f"it was built by TensorRT-LLM {built.version}, and this is {wanted.version}")
        for name in (*_EXACT, *_CEILINGS):
            has, asked = getattr(built, name), getattr(wanted, name)
            suits = asked <= has if name in _CEILINGS else asked == has
            if getattr(self._config, name) != getattr(default, name) and not suits:
                faults.append(f"it was built with --{name.replace('_', '-')} {has or 'unset'}, not {asked}")
        if wanted.calibration not in (None, built.calibration):
            faults.append(f"it was not calibrated on {wanted.calibration}")
        if wanted.adapter != built.adapter:
            faults.append("it was built with another --adapter, or none")
        if wanted.llm_args != built.llm_args:
            faults.append(f"it was built with llm_args={json.dumps(built.llm_args or {})}")
        if wanted.likelihood and not built.likelihood:
            faults.append("it was built without --engine-option likelihood=true")
        if faults:
            raise InputError(
                f"The engine in {folder} cannot be used: {'; '.join(faults)}. "
                "Leave out --engine-dir to build one here."
            )
        return engine


def check_settings(config: EngineConfig) -> None:
    read_options("trtllm", config, _OPTIONS)
    cache = passed_arguments("trtllm", config, _RESERVED).get("kv_cache_config", {})
    if not isinstance(cache, dict) or cache.keys() & _OPTIONS.keys():
        raise InputError(
            "In 'llm_args', kv_cache_config must be a JSON object without enable_block_reuse and "
            "free_gpu_memory_fraction, which are options of their own."
        )
    if lora := find_lora(config):
        lora.require_plain("trtllm")
    if config.device != "cuda":
        refuse_settings("trtllm", config, "device")
    refuse_settings("trtllm", config, "base_url")
    if config.dtype not in _DTYPES:
        raise InputError(f"TensorRT-LLM has no --dtype {config.dtype}. Choose from: {', '.join(_DTYPES)}.")
    if config.options.get("free_gpu_memory_fraction", 0) >= 1:
        raise InputError("The option 'free_gpu_memory_fraction' must lie between 0 and 1.")
    if "calib_dataset" in config.options:
        if not config.quantization:
            raise InputError("The option 'calib_dataset' has no effect without --quantization.")
        check_calibration(config.options["calib_dataset"])
    if any(isinstance(each, Request) and each.sampling.top_k > _MOST_TOP_K for each in config.expected or ()):
        raise InputError(f"TensorRT-LLM takes a --top-k of at most {_MOST_TOP_K}, or 0 for no cut.")
    if (Path(config.model) / RECORD).is_file():
        raise InputError(
            f"{config.model} is a built engine. Pass it as --engine-dir, and its model as --model."
        )


def _unbuildable(config: EngineConfig) -> str | None:
    """The model's architecture, if only the PyTorch back end can have it."""
    name, *_ = model_json(model_folder(config), "config.json").get("architectures") or [None]
    return None if name in importlib.import_module("tensorrt_llm.models").MODEL_MAP else name


def _quantization(name: str | None) -> str | None:
    if name is None:
        return None
    from tensorrt_llm.llmapi import QuantAlgo

    known = [algorithm.name.lower() for algorithm in QuantAlgo]
    if name.lower() not in known:
        raise InputError(f"TensorRT-LLM has no --quantization {name}. Choose from: {', '.join(known)}.")
    return name.lower()
