"""The transformers engine: it tokenizes requests and hands them to the path that suits the model."""

from __future__ import annotations

import importlib.util
import itertools
import platform
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from ....common.errors import InputError, how_to_install
from ...base import Completion, Engine, EngineConfig, EngineInfo, LikelihoodRequest, Likelihoods, Request
from ...chat import ChatTokenizer
from ...jobs import Generation, Scoring, prepare_generation, prepare_scoring
from ...lora import find_lora, load_lora, lora_identity
from ...runtime import release_gpu_memory
from ...settings import read_options, refuse_settings
from ...weights import model_folder, resolve_model

if TYPE_CHECKING:
    from .memory import Limits
    from .plain import PlainRunner

_Runner = TypeVar("_Runner")


class TransformersEngine(Engine):
    name = "transformers"
    libraries = ("torch", "transformers")
    capabilities = frozenset({"token_logprobs", "loglikelihood", "raw_text", "dropout"})
    is_local = True

    def __init__(self, config: EngineConfig) -> None:
        from .loading import apply_lora, choose_device, load_model
        from .packed import ATTENTION

        self.rehearse(config)
        self._batch_size = config.batch_size
        self._device = choose_device(config.device)
        self._chat = ChatTokenizer(config)
        self._snapshot = resolve_model(config)
        self._lora = load_lora(config)
        self._model: Any = load_model(config, self._snapshot.folder, self._device, self._chat.context_length)
        if self._lora:
            self._model = apply_lora(self._model, self._lora, config)
        self._dtype = str(self._model.dtype).removeprefix("torch.")
        self._packed = self._model.config._attn_implementation == ATTENTION
        self._bounds = self._chat.context_length, self._model.get_input_embeddings().num_embeddings

    @classmethod
    def check_config(cls, config: EngineConfig) -> None:
        if find_lora(config) and importlib.util.find_spec("peft") is None:
            raise InputError(f"--adapter needs peft. {how_to_install('transformers')}")

    @classmethod
    def rehearse(cls, config: EngineConfig) -> None:
        from .loading import check_settings, choose_device, decoder_config

        read_options(cls.name, config, {})
        refuse_settings(cls.name, config, "tensor_parallel", "pipeline_parallel", "quantization", "base_url")
        check_settings(config)
        choose_device(config.device)
        decoder_config(config, model_folder(config))

    def describe(self) -> EngineInfo:
        import torch
        import transformers

        on_gpu = self._device.type == "cuda"
        return EngineInfo(
            identity={
                "engine": self.name,
                **self._snapshot.identity(),
                **lora_identity(self._lora),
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
        from .batcher import Batcher

        runner, size = self._runner(Batcher)
        prepared = (prepare_generation(each, self._chat, *self._bounds) for each in requests)
        while window := list(itertools.islice(prepared, size)):
            yield from (result for result in window if isinstance(result, Completion))
            yield from runner.start(job for job in window if isinstance(job, Generation))
        yield from runner.finish()

    def loglikelihood(self, requests: Iterable[LikelihoodRequest]) -> Iterator[Likelihoods]:
        from .likelihood import Scorer

        runner, size = self._runner(Scorer)
        prepared = (prepare_scoring(each, self._chat, *self._bounds) for each in requests)
        while window := list(itertools.islice(prepared, size)):
            yield from (result for result in window if isinstance(result, Likelihoods))
            yield from runner.score(job for job in window if isinstance(job, Scoring))

    def close(self) -> None:
        self._model = None
        release_gpu_memory()

    def _runner(self, packed: Callable[[Any, Limits], _Runner]) -> tuple[_Runner | PlainRunner, int]:
        """The path that suits the model, and how many requests to give it at a time."""
        from .memory import limits_for
        from .plain import PlainRunner

        limits = limits_for(self._device, self._batch_size)
        if self._packed:
            return packed(self._model, limits), limits.window
        return PlainRunner(self._model, limits, self._chat.context_length), limits.window
