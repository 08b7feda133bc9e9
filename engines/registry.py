"""The engines by name, as the files in adapters/ give them. Importing this loads none of them."""

from __future__ import annotations

import importlib
import importlib.util
import pkgutil
import sys

from ..common.errors import InputError, how_to_install
from . import adapters
from .base import Capability, Engine, EngineConfig
from .runtime import gpu_count

_BEST_FIRST = ("trtllm", "vllm", "transformers")  # those that `auto` chooses among
_OTHERS = [file.name for file in pkgutil.iter_modules(adapters.__path__) if file.name not in _BEST_FIRST]

ENGINES = ("auto", *_BEST_FIRST, *_OTHERS)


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
    return _adapter(name).capabilities


def check_config(name: str, config: EngineConfig) -> None:
    _adapter(name).check_config(config)


def rehearse(name: str, config: EngineConfig) -> None:
    _adapter(name).rehearse(config)


def is_local(name: str, config: EngineConfig) -> bool:
    """Whether the model's files are read here, rather than by a server."""
    return not config.base_url and (name == "auto" or _adapter(name).is_local)


def open_engine(name: str, config: EngineConfig) -> Engine:
    """Load the model. The caller closes the engine, best in a `with` block."""
    name = resolve_engine(name, config)
    check_config(name, config)
    return _adapter(name).open(config)


def _adapter(name: str) -> type[Engine]:
    if name not in ENGINES[1:]:
        raise InputError(f"There is no engine {name!r}. Choose from: {', '.join(ENGINES)}.")
    defined = vars(importlib.import_module(f".{name}", adapters.__name__)).values()
    return next(each for each in defined if isinstance(each, type) and getattr(each, "name", None) == name)


def _best_for(config: EngineConfig) -> str:
    if config.base_url:
        return "openai"
    if config.options.keys() & {"backend", "engine_dir"}:
        return "trtllm"
    installed = [name for name in _BEST_FIRST[:-1] if not _missing_libraries(name)]
    if installed and config.device in ("auto", "cuda") and gpu_count():
        return installed[0]
    return _BEST_FIRST[-1]


def _missing_libraries(name: str) -> list[str]:
    return [library for library in _adapter(name).libraries if not _is_installed(library)]


def _is_installed(library: str) -> bool:
    if library in sys.modules:
        return sys.modules[library] is not None
    try:
        return importlib.util.find_spec(library) is not None
    except ImportError:
        return False
