"""Plain rows: anyone's generations, as a table in any format."""

from __future__ import annotations

import functools
import re
import shlex
from collections.abc import Callable, Collection, Mapping, Sequence, Set
from pathlib import Path

from ...common.cells import answers_within, as_list, as_text, from_json, option_columns
from ...common.columns import Record
from ...common.errors import InputError
from ...common.labels import option_letter
from ...common.tables import UNTYPED_SUFFIXES, format_of, option_cells
from . import fields, guesses
from .fields import Layout
from .mapping import ROW_NUMBERS, Mapper, sought_columns
from .staging import OpenTable, Source, Stage, later_records
from .tables import stage_table

FIELDS = {
    **dict.fromkeys(("run", "dataset", "arm", "variant", "category", "cluster"), fields.NAME),
    "item": fields.ID,
    "gold": fields.GOLD,
    "logged_answer": fields.LOGGED_ANSWER,
    "finish_reason": fields.NAME,
    "seed": fields.WHOLE_NUMBER,
    "kind": fields.KEYWORD,
    "response": fields.RESPONSE,
    "question": fields.PROSE,
    "prompt": fields.PROSE,
    "options": fields.OPTIONS,
    "option_labels": fields.TEXTS,
    "aliases": fields.ALIASES,
    "confidence": fields.NUMBER,
    "option_logprobs": fields.NUMBERS,
    "token_logprobs": fields.NUMBERS,
    "logged_correct": fields.TRUTH,
}
_LISTS_TEXTS = re.compile(r"""\s*\[\s*(np\.str_\()?["']""")


class NotPlainRowsError(InputError):
    """The file is a table of something else. `flags` works out those that may yet read it."""

    def __init__(self, problem: str, fields: str = "", flags: Callable[[], list[str]] = list) -> None:
        super().__init__(problem)
        self.fields, self.flags = fields, functools.cache(flags)


def stage_plain_rows(
    stage: Stage, path: Path, run: str, maps: Mapping[str, str], *, has_gold: bool, sheet: str | None
) -> None:
    """With `has_gold`, the golds are in another file."""
    known = FIELDS.keys() - maps.keys() | sought_columns(maps) | {"key"}
    source = Source(str(path), columns=frozenset(known), sheet=sheet)
    table = OpenTable(stage, source)
    if not (head := table.head):
        raise NotPlainRowsError(f"{path}: it holds no rows.")
    mapper = Mapper(maps, path, head, FIELDS)
    if absent := _absent(mapper, maps, has_gold):
        working = {name: text for name, text in maps.items() if mapper.finds(name)}
        raise NotPlainRowsError(
            f"{path}: it has no column {mapper.renames.get(absent, absent)!r}.",
            guesses.described(guesses.fields_of(head)),
            lambda: guesses.probable_flags(head, later_records(source), working, has_gold),
        )
    defaults: dict[str, str | int] = dict.fromkeys(("dataset", "arm", "variant"), "default")
    defaults |= {"run": run, "seed": 0}
    if has_gold or mapper.finds("gold"):
        layout = layout_of(stage, path, head, mapper, FIELDS, ("item",), {**defaults, "gold": ""})
    else:
        names = [name for name in FIELDS if name != "options" or mapper.finds(name)]
        layout = layout_of(stage, path, head, mapper, names, ("item", "logged_correct"), defaults)
    stage_mapped(stage, table, layout, mapper)
    if maps.get("item") in ROW_NUMBERS:
        _warn_of_repeated_questions(stage, path, layout.column("question"))
    responses = [record.get(layout.column("response")) for record in head]
    if all(isinstance(text, str) and _LISTS_TEXTS.match(text) and as_list(text) for text in responses):
        stage.notes.warnings.append(
            f"{path}: each response looks like a list, and was read as one text. To read its elements as "
            f"samples, pass --map 'response={layout.column('response')}[*]'."
        )


def _warn_of_repeated_questions(stage: Stage, path: Path, column: str) -> None:
    """Samples that are numbered as items would give no CR, and too narrow an interval."""
    [row] = stage.catalog.records(
        "select count(distinct item) as items, count(distinct (question, options, gold)) as questions "
        f"from staged_rows where source_id = {len(stage.sources) - 1} and question is not null"
    )
    if 3 * row["questions"] < 2 * row["items"]:
        stage.notes.warnings.append(
            f"{path}: its {row['items']:,} rows count as items, but hold {row['questions']:,} questions. "
            f"If they are samples, pass --map {shlex.quote(f'item={column}')} --repeats-as-seeds."
        )


