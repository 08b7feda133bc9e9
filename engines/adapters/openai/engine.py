"""Running requests on an OpenAI-compatible server."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from ....common.errors import InputError, SteadyError
from ...base import Completion, Engine, EngineConfig, EngineInfo, Message, Prompt, Request
from ...settings import read_options, refuse_settings
from ...weights import without_folders
from ...window import as_finished
from .client import Client, Refusal
from .reply import read_reply

_OPTIONS = {"api_key_env": str, "timeout": float, "max_retries": int, "extra_body": dict}
_SERVER_SIDE = (
    *("revision", "dtype", "device", "max_length", "quantization"),
    *("tensor_parallel", "pipeline_parallel", "trust_remote_code"),
)
# Fields that not every server takes, each with the values to try. Past the first two, they switch off
# cuts and penalties that servers apply unasked.
_OPTIONAL: dict[str, tuple[Any, ...]] = {
    "seed": (1,),
    "logprobs": (True,),
    "top_p": (1.0,),
    "top_k": (0, -1),
    "min_p": (0.0,),
    "repetition_penalty": (1.0,),
    "repeat_penalty": (1.0,),
}
_RESERVED = {"model", "messages", "temperature", "seed", "max_tokens", "max_completion_tokens"}
_RESERVED |= {"stop", "stream", "n", "logprobs", "chat_template_kwargs"}
_PROBE = Request(0, Prompt((Message("user", "Say hello."),)), 16, temperature=0.7, seed=1, logprobs=True)
_INVALID = (400, 422)
_UNAVAILABLE = (None, 429, 502, 503, 504)
_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|maximum model length|prompt is too long"
    r"|exceed max_(seq_len|num_tokens)",
    re.IGNORECASE,
)


class ServerEngine(Engine):
    name = "openai"
    libraries = ("openai",)
    capabilities = frozenset({"token_logprobs"})

    def __init__(self, config: EngineConfig) -> None:
        options = read_options(self.name, config, _OPTIONS)
        refuse_settings(self.name, config, *_SERVER_SIDE)
        self._model = config.model
        self._window = config.batch_size or 16
        self._retries: int = options.get("max_retries", 8)
        self._extra = dict(options.get("extra_body", {}))
        if reserved := sorted(self._extra.keys() & _RESERVED):
            raise InputError(f"The option 'extra_body' cannot set {', '.join(reserved)}, which steady sets.")
        self._template_kwargs = dict(config.chat_template_kwargs)
        self._limit_field = "max_tokens"
        self._client = Client(config.base_url, options.get("api_key_env"), options.get("timeout", 600.0))
        try:
            self._accepted, answer = self._negotiate()
        except Refusal as refusal:
            self.close()
            raise InputError(self._explain(refusal)) from None
        self._served_model = answer.get("model")
        if "logprobs" not in self._accepted or read_reply(_PROBE, answer).token_logprobs is None:
            self.capabilities = frozenset()

    def describe(self) -> EngineInfo:
        identity = {
            "engine": self.name,
            "model": without_folders(self._model),
            "served_model": without_folders(str(self._served_model or self._model)),
            "chat_template_kwargs": self._template_kwargs,
            "sends_seed": "seed" in self._accepted,
            "request_fields": self._neutral_sampling(self._accepted) | self._extra,
        }
        environment = {
            "server": self._client.origin,
            "batch_size": self._window,
            "openai": self._client.version,
        }
        return EngineInfo(identity, environment)

    def generate(self, requests: Iterable[Request]) -> Iterator[Completion]:
        unavailable = 0
        for request, result in as_finished(requests, lambda r: functools.partial(self._ask, r), self._window):
            if isinstance(result, Completion):
                unavailable = 0
                yield result
                continue
            unavailable = unavailable + 1 if result.status in _UNAVAILABLE else 0
            yield Completion(request.id, None, "error", error=str(result))
            if result.status == 401 or unavailable >= max(2 * self._window, 8):
                raise SteadyError(self._explain(result))

    def close(self) -> None:
        self._client.close()

    def _negotiate(self) -> tuple[dict[str, Any], Any]:
        """Which optional fields the server takes, and its answer to them. Usually one short request."""
        everything = {name: values[0] for name, values in _OPTIONAL.items()}
        if answer := self._probe(everything):
            return everything, answer
        try:
            answer = self._probe({}, must_pass=True)
        except Refusal as refusal:
            if "max_completion_tokens" not in str(refusal):
                raise
            self._limit_field = "max_completion_tokens"
            answer = self._probe({}, must_pass=True)
        accepted: dict[str, Any] = {}
        for name, values in _OPTIONAL.items():
            for value in values:
                if richer := self._probe(accepted | {name: value}):
                    accepted[name], answer = value, richer
                    break
        return accepted, answer

    def _probe(self, fields: Mapping[str, Any], must_pass: bool = False, request: Request = _PROBE) -> Any:
        try:
            return self._client.chat(self._body(request, fields), min(self._retries, 3))
        except Refusal as refusal:
            # llama.cpp answers 500 when a model writes bytes that are not UTF-8.
            if refusal.status == 500 and request.max_tokens > 1:
                return self._probe(fields, must_pass, replace(request, max_tokens=1))
            # OpenAI answers 403 to `logprobs` on models that keep them back.
            if must_pass or refusal.status not in (*_INVALID, 403):
                raise
            return None

    def _ask(self, request: Request) -> Completion | Refusal:
        if request.prompt.text:
            raise InputError("The openai engine sends chat messages only, and cannot continue raw text.")
        if request.logprobs and "token_logprobs" not in self.capabilities:
            raise InputError(f"The server at {self._client.origin} gives no log-probabilities.")
        if request.max_tokens < 1:  # it has crashed servers
            return Completion(request.id, None, "error", error="max_tokens must be at least 1")
        body = self._body(request, self._accepted)
        try:
            return read_reply(request, self._client.chat(body, self._retries))
        except Refusal as refusal:
            return self._ask_to_the_end(request, body) if _is_too_long(refusal) else refusal

    def _ask_to_the_end(self, request: Request, body: dict[str, Any]) -> Completion | Refusal:
        """Some servers refuse a prompt that fits if its longest response would not. Use the room left."""
        del body[self._limit_field]
        try:
            result = read_reply(request, self._client.chat(body, self._retries))
        except Refusal as refusal:
            return Completion(request.id, None, "prompt_too_long") if _is_too_long(refusal) else refusal
        if (result.completion_tokens or 0) > request.max_tokens:
            return Refusal(400, "The server refused this request's token limit")
        return result

    def _body(self, request: Request, accepted: Mapping[str, Any]) -> dict[str, Any]:
        body = {
            "model": self._model,
            "messages": [message._asdict() for message in request.prompt.messages],
            self._limit_field: request.max_tokens,
            "temperature": request.temperature,
            **self._neutral_sampling(accepted),
            **self._extra,
        }
        if self._template_kwargs:
            body["chat_template_kwargs"] = self._template_kwargs
        if "seed" in accepted:
            body["seed"] = request.seed
        if "top_k" in accepted and not request.temperature:
            body["top_k"] = 1  # what makes TensorRT-LLM greedy
        if "logprobs" in accepted and request.logprobs:
            body["logprobs"] = True
        if stop := [string for string in request.stop if string]:
            body["stop"] = stop[:4]  # OpenAI's limit; the text is cut at the others on arrival
        return body

    @staticmethod
    def _neutral_sampling(accepted: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in accepted.items() if name not in _RESERVED}

    def _explain(self, refusal: Refusal) -> str:
        remedy = "Check --base-url, which usually ends in /v1, and --model."
        if refusal.status in (401, 403):
            remedy = f"Check the key in {self._client.key_variable}."
        elif refusal.status in _UNAVAILABLE:
            remedy = "Check that it is up, then run the command again."
        elif refusal.status in _INVALID:
            remedy = "Check --model, and that it takes a temperature and a token limit."
        return f"The server at {self._client.origin} failed. {str(refusal).rstrip('.')}. {remedy}"


def _is_too_long(refusal: Refusal) -> bool:
    return refusal.status in (*_INVALID, 413) and _TOO_LONG.search(str(refusal)) is not None
