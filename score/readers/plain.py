"""Plain rows: anyone's generations, as JSONL, JSON, CSV, TSV or Parquet."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ...common.cells import is_option_column
from ...common.errors import InputError
from ...common.tables import column_key, option_cells
from . import fields
from .direct import insert_directly
from .staging import Layout, Record, Source, Stage

FIELDS = {
    **dict.fromkeys(("run", "dataset", "item", "arm", "variant", "category", "cluster"), fields.NAME),
    **dict.fromkeys(("gold", "finish_reason", "logged_answer"), fields.NAME),
    "seed": fields.WHOLE_NUMBER,
    "kind": fields.KEYWORD,
    "response": fields.VERBATIM,
    "question": fields.PROSE,
    "prompt": fields.PROSE,
    "options": fields.OPTIONS,
    "option_labels": fields.TEXTS,
    "aliases": fields.TEXTS,
    "confidence": fields.NUMBER,
    "option_logprobs": fields.NUMBERS,
    "token_logprobs": fields.NUMBERS,
    "logged_correct": fields.TRUTH,
}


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
    layout = Layout(
        FIELDS,
        required=("item",),
        defaults={
            "run": run, "dataset": "default", "arm": "default", "variant": "default", "seed": 0, "gold": "",
        },
        renames=renames,
    )  # fmt: skip
    records = stage.records(path, map(layout.column, FIELDS), is_archive=False)
    head = list(itertools.islice(records, 20))
    _check_columns(path, [record for _, record in head], layout)
    source_id = stage.add_source(Source(str(path)))
    seen = None if stage.notes.bad_rows else insert_directly(stage, path, source_id, layout)
    if seen is None:
        seen = set()
        reshaped = _reshaped(itertools.chain(head, records), layout, seen)
        stage.insert("staged_rows", stage.converted(path, reshaped, layout), source_id=source_id)
    if absent := sorted(set(renames.values()) - seen):
        raise InputError(f"{path}: --map names the column {absent[0]!r}, but it has {_listed(seen)}.")


def _check_columns(path: Path, head: list[Record], layout: Layout) -> None:
    if not head:
        raise NotPlainRowsError(f"{path}: it holds no rows.")
    columns = {column for record in head for column in record}
    needed = ("item", "gold") if layout.column("option_logprobs") in columns else ("item", "response", "gold")
    if absent := [name for name in needed if layout.column(name) not in columns]:
        raise NotPlainRowsError(
            f"{path}: it has no column {layout.column(absent[0])!r}, only {_listed(columns)}. Plain rows "
            f"need item, response and gold: name yours with, say, --map {absent[0]}=COLUMN."
        )


def _listed(columns: Iterable[str]) -> str:
    names = sorted(columns)
    return ", ".join(name[:40] for name in names[:20]) + (", …" if len(names) > 20 else "")


def _reshaped(
    records: Iterable[tuple[int, Record]], layout: Layout, seen: set[str]
) -> Iterator[tuple[int, Record]]:
    """The records with one column for each field. Adds their own columns to `seen`."""
    may_have_options, gold = False, layout.column("gold")
    for line, record in records:
        if not seen.issuperset(record):
            seen.update(record)
            may_have_options = any(
                key in (layout.column("options"), "choices") or is_option_column(key) for key in seen
            )
        row = _with_options_gathered(record, layout) if may_have_options else record
        yield line, _with_golds_spread(row, layout) if isinstance(row.get(gold), list) else row


def _with_options_gathered(record: Record, layout: Layout) -> Record:
    """Options may stand in columns A, B, C…, or in an object."""
    options = layout.column("options")
    listed = record.get(options)
    if not _is_plain_list(listed) and (gathered := option_cells({**record, "options": listed})):
        return {**record, options: gathered}
    return record


def _with_golds_spread(record: Record, layout: Layout) -> Record:
    """A short answer's list of golds becomes a gold and its aliases."""
    if str(record.get(layout.column("kind"))).strip().lower() != "qa":
        return record
    first, *others = record[layout.column("gold")] or [""]
    return {**record, layout.column("gold"): first, layout.column("aliases"): others}


def _is_plain_list(listed: object) -> bool:
    if isinstance(listed, str):
        return listed.lstrip().startswith("[")
    return isinstance(listed, list) and dict not in map(type, listed)
