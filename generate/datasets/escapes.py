"""LaTeX that JSON or TOML has read as an escape: `"\\boxed"` is a backspace followed by `oxed`."""

from __future__ import annotations

import re
from typing import Any

from ...common.errors import InputError

_LETTERS = {"\b": "b", "\f": "f", "\r": "r", "\t": "t"}
# A tab or a page break may well stand before a word, so after those only the rest of a command counts.
_MANGLED = re.compile(
    r"(?:\x08[a-z]+|\f(?:rac|box|orall)|\r(?:ight|ightarrow)|\t(?:imes|heta|riangle|(?:frac|ext|extbf)(?={)))"
    r"(?![a-z])"
)


def lost_backslash(value: Any) -> str | None:
    """The first such fault in text, or in lists and tables of it, with its remedy."""
    if isinstance(value, list | dict):
        inner = value.values() if isinstance(value, dict) else value
        return next(filter(None, map(lost_backslash, inner)), None)
    if not isinstance(value, str) or not (match := _MANGLED.search(value)):
        return None
    command = _LETTERS[match[0][0]] + match[0][1:]
    return (
        f"the \\{command[0]} of \\{command} was read as a control character. "
        f"Write each backslash twice: \\\\{command}."
    )


def refuse_lost_backslashes(value: Any, place: str) -> None:
    if fault := lost_backslash(value):
        raise InputError(f"{place}: {fault}")
