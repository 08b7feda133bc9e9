"""Reading a chat completion or a refusal, in the dialects that servers write it."""

from __future__ import annotations

import math
import re
from dataclasses import replace
from typing import Any

from ...base import Completion, FinishReason, Request, stop_position
from ...weights import without_folders
from .client import SECONDS, Refusal

INVALID = (400, 422)
_FINISH_REASONS: dict[str, FinishReason] = {
    **dict.fromkeys(("stop", "eos", "eos_token", "end_turn", "stop_sequence"), "stop"),
    **dict.fromkeys(("length", "max_tokens", "model_length"), "length"),
    "content_filter": "content_filter",
}
_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|maximum model length|prompt is too long"
    r"|exceed max_(seq_len|num_tokens)",
    re.IGNORECASE,
)
_FILTERED = re.compile("content_filter|content_policy_violation|invalid_prompt")


def read_refusal(request: Request, refusal: Refusal) -> Completion | None:
    """The outcome, if the refusal is one that asking again would not change."""
    is_flagged = refusal.status == 403 and "input was flagged" in str(refusal)  # by OpenRouter
    if is_flagged or (refusal.status in INVALID and _FILTERED.search(refusal.code)):
        return Completion(request.id, None, "content_filter")
    if spent_on_reasoning(refusal):
        return Completion(request.id, "", "length")
    return Completion(request.id, None, "prompt_too_long") if is_too_long(refusal) else None


def is_too_long(refusal: Refusal) -> bool:
    return refusal.status in (*INVALID, 413) and _TOO_LONG.search(str(refusal)) is not None


def spent_on_reasoning(refusal: Refusal) -> bool:
    return refusal.status in INVALID and "model output limit was reached" in str(refusal)


def read_reply(request: Request, answer: Any) -> Completion:
    try:
        return replace(
            _completion(request, answer),
            served_model=without_folders(_name(answer.get("model")) or "") or None,
            provider=_name(answer.get("provider")),
            fingerprint=_name(answer.get("system_fingerprint")),
            seconds=answer.get(SECONDS),
            **_usage(answer.get("usage") or {}),
        )
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        return Completion(request.id, None, "error", error=f"The server's answer cannot be used: {error}")


def _completion(request: Request, answer: Any) -> Completion:
    choice, usage = answer["choices"][0], answer.get("usage") or {}
    reason = _finish_reason(choice.get("finish_reason"))
    if reason == "content_filter":  # what came before the filter struck is not the model's answer
        return Completion(request.id, None, reason, _count(usage.get("prompt_tokens")))
    if not (message := choice.get("message")):
        raise ValueError("it holds no message")
    tokens = _count(usage.get("completion_tokens"))
    text = _text(message.get("content") or message.get("refusal"))
    reasoning = _text(message.get("reasoning_content") or message.get("reasoning"))
    reasoning = reasoning or _text(_parts(message.get("content"), "thinking"))
    if reason == "stop" and not (text or reasoning or tokens) and message.get("content") is None:
        raise ValueError("its message is empty, and no token was counted")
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


def _usage(usage: Any) -> dict[str, Any]:
    def detail(side: str, name: str) -> int | None:
        details = usage.get(f"{side}_tokens_details")
        return _count(details.get(name) if isinstance(details, dict) else usage.get(name))

    cost = usage.get("cost")
    return {
        "reasoning_tokens": detail("completion", "reasoning_tokens"),
        "cached_tokens": detail("prompt", "cached_tokens"),
        "cost": float(cost) if type(cost) in (int, float) and 0 <= cost < 2**31 else None,
    }


def _finish_reason(stated: str | None) -> FinishReason:
    if not stated:
        raise ValueError("it has no finish reason")
    if stated not in _FINISH_REASONS:
        # An aborted answer is not the model's, and must not be graded as if it were.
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


def _name(value: Any) -> str | None:
    return _text(value)[:200] if isinstance(value, str) and value else None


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
