"""Which of a user's rows make one item, under what id, and in which wordings."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from ...common.text import counted
from .benchmark import Row, slug
from .own_answers import plain
from .own_columns import Layout


@dataclass
class Entry:
    row: Row  # the first with its id
    id: str
    written_id: str  # 1.0, where the id is 1
    category: str | None
    language: str  # empty unless the sheet holds translations
    wordings: list[str] = field(default_factory=list)  # the original first


def find_entries(rows: Sequence[Row], layout: Layout) -> tuple[list[Entry], list[str]]:
    """The entries, and warnings. Ids are qualified by category if they restart in each."""
    has_ids = "id" in layout.fields
    if has_ids and (blank := next((row for row in rows if not layout.stripped(row, "id")), None)):
        raise blank.error(
            f"the column {layout.fields['id']!r} is blank. Fill it in, or remove the row. "
            "A further wording of a question repeats its id."
        )
    written = [layout.required(row, "id") if has_ids else str(place) for place, row in enumerate(rows, 1)]
    ids = [_whole(text, row, layout) for text, row in zip(written, rows, strict=True)]
    if len({*ids}) < len({*written}):  # 1 beside 1.0 is another id
        ids = written
    spelled = dict(zip(ids, written, strict=True))
    entries: dict[tuple[str, str, str | None], Entry] = {}
    latest: dict[tuple[str, str], Entry] = {}
    shared = []
    for row, item_id, language in zip(rows, ids, _languages(rows, ids, layout), strict=True):
        category = (layout.optional(row, "category") or "".join(row.origin)).strip() or None
        question = layout.required(row, "question")
        entry = entries.get((language, item_id, category)) if category else latest.get((language, item_id))
        if entry is None:
            entry = entries[language, item_id, category] = Entry(
                row, item_id, spelled[item_id], category, language
            )
        else:
            _check_same_item(entry, row, question, layout)
            shared.append(item_id)
        latest[language, item_id] = entry
        entry.wordings += [question, *layout.texts(row, "paraphrases", "|\n")]
    found = list(entries.values())
    if len(latest) < len(found):
        for entry in found:
            prefix = f"{entry.category}/" if entry.category else ""
            entry.id, entry.written_id = prefix + entry.id, prefix + entry.written_id
    notes = [
        f"Rows that share an id, such as {first!r}, are read as wordings of one question."
        for first in shared[:1]
    ]
    return found, [*notes, *_drop_repeats(found), *_look_alikes(found)]


def _whole(text: str, row: Row, layout: Layout) -> str:
    """pandas writes 1 as 1.0. As in the scorer's tables, that is 1 unless the format says that it is text."""
    is_number = row.is_untyped or isinstance(row.record.get(layout.fields.get("id", "")), float)
    return re.sub(r"^(-?[0-9]+)\.0$", r"\1", text) if is_number else text


def _languages(rows: Sequence[Row], ids: Sequence[str], layout: Layout) -> list[str]:
    """Each row's language, if some question has one id in two languages."""
    languages = [slug(layout.stripped(row, "language")) for row in rows]
    questions = [
        (item_id, layout.stripped(row, "category"), row.origin)
        for item_id, row in zip(ids, rows, strict=True)
    ]
    named = {
        (question, language) for question, language in zip(questions, languages, strict=True) if language
    }
    if all(count == 1 for count in Counter(question for question, _ in named).values()):
        return [""] * len(rows)
    return [slug(layout.required(row, "language")) for row in rows]


def _check_same_item(entry: Entry, row: Row, question: str, layout: Layout) -> None:
    """A further wording may leave the other columns blank, but not contradict them."""
    fields = (layout.fields.get(name) for name in ("answer", "options", "passage", "kind", "cluster"))
    columns = (
        *filter(None, fields),
        *layout.option_columns,
        *layout.families["wrong"],
        *layout.families["aliases"],
    )
    clash = f"the id {entry.id!r} is also at {entry.row.place}"
    for column in columns:
        cell, first = row.optional(column), entry.row.optional(column)
        if cell is not None and plain(cell) != plain(first or ""):
            raise row.error(
                f"{clash}, with another {column!r}. Rename one, or make them agree if they are "
                "wordings of one question."
            )
    if question == entry.wordings[0] and not layout.texts(row, "paraphrases"):
        raise row.error(f"{clash}. Remove or rename one.")


def _drop_repeats(entries: Sequence[Entry]) -> list[str]:
    repeating = []
    for entry in entries:
        if len(distinct := list(dict.fromkeys(entry.wordings))) < len(entry.wordings):
            entry.wordings = distinct
            repeating.append(entry.id)
    return [
        f"A wording is repeated in {counted(len(repeating), 'item')}, such as {first}. "
        "It is asked once, since it would inflate consistency."
        for first in repeating[:1]
    ]


def _look_alikes(entries: Sequence[Entry]) -> list[str]:
    spellings: dict[str, list[str]] = {}
    for category in dict.fromkeys(entry.category for entry in entries if entry.category):
        spellings.setdefault(slug(category), []).append(repr(category))
    return [
        f"The categories {' and '.join(names)} look alike, and are kept apart."
        for names in spellings.values()
        if len(names) > 1
    ]
