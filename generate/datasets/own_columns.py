"""Which of a user's columns holds what."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...common.cells import option_columns
from ...common.errors import InputError
from ...common.tables import as_list, column_key
from .benchmark import Row, slug

# Each field, and the columns that it is looked for in, in this order.
NAMES = {
    "question": ("question", "question_text", "problem", "prompt", "query", "stem", "input",
                 "text", "message", "sentence", "utterance"),
    "options": ("options", "choices"),
    "answer_letter": ("answer_letter",),
    "answer": ("answer", "gold", "correct_answer", "correct_option", "answer_key", "answerkey", "answers",
               "correct", "target", "label", "solution"),
    "answer_text": ("answer_text",),
    "answer_index": ("answer_index", "answer_idx"),
    "id": ("id", "item", "item_id", "question_id", "qid"),
    "category": ("category", "subject", "topic"),
    "passage": ("passage", "context"),
    "cluster": ("cluster",),
    "kind": ("kind",),
    "language": ("language", "lang"),
}  # fmt: skip
# Where questions and answers are looked for if none of the above holds them.
_OTHER_QUESTIONS = ("customer_message", "user_message", "ticket_text", "user_input", "user_query", "review")
_OTHER_ANSWERS = ("right_answer", "right", "correctanswer", "best_answer", "expected_answer", "expected",
                  "true_answer", "ground_truth", "expected_output", "true_label", "gold_label",
                  "correct_label", "expected_label", "intent", "class", "sentiment")  # fmt: skip
# Fields that may have a list in one column, or a column for each text: paraphrase_1, paraphrase_2...
FAMILIES = {
    "wrong": r"(incorrect|wrong|distractor|foil|decoy)(_?(answer|option|choice))?s?"
    r"|false_?(answer|option|choice)s?",
    "paraphrases": r"(paraphrase|rewording|rephrasing|wording)s?",
    "aliases": r"alias(es)?|also_accept(ed)?|accept(ed|able)_answers",
}
_MOST_NAMED = 8
_ANSWER_FIELDS = ("answer_letter", "answer", "answer_text", "answer_index")
_SYNONYMS = {"gold": "answer", "item": "id", "label": "answer", "paraphrase": "paraphrases"}


@dataclass(frozen=True)
class Layout:
    fields: dict[str, str]  # field -> column; "answer" is there whichever field gave it
    answer_field: str  # says how answers are written, unless it is plain "answer"
    option_columns: tuple[str, ...]  # one option each; empty where there is a list or nothing
    families: dict[str, tuple[str, ...]]  # the columns of each of FAMILIES
    others: tuple[str, ...]  # columns that are not read

    def optional(self, row: Row, field: str) -> str | None:
        return row.optional(self.fields[field]) if field in self.fields else None

    def stripped(self, row: Row, field: str) -> str:
        return (self.optional(row, field) or "").strip()

    def required(self, row: Row, field: str) -> str:
        column = self.fields[field]
        if not (text := self.stripped(row, field)):
            raise row.error(f"the column {column!r} is blank. Fill it in, or remove the row.")
        if isinstance(row.record[column], dict):
            raise row.error(f"the column {column!r} holds an object. Put the {field} there as text.")
        return text

    def unread_hint(self) -> str:
        """Empty if every column is read."""
        if not self.others:
            return ""
        named = ", ".join(self.others[:_MOST_NAMED]) + (", ..." if self.others[_MOST_NAMED:] else "")
        return (
            f"Not read: the {'columns' if self.others[1:] else 'column'} {named}. To read any, give "
            "--map FIELD=COLUMN or FIELD=FIRST,SECOND, where FIELD is paraphrases, wrong, options, aliases, "
            f"passage, category, kind or id. {self.answer_hint()}"
        ).rstrip()

    def answer_hint(self) -> str:
        """Empty unless a column that is not read is named as answers are."""
        rival = next((name for name in (*NAMES["answer"], *_OTHER_ANSWERS) if name in self.others), None)
        if rival in (None, "solution"):
            return ""
        return (
            f"If the right answers are in {rival}, not in {self.fields['answer']}, give --map answer={rival}."
        )

    def texts(self, row: Row, family: str, separators: str = "") -> list[str]:
        """What a family's columns hold. A lone column may hold a list, but not one parted by `separators`."""
        columns, texts = self.families[family], []
        for column in columns:
            if (cell := row.optional(column)) is None:
                continue
            # Under distractor_1, [0, 1] is an interval.
            is_for_lists = column.endswith("s") or isinstance(row.record[column], list)
            listed = as_list(row.record[column]) if is_for_lists or re.match(r"""\s*\[['"]""", cell) else None
            if listed is None and column.endswith("s") and set(cell.strip()) & set(separators):
                raise row.error(
                    f"the column {column!r} may hold several texts here. Write them as a list, "
                    '["one", "another"], or give each a column of its own.'
                )
            texts += [cell] if listed is None else listed
        return [text.strip() for text in texts if text.strip()]


