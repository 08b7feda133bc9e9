"""Gives a task's rows their kind, and puts gold and logged answer in the form that the kind needs."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from ....common.text import counted
from ..base import Notes, Row
from .kinds import is_math_task, kind_of
from .prompts import LETTERED, NUMBERED, NUMBERED_IN_A_LINE, listed_options, numbered_in
from .records import UngradableError
from .values import letter_at, letter_in

_BOX_OR_BRACE = re.compile(r"\\(?:boxed|fbox)\s*\{|\\.|[{}]")
_STATED_NUMBER = re.compile(r"The answer is (-?[\d,.]*\d)\.?\s*$")
_NOT_COMPARED = re.compile(r"\b(?:an?|the)\b|[\s.,'\"-]")
NO_GOLDS = "most of its questions do not have one gold answer"
_MOST_LABELS = 5  # more different golds than this are no set of class labels


def final_answer(solution: str) -> str:
    """The answer that a worked solution ends in. Any other gold stays as it is."""
    if "####" in solution:
        return solution.rpartition("####")[2].strip()
    stated = _STATED_NUMBER.search(solution[-100:])
    return last_box(solution) or (stated[1] if stated else solution.strip())


def last_box(solution: str) -> str | None:
    boxed, start, depth = None, 0, 0
    for token in _BOX_OR_BRACE.finditer(solution):
        opens_box = token[0].endswith("{") and len(token[0]) > 2
        if opens_box and depth == 0:
            start, depth = token.end(), 1
        elif depth and (opens_box or token[0] in "{}"):
            depth += -1 if token[0] == "}" else 1
            boxed = boxed if depth else solution[start : token.start()]
    return boxed


def settled(task: str, rows: Sequence[Row], notes: Notes, *, by_exact_match: bool = False) -> list[Row]:
    """One task's generations, whose golds and logged answers are still as the tool wrote them.

    `by_exact_match` says that the tool compared texts, so that even a gold in words is the answer itself.
    """
    rows = [replace(row, gold="") if _wants_several(row) else row for row in rows]
    try:
        return _with_kinds(task, with_golds(rows, notes), by_exact_match)
    except UngradableError as reason:
        return verdicts_alone(rows, notes, str(reason))


def _wants_several(row: Row) -> bool:
    """Several letters are all wanted at once, so none of them is the gold."""
    letters = set(map(letter_in, (row.gold, *row.aliases))) if row.aliases else {None}
    return len(letters) > 1 and None not in letters


def with_golds(rows: Sequence[Row], notes: Notes) -> list[Row]:
    """The rows that have a gold, provided that most do."""
    kept = [row for row in rows if row.gold]
    if 2 * len(kept) < len(rows):
        raise UngradableError(NO_GOLDS)
    if lacking := len(rows) - len(kept):
        notes.warnings.append(
            f"{rows[0].source}: left out {counted(lacking, 'row')} without one gold answer."
        )
    return kept


def verdicts_alone(rows: Sequence[Row], notes: Notes, reason: str) -> list[Row]:
    """The rows of a task that only its tool can grade, such as code, if the tool's verdicts are wanted."""
    if not rows or any(row.logged_correct is None for row in rows):
        lacks_golds = reason == NO_GOLDS and not any(row.gold for row in rows)
        raise UngradableError(reason + ". Take them from another file, with --gold" * lacks_golds)
    if not notes.verdicts_suffice:
        raise UngradableError(f"{reason}. `steady score --parser logged` counts its verdicts")
    return [
        replace(row, kind="qa", gold=None, options=None, aliases=None, logged_answer=None) for row in rows
    ]


def _with_kinds(task: str, rows: list[Row], by_exact_match: bool) -> list[Row]:
    kind = kind_of(task, _golds(rows), has_options=any(row.options for row in rows))
    if kind == "qa" and not any(row.aliases for row in rows) and _golds_are_answers(rows) is False:
        raise UngradableError("the responses that it logged as right do not hold their golds")
    if kind == "qa" or (kind == "math" and is_math_task(task)):
        return [_as_open(row, kind) for row in rows]
    letters = list(filter(letter_in, _golds(rows)))
    if kind is None and 2 * len(letters) > len(rows):
        kind = kind_of(task, letters, has_options=False)
    shown = [_shown(row, LETTERED) for row in rows]
    if kind != "mcq" and 2 * sum(map(bool, shown)) < len(rows):
        numbered = list(map(_numbered, rows))
        # A word problem may number its statements, but not in every question and around every gold.
        if all(row.gold in options for row, options in zip(rows, numbered, strict=True)):
            shown = numbered
        elif (
            _golds_are_answers(rows) and (first := _first_number(rows, [r.options for r in rows])) is not None
        ):
            shown = [{str(n): text for n, text in enumerate(row.options or (), first)} for row in rows]
    elif (first := _first_number(rows, [list(options.values()) for options in shown])) is not None:
        rows = [replace(row, gold=letter_at(int(row.gold or "") - first)) for row in rows]
    choices = [_as_choice(row, options, kind == "mcq") for row, options in zip(rows, shown, strict=True)]
    others = [row for row, choice in zip(rows, choices, strict=True) if choice is None]
    if 2 * len(others) < len(rows):
        kind = "qa"  # as where BBH gives a few golds as a piece of an option's text
    elif others:
        kind = _open_kind(task, others, by_exact_match, has_options=2 * sum(map(bool, shown)) > len(rows))
    return [choice or _as_open(row, kind or "qa") for row, choice in zip(rows, choices, strict=True)]


