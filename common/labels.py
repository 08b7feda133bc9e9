"""The letters that options stand under, and the statuses of a graded row."""

from __future__ import annotations

import re
from collections.abc import Sequence
from string import ascii_uppercase

LETTERS = ascii_uppercase
# A truncated or conflicting row is also one of the others.
STATUSES = ("correct", "wrong", "unparsed", "truncated", "conflict", "timeout", "error")

_LETTER = re.compile(r"\(([A-Z])\)\.?|\[([A-Z])\]|([A-Z])[.):]?", re.IGNORECASE | re.ASCII)
_LABEL = re.compile(r"\s*(?:\(([A-Za-z])\)[.:]?|\[([A-Za-z])\]|([A-Za-z])(?:\)|[.:](?!\S)))\s*")


def option_letter(text: str) -> str | None:
    """`B` for `b`, `(B)` or `B.`; None for anything but one letter."""
    match = _LETTER.fullmatch(text.strip())
    return (match[1] or match[2] or match[3]).upper() if match else None


def split_label(text: str) -> tuple[str | None, str]:
    """`("B", "Madrid")` for `(B) Madrid` or `b. Madrid`; `(None, text)` if there is no label."""
    match = _LABEL.match(text)
    if match is None:
        return None, text
    return (match[1] or match[2] or match[3]).upper(), text[match.end() :]


def strip_labels(options: Sequence[str]) -> list[str]:
    """Options without their labels, if each carries its own letter. A lone `E. coli` is left alone."""
    if len(options) > 2:  # then even `A.Rome` is a label, and no abbreviation
        split = [split_label(re.sub(r"^(\s*[A-Z][.:])", r"\1 ", option)) for option in options]
    else:
        split = [split_label(option) for option in options]
    is_labelled = 1 < len(options) <= len(LETTERS) and all(
        label == letter and text.strip() for (label, text), letter in zip(split, LETTERS, strict=False)
    )
    return [text for _, text in split] if is_labelled else list(options)
