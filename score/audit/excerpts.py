"""The part of a response that a parser matched, marked in a way that survives a pipe."""

from __future__ import annotations

import re

OPEN, CLOSE = "»", "«"

_SHORT = 6
_LONGEST_MATCH = 200


def excerpt(response: str | None, matched: str | None, context: int | None) -> str:
    """The match with `context` characters either side, or the response's end if there is none.

    With a `context` of None, the whole response.
    """
    text = response or ""
    room = len(text) if context is None else context
    if (span := locate(text, matched)) is None:
        return _end_of(text.rstrip(), 2 * room)
    start, end = span
    match, after = text[start:end], text[end:].rstrip()
    if context is not None and len(match) > _LONGEST_MATCH:
        match = f"{match[: _LONGEST_MATCH // 2]}…{match[-_LONGEST_MATCH // 2 :]}"
    return f"{_end_of(text[:start], room)}{OPEN}{match}{CLOSE}{after[:room]}{'…' * (len(after) > room)}"


def _end_of(text: str, length: int) -> str:
    return text if len(text) <= length else f"…{text[-length:]}"


def locate(text: str, matched: str | None) -> tuple[int, int] | None:
    """Parsers give the text and not its place. A phrase is taken where it first stands after any thinking,
    and a short token, which may also stand in the reasoning by chance, where it last stands alone.
    """
    if not (matched := (matched or "").strip()):
        return None
    if len(matched) < _SHORT:
        flags = re.IGNORECASE if matched.islower() else 0  # lm-eval lowers the case of what it matches
        if alone := list(re.finditer(rf"(?<!\w){re.escape(matched)}(?!\w)", text, flags)):
            return alone[-1].span()
    for start in (max(text.rfind("</think>"), 0), 0):
        if (at := text.find(matched, start)) >= 0:
            return at, at + len(matched)
    return None
