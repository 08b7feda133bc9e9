"""Whether a user's instruction is in English, so that English words may be added to it."""

from __future__ import annotations

import re
from string import Formatter

# Usual in an English instruction, and no common word of another language.
_ENGLISH = frozenset(
    """the and with this that these which what your you from only answer answers reply respond choose choice
    choices chose select pick solve give write please following below above right best letter letters step
    classify read think say tell explain find ask one are now first last short briefly""".split()  # noqa: SIM905
)
_EITHER = frozenset(
    {"question", "option", "options", "problem", "input", "output", "text", "user", "assistant"}
)
# What an instruction in any language may hold for the parser's sake.
_FOR_THE_PARSER = re.compile(r"the (best |final |correct )?answer is|\\[a-z]+|[\"'“„«]answer\b")


def is_english(prompt: str) -> bool:
    """False only if it has words of its own, and none of them is plainly English."""
    text = " ".join(literal for literal, *_ in Formatter().parse(prompt)).lower()
    words = {*re.findall(r"[^\W\d_]+", _FOR_THE_PARSER.sub(" ", text))} - _EITHER
    return bool(words & _ENGLISH) or all(len(word) == 1 and word.isascii() for word in words)