def layout_of(
    stage: Stage,
    path: Path,
    head: Sequence[Record],
    mapper: Mapper,
    names: Collection[str],
    required: tuple[str, ...],
    defaults: Mapping[str, str | int],
    table: str = "staged_rows",
) -> Layout:
    is_untyped, not_options = format_of(path) in UNTYPED_SUFFIXES, mapper.taken_columns()
    if "options" in names and not mapper.finds("options"):
        not_options |= _samples_among_options(stage, path, head, not_options)
    readers = FIELDS | fields.UNTYPED if is_untyped else FIELDS
    layout: Layout = Layout(
        {name: readers[name] for name in names},
        required,
        defaults,
        mapper.renames,
        table,
        reshape=lambda record: _with_golds_spread(
            _with_options_gathered(record, layout, not_options), layout, is_untyped
        ),
        needs_reshaping=lambda columns: not mapper.only_renames or _has_options_elsewhere(columns),
    )
    return layout


def stage_mapped(stage: Stage, table: OpenTable, layout: Layout, mapper: Mapper) -> None:
    path, rows = table.source.name, mapper.apply(table.records, stage.notes)
    if absent := mapper.unfound(stage_table(stage, table.source, layout, rows)):
        found = guesses.described(guesses.fields_of(table.head))
        raise InputError(f"{path}: --map names the column {absent[0]!r}, which it lacks. {found}")
    stage.notes.warnings += [f"{path}: {remark}" for remark in mapper.remarks()]


def _absent(mapper: Mapper, maps: Mapping[str, str], has_gold: bool) -> str | None:
    """The first column that the file needs and lacks. A verdict does in place of a response and a gold."""
    needed = ["item", "response", "gold"]
    if mapper.finds("logged_correct"):
        needed = [name for name in needed if name == "item" or name in maps]
    elif mapper.finds("option_logprobs"):
        needed.remove("response")
    return next((name for name in needed if not (mapper.finds(name) or (name == "gold" and has_gold))), None)


def _samples_among_options(stage: Stage, path: Path, head: Sequence[Record], taken: Set[str]) -> set[str]:
    """`Answer 1`, `Answer 2`… may be options or samples. Options do not repeat, and are not bare letters."""
    columns = option_columns({key: None for record in head for key in record if key not in taken})
    if not (columns and (numbered := re.fullmatch(r"(answer[_-]?)\d", columns[0]))):
        return set()
    rows = [[text for key in columns if (text := (as_text(each.get(key)) or "").strip())] for each in head]
    are_samples = 5 * sum(len(set(row)) < len(row) or all(map(option_letter, row)) for row in rows) > len(
        rows
    )
    flag, span = f"--map '{{}}={numbered[1]}*'", f"{path}: {columns[0]} to {columns[-1]}"
    stage.notes.warnings.append(
        f"{span} look like samples, and were left out. To score them, pass {flag.format('response')}; "
        f"if they are options, {flag.format('options')}."
        if are_samples
        else f"{span} were read as options. If they are samples, pass {flag.format('response')}."
    )
    return set(columns) if are_samples else set()


@functools.lru_cache(maxsize=256)
def _has_options_elsewhere(columns: tuple[str, ...]) -> bool:
    return "choices" in columns or bool(option_columns(dict.fromkeys(columns)))


def _with_options_gathered(record: Record, layout: Layout, not_options: Set[str]) -> Record:
    """Options may stand in `choices`, in columns A, B, C…, or in an object."""
    listed = record.get(options := layout.column("options"))
    if _is_plain_list(listed) or not (listed or _has_options_elsewhere(tuple(record))):
        return record
    free = {key: value for key, value in record.items() if key not in not_options}
    gathered = option_cells({**free, "options": listed, "choices": from_json(free.get("choices"))})
    return {**record, options: gathered} if gathered else record


def _with_golds_spread(record: Record, layout: Layout, is_untyped: bool) -> Record:
    """A short answer's list of golds becomes a gold and its aliases."""
    gold, aliases = layout.column("gold"), layout.column("aliases")
    written, kind = record.get(gold), layout.column("kind")
    if (is_untyped or not isinstance(written, str)) and (within := answers_within(written)) is not None:
        written, record = within, {**record, kind: record.get(kind) or "qa"}
    if not (is_untyped or isinstance(written, list)) or (golds := as_list(from_json(written))) is None:
        return record
    if str(record.get(kind)).strip().lower() == "qa":
        first, *others = golds or [""]
        return {**record, gold: first, aliases: others + fields.texts(record.get(aliases))}
    # [0, 1] may be an interval, and ['a', 'b'] the text of an option.
    if isinstance(written, list) or (
        _LISTS_TEXTS.match(str(written)) and not record.get(layout.column("options"))
    ):
        raise ValueError(
            f"{gold} is a list. To accept any of its answers, give the row the kind qa, "
            "as --map kind=const:qa does"
        )
    return record


def _is_plain_list(listed: object) -> bool:
    if isinstance(listed, str):
        return listed.lstrip().startswith("[")
    return isinstance(listed, list) and dict not in map(type, listed)
