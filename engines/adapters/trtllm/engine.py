"""Running requests on TensorRT-LLM."""

from __future__ import annotations

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.metadata import version
from typing import Any

from ....common.errors import InputError, SteadyError
from ...base import Engine, EngineConfig, EngineInfo, LikelihoodRequest, Likelihoods
from ...lora import lora_identity
from ...runtime import gpu_names, memory_limit
from ...token_engine import Job, Output, TokenEngine, chosen_logprobs
from ...weights import first_line, would_download
from ...window import as_finished
from .phases import open_for
from .plan import Plan, check_settings

_log = logging.getLogger(__name__)

# A prompt's logits stay on the GPU. This many rows are 5 GB, at a vocabulary of 150,000.
_PROMPT_ROWS_IN_FLIGHT = 8192
# A response's are kept in the machine's memory, which is claimed at once for the longest that it may be.
_MEMORY_FOR_LOGITS = 0.5
_TIE = 0.25  # between logits, as half precision rounds them
_DEFAULT_TIMEOUT = 3600.0


class TrtllmEngine(TokenEngine):
    name = "trtllm"
    libraries = ("tensorrt_llm", "transformers")

    def __init__(self, config: EngineConfig, scores_prompts: bool = False) -> None:
        self._plan = plan = Plan(config)
        self._chat = plan.chat
        self._context_length = min(plan.chat.context_length, plan.spec.max_length)
        self._window = config.batch_size or plan.spec.batch_size
        self._scores_prompts = scores_prompts or plan.spec.likelihood
        if plan.options.get("likelihood") is False:
            self.capabilities -= {"loglikelihood"}
        room = _MEMORY_FOR_LOGITS * memory_limit() / config.neighbours
        self._response_rows, self._warned_of_logits = room / (4 * plan.chat.vocabulary_size), False
        self._llm = plan.load(self._scores_prompts)

    @classmethod
    def check_config(cls, config: EngineConfig) -> None:
        check_settings(config)

    @classmethod
    def rehearse(cls, config: EngineConfig) -> None:
        if not would_download(config):
            Plan(config)

    @classmethod
    def open(cls, config: EngineConfig) -> Engine:
        return open_for(config, cls)

    def describe(self) -> EngineInfo:
        plan, spec = self._plan, self._plan.spec
        identity = {
            "engine": self.name,
            "engine_version": spec.version,
            "backend": plan.backend,
            "sampler": plan.sampler,
            **plan.snapshot.identity(),
            **lora_identity(plan.lora),
            **self._chat.identity(),
            "context_length": self._context_length,
            "dtype": spec.dtype,
            "quantization": spec.quantization or plan.checkpoint_quantization(),
            "calibration": spec.calibration,
            "llm_args": spec.llm_args,
        }
        environment = {
            "gpus": gpu_names(),
            "gpu_architecture": spec.gpu_architecture,
            "tensor_parallel": spec.tensor_parallel,
            "pipeline_parallel": spec.pipeline_parallel,
            "batch_size": self._window,
            "enable_block_reuse": plan.options.get("enable_block_reuse", True) and not self._scores_prompts,
            "gather_generation_logits": plan.gathers_logits,
            "torch": version("torch"),
            "transformers": version("transformers"),
        }
        return EngineInfo(identity, environment)

    def loglikelihood(self, requests: Iterable[LikelihoodRequest]) -> Iterator[Likelihoods]:
        if "loglikelihood" not in self.capabilities:
            raise InputError("To score continuations, leave out --engine-option likelihood=false.")
        return super().loglikelihood(requests)

    def close(self) -> None:
        llm, self._llm = self._llm, None
        if llm is not None:
            llm.shutdown()

    def _run(self, jobs: Iterator[Job]) -> Iterator[tuple[Job, Output]]:
        patience = self._plan.options.get("timeout", _DEFAULT_TIMEOUT)
        return as_finished(jobs, self._submit, self._window, size=self._slots, patience=patience)

    def _slots(self, job: Job) -> int:
        if job.scored:
            return math.ceil(self._window * len(job.ids) / _PROMPT_ROWS_IN_FLIGHT)
        rows = (
            job.max_tokens if job.logprobs and self._plan.takes_logits(job.temperature, job.sampling) else 1
        )
        slots = math.ceil(self._window * rows / self._response_rows)
        if slots > 1 and not self._warned_of_logits:
            self._warned_of_logits = True
            _log.warning(
                f"Warning: with log-probabilities, memory allows {math.ceil(self._window / slots)} requests "
                f"in flight, not {self._window}. A lower --max-tokens allows more."
            )
        return slots

    def _submit(self, job: Job) -> Callable[[], Output]:
        from tensorrt_llm.executor import LoRARequest

        # Without it in every request, the base model answers.
        lora = self._plan.lora
        more = {"lora_request": LoRARequest("adapter", 1, str(lora.folder))} if lora else {}
        try:
            pending = self._llm.generate_async(
                {"prompt_token_ids": list(job.ids)}, self._parameters(job), **more
            )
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
        if job.sampling.presence_penalty or job.sampling.frequency_penalty:
            sampling["prompt_ignore_length"] = len(job.ids)  # as elsewhere, these count only the response
        wanted: dict[str, Any] = {}
        if job.scored:
            # Before 1.3, `prompt_logprobs` leaves out the prompt's own tokens.
            wanted = {"return_context_logits": True}
        elif job.candidates:
            # A response that ends at once is empty, and has no row of logits.
            wanted = {"return_generation_logits": True, "ignore_eos": True}
        elif job.logprobs:
            wanted = {"return_generation_logits": True} if self._reads_logits(job) else {"logprobs": 1}
        return SamplingParams(
            max_tokens=job.max_tokens,
            stop=list(job.stop) or None,
            stop_token_ids=None if job.candidates else sorted(self._chat.end_token_ids),
            include_stop_str_in_output=True,
            detokenize=False,
            **sampling,
            **wanted,
        )

    def _reads_logits(self, job: Job) -> bool:
        """An engine takes them too, but reads them itself."""
        return self._plan.backend == "pytorch" and self._plan.takes_logits(job.temperature, job.sampling)

    def _output(self, job: Job, result: Any) -> Output:
        output = result.outputs[0]
        if output.finish_reason not in ("stop", "length"):
            return Output(error=f"TensorRT-LLM ended the request: {output.finish_reason}")
        if job.scored:
            return _scored_prompt(job, result.context_logits)
        ids = list(output.token_ids)
        if job.candidates:
            return _scored_candidates(job, ids, output.generation_logits)
        logprobs: list[float] = []
        if job.logprobs and self._reads_logits(job):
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


def _scored_candidates(job: Job, chosen: list[int], logits: Any) -> Output:
    """The row must be the one that the greedy token came from, which a cached prefix might spoil."""
    if logits is not None and len(logits) == len(chosen) == 1:
        row = logits[0].float().log_softmax(-1)
        if row.min() < row.max() <= row[chosen[0]] + _TIE:
            return Output(logprobs=row[list(job.candidates)].tolist())
    return Output(error="TensorRT-LLM gave no logits, or wrong ones, for the next token")


def _logprobs_of(tokens: Sequence[int], logits: Any) -> list[float]:
    if logits is None:
        return []
    return [float(row.float().log_softmax(-1)[token]) for token, row in zip(tokens, logits, strict=False)]
