"""vLLM, offline: the model runs in this process's own workers."""

from __future__ import annotations

import itertools
import logging
import os
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from ...common.errors import InputError, SteadyError
from ..base import EngineConfig, EngineInfo, Request
from ..chat import ChatTokenizer
from ..lora import find_lora, load_lora, lora_identity
from ..runtime import gpu_names, import_runtime, starting
from ..settings import passed_arguments, read_options, recorded, refuse_settings
from ..token_engine import Job, Output, TokenEngine, chosen_logprobs
from ..weights import first_line, resolve_model

_log = logging.getLogger(__name__)

_CHECKED = "0.35"
_OPTIONS = {"gpu_memory_utilization": float, "enforce_eager": bool, "enable_prefix_caching": bool}
_RESERVED = (
    *("model", "revision", "dtype", "quantization", "trust_remote_code", "max_model_len", "max_num_seqs"),
    *("tensor_parallel_size", "pipeline_parallel_size", "data_parallel_size", "enable_lora", "max_lora_rank"),
    *("tokenizer", "generation_config", "override_generation_config", "logprobs_mode", "hf_token", *_OPTIONS),
)
_LORA_RANKS = (1, 8, 16, 32, 64, 128, 256, 320, 512)
_COLDEST, _HOTTEST = 0.01, 2.0  # vLLM raises a lower temperature to the first, and refuses a higher one


