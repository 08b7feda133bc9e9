"""The model behind a run: what is known of it before its weights are loaded, and loading it."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from ...common.errors import InputError, how_to_install
from ...engines.base import AnyRequest, Capability, Engine, EngineConfig
from ...engines.chat import ChatTokenizer, parse_date
from ...engines.lora import find_lora, lora_identity
from ...engines.registry import capabilities_of, check_config, is_local, open_engine, rehearse, resolve_engine
from ...engines.runtime import gpu_count
from ...engines.weights import model_folder, model_json, resolve_model, without_folders, would_download
from ..decoding import with_advice
from ..prompts.framing import Traits
from ..reporter import Reporter
from ..settings import Settings

_DTYPES = ("float32", "float16", "bfloat16")
_GPUS_OF_A_NODE = 8  # taken for a cluster's, to share out its memory


@dataclass(frozen=True)
class NamedModel:
    """A model that the run loads, if it has anything to generate, and closes."""

    name: str  # of its engine
    config: EngineConfig
    ray: str | None = None
    replicas: int | None = None

    def __post_init__(self) -> None:
        if self.replicas is not None and self.replicas < 1:
            raise InputError("--replicas takes a number from 1 up.")
        if self.replicas and self.ray is None and (self.config.base_url or ":" in self.config.device):
            raise InputError(
                "--replicas shares out this machine's GPUs, and suits neither a server nor one --device. "
                "Raise --batch-size for a server, or choose GPUs with CUDA_VISIBLE_DEVICES."
            )
        parse_date(self.config.template_date)

    def pinned(self, template_date: str) -> NamedModel:
        config = replace(self.config, template_date=self.config.template_date or template_date)
        return replace(self, name=resolve_engine(self.name, config), config=config)

    def expecting(self, requests: tuple[AnyRequest, ...]) -> NamedModel:
        """Tell the engine what sorts of request will come, and refuse those that it is sure to."""
        config = replace(self.config, expected=requests)
        check_config(self.name, config)
        return replace(self, config=config)

    @property
    def capabilities(self) -> frozenset[Capability]:
        return capabilities_of(self.name)

    @property
    def is_local(self) -> bool:
        return is_local(self.name, self.config)

    def traits(self) -> Traits:
        if not self.is_local:
            return Traits(raw_text=not self.config.base_url and "raw_text" in self.capabilities)
        if self.ray not in (None, "local"):
            return Traits()  # the model's files are on other machines
        try:
            resolve_engine(self.name, self.config)
            chat = ChatTokenizer(self.config)
            return Traits(chat.identity()["chat_template"] is not None, chat.takes_system_message)
        except (InputError, ImportError):
            return Traits()  # loading reports the fault

    def settings(self) -> dict[str, Any]:
        """What was asked of the engine, which a later call can compare without reading a file."""
        model = self.config.model
        is_folder = self.is_local and Path(model).is_dir()
        return {
            "model": Path(model).resolve().name if is_folder else without_folders(model),
            "engine": self.name,
            "quantization": self.config.quantization and self.config.quantization.lower(),
            "chat_template_kwargs": self.config.chat_template_kwargs,
            "template_date": self.config.template_date,
        }

    def identity(self) -> dict[str, Any]:
        """The part of the engine's identity that needs no weights in memory."""
        config = self.config
        if not self.is_local or self.ray not in (None, "local"):
            return {}  # the model's files are on other machines
        known: dict[str, Any] = ChatTokenizer(config).identity() | resolve_model(config).identity()
        known |= lora_identity(find_lora(config))
        if self.name != "transformers":
            del known["context_length"]  # these engines fit it to their memory or their build
        if config.dtype in _DTYPES:
            known["dtype"] = config.dtype
        if self.name == "trtllm" and "backend" in config.options:
            known["backend"] = config.options["backend"]
        return known

    def rehearse(self) -> None:
        """Refuse what `open` would, as far as that takes no weights in memory, download or request."""
        if self.ray is not None and not find_spec("ray"):
            raise InputError(f"--ray needs Ray. {how_to_install('ray')}")
        if self.ray not in (None, "local"):
            return  # the model's files are on other machines
        if self.ray is None and (self.replicas or 1) > 1:
            self._shares()
        rehearse(self.name, self.config)
        if self.is_local and not would_download(self.config):
            resolve_model(self.config)

    @property
    def _gpus(self) -> int:
        """Of one replica."""
        uses_gpus = self.is_local and self.config.device != "cpu"
        return self.config.tensor_parallel * self.config.pipeline_parallel if uses_gpus else 0

    def _shares(self) -> list[dict[str, str]]:
        from ...engines.process_pool import share_machine

        return share_machine(self.replicas or 1, self._gpus, self._gpus and gpu_count())

    def open(self, reporter: Reporter) -> AbstractContextManager[Engine]:
        reporter.note(f"Loading {self.config.model} with the {self.name} engine.")
        if self.ray is None and (self.replicas or 1) == 1:
            return open_engine(self.name, self.config)
        neighbours = self.replicas if self.ray is None else _GPUS_OF_A_NODE // max(self._gpus, 1)
        start = partial(open_engine, self.name, replace(self.config, neighbours=neighbours or 1))
        if self.ray is None:
            from ...engines.process_pool import ProcessPool

            shares = self._shares()
            reporter.note(f"Starting {len(shares)} replicas.")
            return ProcessPool(start, shares, note=reporter.note)
        from ...engines.ray_pool import RayPool

        return RayPool(start, self.ray, replicas=self.replicas, gpus=self._gpus, note=reporter.note)


@dataclass(frozen=True)
class LoadedModel:
    """An engine that the caller opened, and will close."""

    engine: Engine

    def pinned(self, template_date: str) -> LoadedModel:
        return self

    def expecting(self, requests: tuple[AnyRequest, ...]) -> LoadedModel:
        return self

    @property
    def name(self) -> str:
        return self.engine.name

    @property
    def capabilities(self) -> frozenset[Capability]:
        return self.engine.capabilities

    def traits(self) -> Traits:
        has_template = self.identity().get("chat_template", "unknown") is not None
        return Traits(has_template, raw_text="raw_text" in self.capabilities)

    def settings(self) -> dict[str, Any]:
        return {"template_date": self.identity().get("template_date")}

    def identity(self) -> dict[str, Any]:
        return dict(self.engine.describe().identity)

    def open(self, reporter: Reporter) -> AbstractContextManager[Engine]:
        return nullcontext(self.engine)


Model = NamedModel | LoadedModel
M = TypeVar("M", bound=Model)


def advised(settings: Settings, model: Model, reporter: Reporter) -> Settings:
    """Under `--sampling model`, the settings with the model's own sampling filled in."""
    if settings.sampling != "model":
        return settings
    if isinstance(model, LoadedModel) or not model.is_local:
        raise InputError(
            "--sampling model reads the model's generation_config.json, which a server or an open engine "
            "does not show. Leave the flag out, and give its values as --temperature, --top-p and so on."
        )
    return with_advice(
        settings, model_json(model_folder(model.config), "generation_config.json"), reporter.note
    )
