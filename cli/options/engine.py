"""The flags that choose and configure an engine, shared by every command that loads a model."""

from __future__ import annotations

import dataclasses
import functools
import json
from collections.abc import Callable, Mapping
from typing import Any

import click

from ...engines.base import EngineConfig
from ...engines.registry import ENGINES


class _JsonObject(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    name = "json"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> dict[str, Any]:
        parsed = _json_or_text(value) if isinstance(value, str) else value
        if not isinstance(parsed, Mapping):
            self.fail("expected a JSON object, such as '{\"enable_thinking\": false}'.", param, ctx)
        return dict(parsed)


class _Setting(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    name = "key=value"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if isinstance(value, tuple):
            return value
        key, equals, text = str(value).partition("=")
        if not (key.strip() and equals):
            self.fail("expected KEY=VALUE.", param, ctx)
        return key.strip().replace("-", "_"), _json_or_text(text)


def _json_or_text(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return text


_COUNT = click.IntRange(min=1)

_FLAGS = (
    click.option(
        "--engine",
        type=click.Choice(ENGINES),
        default="auto",
        show_default=True,
        help="What runs the model. auto takes the best one installed.",
    ),
    click.option("--revision", help="The model's branch, tag or commit."),
    click.option("--adapter", metavar="PATH", help="The folder of a LoRA to apply to the model."),
    click.option("--dtype", default="auto", show_default=True, help="Such as bfloat16, float16 or float32."),
    click.option(
        "--device", default="auto", show_default=True, help="For transformers: cpu, cuda, cuda:1..."
    ),
    click.option("--batch-size", type=_COUNT, metavar="N", help="The most requests in flight."),
    click.option("--max-length", type=_COUNT, metavar="N", help="The most tokens of prompt plus response."),
    click.option(
        "--tensor-parallel", type=_COUNT, default=1, metavar="N", help="GPUs that share each layer."
    ),
    click.option("--pipeline-parallel", type=_COUNT, default=1, metavar="N", help="Stages of layers."),
    click.option("--quantization", help="Such as fp8. For TensorRT-LLM engines and vLLM."),
    click.option("--trust-remote-code", is_flag=True, help="Run Python code that comes with the model."),
    click.option("--chat-template-kwargs", type=_JsonObject(), help="Variables for the chat template."),
    click.option(
        "--backend",
        type=click.Choice(["tensorrt", "pytorch"]),
        help="TensorRT-LLM's back end.  [default: tensorrt, on releases that have it]",
    ),
    click.option("--engine-dir", metavar="DIR", help="A TensorRT-LLM engine from `steady engine build`."),
    click.option("--base-url", metavar="URL", help="An OpenAI-compatible server, usually ending in /v1."),
    click.option(
        "--api-key-env",
        metavar="NAME",
        help="The environment variable that holds the server's key.  [default: OPENAI_API_KEY]",
    ),
    click.option(
        "--timeout",
        type=click.FloatRange(min=0, min_open=True),
        metavar="SECONDS",
        help="The longest wait for an answer.  [default: 600 for a server, 3600 for TensorRT-LLM]",
    ),
    click.option(
        "--engine-option",
        type=_Setting(),
        multiple=True,
        help="A setting of one engine; the value is JSON or text. Repeatable.",
    ),
)

# Flags that are shorthand for an engine option of the same name.
_OPTION_FLAGS = ("backend", "engine_dir", "api_key_env", "timeout")


def engine_options(function: Callable[..., Any], *, required: bool = True) -> Callable[..., Any]:
    """Add the flags to a command, and pass it `engine: str` and `engine_config`, None without --model."""

    @functools.wraps(function)
    def with_config(*args: Any, **values: Any) -> Any:
        options = dict(values.pop("engine_option"))
        options |= {name: value for name in _OPTION_FLAGS if (value := values.pop(name)) is not None}
        fields = [field.name for field in dataclasses.fields(EngineConfig) if field.name in values]
        given = {name: value for name in fields if (value := values.pop(name)) is not None}
        if "model" not in given:
            return function(*args, engine_config=None, **values)
        if not given["model"].strip():
            raise click.BadParameter("it is empty.", param_hint="--model")
        return function(*args, engine_config=EngineConfig(**given, options=options), **values)

    command: Callable[..., Any] = with_config
    for flag in reversed(_FLAGS):
        command = flag(command)
    described = "A Hugging Face id, a local folder, or a server's model name."
    return click.option("--model", required=required, help=described)(command)