def checked_map(columns: Mapping[str, str]) -> dict[str, str]:
    mapped = {_SYNONYMS.get(column_key(field), column_key(field)): name for field, name in columns.items()}
    if unknown := [field for field in mapped if field not in (*NAMES, *FAMILIES)]:
        raise InputError(
            f"--map {unknown[0]}=...: questions have no such field. Use {', '.join([*NAMES, *FAMILIES])}."
        )
    return mapped


def known_columns(mapped: Mapping[str, str]) -> set[str]:
    given = {part for name in mapped.values() for part in (name, *name.split(","))}
    return given.union(*NAMES.values(), _OTHER_QUESTIONS, _OTHER_ANSWERS, FAMILIES)


def find_layout(rows: Sequence[Row], mapped: Mapping[str, str], source: str) -> Layout:
    present = dict.fromkeys(key for row in rows for key in row.record)

    def refuse(problem: str, field: str) -> InputError:
        return InputError(
            f"{source}: {problem} among the columns {', '.join(present)}. Name it with --map {field}=COLUMN."
        )

    fields: dict[str, str] = {}
    several: dict[str, list[str]] = {}
    for field, name in mapped.items():
        is_several = field in ("options", *FAMILIES) and column_key(name) not in present and "," in name
        keys = [column_key(part) for part in (name.split(",") if is_several else [name])]
        if absent := [key for key in keys if key not in present]:
            raise refuse(f"there is no {absent[0]!r}", field)
        if is_several or field in FAMILIES:
            several[field] = keys
        else:
            fields[field] = keys[0]
    taken = {*fields.values(), *(key for keys in several.values() for key in keys)}
    free = [key for key in present if key not in taken]
    filled = [key for key in free if any(row.optional(key) for row in rows)]
    for field, names in NAMES.items():
        if field not in mapped and (found := next((name for name in names if name in filled), None)):
            fields[field] = found
    for field, ways, names in (
        ("question", ("question",), _OTHER_QUESTIONS),
        ("answer", _ANSWER_FIELDS, _OTHER_ANSWERS),
    ):
        if not fields.keys() & ways and (found := next((name for name in names if name in filled), None)):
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
    listed = several.get("options", [])
    if not listed and "options" not in fields and "wrong" not in mapped:
        listed = option_columns(dict.fromkeys(free))
    families = {field: tuple(several.get(field) or _family(field, filled)) for field in FAMILIES}
    read = {*fields.values(), *listed, *(key for keys in families.values() for key in keys)}
    others = tuple(key for key in filled if key not in read)
    return Layout(fields, answer_fields[0], tuple(listed), families, others)


def map_flag(field: str, columns: Sequence[str]) -> str:
    return "--map " + shlex.quote(f"{field}={','.join(columns)}")


def _family(field: str, keys: Sequence[str]) -> list[str]:
    """In the order of their numbers."""
    pattern = re.compile(
        rf"(?:\d(?:st|nd|rd|th)_)?(?:{FAMILIES[field]})(?:_?(?P<number>\d{{1,4}})|_[a-z])?(?:_optional)?"
    )
    matches = {key: match for key in keys if (match := pattern.fullmatch(slug(key)))}
    return sorted(matches, key=lambda key: (int(matches[key]["number"] or 0), key))
