"""Warnings as a page says them: each kind once, and then the other places where it holds."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_FIGURE = re.compile(r"\d[\d,.]*")
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z`])")
_SHORT_PHRASE = 6  # words


@dataclass(frozen=True)
class Notice:
    place: str
    text: str
    others: list[str]  # each a place, with what is different there


def notices(warnings: Iterable[str]) -> list[Notice]:
    """A warning reads `place: what is wrong. What to do.` Those that end alike are of one kind."""
    kinds = defaultdict(list)
    for warning in dict.fromkeys(warnings):
        place, _, text = warning.partition(": ") if ": " in warning else ("", "", warning)
        kinds[_FIGURE.sub("#", _SENTENCE_END.split(text)[-1]) if place else text].append((place, text))
    return [
        Notice(*first, [_other(place, text, first[1]) for place, text in others])
        for first, *others in kinds.values()
    ]


def _other(place: str, text: str, said: str) -> str:
    if text == said:
        return place
    words, known = text.split(" "), said.split(" ")
    start, end = _alike(words, known), len(words) - _alike(words[::-1], known[::-1])
    if 0 < end - start <= _SHORT_PHRASE:
        return f"{place} ({' '.join(words[max(0, start - 1) : end]).rstrip('.,:')})"
    new = " ".join(sentence for sentence in _SENTENCE_END.split(text) if sentence not in said)
    return f"{place} ({new.removesuffix('.')})" if new else place


def _alike(one: Sequence[str], other: Sequence[str]) -> int:
    """How many words they begin with in common."""
    return len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))
