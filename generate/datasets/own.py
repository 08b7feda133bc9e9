"""A user's own questions. A source that mixes kinds, or holds translations, gives a dataset for each."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Literal

from ...archive.encoding import cluster_of
from ...common.errors import InputError
from ...common.spreadsheets import DECIMAL_COMMA, ERROR_CELL
from ...common.tables import as_list
from ...common.text import counted
from .benchmark import Row, slug, with_passage
from .escapes import lost_backslash, refuse_lost_backslashes
from .golds import shuffled
from .items import KINDS, Dataset, Item, Kind, part_name
from .overview import faults
from .own_columns import Layout, find_layout
from .own_entries import Entry, find_entries
from .own_open import choices_hint, math_answer, open_kinds, short_answers
from .own_options import (
    Answers,
    from_labels,
    from_options,
    from_wrong_answers,
    lists_options,
    refuse_second_answers,
)
from .sheets import Sheet

# How a row gives its answer. The first three are multiple choice.
Form = Literal["options", "wrong", "labels", "math", "qa"]
_KIND_NAMES: dict[Kind, tuple[str, ...]] = {
    "mcq": ("mcq", "mc", "multiple_choice", "single_choice", "true_false", "yes_no"),
    "math": ("math", "maths", "numeric", "numerical", "number"),
    "qa": ("qa", "short_answer", "free_text"),
}
_DOUBTFUL_ANSWERS = (
    (ERROR_CELL, ("math", "qa", "wrong"), "looks like a spreadsheet's error, but is taken as the answer."),
    (DECIMAL_COMMA, ("math",), "is read as two numbers. Write a decimal with a point."),
)


@dataclass(frozen=True)
class Reading:
    """What the flags say of own questions."""

    kind: Kind | None = None
    answer_base: int | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    choices: tuple[str, ...] = ()


def load_own(name: str, sheet: Sheet, reading: Reading) -> list[Dataset]:
    """The first dataset carries the warnings."""
    if not sheet.rows:
        raise InputError(f"{sheet.place}: it holds no questions. Give a header, then one question a row.")
    layout = find_layout(sheet.rows, reading.columns, sheet.place)
    sheet, reading = _with_class_names(sheet, layout, reading)
    warnings = [*sheet.warnings, *_lost_backslashes(sheet.rows, layout)]
    entries, notes = find_entries(sheet.rows, layout)
    forms = _forms([entry.row for entry in entries], layout, reading, sheet.place, notes)
    answers: dict[int, Answers] = {}
    for form in dict.fromkeys(forms):
        places = [place for place, each in enumerate(forms) if each == form]
        rows = [entries[place].row for place in places]
        answers.update(zip(places, _answers(form, rows, layout, reading, notes), strict=True))
        notes += _unused(form, rows, layout)

    groups: dict[tuple[str, Kind], list[int]] = {}
    for place, (entry, form) in enumerate(zip(entries, forms, strict=True)):
        groups.setdefault((entry.language, _kind(form)), []).append(place)
    datasets = []
    for (language, kind), places in groups.items():
        part = part_name(name, language) if language else name
        part = part_name(part, kind) if any(other != kind for _, other in groups) else part
        items = tuple(_item(part, kind, entries[place], answers[place], layout) for place in places)
        used = {forms[place] for place in places}
        read_with = {"choices": list(reading.choices)} if "labels" in used else {}
        written = {e.id: e.written_id for e in map(entries.__getitem__, places) if e.id != e.written_id}
        dataset = Dataset(part, kind, items, sheet.source, read_with=read_with, written_ids=written)
        dataset = replace(dataset, by_place="id" not in layout.fields)
        datasets.append(shuffled(dataset, {entries[place].id for place in places if forms[place] == "wrong"}))
    for_lists = [column for column in layout.families["paraphrases"] if column.endswith("s")]
    notes += [*_run_together(sheet.rows, for_lists, ";", "wording"), layout.unread_hint()]
    warnings += [f"{sheet.place}: {note}" for note in notes if note]
    warnings += [f"{dataset.name}: {fault}" for dataset in datasets for fault in faults(dataset)]
    return [replace(datasets[0], warnings=tuple(warnings)), *datasets[1:]]


def _with_class_names(sheet: Sheet, layout: Layout, reading: Reading) -> tuple[Sheet, Reading]:
    """A hub dataset stores its labels as numbers from 0, and their names beside them."""
    column = layout.fields["answer"]
    if not (names := sheet.class_names.get(column)):
        return sheet, reading
    if lists_options(sheet.rows[0], layout):
        return sheet, replace(reading, answer_base=0)
    if all(len(name) == 1 for name in names):  # they point to options in columns that are yet to be named
        return sheet, reading
    if all(row.record.get(column) == -1 for row in sheet.rows):
        raise InputError(
            f"{sheet.place}: the labels of this split are secret. Name another, such as validation."
        )
    named = dict(enumerate(names))
    rows = [replace(row, record={**row.record, column: named.get(row.record[column])}) for row in sheet.rows]
    is_open = reading.kind in ("math", "qa") or len(names) > 26
    return replace(sheet, rows=rows), replace(
        reading, choices=reading.choices or (() if is_open else (*names,))
    )


def _lost_backslashes(rows: Sequence[Row], layout: Layout) -> list[str]:
    """An answer could never be matched, and is refused. Published questions have such slips too."""
    columns = (*layout.fields.values(), *layout.option_columns, *layout.families["wrong"])
    faults = []
    for row in rows:
        refuse_lost_backslashes(row.record.get(layout.fields["answer"]), row.place)
        if fault := lost_backslash([row.record.get(column) for column in columns]):
            faults.append(f"{row.place}: {fault}")
    return [f"{faults[0]} This affects {counted(len(faults), 'question')}."] if faults else []


def _kind(form: Form) -> Kind:
    return form if form in ("math", "qa") else "mcq"


def _forms(
    rows: Sequence[Row], layout: Layout, reading: Reading, source: str, notes: list[str]
) -> list[Form]:
    kinds = [reading.kind or stated for stated in _stated_kinds(rows, layout)]
    has_options = [lists_options(row, layout) for row in rows]
    despite = [
        row for row, kind, has in zip(rows, kinds, has_options, strict=True) if has and kind in KINDS[1:]
    ]
    if despite and layout.option_columns[:1] == ("a",) and not _are_answerable(despite, layout, reading):
        # In open questions, columns named a and b hold something else.
        has_options = [has and kind not in KINDS[1:] for kind, has in zip(kinds, has_options, strict=True)]
    elif despite:
        asked = f"--kind {reading.kind}" if reading.kind else "their kind"
        notes.append(f"The questions that have options are multiple choice despite {asked}.")

    def form(row: Row, kind: Kind | None, has: bool) -> Form | None:
        if has:
            return "options"
        if kind in ("math", "qa"):
            return kind
        if any(map(row.optional, layout.families["wrong"])):
            return "wrong"
        if reading.choices:
            return "labels"
        return "options" if kind else None

    found = [form(*each) for each in zip(rows, kinds, has_options, strict=True)]
    inferred: list[Kind] = []
    if unknown := [row for row, each in zip(rows, found, strict=True) if each is None]:
        is_mixed = len(unknown) < len(rows)
        inferred = open_kinds(unknown, layout, source, beside_options=is_mixed)
        which = f"Some questions, first at {unknown[0].place}," if is_mixed else "The questions"
        read_as = inferred[0] if len({*inferred}) == 1 else "math if the answer is a number, or else as qa"
        hint = choices_hint(unknown, layout)
        notes.append(f"{which} have no options, and are read as --kind {read_as}. {hint}".rstrip())
    open_forms: Iterator[Form] = ("math" if kind == "math" else "qa" for kind in inferred)
    return [each or next(open_forms) for each in found]


def _stated_kinds(rows: Sequence[Row], layout: Layout) -> list[Kind | None]:
    """A column named kind in which no row names one is about something else."""
    known = {name: kind for kind, names in _KIND_NAMES.items() for name in names}
    stated = [slug(layout.stripped(row, "kind")) for row in rows]
    if not {*KINDS} & {*stated} and not {*stated} <= {*known, ""}:
        return [None] * len(rows)
    for row, text in zip(rows, stated, strict=True):
        if text and text not in known:
            raise row.error(f"the kind {text[:40]!r} is not mcq, math or qa. Mend it, or leave it blank.")
    return [known.get(text) for text in stated]


def _are_answerable(rows: Sequence[Row], layout: Layout, reading: Reading) -> bool:
    try:
        from_options(rows, layout, reading.answer_base)
    except InputError:
        return False
    return True


def _answers(
    form: Form, rows: Sequence[Row], layout: Layout, reading: Reading, notes: list[str]
) -> list[Answers]:
    if _kind(form) == "mcq":
        refuse_second_answers(rows, layout)
    if read := {"wrong": from_wrong_answers, "math": math_answer, "qa": short_answers}.get(form):
        return [read(row, layout) for row in rows]
    if form == "labels":
        answers, found = from_labels(rows, layout, reading.choices, reading.answer_base)
    else:
        answers, found = from_options(rows, layout, reading.answer_base)
    notes += found
    return answers


def _unused(form: Form, rows: Sequence[Row], layout: Layout) -> Iterator[str]:
    """Warnings of cells that do not count as their author would expect."""
    aliased = [row for row in rows if layout.texts(row, "aliases")]
    if aliased and form != "qa":
        reason = (
            "Math is graded by value; --kind qa" if form == "math" else "One option is right; only kind qa"
        )
        yield (
            f"The aliases of {counted(len(aliased), 'question')}, first at {aliased[0].place}, are not used. "
            f"{reason} accepts any of several texts."
        )
    elif form == "qa":
        yield from _run_together(rows, layout.families["aliases"], r"[;|\n]|,(?!\d)", "alias")
        yield from _run_together(rows, [layout.fields["answer"]], r"[;|\n]", "answer")
    for pattern, forms, problem in _DOUBTFUL_ANSWERS:
        if form in forms and (found := [r for r in rows if pattern.fullmatch(layout.stripped(r, "answer"))]):
            answer = layout.stripped(found[0], "answer")
            yield f"At {found[0].place}, {answer!r} {problem} This affects {counted(len(found), 'question')}."
    if form != "wrong" and any(row.optional(*layout.families["wrong"]) for row in rows):
        yield f"Not read: the wrong answers in {', '.join(layout.families['wrong'])}."
    if form == "options" and layout.fields["answer"] in layout.option_columns:
        yield (
            "The answer's column is one of the options, so every right option is in the same slot. "
            "Name only the others, with --map wrong=FIRST,SECOND, and they are shuffled."
        )


def _run_together(rows: Sequence[Row], columns: Sequence[str], separator: str, what: str) -> Iterator[str]:
    """A warning of the first cell that looks like several texts, yet is no list."""
    for row, column in product(rows, columns):
        cell = row.record.get(column)
        if isinstance(cell, str) and re.search(separator, cell.strip()) and as_list(cell) is None:
            yield (
                f"At {row.place}, {cell.strip()[:60]!r} is read as one {what}. "
                'Write several as a list, ["one", "another"].'
            )
            return


def _item(name: str, kind: Kind, entry: Entry, answers: Answers, layout: Layout) -> Item:
    passage = layout.stripped(entry.row, "passage")
    question, *others = (with_passage(passage, wording) for wording in entry.wordings)
    cluster = layout.stripped(entry.row, "cluster") or cluster_of(passage)
    return Item(name, entry.id, kind, question, *answers, entry.category, cluster, tuple(others))
