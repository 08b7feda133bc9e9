"""Plain rows: anyone's generations, as JSONL, JSON, CSV, TSV or Parquet."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from ...common.cells import as_list, from_json, option_columns
from ...common.columns import Record
from ...common.errors import InputError
from ...common.tables import UNTYPED_SUFFIXES, column_key, format_of, option_cells
from . import fields
from .fields import Layout
from .staging import Source, Stage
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
    """The file is a table of something else."""


def renames_from(columns: Mapping[str, str]) -> dict[str, str]:
    """The user's `--map`, checked."""
    renames = {column_key(ours): column_key(theirs) for ours, theirs in columns.items()}
    if unknown := sorted(renames.keys() - FIELDS.keys()):
        raise InputError(
            f"--map takes OURS=YOURS, and {unknown[0]!r} is not one of ours: {', '.join(sorted(FIELDS))}."
        )
    return renames


def stage_plain_rows(stage: Stage, path: Path, run: str, renames: Mapping[str, str]) -> None:
    is_untyped = format_of(path) in UNTYPED_SUFFIXES
    layout: Layout = Layout(
        FIELDS | fields.UNTYPED if is_untyped else FIELDS,
        required=("item",),
        defaults={
            "run": run, "dataset": "default", "arm": "default", "variant": "default", "seed": 0, "gold": "",
        },
        renames=renames,
        reshape=lambda record: _with_golds_spread(_with_options_gathered(record, layout), layout, is_untyped),
        needs_reshaping=_has_options_elsewhere,
    )  # fmt: skip
    records = stage.records(path, layout.columns, is_archive=False)
    head = list(itertools.islice(records, 20))
    if _has_verdicts_alone(path, [record for _, record in head], layout):
        defaults = {name: value for name, value in layout.defaults.items() if name != "gold"}
        layout = replace(layout, required=("item", "logged_correct"), defaults=defaults)
    seen = stage_table(stage, Source(str(path)), layout, itertools.chain(head, records))
    if absent := sorted(set(renames.values()) - seen):
        raise InputError(f"{path}: --map names the column {absent[0]!r}, but it has {_listed(seen)}.")


def _has_verdicts_alone(path: Path, head: list[Record], layout: Layout) -> bool:
    """Raises if the file has neither them nor responses and golds."""
    if not head:
        raise NotPlainRowsError(f"{path}: it holds no rows.")
    columns = {column for record in head for column in record}
    if (
        layout.column("gold") not in columns
        and {layout.column("item"), layout.column("logged_correct")} <= columns
    ):
        return True
    if {layout.column(name) for name in ("item", "gold", "logged_correct")} <= columns:
        return False
    needed = ("item", "gold") if layout.column("option_logprobs") in columns else ("item", "response", "gold")
    if absent := [name for name in needed if layout.column(name) not in columns]:
        raise NotPlainRowsError(
            f"{path}: it has no column {layout.column(absent[0])!r}, only {_listed(columns)}. Plain rows "
            f"need item, response and gold: name yours with, say, --map {absent[0]}=COLUMN."
        )
    return False


def _listed(columns: Iterable[str]) -> str:
    names = sorted(columns)
    return ", ".join(name[:40] for name in names[:20]) + (", …" if len(names) > 20 else "")


@functools.lru_cache(maxsize=256)
def _has_options_elsewhere(columns: tuple[str, ...]) -> bool:
    return "choices" in columns or bool(option_columns(dict.fromkeys(columns)))


def _with_options_gathered(record: Record, layout: Layout) -> Record:
    """Options may stand in `choices`, in columns A, B, C…, or in an object."""
    listed = record.get(options := layout.column("options"))
    if _is_plain_list(listed) or not (listed or _has_options_elsewhere(tuple(record))):
        return record
    gathered = option_cells({**record, "options": listed, "choices": from_json(record.get("choices"))})
    return {**record, options: gathered} if gathered else record


def _with_golds_spread(record: Record, layout: Layout, is_untyped: bool) -> Record:
    """A short answer's list of golds becomes a gold and its aliases."""
    gold, aliases = layout.column("gold"), layout.column("aliases")
    written = record.get(gold)
    if not (is_untyped or isinstance(written, list)) or (golds := as_list(from_json(written))) is None:
        return record
    if str(record.get(layout.column("kind"))).strip().lower() == "qa":
        first, *others = golds or [""]
        return {**record, gold: first, aliases: others + fields.texts(record.get(aliases))}
    # [0, 1] may be an interval, and ['a', 'b'] the text of an option.
    if isinstance(written, list) or (
        _LISTS_TEXTS.match(str(written)) and not record.get(layout.column("options"))
    ):
        raise ValueError(f"{gold} is a list. To accept any of its answers, give the row the kind qa")
    return record


def _is_plain_list(listed: object) -> bool:
    if isinstance(listed, str):
        return listed.lstrip().startswith("[")
    return isinstance(listed, list) and dict not in map(type, listed)