def _golds(rows: Sequence[Row]) -> list[str]:
    return [row.gold or "" for row in rows]


def _shown(row: Row, style: re.Pattern[str]) -> dict[str, str]:
    options = listed_options(row.question or "", style) or listed_options(row.prompt or "", style)
    return options if len(options) <= 26 else {}


def _first_number(rows: Sequence[Row], options: Sequence[Sequence[str] | None]) -> int | None:
    """0 or 1, if the golds count the options, and only one of those ways fits them all."""
    pairs = [(gold, texts or ()) for gold, texts in zip(_golds(rows), options, strict=True)]
    if 2 * sum(gold in texts for gold, texts in pairs) > len(pairs):
        return None  # they may be the options' texts
    fitting = [
        first
        for first in (0, 1)
        if all(gold in map(str, range(first, first + len(texts))) for gold, texts in pairs)
    ]
    return fitting[0] if len(fitting) == 1 else None


def _numbered(row: Row) -> dict[str, str]:
    known = numbered_in(row.prompt or "", row.options or ())
    return known or _shown(row, NUMBERED) or _shown(row, NUMBERED_IN_A_LINE)


def _as_open(row: Row, kind: str) -> Row:
    return replace(row, kind=kind, options=None, aliases=row.aliases if kind == "qa" else None)


def _as_choice(row: Row, shown: dict[str, str], is_lettered: bool) -> Row | None:
    """The row as multiple choice, if its gold names an option. `is_lettered` says that every gold does."""
    gold = _letter_of(row.gold, shown)
    if gold is None and is_lettered:
        gold, shown = letter_in(row.gold), {}
    if gold is None:
        return None
    # Equal texts count as one choice, so texts that were not read whole must not pass for options.
    texts = list(shown.values())
    is_numbered = bool(shown) and "A" not in shown
    options = texts if all(texts) and len(set(texts)) == len(texts) else list(shown) if is_numbered else None
    return replace(
        row,
        kind="mcq",
        gold=gold,
        aliases=None,
        options=row.options if is_lettered and row.options else options or None,
        option_labels=list(shown) if is_numbered else None,
        logged_answer=_letter_of(row.logged_answer, shown)
        or (None if is_numbered else letter_in(row.logged_answer)),
    )


def _letter_of(answer: str | None, shown: dict[str, str]) -> str | None:
    """From an option's label or its text. A small number among lettered options may be an index."""
    text = (answer or "").strip()
    label = letter_in(text) or text.strip("().")
    if label in shown:
        return letter_at(list(shown).index(label))
    may_be_index = text.isdecimal() and len(text) < 3 and int(text) <= len(shown)
    texts = list(shown.values())
    return letter_at(texts.index(text)) if text and text in texts and not may_be_index else None


def _open_kind(task: str, rows: list[Row], by_exact_match: bool, *, has_options: bool) -> str:
    """Of answers that are not given by an option's label."""
    golds = _golds(rows)
    if kind_of(task, golds, has_options=False) == "math":
        if has_options or any(row.options for row in rows):
            raise UngradableError("its golds are numbers, which may count the options from 0 or from 1")
        return "qa" if set(golds) == {"0", "1"} else "math"
    is_answer = _golds_are_answers(rows)
    if is_answer is None:
        are_labels = 1 < len(set(golds)) <= min(_MOST_LABELS, len(golds) / 2)
        is_answer = (by_exact_match or are_labels) and not is_math_task(task)
    if not is_answer:
        raise UngradableError("its golds are not letters, math or short answers to compare a response with")
    return "qa"


def _golds_are_answers(rows: list[Row]) -> bool | None:
    """False where they are tests, references for a judge, or aliases run together. None if no row tells."""
    right = [row for row in rows if row.logged_correct]
    return 2 * sum(map(_holds_gold, right)) > len(right) if right else None


def _holds_gold(row: Row) -> bool:
    said = _bare(row.response or "")
    return any(_bare(gold) in said for gold in (row.gold, *(row.aliases or ())) if gold)


def _bare(text: str) -> str:
    return _NOT_COMPARED.sub("", text.casefold())
