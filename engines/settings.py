"""Refusing the settings that an engine cannot honour, so that none is silently ignored."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from ..common.errors import InputError
from .base import EngineConfig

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


def _is_a(kind: type, value: object) -> bool:
    if isinstance(value, bool):
        return kind is bool
    if kind is float:
        return isinstance(value, int | float) and 0 < value < math.inf
    if kind is int:
        return isinstance(value, int) and value >= 0
    return isinstance(value, kind)
