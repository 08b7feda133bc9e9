"""Which option each of a user's answers means.

`B` may be a letter or an option's text, and `2` a text, the second option or the third. The file as a
whole decides: a way of reading counts if it fits every row. Where two fit and disagree, the user is asked.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ...common.errors import InputError
from ...common.labels import LETTERS, option_letter, split_label
from ...common.tables import as_list
from .benchmark import Row


@dataclass(frozen=True, slots=True)
class Answered:
    row: Row
    answer: str
    options: list[str]
    labels: Sequence[str] = ()  # the file's own, where it lists them beside the options


Reading = Callable[[Answered], int | None]


def gold_letters(
    rows: Sequence[Answered], *, field: str, column: str, base: int | None, layout_base: int | None, hint: str
) -> tuple[list[str], list[str]]:
    """Each row's letter, and warnings. `base` is the user's word, `layout_base` the header's.

    `hint` is for a file in which hardly an answer names an option.
    """
    readings = _readings(rows, field, base, layout_base)
    places = {way: [read(row) for row in rows] for way, read in readings.items()}
    fitting = {way: found for way, found in places.items() if None not in found}
    counted = [way for way in fitting if way.startswith("counted")]
    if base is not None and counted:
        return _letters(fitting[counted[0]]), []
    if not fitting:
        return _letters(_row_by_row(rows, places, column, hint)), []
    # Numbers that are nearly all an option's text may be texts with a slip among them.
    texts = places.get("as its text", [])
    if counted and sum(place is not None for place in texts) > len(rows) / 2:
        fitting["as its text"] = texts
    for index, row in enumerate(rows):
        _insist_on_one(row, {way: found[index] for way, found in fitting.items()}, column)
    way, found = next(iter(fitting.items()))
    note = f"Answers are read as positions {way}, the one way that fits every row. --answer-base confirms it."
    return _letters(found), [note] if way in counted and way != f"counted from {layout_base}" else []


def _readings(
    rows: Sequence[Answered], field: str, base: int | None, layout_base: int | None
) -> dict[str, Reading]:
    if all(row.answer in row.labels for row in rows) and field == "answer":
        return {"as a label": lambda row: row.labels.index(row.answer)}
    if base is None and layout_base is not None and all(_position(r, layout_base) is not None for r in rows):
        base = layout_base
    letter: dict[str, Reading] = {"as a letter": _letter}
    text: dict[str, Reading] = {"as its text": _text}
    counted: dict[str, Reading] = {
        f"counted from {start}": partial(_position, base=start) for start in (0, 1) if base in (None, start)
    }
    only = {"answer_letter": letter, "answer_text": text, "answer_index": letter | counted}
    return only.get(field, letter | text | counted)


def _row_by_row(
    rows: Sequence[Answered], places: dict[str, list[int | None]], column: str, hint: str
) -> list[int | None]:
    """For a file that mixes ways, or has a mistake. The mistake is reported first."""
    hint *= all(found.count(None) > len(rows) / 2 for found in places.values())
    if all(integer(row.answer) is not None for row in rows):
        way = min(places, key=lambda way: places[way].count(None))
        row = rows[places[way].index(None)]
        raise row.row.error(
            f"the answer {row.answer!r} is none of the {len(row.options)} options when read {way}, "
            "and no way fits more rows. Mend it, and give --answer-base 0 or 1 if answers are positions."
            + hint
        )
    by_row = [{way: found[index] for way, found in places.items()} for index in range(len(rows))]
    for row, found in zip(rows, by_row, strict=True):
        if set(found.values()) == {None}:
            refuse_several(row)
            raise row.row.error(
                f"the answer {row.answer[:60]!r} is neither a letter from A to "
                f"{LETTERS[len(row.options) - 1]} nor an option's text. Mend it.{hint}"
            )
    is_base_known = not {"counted from 0", "counted from 1"} <= places.keys()
    for row, found in zip(rows, by_row, strict=True):
        _insist_on_one(row, found, column)
        if not is_base_known and all(way.startswith("counted") for way in found if found[way] is not None):
            raise row.row.error(
                f"the answer {row.answer!r} is a number, unlike others. "
                "Write its letter, or give --answer-base 0 or 1."
            )
    return [next(place for place in found.values() if place is not None) for found in by_row]


def refuse_several(row: Answered) -> None:
    """For an answer that is no one option: `A, C`, `AC`, `1;3` or `Rome and Oslo`."""
    parts = as_list(row.answer) or re.split(r"\s*(?:[,;|/&+\n]|\b(?:and|or)\b)\s*", row.answer)
    if re.fullmatch(r"[A-Z]( ?[A-Z])+", row.answer):
        parts = list(row.answer.replace(" ", ""))
    each = [replace(row, answer=part.strip()) for part in dict.fromkeys(parts) if part.strip()]
    readings = (_letter, _text, partial(_position, base=0), partial(_position, base=1))
    if len(each) > 1 and any(all(read(one) is not None for one in each) for read in readings):
        raise several_right(row.row, f"the answer {row.answer[:60]!r} lists {len(each)} options")


def several_right(row: Row, sign: str) -> InputError:
    return row.error(
        f"{sign}, and questions with several right options are not supported. "
        "Keep one, or ask a yes-or-no question about each."
    )


def _insist_on_one(row: Answered, places: dict[str, int | None], column: str) -> None:
    found = {way: place for way, place in places.items() if place is not None}
    if len({row.options[place] for place in found.values()}) < 2:
        return
    meanings = " or ".join(f"option {LETTERS[place]} ({way})" for way, place in found.items())
    remedies = {
        "counted": "--answer-base 0 if the first option is 0, or --answer-base 1 if it is 1",
        "as a letter": f"--map answer_letter={column} if answers are letters",
        "as its text": f"--map answer_text={column} if answers are the options' texts",
    }
    remedy = "; ".join(
        text for start, text in remedies.items() if any(way.startswith(start) for way in found)
    )
    raise row.row.error(f"the answer {row.answer!r} could be {meanings}. Give {remedy}.")


def _letter(row: Answered) -> int | None:
    """`B`, `Option B`, or `B. Madrid` where B is Madrid."""
    letter = option_letter(re.sub(r"(?i)^(option|choice)[ _]", "", row.answer))
    label, text = (letter, None) if letter else split_label(row.answer)
    if label is None or (place := LETTERS.index(label)) >= len(row.options):
        return None
    return place if text is None or plain(text) == plain(row.options[place]) else None


def _text(row: Answered) -> int | None:
    """The option that is the answer exactly, or else the only one that is but for case and spacing."""
    for form in (str.strip, plain):
        same = [place for place, option in enumerate(row.options) if form(option) == form(row.answer)]
        if len({row.options[place].strip() for place in same}) == 1:
            return same[0]
    return None


def _position(row: Answered, base: int) -> int | None:
    number = integer(row.answer)
    return number - base if number is not None and 0 <= number - base < len(row.options) else None


def integer(text: str) -> int | None:
    match = re.fullmatch(r"([0-9]{1,9})(\.0+)?", text)
    return int(match[1]) if match else None


def plain(text: str) -> str:
    return " ".join(text.casefold().split())


def loosely(text: str) -> str:
    """Also without what typing or saving adds: full-width letters, split accents and a last full stop."""
    return plain(unicodedata.normalize("NFKC", text)).removesuffix(".")


def _letters(places: Sequence[int | None]) -> list[str]:
    return [LETTERS[place] for place in places if place is not None]
