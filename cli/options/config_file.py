"""`--config FILE.toml`: a command's flags, kept in a file."""

from __future__ import annotations

import difflib
import json
from pathlib import Path
from typing import Any

import click

from ...common.errors import InputError


class CommaList(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    """`a,b,c` as a flag, and that or a list in a config file."""

    name = "list"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        parts = value.split(",") if isinstance(value, str) else value
        return tuple(part.strip().lower() for part in parts if part.strip())


def _set_defaults(ctx: click.Context, own: click.Parameter, path: Path | None) -> None:
    if path is None:
        return
    from ...generate.datasets.escapes import refuse_lost_backslashes
    from ...generate.prompts.toml import read_toml

    flags = {param.opts[0].removeprefix("--"): param for param in ctx.command.params if param is not own}
    defaults: dict[str, Any] = {}
    for key, value in read_toml(path).items():
        name = "-".join(key.lower().replace("_", " ").split())
        if name not in flags:
            close = difflib.get_close_matches(name, flags, n=1)
            advice = f"Did you mean {close[0]}?" if close else "Keys are the flags' names, at the top level."
            raise InputError(f"{path}: there is no setting {key}. {advice}")
        param = flags[name]
        if param.name in defaults:
            raise InputError(f"{path}: {name} is set twice. Keep one.")
        refuse_lost_backslashes(value, f"{path}: {key}")
        try:
            typed = _as_typed(value, param)
            param.type_cast_value(ctx, typed)
        except click.BadParameter as error:
            raise InputError(f"{path}: {key}: {error.message}") from error
        defaults[str(param.name)] = typed
    ctx.default_map = defaults


def _as_typed(value: Any, param: click.Parameter) -> Any:
    """The value as it would be typed after its flag, so that both are checked alike."""
    if param.multiple and isinstance(value, dict):
        return [f"{key}={_text(each)}" for key, each in value.items()]
    if param.multiple:
        return [_text(each) for each in (value if isinstance(value, list) else [value])]
    if isinstance(param.type, CommaList) and isinstance(value, list):
        return [_text(each) for each in value]
    if isinstance(value, list | dict) and param.type.name != "json":
        raise click.BadParameter("expected one value.")
    if isinstance(value, bool) and param.type.name != "boolean":
        raise click.BadParameter("true and false do not apply here.")
    return _text(value)


def _text(value: Any) -> str:
    return json.dumps(value, default=str) if isinstance(value, bool | list | dict) else str(value)


config_option = click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE.toml",
    is_eager=True,
    expose_value=False,
    callback=_set_defaults,
    help="Read any of these options from a file. Flags override it.",
)
