"""Running requests on an OpenAI-compatible server."""

from __future__ import annotations

import functools
import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from ....common.errors import InputError, SteadyError
from ...base import Completion, Engine, EngineConfig, EngineInfo, Prompt, Request
from ...settings import read_options, refuse_settings
from ...weights import without_folders
from ...window import as_finished
from .client import Client, Refusal
from .dialect import Dialect, extra_body
from .reply import INVALID, is_too_long, read_refusal, read_reply

_log = logging.getLogger(__name__)

_OPTIONS = {"api_key_env": str, "timeout": float, "max_retries": int, "extra_body": dict}
_SERVER_SIDE = (
    *("revision", "dtype", "device", "max_length", "quantization"),
    *("tensor_parallel", "pipeline_parallel", "trust_remote_code", "adapter"),
)
_SHORTEST_CUT = 128  # tokens; no context is smaller


class ServerEngine(Engine):
    name = "openai"
    libraries = ("openai",)
    capabilities = frozenset({"token_logprobs"})

    def __init__(self, config: EngineConfig) -> None:
        self._model = config.model
        self._window = config.batch_size or 16
        self._client = self._client_for(config)
        try:
            self._dialect = Dialect(self._client, config)
            for request in config.expected or ():
                if isinstance(request, Request) and (fault := self._dialect.fault(request)):
                    raise InputError(fault)
        except Refusal as refusal:
            self.close()
            raise InputError(self._explain(refusal)) from None
        if not self._dialect.has_logprobs:
            self.capabilities = frozenset()
        if self._dialect.is_ollama:
            _log.warning("Warning: Ollama samples with its own top_k, 40 unless the Modelfile sets another.")

    @classmethod
    def rehearse(cls, config: EngineConfig) -> None:
        cls._client_for(config).close()

    @classmethod
    def _client_for(cls, config: EngineConfig) -> Client:
        options = read_options(cls.name, config, _OPTIONS)
        refuse_settings(cls.name, config, *_SERVER_SIDE)
        extra_body(config)
        return Client(config.base_url, options)

    def describe(self) -> EngineInfo:
        identity = {
            "engine": self.name,
            "model": without_folders(self._model),
            "served_model": without_folders(str(self._dialect.served_model or self._model)),
            **self._dialect.identity(),
        }
        environment = {
            "server": self._client.origin,
            "batch_size": self._window,
            "openai": self._client.version,
        }
        return EngineInfo(identity, environment)

    def generate(self, requests: Iterable[Request]) -> Iterator[Completion]:
        failures = 0  # in a row, and through no fault of the request
        for request, result in as_finished(requests, self._start, self._window):
            if isinstance(result, Completion):
                failures = 0
                yield result
                continue
            failures = 0 if result.status in (*INVALID, 413) else failures + 1
            yield Completion(request.id, None, "error", error=str(result))
            if result.status == 401 or result.is_out_of_credit or failures >= max(2 * self._window, 8):
                raise SteadyError(self._explain(result))

    def close(self) -> None:
        self._client.close()

    def _start(self, request: Request) -> Callable[[], Completion | Refusal]:
        if request.prompt.text:
            raise InputError("The openai engine sends chat messages only, and cannot continue raw text.")
        if request.logprobs and "token_logprobs" not in self.capabilities:
            raise InputError(f"The server at {self._client.origin} gives no log-probabilities.")
        try:
            # A limit of 0 has crashed servers.
            fault = (
                self._dialect.fault(request) if request.max_tokens > 0 else "max_tokens must be at least 1"
            )
        except Refusal as refusal:
            raise SteadyError(self._explain(refusal)) from None
        if fault:
            return lambda: Completion(request.id, None, "error", error=fault)
        return functools.partial(self._ask, request)

    def _ask(self, request: Request) -> Completion | Refusal:
        try:
            result = self._complete(request)
            if self._dialect.is_ollama and self._was_cut(request, result):
                return Completion(request.id, None, "prompt_too_long")
        except Refusal as refusal:
            return read_refusal(request, refusal) or refusal
        return Refusal(200, result.error) if result.error else result

    def _complete(self, request: Request) -> Completion:
        try:
            return read_reply(request, self._client.chat(self._dialect.body(request)))
        except Refusal as refusal:
            if not is_too_long(refusal):
                raise
        # Some servers refuse a prompt that fits if its longest response would not. Use the room left.
        result = read_reply(request, self._client.chat(self._dialect.body(request, limited=False)))
        if (result.completion_tokens or 0) > request.max_tokens:
            raise Refusal(400, "The server refused this request's token limit")
        return result

    def _was_cut(self, request: Request, result: Completion) -> bool:
        """Ollama drops the oldest messages, then the first tokens, so that making them longer adds none."""
        if (result.prompt_tokens or 0) < _SHORTEST_CUT:
            return False
        messages = list(request.prompt.messages)
        oldest = next((place for place, message in enumerate(messages) if message.role != "system"), 0)
        messages[oldest] = messages[oldest]._replace(content=f"{messages[oldest].content} 1 2 3 4 5 6")
        longer = replace(request, prompt=Prompt(tuple(messages)), max_tokens=1, logprobs=False)
        return self._complete(longer).prompt_tokens == result.prompt_tokens

    def _explain(self, refusal: Refusal) -> str:
        remedy = "Check --base-url, which usually ends in /v1, and --model."
        if refusal.is_out_of_credit:
            remedy = "The account has no credit. Add some, then run the command again."
        elif refusal.status in (401, 403):
            remedy = f"Check the key in {self._client.key_variable}."
        elif refusal.may_pass:
            remedy = "Check that it is up, then run the command again."
        elif refusal.status in INVALID:
            remedy = "Check --model, and that it takes a token limit."
        return f"The server at {self._client.origin} failed. {str(refusal).rstrip('.')}. {remedy}"
