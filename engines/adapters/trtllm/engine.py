"""Running requests on TensorRT-LLM."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.metadata import version
from typing import Any

from ....common.errors import InputError, SteadyError
from ...base import EngineConfig, EngineInfo, LikelihoodRequest, Likelihoods
from ...runtime import gpu_names
from ...token_engine import Job, Output, TokenEngine, chosen_logprobs
from ...weights import first_line
from ...window import as_finished
from .plan import Plan

# A row of logits is as wide as the vocabulary: this many are about 5 GB for 150,000 tokens.
_LOGIT_ROWS_IN_FLIGHT = 8192
_DEFAULT_TIMEOUT = 3600.0


class TrtllmEngine(TokenEngine):
    name = "trtllm"
    libraries = ("tensorrt_llm", "transformers")

    def __init__(self, config: EngineConfig) -> None:
        self._plan = plan = Plan(config)
        self._chat = plan.chat
        self._context_length = min(plan.chat.context_length, plan.spec.max_length)
        self._window = config.batch_size or plan.spec.batch_size
        self._is_scoring = plan.spec.likelihood
        if plan.options.get("likelihood") is False or (plan.given_engine and not plan.spec.likelihood):
            self.capabilities -= {"loglikelihood"}
        self._llm = plan.load(self._is_scoring)

    def describe(self) -> EngineInfo:
        plan, spec = self._plan, self._plan.spec
        identity = {
            "engine": self.name,
            "engine_version": spec.version,
            "backend": plan.backend,
            "sampler": plan.sampler,
            **plan.snapshot.identity(),
            **self._chat.identity(),
            "context_length": self._context_length,
            "dtype": spec.dtype,
            "quantization": spec.quantization or plan.checkpoint_quantization(),
            "calibration": spec.calibration,
        }
        environment = {
            "gpus": gpu_names(),
            "gpu_architecture": spec.gpu_architecture,
            "tensor_parallel": spec.tensor_parallel,
            "pipeline_parallel": spec.pipeline_parallel,
            "batch_size": self._window,
            "enable_block_reuse": plan.options.get("enable_block_reuse", True) and not self._is_scoring,
            "torch": version("torch"),
            "transformers": version("transformers"),
        }
        return EngineInfo(identity, environment)

    def loglikelihood(self, requests: Iterable[LikelihoodRequest]) -> Iterator[Likelihoods]:
        if "loglikelihood" not in self.capabilities:
            raise InputError("To score continuations, build and run with --engine-option likelihood=true.")
        if not self._is_scoring:
            # Scoring needs settings that slow generation, so they wait until it is asked for.
            self.close()
            self._llm, self._is_scoring = self._plan.load(likelihood=True), True
        return super().loglikelihood(requests)

    def close(self) -> None:
        llm, self._llm = self._llm, None
        if llm is not None:
            llm.shutdown()

    def _run(self, jobs: Iterator[Job]) -> Iterator[tuple[Job, Output]]:
        patience = self._plan.options.get("timeout", _DEFAULT_TIMEOUT)
        return as_finished(jobs, self._submit, self._window, size=self._slots, patience=patience)

    def _slots(self, job: Job) -> int:
        rows = len(job.ids) if job.scored else 0
        if job.logprobs and self._plan.sampler != "TorchSampler":
            rows = job.max_tokens
        return max(1, math.ceil(self._window * rows / _LOGIT_ROWS_IN_FLIGHT))

    def _submit(self, job: Job) -> Callable[[], Output]:
        try:
            pending = self._llm.generate_async({"prompt_token_ids": list(job.ids)}, self._parameters(job))
        except Exception as error:
            failure = _failure(error)
            return lambda: failure

        def wait() -> Output:
            try:
                result = pending.result()
            except Exception as error:
                return _failure(error)
            return self._output(job, result)

        return wait

    def _parameters(self, job: Job) -> Any:
        """A new object each time, since the library writes to it. Setting `end_id` would break `stop`."""
        from tensorrt_llm import SamplingParams

        # Given a temperature alone, the C++ sampler stays greedy.
        sampling = {"temperature": job.temperature, "top_p": 1.0, "seed": job.seed} | job.sampling.changed()
        if not job.temperature:
            sampling = {name: value for name, value in sampling.items() if "penalty" in name} | {"top_k": 1}
        wanted: dict[str, Any] = {}
        if job.scored:
            # Before 1.3, `prompt_logprobs` leaves out the prompt's own tokens.
            wanted = {"return_context_logits": True}
        elif job.logprobs:
            # This sampler's own log-probabilities may come after temperature.
            from_logits = self._plan.sampler == "TRTLLMSampler"
            wanted = {"return_generation_logits": True} if from_logits else {"logprobs": 1}
        return SamplingParams(
            max_tokens=job.max_tokens,
            stop=list(job.stop) or None,
            stop_token_ids=sorted(self._chat.end_token_ids),
            include_stop_str_in_output=True,
            detokenize=False,
            **sampling,
            **wanted,
        )

    def _output(self, job: Job, result: Any) -> Output:
        output = result.outputs[0]
        if output.finish_reason not in ("stop", "length"):
            return Output(error=f"TensorRT-LLM ended the request: {output.finish_reason}")
        if job.scored:
            return _scored_prompt(job, result.context_logits)
        ids = list(output.token_ids)
        logprobs: list[float] = []
        if job.logprobs and self._plan.sampler == "TRTLLMSampler":
            logprobs = _logprobs_of(ids, output.generation_logits)
        elif job.logprobs:
            logprobs = chosen_logprobs(ids, output.logprobs or ())
        return Output(ids, logprobs, stopped=output.finish_reason == "stop")


def _failure(error: Exception) -> Output:
    """The output of a request that was refused. Any other error means that the executor has died."""
    from tensorrt_llm.executor import RequestError

    if isinstance(error, RequestError | ValueError):
        return Output(error=first_line(error))
    raise SteadyError(f"TensorRT-LLM stopped: {first_line(error)}.") from error


def _scored_prompt(job: Job, logits: Any) -> Output:
    """Row `i` predicts token `i + 1`."""
    rows = 0 if logits is None else len(logits)
    if rows != len(job.ids):
        return Output(error=f"TensorRT-LLM gave logits for {rows} of {len(job.ids)} prompt tokens")
    return Output(logprobs=_logprobs_of(job.ids[-job.scored :], logits[-job.scored - 1 : -1]))


def _logprobs_of(tokens: Sequence[int], logits: Any) -> list[float]:
    if logits is None:
        return []
    return [float(row.float().log_softmax(-1)[token]) for token, row in zip(tokens, logits, strict=False)]
