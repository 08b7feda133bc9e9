"""LaTeX that JSON or TOML has read as an escape: `"\\boxed"` is a backspace followed by `oxed`."""

from __future__ import annotations

import re
from typing import Any

from ..common.errors import InputError

_LETTERS = {"\b": "b", "\f": "f", "\r": "r", "\t": "t"}
# A tab or a page break may well stand before a word, so after those only the rest of a command counts.
_MANGLED = re.compile(
    r"(?:\x08[a-z]+|\f(?:rac|box|orall)|\r(?:ight|ightarrow)|\t(?:imes|heta|riangle|(?:frac|ext|extbf)(?={)))"
    r"(?![a-z])"
)


def refuse_lost_backslashes(value: Any, place: str) -> None:
    """Look through text, and lists and tables of it."""
    if isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            refuse_lost_backslashes(inner, place)
    elif isinstance(value, str) and (match := _MANGLED.search(value)):
        command = _LETTERS[match[0][0]] + match[0][1:]
        raise InputError(
            f"{place}: the \\{command[0]} of \\{command} was read as a control character. "
            f"Write each backslash twice: \\\\{command}."
        )
