"""Stages steady's own run folders."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import orjson

from ...archive import columns
from ...archive.folder import GENERATIONS, PROMPTS, items_file, parts
from ...archive.manifest import Manifest, read_manifest
from ...common.labels import LETTERS
from ...common.text import counted
from . import fields
from .fields import Layout
from .staging import Record, Source, Stage
from .tables import read_table, stage_table

_FIELD_OF_TYPE = {
    "varchar": fields.VERBATIM,
    "bigint": fields.WHOLE_NUMBER,
    "varchar[]": fields.TEXTS,
    "bigint[]": fields.WHOLE_NUMBERS,
    "double[]": fields.NUMBERS,
}
_UNSCORED = ("prompt_tokens", "completion_tokens", "reasoning", "request_id", "question")
_ROW_FIELDS = {
    name: _FIELD_OF_TYPE[kind] for name, kind in columns.GENERATIONS.items() if name not in _UNSCORED
} | {"response": fields.RESPONSE}
_ITEM_FIELDS = {name: _FIELD_OF_TYPE[kind] for name, kind in columns.ITEMS.items()} | {
    "gold": fields.Field("short_answer({0}, kind_cell)"),
    "aliases": fields.ALIASES,
}


def stage_archive(stage: Stage, folder: Path, run: str) -> None:
    read_manifest(folder)
    layout = Layout(_ROW_FIELDS, required=tuple(columns.KEY), defaults={"run": run})
    for path in parts(folder, GENERATIONS):
        stage_table(
            stage, Source(str(path), True, layout.columns), layout, stage.records(path, layout.columns)
        )
    # Read last: a live writer records items and conditions before any row that needs them.
    manifest = read_manifest(folder)
    stage.insert("staged_conditions", _conditions(manifest, run))
    stage.insert("staged_items", _items(stage, folder, manifest, run))
    stage.notes.provenance[run] = manifest.document()


def prompt_records(stage: Stage, folder: Path, run: str) -> Iterator[Record]:
    for path in parts(folder, PROMPTS):
        for _, record in stage.records(path, ("prompt_id",)):
            text, messages = record.get("text"), record.get("messages")
            with suppress(AttributeError, ValueError):  # where a pack has no column for them
                messages = messages or orjson.loads(record.get("extra") or "{}").get("messages")
            if text is None and isinstance(messages, list):
                turns = (turn for turn in messages if isinstance(turn, dict))
                text = "\n\n".join(f"[{turn.get('role')}]\n{turn.get('content')}" for turn in turns)
            yield {"run": run, "prompt_id": record.get("prompt_id"), "prompt": text}


def _conditions(manifest: Manifest, run: str) -> list[Record]:
    names = ("dataset", "arm", "variant", "seed", "min_options", "run")
    conditions = {
        (entry["dataset"], entry["arm"], entry["variant"], seed): entry["min_options"]
        for entry in manifest.conditions
        for seed in entry["seeds"]
    }
    return [dict(zip(names, (*key, minimum, run), strict=True)) for key, minimum in conditions.items()]


def _items(stage: Stage, folder: Path, manifest: Manifest, run: str) -> list[Record]:
    path = items_file(folder)
    layout = Layout(_ITEM_FIELDS, required=("dataset", "item", "kind", "gold"), defaults={"run": run})
    items: dict[tuple[str, str], Record] = {}
    for item in read_table(stage, path, layout):
        line = item["line"]
        first = items.get((item["dataset"], item["item"]), item)
        if fault := _item_fault(item, first, check_gold=not stage.notes.keep_bad_golds):
            stage.notes.bad_row(f"{path}, line {line}: {fault}.")
        else:
            items[item["dataset"], item["item"]] = first
    _check_item_counts(stage, path, manifest, items)
    return list(items.values())


def _item_fault(item: Record, first: Record, *, check_gold: bool) -> str | None:
    if item is not first and {**item, "line": 0} != {**first, "line": 0}:
        return f"item {item['item']!r} differs from the one on line {first['line']}"
    if item["kind"] not in ("mcq", "math", "qa"):
        return f"kind {item['kind']!r} is not mcq, math or qa"
    if item["kind"] != "mcq":
        item["options"] = None
    elif check_gold and item["gold"] not in list(LETTERS[: len(item.get("options") or ())]):
        return f"gold {item['gold']!r} is not the letter of one of its options"
    return None


def _check_item_counts(
    stage: Stage, path: Path, manifest: Manifest, items: dict[tuple[str, str], Record]
) -> None:
    """A list of items that was cut short would make an incomplete run look whole."""
    found = Counter(name for name, _ in items)
    for name, dataset in manifest.datasets.items():
        expected = dataset.get("items")
        if isinstance(expected, int) and found[name] < expected:
            stage.notes.bad_row(
                f"{path}: it lists {counted(found[name], 'item')} of {name}, "
                f"and the manifest says {expected:,}."
            )
