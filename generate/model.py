"""The model behind a run: what is known of it before its weights are loaded, and loading it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ..common.errors import InputError
from ..engines.base import Capability, Engine, EngineConfig
from ..engines.chat import ChatTokenizer
from ..engines.registry import capabilities_of, open_engine, resolve_engine
from ..engines.weights import resolve_model
from .reporter import Reporter

_DTYPES = ("float32", "float16", "bfloat16")


@dataclass(frozen=True)
class NamedModel:
    """A model that the run loads, if it has anything to generate, and closes."""

    engine: str
    config: EngineConfig
    ray: str | None = None
    replicas: int | None = None

    def __post_init__(self) -> None:
        if self.replicas is not None and (self.ray is None or self.replicas < 1):
            raise InputError("--replicas takes a number from 1 up, and needs --ray.")

    def pinned(self, template_date: str) -> NamedModel:
        config = replace(self.config, template_date=self.config.template_date or template_date)
        return replace(self, engine=resolve_engine(self.engine, config), config=config)

    @property
    def template_date(self) -> str | None:
        return self.config.template_date

    @property
    def name(self) -> str:
        return self.engine

    @property
    def capabilities(self) -> frozenset[Capability]:
        return capabilities_of(self.engine)

    def identity(self) -> dict[str, Any]:
        """The part of the engine's identity that needs no weights in memory."""
        config = self.config
        known: dict[str, Any] = {"engine": self.engine, "chat_template_kwargs": config.chat_template_kwargs}
        if self.engine == "openai":
            return known | {"model": config.model}
        if config.dtype in _DTYPES:
            known["dtype"] = config.dtype
        known |= resolve_model(config).identity() | ChatTokenizer(config).identity()
        if config.max_length is None and self.engine != "transformers":
            del known["context_length"]  # these engines may fit it to their memory or their build
        return known

    @contextmanager
    def open(self, reporter: Reporter) -> Iterator[Engine]:
        reporter.note(f"Loading {self.config.model} with the {self.engine} engine.")
        start = partial(open_engine, self.engine, self.config)
        if self.ray is None:
            engine = start()
        else:
            from ..engines.ray_pool import RayPool

            gpus = self.config.tensor_parallel * self.config.pipeline_parallel
            uses_gpus = self.engine != "openai" and self.config.device != "cpu"
            engine = RayPool(
                start, self.ray, replicas=self.replicas, gpus=gpus if uses_gpus else 0, note=reporter.note
            )
        with engine:
            yield engine


@dataclass(frozen=True)
class LoadedModel:
    """An engine that the caller opened, and will close."""

    engine: Engine

    def pinned(self, template_date: str) -> LoadedModel:
        return self

    @property
    def template_date(self) -> str | None:
        return self.identity().get("template_date")

    @property
    def name(self) -> str:
        return self.engine.name

    @property
    def capabilities(self) -> frozenset[Capability]:
        return self.engine.capabilities

    def identity(self) -> dict[str, Any]:
        return dict(self.engine.describe().identity)

    @contextmanager
    def open(self, reporter: Reporter) -> Iterator[Engine]:
        yield self.engine


Model = NamedModel | LoadedModel
