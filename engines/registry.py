"""The engines by name. Importing this loads none of their libraries."""

from __future__ import annotations

import importlib
import importlib.util
import sys
from dataclasses import dataclass

from ..common.errors import InputError, how_to_install
from .base import Capability, Engine, EngineConfig


@dataclass(frozen=True)
class _Entry:
    module: str
    class_name: str
    libraries: tuple[str, ...]
    capabilities: frozenset[Capability]


_LOCAL: frozenset[Capability] = frozenset({"token_logprobs", "loglikelihood", "raw_text"})

# Best first. Each name is also that of the extra which installs the engine.
_ENTRIES = {
    "trtllm": _Entry("trtllm", "TrtllmEngine", ("tensorrt_llm", "transformers"), _LOCAL),
    "vllm": _Entry("vllm", "VllmEngine", ("vllm", "transformers"), _LOCAL),
    "transformers": _Entry("hf", "TransformersEngine", ("torch", "transformers"), _LOCAL | {"dropout"}),
    "openai": _Entry("server", "ServerEngine", ("openai",), frozenset({"token_logprobs"})),
}

ENGINES = ("auto", *_ENTRIES)


def resolve_engine(name: str, config: EngineConfig) -> str:
    """The engine that `name` stands for, which is sure to be installed."""
    if name == "auto":
        name = _best_for(config)
    if missing := _missing_libraries(name):
        advice = ", best in NVIDIA's TensorRT-LLM container" if name == "trtllm" else ""
        raise InputError(f"The {name} engine needs {' and '.join(missing)}{advice}. {how_to_install(name)}")
    return name


def capabilities_of(name: str) -> frozenset[Capability]:
    """The most that an engine can do. Once open, its own `capabilities` may be fewer."""
    return _entry(name).capabilities


def open_engine(name: str, config: EngineConfig) -> Engine:
    """Load the model. The caller closes the engine, best in a `with` block."""
    entry = _entry(resolve_engine(name, config))
    module = importlib.import_module(f".{entry.module}", __package__)
    engine: Engine = getattr(module, entry.class_name)(config)
    return engine


def _entry(name: str) -> _Entry:
    if name not in _ENTRIES:
        raise InputError(f"There is no engine {name!r}. Choose from: {', '.join(ENGINES)}.")
    return _ENTRIES[name]


def _best_for(config: EngineConfig) -> str:
    if config.base_url:
        return "openai"
    if config.options.keys() & {"backend", "engine_dir"}:
        return "trtllm"
    installed = [name for name in ("trtllm", "vllm") if not _missing_libraries(name)]
    if installed and config.device in ("auto", "cuda") and _has_gpu():
        return installed[0]
    return "transformers"


def _has_gpu() -> bool:
    import torch

    return torch.cuda.device_count() > 0  # unlike is_available(), this leaves the process safe to fork


def _missing_libraries(name: str) -> list[str]:
    return [library for library in _entry(name).libraries if not _is_installed(library)]


def _is_installed(library: str) -> bool:
    if library in sys.modules:
        return sys.modules[library] is not None
    try:
        return importlib.util.find_spec(library) is not None
    except ImportError:
        return False
