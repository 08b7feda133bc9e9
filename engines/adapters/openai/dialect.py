"""Which fields a server takes, as found by short requests, and so the body of each request."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ....common.errors import InputError
from ....common.sampling import Sampling, flag
from ...base import EngineConfig, Message, Prompt, Request
from .client import Client, Refusal
from .reply import INVALID, read_reply, spent_on_reasoning

# Fields that not every server takes, each with the values to try. Past the first three, they switch off
# cuts and penalties that servers apply unasked.
_OPTIONAL: dict[str, tuple[Any, ...]] = {
    "seed": (1,),
    "logprobs": (True,),
    "stop": (["\n\n\n"],),
    "top_p": (1.0,),
    "top_k": (0, -1),
    "min_p": (0.0,),
    "repetition_penalty": (1.0,),
    "repeat_penalty": (1.0,),
}
_RESERVED = {"model", "messages", "temperature", "seed", "max_tokens", "max_completion_tokens"}
_RESERVED |= {"stop", "stream", "n", "logprobs", "chat_template_kwargs"}
_SPELLINGS = {"repetition_penalty": ("repetition_penalty", "repeat_penalty")}  # the second is llama.cpp's
_OLLAMA_DROPS = {"top_k", "min_p", "repetition_penalty", "repeat_penalty", "chat_template_kwargs"}
_OLLAMA_DROPS |= {"options", "num_ctx"}
_PROBE = Request(0, Prompt((Message("user", "Say hello."),)), 16, temperature=0.7, seed=1, logprobs=True)
_OPEN_ENDED = Prompt((Message("user", "Invent ten unusual names for a boat."),))
_ROOM_TO_REASON = 4096


def extra_body(config: EngineConfig) -> dict[str, Any]:
    extra = dict(config.options.get("extra_body", {}))
    if reserved := sorted(extra.keys() & _RESERVED):
        raise InputError(f"The option 'extra_body' cannot set {', '.join(reserved)}, which steady sets.")
    return extra


class Dialect:
    """Making one usually takes one short request, and raises `Refusal` if the server answers none."""

    def __init__(self, client: Client, config: EngineConfig) -> None:
        self._client, self._model, self._probe_request = client, config.model, _PROBE
        self._extra = extra_body(config)
        self._template_kwargs = dict(config.chat_template_kwargs)
        self._limit_field = "max_tokens"
        self._forced: dict[str, Any] = {}  # a temperature that replaces each request's; None leaves it out
        self._faults: dict[tuple[Sampling, bool], str | None] = {}
        self._accepted, answer = self._negotiate()
        self.served_model = answer.get("model")
        self.is_ollama = answer.get("system_fingerprint") == "fp_ollama"
        self._dropped = _OLLAMA_DROPS if self.is_ollama else set()
        self._accepted = {name: value for name, value in self._accepted.items() if name not in self._dropped}
        if lost := sorted(self._dropped & self._body(_PROBE, {}).keys()):
            raise InputError(
                f"Ollama drops {' and '.join(lost)} from a request without a word. Leave that out, and set "
                "it in the model's Modelfile."
            )
        self.has_logprobs = (
            "logprobs" in self._accepted and read_reply(_PROBE, answer).token_logprobs is not None
        )

    def identity(self) -> dict[str, Any]:
        refused = [*(name for name in _OPTIONAL if name not in self._accepted), *self._forced]
        unsent = {"top_p": None} if self._forced and "top_p" in refused else {}
        return {
            "chat_template_kwargs": self._template_kwargs,
            "sends_seed": "seed" in self._accepted,
            "request_fields": _neutral(self._accepted) | unsent | self._forced | self._extra,
            "refused_fields": sorted(refused) or None,
        }

    def body(self, request: Request, *, limited: bool = True) -> dict[str, Any]:
        body = self._body(request, self._accepted)
        return {name: value for name, value in body.items() if limited or name != self._limit_field}

    def fault(self, request: Request) -> str | None:
        """Why requests of this sort would not be answered as asked. The server is asked once a sort."""
        sort = request.sampling, request.logprobs and request.temperature > 0 and self.has_logprobs
        if sort not in self._faults:
            self._faults[sort] = self._sampling_fault(request.sampling) or (
                self._tempering() if sort[1] else None
            )
        return self._faults[sort]

    def _sampling_fault(self, sampling: Sampling) -> str | None:
        for name, value in sampling.changed().items():
            spellings = set(_SPELLINGS.get(name, (name,)))
            if spellings & self._extra.keys():
                return f"{flag(name)} is set in the option 'extra_body' too. Leave it out there."
            if name in self._dropped:
                return f"Ollama drops {flag(name)}. Leave it out, and set it in the model's Modelfile."
            is_refused = name in _OPTIONAL and not spellings & self._accepted.keys()
            if is_refused or not self._probe(self._accepted, sampling=Sampling(**{name: value})):
                return f"The server refuses {flag(name)} {value:g}. Leave it out."
        return None

    def _tempering(self) -> str | None:
        """Nearly cold, a tempered log-probability is nearly 0, and a raw one is what greedy decoding gave."""
        greedy, cold = (
            read_reply(_PROBE, self._probe(self._accepted, prompt=_OPEN_ENDED, temperature=temperature))
            for temperature in (0.0, 0.01)
        )
        pairs = list(zip(greedy.token_logprobs or (), cold.token_logprobs or (), strict=False))
        # Should the texts part, one step may differ by chance. Under tempering, every doubtful one does.
        doubtful = [(raw, other) for raw, other in pairs if raw < -0.02]
        if doubtful and all(not 10 * raw < other < raw / 10 for raw, other in doubtful):
            return (
                "The server's log-probabilities come after the temperature, and are not the model's own. "
                "Start SGLang with SGLANG_RETURN_ORIGINAL_LOGPROB=1, or leave out --logprobs."
            )
        return None

    def _negotiate(self) -> tuple[dict[str, Any], Any]:
        """Which optional fields the server takes, and its answer to them."""
        everything = {name: values[0] for name, values in _OPTIONAL.items()}
        if answer := self._probe(everything):
            return everything, answer
        while not answer:
            try:
                answer = self._ask(self._probe_request, {})
            except Refusal as refusal:
                if refusal.status not in INVALID or not self._concede(str(refusal)):
                    raise
        accepted: dict[str, Any] = {}
        for name, values in _OPTIONAL.items():
            for value in values:
                if richer := self._probe(accepted | {name: value}):
                    accepted[name], answer = value, richer
                    break
        return accepted, answer

    def _concede(self, complaint: str) -> bool:
        """Make the change that a reasoning model asks for, if there is one left to make."""
        if "max_completion_tokens" in complaint and self._limit_field == "max_tokens":
            self._limit_field = "max_completion_tokens"
        elif "temperature" in complaint.lower() and self._forced != {"temperature": None}:
            self._forced = {"temperature": None if self._forced else 1.0}
        else:
            return False
        return True

    def _probe(self, fields: Mapping[str, Any], **changes: Any) -> Any:
        """The answer, or None if the server refuses the fields."""
        try:
            return self._ask(replace(self._probe_request, **changes), fields)
        except Refusal as refusal:
            # OpenAI answers 403 to `logprobs` on models that keep them back.
            if refusal.status not in (*INVALID, 403):
                raise
            return None

    def _ask(self, request: Request, fields: Mapping[str, Any]) -> Any:
        body = self._body(replace(request, stop=tuple(fields.get("stop", ()))), fields)
        try:
            return self._client.chat(body, patient=False)
        except Refusal as refusal:
            # llama.cpp answers 500 when a model writes bytes that are not UTF-8.
            if refusal.status == 500 and request.max_tokens == _PROBE.max_tokens:
                return self._ask(replace(request, max_tokens=1), fields)
            if spent_on_reasoning(refusal) and request.max_tokens == _PROBE.max_tokens:
                self._probe_request = replace(_PROBE, max_tokens=_ROOM_TO_REASON)
                return self._ask(replace(request, max_tokens=_ROOM_TO_REASON), fields)
            raise

    def _body(self, request: Request, accepted: Mapping[str, Any]) -> dict[str, Any]:
        body = {
            "model": self._model,
            "messages": [message._asdict() for message in request.prompt.messages],
            self._limit_field: request.max_tokens,
            "temperature": self._forced.get("temperature", request.temperature),
            **_neutral(accepted),
        }
        if "top_k" in accepted and body["temperature"] == 0:
            body["top_k"] = 1  # what makes TensorRT-LLM greedy
        if body["temperature"] is None:
            del body["temperature"]
        for name, value in request.sampling.changed().items():
            body |= {
                each: value
                for each in _SPELLINGS.get(name, (name,))
                if each in accepted or each not in _OPTIONAL
            }
        if self._template_kwargs:
            body["chat_template_kwargs"] = self._template_kwargs
        if "seed" in accepted:
            body["seed"] = request.seed
        if "logprobs" in accepted and request.logprobs:
            body["logprobs"] = True
        if "stop" in accepted and (stop := [string for string in request.stop if string]):
            body["stop"] = stop[:4]  # OpenAI's limit; the text is cut at all of them on arrival
        return body | self._extra


def _neutral(accepted: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in accepted.items() if name not in _RESERVED}
