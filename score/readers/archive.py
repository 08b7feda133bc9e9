"""Stages steady's own run folders."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import orjson

from ...archive import columns
from ...archive.folder import GENERATIONS, PROMPTS, items_file, parts
from ...archive.manifest import Manifest, read_manifest
from ...common.columns import Record
from ...common.text import counted
from ...sql.catalog import literal
from . import fields
from .fields import Layout
from .staging import Source, Stage
from .tables import stage_table

_FIELD_OF_TYPE = {
    "varchar": fields.VERBATIM,
    "bigint": fields.WHOLE_NUMBER,
    "varchar[]": fields.TEXTS,
    "bigint[]": fields.WHOLE_NUMBERS,
    "double[]": fields.NUMBERS,
}
_UNSCORED = ("prompt_tokens", "completion_tokens", "reasoning", "request_id", "question", *columns.SERVED_BY)
_ROW_FIELDS = {
    name: _FIELD_OF_TYPE[kind] for name, kind in columns.GENERATIONS.items() if name not in _UNSCORED
} | {
    "response": fields.RESPONSE,
    "question": fields.Field("if(arm_cell in ('wording', 'language'), {0}, null)"),
}
_ITEM_FIELDS = {
    name: _FIELD_OF_TYPE[kind] for name, kind in columns.ITEMS.items() if name != "translations"
} | {
    "gold": replace(fields.GOLD, sql=fields.VERBATIM.sql),
    "aliases": fields.ALIASES,
}


def stage_archive(stage: Stage, folder: Path, run: str) -> None:
    read_manifest(folder)
    layout = Layout(_ROW_FIELDS, required=tuple(columns.KEY), defaults={"run": run})
    for path in parts(folder, GENERATIONS):
        stage_table(stage, Source(str(path), is_archive=True), layout)
    # Read last: a live writer records items and conditions before any row that needs them.
    manifest = read_manifest(folder)
    stage.insert("staged_conditions", _conditions(manifest, run))
    _stage_items(stage, items_file(folder), manifest, run)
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
        (entry["dataset"], entry["arm"], entry["variant"], seed): entry.get("min_wordings")
        or entry["min_options"]
        for entry in manifest.conditions
        for seed in entry["seeds"]
    }
    return [dict(zip(names, (*key, minimum, run), strict=True)) for key, minimum in conditions.items()]


def _stage_items(stage: Stage, path: Path, manifest: Manifest, run: str) -> None:
    catalog, listed = stage.catalog, f"item_faults({not stage.notes.keep_bad_golds})"
    catalog.outdate("listed_items")
    layout = Layout(_ITEM_FIELDS, ("dataset", "item", "kind", "gold"), {"run": run}, table="listed_items")
    stage_table(stage, Source(str(path), is_archive=True), layout)
    if faults := catalog.records(f"select row_id, fault from {listed} where fault is not null order by 1"):
        stage.notes.bad_row(
            f"{stage.locate(faults[0]['row_id'], layout.table)}: {faults[0]['fault']}.", len(faults)
        )
    catalog.execute(
        "insert into staged_items select run, dataset, item, kind, category, cluster, question, "
        f"if(kind = 'mcq', options, null), gold, aliases, wordings from {listed} "
        "where fault is null and is_first order by row_id"
    )
    # A list of items that was cut short would make an incomplete run look whole.
    counts = catalog.records(
        f"select dataset, count(*) as items from staged_items where run = {literal(run)} group by 1"
    )
    found = Counter({row["dataset"]: row["items"] for row in counts})
    for name, dataset in manifest.datasets.items():
        if isinstance(expected := dataset.get("items"), int) and found[name] < expected:
            stage.notes.bad_row(
                f"{path}: it lists {counted(found[name], 'item')} of {name}, "
                f"and the manifest says {expected:,}."
            )
