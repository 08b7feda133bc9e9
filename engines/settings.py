"""Refusing the settings that an engine cannot honour, so that none is silently ignored."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from typing import Any

from ..common.errors import InputError
from .base import EngineConfig
from .weights import without_folders

_EXPECTED = {
    bool: "true or false",
    int: "a whole number, 0 or more",
    float: "a number above 0",
    str: "text",
    dict: "a JSON object",
}


def refuse_settings(engine: str, config: EngineConfig, *fields: str) -> None:
    default = EngineConfig(config.model)
    for name in fields:
        if getattr(config, name) != getattr(default, name):
            raise InputError(f"The {engine} engine cannot honour --{name.replace('_', '-')}. Leave it out.")


def read_options(engine: str, config: EngineConfig, kinds: Mapping[str, type]) -> dict[str, Any]:
    """The engine's own options. An error never repeats a value, which may be a misplaced secret."""
    for name, value in config.options.items():
        if name not in kinds:
            raise InputError(
                f"The {engine} engine has no option {name!r}. It has: {', '.join(kinds) or 'none'}."
            )
        if not _is_a(kinds[name], value):
            raise InputError(f"The option {name!r} of the {engine} engine must be {_EXPECTED[kinds[name]]}.")
    return dict(config.options)


def passed_arguments(engine: str, config: EngineConfig, reserved: Collection[str]) -> dict[str, Any]:
    """The option `llm_args`: further arguments for the runtime's `LLM`."""
    arguments = dict(config.options.get("llm_args", {}))
    if taken := sorted(arguments.keys() & {*reserved}):
        raise InputError(
            f"The option 'llm_args' cannot set {', '.join(taken)}, which the {engine} engine sets from its "
            "own flags and options, or relies on."
        )
    return arguments


def recorded(value: Any) -> Any:
    """An option's value for the manifest, which must hold no absolute path."""
    if isinstance(value, Mapping):
        return {name: recorded(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(recorded, value))
    return without_folders(value) if isinstance(value, str) else value


def _is_a(kind: type, value: object) -> bool:
    if isinstance(value, bool):
        return kind is bool
    if kind is float:
        return isinstance(value, int | float) and 0 < value < math.inf
    if kind is int:
        return isinstance(value, int) and value >= 0
    return isinstance(value, kind)
