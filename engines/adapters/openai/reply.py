"""Reading a chat completion, in the dialects that servers write it."""

from __future__ import annotations

import math
from typing import Any

from ...base import Completion, FinishReason, Request, stop_position

_FINISH_REASONS: dict[str, FinishReason] = {
    **dict.fromkeys(("stop", "eos", "eos_token", "end_turn", "stop_sequence"), "stop"),
    **dict.fromkeys(("length", "max_tokens", "model_length"), "length"),
}


def read_reply(request: Request, answer: Any) -> Completion:
    try:
        return _completion(request, answer)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        return Completion(request.id, None, "error", error=f"The server's answer cannot be used: {error}")


def _completion(request: Request, answer: Any) -> Completion:
    choice, usage = answer["choices"][0], answer.get("usage") or {}
    message = choice["message"]
    tokens = _count(usage.get("completion_tokens"))
    text = _text(message.get("content") or message.get("refusal"))
    reasoning = _text(message.get("reasoning_content") or message.get("reasoning"))
    reasoning = reasoning or _text(_parts(message.get("content"), "thinking"))
    reason = _finish_reason(choice.get("finish_reason"), (tokens or 0) >= request.max_tokens)
    logprobs = _logprobs(choice, text if reason == "stop" else None) if request.logprobs else None
    if (cut := stop_position(text, request.stop)) is not None:
        text, reason = text[:cut], "stop"
    return Completion(
        request.id,
        text,
        reason,
        prompt_tokens=_count(usage.get("prompt_tokens")),
        completion_tokens=tokens,
        reasoning=reasoning or None,
        token_logprobs=logprobs,
    )


def _finish_reason(stated: str | None, is_at_limit: bool) -> FinishReason:
    if stated is None:
        return "length" if is_at_limit else "stop"
    if stated not in _FINISH_REASONS:
        # A filtered or aborted answer is not the model's, and must not be graded as if it were.
        raise ValueError(f"it ended with {stated!r}")
    return _FINISH_REASONS[stated]


def _parts(content: Any, kind: str) -> list[Any]:
    return [part[kind] for part in content if part["type"] == kind] if isinstance(content, list) else []


def _text(content: Any) -> str:
    """A string, or a list of strings, text parts and such lists."""
    if isinstance(content, list):
        return "".join(map(_text, content))
    if isinstance(content, dict):
        return _text(content["text"]) if content["type"] == "text" else ""
    if content is not None and not isinstance(content, str):
        raise TypeError("its content is not text")
    # JSON can spell half a surrogate pair, which no file can hold.
    return (content or "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _count(value: Any) -> int | None:
    return value if type(value) is int and 0 <= value < 2**31 else None


def _logprobs(choice: Any, ended_text: str | None) -> tuple[float, ...]:
    """One for each token. Some servers list the end token too, which is no part of the text."""
    entries = list((choice.get("logprobs") or {}).get("content") or ())
    if not entries and ended_text != "":
        raise ValueError("it holds no log-probabilities")
    if entries and ended_text is not None:
        last = bytes(entries[-1].get("bytes") or ()) or _text(entries[-1]["token"]).encode()
        if not last or not ended_text.encode().rstrip().endswith(last.rstrip()):
            entries.pop()
    values = tuple(float(entry["logprob"]) for entry in entries)
    if not all(map(math.isfinite, values)):
        raise ValueError("a log-probability is not finite")
    return values
