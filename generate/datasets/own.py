"""A user's own questions."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...archive.encoding import cluster_of
from ...common.errors import InputError
from ...common.files import data_stem
from ...common.labels import LETTERS, split_label, strip_labels
from ...common.tables import as_list, option_cells, read_records
from ...common.text import counted
from .benchmark import Row, Split, accepted_answers, slug, with_passage
from .benchmarks.maths import after_hashes, boxes
from .escapes import lost_backslash, refuse_lost_backslashes
from .folders import source_name, split_files
from .items import Dataset, Item, Kind
from .own_answers import Answered, gold_letters
from .own_columns import Layout, checked_map, find_layout, known_columns
from .own_kind import open_kind

# Gold, options and aliases.
Answers = tuple[str, tuple[str, ...], tuple[str, ...]]


def load_own(
    name: str,
    path: Path,
    split: Split,
    *,
    answer_base: int | None,
    kind: Kind | None,
    columns: Mapping[str, str],
) -> Dataset:
    if answer_base not in (None, 0, 1):
        raise InputError(f"--answer-base is 0 or 1, not {answer_base}.")
    mapped = checked_map(columns)
    files, warnings = split_files(path, split)
    rows = [
        Row(record, f"{file}, line {line}", (data_stem(file),) if len(files) > 1 else ())
        for file in files
        for line, record in read_records(file, known_columns=known_columns(mapped))
    ]
    if not rows:
        raise InputError(f"{path}: it holds no questions. Give a header, then one question a row.")
    layout = find_layout(rows, mapped, str(path))
    warnings += _lost_backslashes(rows, layout)
    kind, answers, notes = _answers(rows, layout, kind or _stated_kind(rows, layout), answer_base, str(path))
    categories = [(layout.optional(row, "category") or "".join(row.origin)).strip() or None for row in rows]

    items = []
    for row, item_id, category, (gold, options, aliases) in zip(
        rows, _ids(rows, layout, categories), categories, answers, strict=True
    ):
        passage = layout.optional(row, "passage")
        question = with_passage(passage and passage.strip(), _required(row, layout, "question"))
        cluster = (layout.optional(row, "cluster") or "").strip() or cluster_of(passage)
        items.append(Item(name, item_id, kind, question, gold, options, aliases, category, cluster))
    if layout.others:
        notes.append(
            f"Not read: the {'columns' if layout.others[1:] else 'column'} {', '.join(layout.others)}. "
            "If a passage or an option is there, name it with --map."
        )
    warnings += [f"{path}: {note}" for note in (*notes, *_look_alikes(categories))]
    return Dataset(name, kind, tuple(items), source_name(path), tuple(warnings))


def _lost_backslashes(rows: Sequence[Row], layout: Layout) -> list[str]:
    """An answer could never be matched, and is refused. Published questions have such slips too."""
    columns, faults = (*layout.fields.values(), *layout.option_columns), []
    for row in rows:
        refuse_lost_backslashes(row.record.get(layout.fields["answer"]), row.place)
        if fault := lost_backslash([row.record.get(column) for column in columns]):
            faults.append(f"{row.place}: {fault}")
    return [f"{faults[0]} This affects {counted(len(faults), 'question')}."] if faults else []


def _required(row: Row, layout: Layout, field: str) -> str:
    text = layout.optional(row, field)
    if text is None:
        raise row.error(f"the column {layout.fields[field]!r} is blank. Fill it in, or remove the row.")
    if isinstance(row.record[layout.fields[field]], dict):
        raise row.error(
            f"the column {layout.fields[field]!r} holds an object. Put the {field} there as text."
        )
    return text.strip()


def _stated_kind(rows: Sequence[Row], layout: Layout) -> Kind | None:
    stated = {(layout.optional(row, "kind") or "").strip().lower() for row in rows}
    kinds: tuple[Kind, ...] = ("mcq", "math", "qa")
    return next((kind for kind in kinds if stated == {kind}), None)


def _answers(
    rows: Sequence[Row], layout: Layout, kind: Kind | None, base: int | None, source: str
) -> tuple[Kind, list[Answers], list[str]]:
    """The kind, each row's answers, and warnings."""
    listed = layout.fields.get("options")
    has_options = any(
        _option_cells(row, layout) or (listed and row.optional(listed) not in (None, "[]")) for row in rows
    )
    if has_options or kind == "mcq":
        try:
            answers, notes = _choices(rows, layout, base)
        except InputError:
            if kind in (None, "mcq") or layout.option_columns[:1] != ("a",):
                raise
            # In open questions, columns named a and b hold something else.
        else:
            ignored = f"The questions have options, so they are multiple choice despite --kind {kind}."
            return "mcq", answers, notes if kind in (None, "mcq") else [*notes, ignored]
    notes = []
    if kind is None:
        kind = open_kind(rows, layout, source)
        notes.append(f"The questions have no options, and are read as --kind {kind}.")
    if kind == "math":
        return kind, [(_math_gold(row, layout), (), ()) for row in rows], notes
    return kind, [_short_answers(row, layout) for row in rows], notes


