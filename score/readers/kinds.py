"""What kind of answer a task in someone else's log asks for. No log says so outright."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .records import letter_in

_MATH_TASK = re.compile(r"(?<![a-z])(m?gsm|math(?!qa)|aime|amc|hmmt|asdiv|svamp|olympiad)", re.IGNORECASE)
_SHORT_ANSWER_TASK = re.compile(r"trivia_?qa|nq_?open|webqs", re.IGNORECASE)
_NUMBER = re.compile(r"\s*-?\d[\d,]*(\.\d+)?\s*")


def kind_of(task: str, golds: Sequence[str], *, has_options: bool) -> str | None:
    """From the task's name and all its gold answers; None where they do not settle it."""
    if _SHORT_ANSWER_TASK.search(task):
        return "qa"
    if all(map(letter_in, golds)):
        return "mcq"
    if has_options:
        return None  # a number here may be an option's index, its label or its text
    if _MATH_TASK.search(task) or all(map(_NUMBER.fullmatch, golds)):
        return "math"
    return None
