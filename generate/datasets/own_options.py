"""A user's multiple choice: options that are listed, wrong answers beside the right one, or labels."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...common.errors import InputError
from ...common.labels import LETTERS, split_label, strip_labels
from ...common.tables import as_list, option_cells
from .benchmark import Row, slug
from .own_answers import Answered, gold_letters, integer, loosely, refuse_several, several_right
from .own_columns import Layout, map_flag

_YES, _NO = ("yes", "true", "y", "t", "1", "1.0"), ("no", "false", "n", "f", "0", "0.0")
_SECOND_ANSWER = re.compile(r"((correct|right)(_answer|_option)?|answer|gold)_?(2|b)")


class Answers(NamedTuple):
    gold: str
    options: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()


def lists_options(row: Row, layout: Layout) -> bool:
    return bool(_option_cells(row, layout)) or layout.optional(row, "options") not in (None, "[]")


def refuse_second_answers(rows: Sequence[Row], layout: Layout) -> None:
    for column in (key for key in layout.others if _SECOND_ANSWER.fullmatch(slug(key))):
        for row in rows:
            if row.optional(column):
                raise several_right(row, f"the column {column!r} gives a second answer")


def from_options(rows: Sequence[Row], layout: Layout, base: int | None) -> tuple[list[Answers], list[str]]:
    answered = [_answered(row, layout) for row in rows]
    first = "".join(filter(str.isdigit, "".join(layout.option_columns[:1])))
    as_wrong = map_flag("wrong", layout.option_columns or [layout.fields.get("options", "")])
    golds, notes = gold_letters(
        answered,
        field=layout.answer_field,
        column=layout.fields["answer"],
        base=base,
        layout_base=int(first) if first in ("0", "1") else None,
        hint=f" If the options are the wrong answers alone, give {as_wrong}. {layout.answer_hint()}".rstrip(),
    )
    return [Answers(gold, tuple(row.options)) for gold, row in zip(golds, answered, strict=True)], notes


def from_wrong_answers(row: Row, layout: Layout) -> Answers:
    """The right answer comes first, so the options must be shuffled."""
    right, written = layout.required(row, "answer"), row.record[layout.fields["answer"]]
    is_list = isinstance(written, list) or re.match(r"""\[\s*['"]""", right)
    if is_list and (listed := as_list(written)):
        if len(listed) > 1:
            raise several_right(row, f"the answer lists {len(listed)} options")
        right = listed[0].strip()
    wrong = layout.texts(row, "wrong", ",;|\n")
    if not 1 <= len(wrong) < len(LETTERS):
        raise row.error(f"a question needs 1 to {len(LETTERS) - 1} wrong answers, and found {len(wrong)}.")
    if right in wrong:
        raise row.error(f"the right answer {right[:60]!r} is also among the wrong ones. Remove it there.")
    return Answers("A", (right, *wrong))


def checked_choices(choices: str | Sequence[str]) -> tuple[str, ...]:
    labels = tuple(filter(None, map(str.strip, choices.split(",") if isinstance(choices, str) else choices)))
    if choices and not 2 <= len({*map(loosely, labels)}) == len(labels) <= len(LETTERS):
        raise InputError(f"--choices takes 2 to {len(LETTERS)} different labels, such as --choices yes,no.")
    return labels


def is_yes_or_no(label: str) -> bool:
    return loosely(label) in (*_YES, *_NO)


def from_labels(
    rows: Sequence[Row], layout: Layout, choices: tuple[str, ...], base: int | None
) -> tuple[list[Answers], list[str]]:
    """Numbers need --answer-base, since 1 means positive as often as it means the first or the second."""
    names = [loosely(choice) for choice in choices]
    places = {name: place for place, name in enumerate(names)}
    cells, notes = [layout.required(row, "answer") for row in rows], []
    if base is None and {*names} in ({"yes", "no"}, {"true", "false"}):
        yes = int(names[1] in _YES)
        places = dict.fromkeys(_YES, yes) | dict.fromkeys(_NO, 1 - yes)
    elif base is not None and not all(loosely(cell).removesuffix(".0") in places for cell in cells):
        places |= {str(place + base): place for place in range(len(names))}
        meanings = ", ".join(f"{number} is {choice}" for number, choice in enumerate(choices, base))
        notes = [f"Numbers are read as labels: {meanings}."] * any(integer(c) is not None for c in cells)
    found = []
    for row, label in zip(rows, cells, strict=True):
        only = listed[0] if len(listed := as_list(label) or []) == 1 else label
        number = integer(only)
        place = places.get(loosely(only), places.get(str(number)) if number is not None else None)
        if place is None:
            refuse_several(Answered(row, label, list(choices)))
            remedy = f"Mend it, or add it there. {layout.answer_hint()}".rstrip()
            if number is not None and base is None:
                remedy = (
                    "If labels are numbers, list --choices in their order, and give --answer-base 0 or 1."
                )
            raise row.error(f"the label {label[:60]!r} is not one of --choices {','.join(choices)}. {remedy}")
        found.append(Answers(LETTERS[place], choices))
    return found, notes


def _option_cells(row: Row, layout: Layout) -> list[str] | None:
    if "options" in layout.fields:
        return option_cells({"options": row.record.get(layout.fields["options"])})
    return option_cells({"options": [row.record.get(column) for column in layout.option_columns]})


def _answered(row: Row, layout: Layout) -> Answered:
    cells = [cell.strip() for cell in _option_cells(row, layout) or ()]
    is_boolean = loosely(layout.stripped(row, "answer")) in ("yes", "no", "true", "false")
    if not 2 <= len(cells) <= len(LETTERS):
        raise row.error(
            f"a question needs 2 to {len(LETTERS)} options, and found {len(cells)}. Give them in columns "
            'A, B, C and so on, or in an options column as a list such as ["Rome", "Paris"].'
            + " For true-or-false questions, give --choices true,false."
            * (not cells and is_boolean)
        )
    if "" in cells:
        raise row.error(f"option {LETTERS[cells.index('')]} is blank, and a later one is not. Fill it in.")
    options = strip_labels(cells)
    labels = _own_labels(row, layout, cells)
    answer = layout.required(row, "answer")
    if answer not in cells and answer not in options and (answers := as_list(answer)) is not None:
        if len(answers) > 1:
            raise several_right(row, f"the answer lists {len(answers)} options")
        if not answers:
            raise row.error("the answer lists no option. Give the one that is right.")
        answer = answers[0].strip()
    return Answered(row, answer, options, labels)


def _own_labels(row: Row, layout: Layout, cells: list[str]) -> list[str]:
    """Labels listed beside the options. Letters out of order would give an answer two meanings."""
    listed = row.record.get(layout.fields.get("options", ""))
    if isinstance(listed, list) and isinstance(listed[0], dict):
        listed = {"label": [option.get("label") for option in listed]}
    labels = (as_list(listed.get("label")) if isinstance(listed, dict) else None) or []
    usual = list(LETTERS[: len(cells)])
    for letters in (labels, [split_label(cell)[0] or "" for cell in cells]):
        if sorted(letters) == usual != letters:
            raise row.error(f"the options are labelled {', '.join(letters)}. List them in order.")
    return labels[: len(cells)]
