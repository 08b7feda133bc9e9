"""What kind of answer a task in someone else's log asks for. No log says so outright."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .values import letter_in

_MATH_TASK = re.compile(r"(?<![a-z])(m?gsm|math(?!qa)|aime|amc|hmmt|asdiv|svamp|olympiad)", re.IGNORECASE)
_SHORT_ANSWER_TASK = re.compile(r"trivia_?qa|nq_?open|^nq$|natural_qa|webqs", re.IGNORECASE)
_NUMBER = re.compile(r"\s*-?\d[\d,]*(\.\d+)?\s*")
_TRUTH_VALUES = ({"Y", "N"}, {"T", "F"})  # letters that label no option
LONGEST_USUAL_ANSWER = 100  # in characters; golds that are mostly longer are proofs or solutions


def is_math_task(task: str) -> bool:
    return _MATH_TASK.search(task) is not None


def is_short_answer_task(task: str) -> bool:
    return _SHORT_ANSWER_TASK.search(task) is not None


def are_short(golds: Sequence[str | None]) -> bool:
    """Short enough to be answers in words, and not summaries or code."""
    return 2 * sum(len(gold or "") <= LONGEST_USUAL_ANSWER / 2 for gold in golds) >= len(golds) > 0


def kind_of(task: str, golds: Sequence[str], *, has_options: bool) -> str | None:
    """From the task's name and all its gold answers; None where they do not settle it."""
    from statistics import median  # slow to import, and plain rows never get here

    if not golds:
        return None
    if is_short_answer_task(task):
        return "qa"
    letters = set(map(letter_in, golds))
    if None not in letters and (has_options or not any(letters <= pair for pair in _TRUTH_VALUES)):
        return "mcq"
    if has_options:
        return None  # a number here may be an option's index, its label or its text
    if is_math_task(task) and median(map(len, golds)) <= LONGEST_USUAL_ANSWER:
        return "math"
    return "math" if all(map(_NUMBER.fullmatch, golds)) else None
