"""Which of a user's columns holds what."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...common.cells import option_columns
from ...common.errors import InputError
from ...common.tables import column_key
from .benchmark import Row

# Each field, and the columns that it is looked for in, in this order.
NAMES = {
    "question": ("question", "question_text", "problem", "prompt", "query", "stem", "input"),
    "options": ("options", "choices"),
    "answer_letter": ("answer_letter",),
    "answer": ("answer", "gold", "correct_answer", "correct_option", "answer_key", "answerkey", "answers",
               "correct", "target", "label", "solution"),
    "answer_text": ("answer_text",),
    "answer_index": ("answer_index", "answer_idx"),
    "aliases": ("aliases",),
    "id": ("id", "item", "item_id", "question_id", "qid"),
    "category": ("category", "subject", "topic"),
    "passage": ("passage", "context"),
    "cluster": ("cluster",),
    "kind": ("kind",),
}  # fmt: skip
_ANSWER_FIELDS = ("answer_letter", "answer", "answer_text", "answer_index")
# What plain rows call them.
_SYNONYMS = {"gold": "answer", "item": "id"}


@dataclass(frozen=True)
class Layout:
    fields: dict[str, str]  # field -> column; "answer" is there whichever field gave it
    answer_field: str  # says how answers are written, unless it is plain "answer"
    option_columns: tuple[str, ...]  # one option each; empty where there is a list or nothing
    others: tuple[str, ...]  # columns that are not read

    def optional(self, row: Row, field: str) -> str | None:
        return row.optional(self.fields[field]) if field in self.fields else None


def checked_map(columns: Mapping[str, str]) -> dict[str, str]:
    mapped = {_SYNONYMS.get(column_key(field), column_key(field)): name for field, name in columns.items()}
    if unknown := [field for field in mapped if field not in NAMES]:
        raise InputError(f"--map {unknown[0]}=...: questions have no such field. Use {', '.join(NAMES)}.")
    return mapped


def known_columns(mapped: Mapping[str, str]) -> set[str]:
    given = {part for name in mapped.values() for part in (name, *name.split(","))}
    return given | {name for names in NAMES.values() for name in names}


def find_layout(rows: Sequence[Row], mapped: Mapping[str, str], source: str) -> Layout:
    present = dict.fromkeys(key for row in rows for key in row.record)

    def refuse(problem: str, field: str) -> InputError:
        return InputError(
            f"{source}: {problem} among the columns {', '.join(present)}. Name it with --map {field}=COLUMN."
        )

    fields, listed = {}, []
    for field, name in mapped.items():
        is_several = field == "options" and column_key(name) not in present and "," in name
        for key in map(column_key, name.split(",") if is_several else [name]):
            if key not in present:
                raise refuse(f"there is no {key!r}", field)
            if is_several:
                listed.append(key)
            else:
                fields[field] = key
    free = [key for key in present if key not in (*fields.values(), *listed)]
    filled = [key for key in free if any(row.optional(key) for row in rows)]
    for field, names in NAMES.items():
        if field not in mapped and (found := next((name for name in names if name in filled), None)):
            fields[field] = found

    answer_fields = [field for field in _ANSWER_FIELDS if field in mapped]
    answer_fields += [field for field in _ANSWER_FIELDS if field in fields]
    for field, is_found in (("question", "question" in fields), ("answer", answer_fields)):
        if is_found:
            continue
        if blank := next((name for name in NAMES[field] if name in free), None):
            raise InputError(f"{source}: the column {blank!r} is blank in every row. Fill it in.")
        raise refuse(f"found no {field}s", field)
    fields["answer"] = fields[answer_fields[0]]
    if not listed and "options" not in fields:
        listed = option_columns(dict.fromkeys(free))
    others = tuple(key for key in filled if key not in (*fields.values(), *listed))
    return Layout(fields, answer_fields[0], tuple(listed), others)