def _choices(rows: Sequence[Row], layout: Layout, base: int | None) -> tuple[list[Answers], list[str]]:
    answered = [_answered(row, layout) for row in rows]
    first = "".join(filter(str.isdigit, "".join(layout.option_columns[:1])))
    golds, notes = gold_letters(
        answered,
        field=layout.answer_field,
        column=layout.fields["answer"],
        base=base,
        layout_base=int(first) if first in ("0", "1") else None,
    )
    return [(gold, tuple(row.options), ()) for gold, row in zip(golds, answered, strict=True)], notes


def _option_cells(row: Row, layout: Layout) -> list[str] | None:
    if "options" in layout.fields:
        return option_cells({"options": row.record.get(layout.fields["options"])})
    return option_cells({"options": [row.record.get(column) for column in layout.option_columns]})


def _answered(row: Row, layout: Layout) -> Answered:
    cells = [cell.strip() for cell in _option_cells(row, layout) or ()]
    if not 2 <= len(cells) <= len(LETTERS):
        raise row.error(
            f"a question needs 2 to {len(LETTERS)} options, and found {len(cells)}. Give them in columns "
            'A, B, C and so on, or in an options column as a list such as ["Rome", "Paris"].'
        )
    if "" in cells:
        raise row.error(f"option {LETTERS[cells.index('')]} is blank, and a later one is not. Fill it in.")
    options = strip_labels(cells)
    labels = _own_labels(row, layout, cells)
    answer = _required(row, layout, "answer")
    if answer not in cells and answer not in options and (answers := as_list(answer)) is not None:
        if len(answers) != 1:
            raise row.error(f"the answer lists {len(answers)} options. Give the one that is right.")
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


def _math_gold(row: Row, layout: Layout) -> str:
    """The answer, which may stand at the end of a worked solution."""
    answer = _required(row, layout, "answer")
    written = row.record[layout.fields["answer"]]
    # A list of texts lists answers, whereas [0, 1] is an interval.
    is_list = re.match(r"""\[\s*['"]""", answer) or (isinstance(written, list) and len(written) < 2)
    if is_list and (listed := as_list(written)) is not None:
        if len(listed) != 1 or not listed[0].strip():
            raise row.error(
                f"{answer[:60]} is not one answer. Give one, which is graded by its value, "
                "or --kind qa to accept any of several texts."
            )
        answer = listed[0].strip()
    return next(reversed(boxes(answer)), None) or after_hashes(answer) or answer


def _short_answers(row: Row, layout: Layout) -> Answers:
    """An empty list says that the question has no answer. A blank cell is more likely a slip."""
    written = row.record.get(layout.fields["answer"])
    answers = as_list(written.get("text") if isinstance(written, dict) else written)
    if answers is None:
        answers = (
            [""] if written == "" and _stated_kind([row], layout) else [_required(row, layout, "answer")]
        )
    if others := layout.optional(row, "aliases"):
        listed = as_list(others)
        answers += [others] if listed is None else listed
    gold, aliases = accepted_answers(answers)
    return gold, (), aliases


def _ids(rows: Sequence[Row], layout: Layout, categories: Sequence[str | None]) -> list[str]:
    """The file's ids, qualified by category if they restart in each; or positions from 1."""
    if "id" not in layout.fields:
        return [str(number) for number in range(1, len(rows) + 1)]
    ids = [_required(row, layout, "id") for row in rows]
    if len(set(ids)) == len(ids):
        return ids
    places: dict[str, str] = {}
    for row, item_id, category in zip(rows, ids, categories, strict=True):
        qualified = f"{category}/{item_id}" if category else item_id
        if qualified in places:
            raise row.error(f"the id {item_id!r} is also at {places[qualified]}. Remove or rename one.")
        places[qualified] = row.place
    return list(places)


def _look_alikes(categories: Sequence[str | None]) -> list[str]:
    spellings: dict[str, list[str]] = {}
    for category in dict.fromkeys(filter(None, categories)):
        spellings.setdefault(slug(category), []).append(repr(category))
    return [
        f"The categories {' and '.join(names)} look alike, and are kept apart."
        for names in spellings.values()
        if len(names) > 1
    ]
