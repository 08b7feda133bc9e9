"""steady's own run folders. An archive is untrusted data: nothing outside its folder is read."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...common import files
from ...common.errors import InputError
from ...common.labels import LETTERS
from ...common.limits import FORMAT_VERSION
from ...common.text import counted
from . import fields
from .direct import insert_directly, insert_packed
from .staging import Layout, Record, Source, Stage
from .writers import join_writer

_KEY = dict.fromkeys(("dataset", "item", "arm", "variant"), fields.VERBATIM)
_ROW_FIELDS = {
    **_KEY,
    "seed": fields.WHOLE_NUMBER,
    "response": fields.VERBATIM,
    "finish_reason": fields.VERBATIM,
    "prompt_id": fields.VERBATIM,
    "option_order": fields.WHOLE_NUMBERS,
    "option_labels": fields.TEXTS,
    "option_logprobs": fields.NUMBERS,
    "option_lengths": fields.NUMBERS,
    "token_logprobs": fields.NUMBERS,
}
_ITEM_FIELDS = {
    **dict.fromkeys(("dataset", "item", "kind", "category", "cluster", "question", "gold"), fields.VERBATIM),
    "options": fields.TEXTS,
    "aliases": fields.TEXTS,
}
_SUFFIXES = (".jsonl", ".parquet")


def is_archive(folder: Path) -> bool:
    has_items = any(files.data_stem(path) == "items" for path in folder.glob("items.*"))
    has_rows = (folder / "generations").is_dir()
    if not (folder / "manifest.json").is_file():
        return has_items and has_rows  # a damaged one, for read_manifest to name
    return has_items or has_rows or b"format_version" in (folder / "manifest.json").read_bytes()[:4096]


def read_manifest(folder: Path) -> dict[str, Any]:
    path = inside(folder, folder / "manifest.json")
    if not path.is_file():
        raise InputError(f"{folder}: this run has no manifest.json. Copy the whole folder again.")
    manifest = files.read_json(path)
    version = manifest.get("format_version") if isinstance(manifest, dict) else None
    if not isinstance(version, int) or version < 1:
        raise InputError(f"{path}: it has no format_version, so it is not the manifest of a run.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path}: format_version is {version}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade steady."
        )
    return dict(manifest)


def parts(folder: Path, name: str, suffixes: tuple[str, ...] = _SUFFIXES) -> list[Path]:
    """The data files in one of the run's subfolders."""
    if not (folder / name).is_dir():
        return []
    # Not `glob`, which takes a folder that it may not read for an empty one.
    paths = sorted(path for path in (folder / name).iterdir() if not path.name.startswith("."))
    return [inside(folder, path) for path in paths if files.data_suffix(path) in suffixes]


def items_file(folder: Path) -> Path:
    found = [path for path in sorted(folder.glob("items.*")) if files.data_suffix(path) in _SUFFIXES]
    if not found:
        raise InputError(f"{folder}: this run has no items.jsonl. Copy the whole folder again.")
    return inside(folder, found[0])


def stage_archive(stage: Stage, folder: Path, run: str) -> None:
    read_manifest(folder)
    layout = Layout(_ROW_FIELDS, required=(*_KEY, "seed"), defaults={"run": run})
    for path in parts(folder, "generations"):
        _stage_rows(stage, path, layout)
    # Read last: a live writer records items and conditions before any row that needs them.
    manifest = read_manifest(folder)
    for writer in parts(folder, "writers", (".json",)):
        join_writer(manifest, writer)
    stage.insert("staged_conditions", _conditions(folder, manifest, run))
    stage.insert("staged_items", _items(stage, folder, manifest, run))
    stage.notes.provenance[run] = manifest


def prompt_records(stage: Stage, folder: Path, run: str) -> Iterator[Record]:
    for path in parts(folder, "prompts"):
        for _, record in stage.records(path, ("prompt_id",)):
            text, messages = record.get("text"), record.get("messages")
            if text is None and isinstance(messages, list):
                turns = (turn for turn in messages if isinstance(turn, dict))
                text = "\n\n".join(f"[{turn.get('role')}]\n{turn.get('content')}" for turn in turns)
            yield {"run": run, "prompt_id": record.get("prompt_id"), "prompt": text}


def inside(folder: Path, path: Path) -> Path:
    if not path.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"{path}: it links to a file outside the run. Replace the link with a copy (cp -L).")
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: it is not an ordinary file.")
    return path


def _stage_rows(stage: Stage, path: Path, layout: Layout) -> None:
    source_id = stage.add_source(Source(str(path), is_archive=True))
    if path.stat().st_size == 0:
        return
    if path.suffix == ".parquet" and insert_packed(stage, path, source_id, layout):
        return
    if insert_directly(stage, path, source_id, layout) is None:
        rows = stage.converted(path, stage.records(path, _ROW_FIELDS), layout)
        stage.insert("staged_rows", rows, source_id=source_id)


def _conditions(folder: Path, manifest: dict[str, Any], run: str) -> list[Record]:
    try:
        conditions = {
            (str(entry["dataset"]), str(entry["arm"]), str(entry["variant"]), int(seed)): int(
                entry.get("min_options") or 0
            )
            for entry in manifest["conditions"]
            for seed in entry["seeds"]
        }
        if any(abs(key[3]) >= 2**63 or not 0 <= minimum <= 26 for key, minimum in conditions.items()):
            raise ValueError("a number is out of range")
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
        raise InputError(
            f"{folder / 'manifest.json'}: its conditions are damaged ({error}). Copy the file again."
        ) from error
    names = ("dataset", "arm", "variant", "seed", "min_options", "run")
    return [dict(zip(names, (*key, minimum, run), strict=True)) for key, minimum in conditions.items()]


def _items(stage: Stage, folder: Path, manifest: dict[str, Any], run: str) -> list[Record]:
    path = items_file(folder)
    layout = Layout(_ITEM_FIELDS, required=("dataset", "item", "kind", "gold"), defaults={"run": run})
    items: dict[tuple[str, str], Record] = {}
    for item in stage.converted(path, stage.records(path, _ITEM_FIELDS), layout):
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
        item.pop("options", None)
    elif check_gold and item["gold"] not in list(LETTERS[: len(item.get("options", ()))]):
        return f"gold {item['gold']!r} is not the letter of one of its options"
    return None


def _check_item_counts(
    stage: Stage, path: Path, manifest: dict[str, Any], items: dict[tuple[str, str], Record]
) -> None:
    """A list of items that was cut short would make an incomplete run look whole."""
    found = {name: len(list(keys)) for name, keys in itertools.groupby(sorted(name for name, _ in items))}
    datasets = manifest.get("datasets")
    for name, dataset in datasets.items() if isinstance(datasets, dict) else ():
        expected = dataset.get("items") if isinstance(dataset, dict) else None
        if isinstance(expected, int) and found.get(name, 0) < expected:
            stage.notes.bad_row(
                f"{path}: it lists {counted(found.get(name, 0), 'item')} of {name}, "
                f"and the manifest says {expected:,}."
            )