class VllmEngine(TokenEngine):
    name = "vllm"
    libraries = ("vllm", "transformers")

    def __init__(self, config: EngineConfig) -> None:
        self._options = {name: value for name, value in config.options.items() if name in _OPTIONS}
        self._passed = passed_arguments(self.name, config, _RESERVED)
        os.environ.setdefault("VLLM_NO_USAGE_STATS", "1")
        self._vllm = import_runtime("vllm")
        if not (found := str(self._vllm.__version__)).startswith(f"{_CHECKED}."):
            _log.warning(
                f"Warning: this is vLLM {found}, and steady was checked on {_CHECKED}. "
                "Run `steady engine check`."
            )
        self._config = config
        self._chat = ChatTokenizer(config)
        self._snapshot = resolve_model(config)
        self._lora = load_lora(config)
        self._names = map(str, itertools.count())
        # `LLM.generate` returns only when a whole list is done; its engine hands back each as it ends.
        self._engine = self._start().llm_engine
        self._model_config = self._engine.model_config
        self._window = self._engine.vllm_config.scheduler_config.max_num_seqs
        self._context_length = min(self._chat.context_length, self._model_config.max_model_len)

    @classmethod
    def check_config(cls, config: EngineConfig) -> None:
        read_options(cls.name, config, _OPTIONS | {"llm_args": dict})
        refuse_settings(cls.name, config, "base_url", *(() if config.device == "cuda" else ("device",)))
        passed_arguments(cls.name, config, _RESERVED)
        if lora := find_lora(config):
            lora.require_plain(cls.name)
        for request in config.expected or ():
            samples = isinstance(request, Request) and request.temperature
            if samples and not _COLDEST <= samples <= _HOTTEST:
                raise InputError(
                    f"vLLM takes a --temperature from {_COLDEST} to {_HOTTEST:g}, not {samples:g}."
                )

    def describe(self) -> EngineInfo:
        identity = {
            "engine": self.name,
            "engine_version": str(self._vllm.__version__),
            **self._snapshot.identity(),
            **lora_identity(self._lora),
            **self._chat.identity(),
            "context_length": self._context_length,
            "dtype": str(self._model_config.dtype).removeprefix("torch."),
            "quantization": self._model_config.quantization,
            "llm_args": recorded(self._passed) or None,
        }
        environment = {
            "gpus": gpu_names(),
            "tensor_parallel": self._config.tensor_parallel,
            "pipeline_parallel": self._config.pipeline_parallel,
            "batch_size": self._window,
            "batch_invariant": os.environ.get("VLLM_BATCH_INVARIANT") == "1",
            **self._options,
            "torch": version("torch"),
            "transformers": version("transformers"),
        }
        return EngineInfo(identity, environment)

    def close(self) -> None:
        engine, self._engine = self._engine, None
        if engine is not None:
            engine.engine_core.shutdown()

    def _start(self) -> Any:
        config, more = self._config, self._options | self._passed
        if config.batch_size:  # or else its own, which suits the GPU
            more["max_num_seqs"] = config.batch_size
        if lora := self._lora:
            rank = next((rank for rank in _LORA_RANKS if rank >= lora.rank), lora.rank)
            more |= {"enable_lora": True, "max_lora_rank": rank}
        remedy = "If memory ran short, lower --max-length or --batch-size."
        with starting(f"vLLM could not load {config.model}", remedy):
            return self._vllm.LLM(
                model=str(self._snapshot.folder),
                dtype=config.dtype,
                quantization=config.quantization,
                tensor_parallel_size=config.tensor_parallel,
                pipeline_parallel_size=config.pipeline_parallel,
                trust_remote_code=config.trust_remote_code,
                max_model_len=self._chat.context_length if config.max_length else None,
                generation_config="vllm",  # not the model's own sampling defaults
                **more,
            )

    def _run(self, jobs: Iterator[Job]) -> Iterator[tuple[Job, Output]]:
        running: dict[str, Job] = {}
        for job in jobs:
            name = next(self._names)
            if failure := self._submit(name, job):
                yield job, failure
                continue
            running[name] = job
            while len(running) >= self._window:
                yield from self._step(running)
        while running:
            yield from self._step(running)

    def _submit(self, name: str, job: Job) -> Output | None:
        from vllm.lora.request import LoRARequest
        from vllm.v1.engine.exceptions import EngineDeadError

        # Without it in every request, the base model answers.
        lora = self._lora and LoRARequest("adapter", 1, str(self._lora.folder))
        try:
            prompt = {"type": "token", "prompt_token_ids": job.ids}
            self._engine.add_request(name, prompt, self._parameters(job), lora_request=lora)
        except EngineDeadError as error:
            raise SteadyError(f"vLLM stopped: {first_line(error)}.") from error
        except Exception as error:  # the type of a refusal changes between releases
            return Output(error=first_line(error))
        return None

    def _step(self, running: dict[str, Job]) -> Iterator[tuple[Job, Output]]:
        try:
            results = self._engine.step()
        except Exception as error:  # workers' errors arrive as any type
            raise SteadyError(f"vLLM stopped: {first_line(error)}.") from error
        for result in results:
            # Requests of an earlier call that its caller abandoned still come to an end here.
            if result.finished and (job := running.pop(result.request_id, None)):
                yield job, _output(job, result)

    def _parameters(self, job: Job) -> Any:
        from vllm.sampling_params import RequestOutputKind

        # Unlike `prompt_logprobs`, this uses the prefix cache.
        candidates = {"logprob_token_ids": list(job.candidates)} if job.candidates else {}
        return self._vllm.SamplingParams(
            max_tokens=job.max_tokens,
            temperature=job.temperature,
            **job.sampling.changed(),
            seed=job.seed,
            stop=list(job.stop),
            stop_token_ids=sorted(self._chat.end_token_ids),
            detokenize=bool(job.stop),
            skip_special_tokens=False,
            logprobs=0 if job.logprobs else None,
            prompt_logprobs=0 if job.scored else None,
            **candidates,
            output_kind=RequestOutputKind.FINAL_ONLY,
        )


def _output(job: Job, result: Any) -> Output:
    output = result.outputs[0]
    if output.finish_reason not in ("stop", "length"):
        return Output(error=f"vLLM ended the request: {output.finish_reason}")
    if job.candidates:
        return Output(
            logprobs=chosen_logprobs(job.candidates, [*(output.logprobs or ())][:1] * len(job.candidates))
        )
    if not job.scored:
        ids = list(output.token_ids)
        return Output(
            ids, chosen_logprobs(ids, output.logprobs or ()), stopped=output.finish_reason == "stop"
        )
    # Entry `i` scores token `i`.
    steps = list(result.prompt_logprobs or ())
    if len(steps) != len(job.ids):
        return Output(error=f"vLLM scored {len(steps)} of {len(job.ids)} prompt tokens")
    return Output(logprobs=chosen_logprobs(job.ids[-job.scored :], steps[-job.scored :]))
