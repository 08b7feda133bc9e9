"""The transformers engine: it tokenizes requests and hands them to the path that suits the model."""

from __future__ import annotations

import gc
import itertools
import math
import platform
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import torch
import transformers

from ...common.errors import InputError
from ..base import Completion, Engine, EngineConfig, EngineInfo, LikelihoodRequest, Likelihoods, Request
from ..chat import ChatTokenizer
from ..weights import resolve_model
from .batcher import Batcher
from .jobs import Generation, Scoring
from .likelihood import Scorer
from .loading import check_settings, choose_device, load_model
from .memory import limits_for
from .packed import ATTENTION
from .plain import PlainRunner

_Request = TypeVar("_Request")
_Prepared = TypeVar("_Prepared")


class TransformersEngine(Engine):
    name = "transformers"
    capabilities = frozenset({"token_logprobs", "loglikelihood", "raw_text", "dropout"})

    def __init__(self, config: EngineConfig) -> None:
        check_settings(config)
        self._batch_size = config.batch_size
        self._device = choose_device(config.device)
        self._chat = ChatTokenizer(config)
        self._snapshot = resolve_model(config)
        self._model: Any = load_model(config, self._snapshot.folder, self._device, self._chat.context_length)
        self._dtype = str(self._model.dtype).removeprefix("torch.")
        self._packed = self._model.config._attn_implementation == ATTENTION
        self._vocabulary = self._model.get_input_embeddings().num_embeddings

    def describe(self) -> EngineInfo:
        on_gpu = self._device.type == "cuda"
        return EngineInfo(
            identity={
                "engine": self.name,
                **self._snapshot.identity(),
                **self._chat.identity(),
                "dtype": self._dtype,
            },
            environment={
                "device": torch.cuda.get_device_name(self._device) if on_gpu else f"{platform.machine()} CPU",
                "batching": "continuous" if self._packed else "plain",
                "cuda": torch.version.cuda if on_gpu else None,
                "torch": str(torch.__version__),
                "transformers": transformers.__version__,
            },
        )

    def generate(self, requests: Iterable[Request]) -> Iterator[Completion]:
        limits = limits_for(self._device, self._batch_size)
        runner = Batcher(self._model, limits) if self._packed else self._plain_runner()
        for window in _windows(requests, self._prepare_generation, limits.window):
            yield from (result for result in window if isinstance(result, Completion))
            yield from runner.start(job for job in window if isinstance(job, Generation))
        yield from runner.finish()

    def loglikelihood(self, requests: Iterable[LikelihoodRequest]) -> Iterator[Likelihoods]:
        limits = limits_for(self._device, self._batch_size)
        runner = Scorer(self._model, limits) if self._packed else self._plain_runner()
        for window in _windows(requests, self._prepare_scoring, limits.window):
            yield from (result for result in window if isinstance(result, Likelihoods))
            yield from runner.score(job for job in window if isinstance(job, Scoring))

    def close(self) -> None:
        self._model = None
        if self._device.type == "cuda":
            gc.collect()
            torch.cuda.empty_cache()

    def _plain_runner(self) -> PlainRunner:
        return PlainRunner(self._model, limits_for(self._device, self._batch_size), self._chat.context_length)

    def _prepare_generation(self, request: Request) -> Generation | Completion:
        """The job, or the result if there is nothing to run."""
        try:
            _require(request.max_tokens >= 1, "max_tokens must be at least 1.")
            _require(0 <= request.temperature < math.inf, "The temperature must be 0 or more.")
            _require(0 <= request.seed < 2**63, "The seed is out of range.")
            text, ids = self._chat.render(request.prompt), self._chat.encode(request.prompt)
            self._check_ids(ids)
        except InputError as error:
            return Completion(request.id, None, "error", error=str(error))
        if len(ids) >= self._chat.context_length:
            return Completion(request.id, None, "prompt_too_long", len(ids), prompt_text=text)
        return Generation(request, self._chat, text, ids)

    def _prepare_scoring(self, request: LikelihoodRequest) -> Scoring | Likelihoods:
        try:
            _require(0 <= request.dropout < 1, "The dropout rate must be at least 0 and below 1.")
            _require(0 <= request.seed < 2**63, "The seed is out of range.")
            text = self._chat.render(request.prompt)
            encoded = self._chat.encode_continuations(request.prompt, request.continuations)
            # Nothing at all would score 0, and so beat every real continuation.
            _require(
                min((count for _, count in encoded), default=0) > 0, "A continuation is empty or missing."
            )
            for ids, _ in encoded:
                self._check_ids(ids)
        except InputError as error:
            return Likelihoods(request.id, None, "error", error=str(error))
        prompt = encoded[0][0][: -encoded[0][1]]
        if max(len(ids) for ids, _ in encoded) > self._chat.context_length:
            return Likelihoods(request.id, None, "prompt_too_long", None, len(prompt), text)
        return Scoring(request, text, prompt, [ids[-count:] for ids, count in encoded])

    def _check_ids(self, ids: list[int]) -> None:
        """On CUDA, a token without an embedding would end the whole process."""
        _require(max(ids) < self._vocabulary, f"The tokenizer gave token {max(ids)}, which the model lacks.")


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise InputError(message)


def _windows(
    requests: Iterable[_Request], prepare: Callable[[_Request], _Prepared], size: int
) -> Iterator[list[_Prepared]]:
    prepared = map(prepare, requests)
    while window := list(itertools.islice(prepared, size)):
        yield window
