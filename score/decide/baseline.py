"""A stored `steady score --format json` result, and whether a new result may be held against it."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...common import files
from ...common.errors import InputError
from ...common.text import counted
from ..metrics.results import Result

_REMEDY = "Make one with `steady score RUN --format json`."


@dataclass(frozen=True)
class Stored:
    """What the gate reads of one stored result."""

    run: str
    dataset: str
    arm: str
    category: str | None
    parser: str
    parser_version: str
    profile: str | None
    average: str
    item_fingerprint: str
    items: int
    missing: int
    accuracy: float | None
    cr: float | None
    variants: frozenset[tuple[str, int]]
    short_items: int | None = None  # absent where a missing slot counted with the original-order answer


def place_of(result: Result | Stored) -> tuple[str, str, str | None]:
    return result.dataset, result.arm, result.category


def label_of(result: Result | Stored) -> str:
    return ", ".join(part for part in place_of(result) if part is not None)


def read_baseline(path: Path) -> list[Stored]:
    try:
        document = files.read_json(path)
    except InputError as error:
        if_rows = "" if path.is_file() else " To give a run's rows, save them in a file."
        raise InputError(f"{error} It should be a baseline. {_REMEDY}{if_rows}") from error
    records = document.get("results") if isinstance(document, dict) else None
    if not isinstance(records, list) or not records:
        raise InputError(f"{path} is not a baseline: it holds no results. {_REMEDY}")
    stored = [_stored(record, f"{path}, result {number}") for number, record in enumerate(records, 1)]
    if len({(result.run, place_of(result)) for result in stored}) < len(stored):
        raise InputError(f"{path} holds two results for one run, dataset and arm. {_REMEDY}")
    return stored


def _stored(record: Any, where: str) -> Stored:
    values = {}
    for field in dataclasses.fields(Stored):
        if not isinstance(record, dict) or field.name not in record:
            if field.default is None:
                continue
            raise InputError(f"{where} has no {field.name}, so it cannot be a baseline. {_REMEDY}")
        value = values[field.name] = record[field.name]
        if not _fits(field.name, value):
            raise InputError(f"{where}: {field.name} cannot be {repr(value)[:60]}. {_REMEDY}")
    values["variants"] = frozenset((each["variant"], each["seed"]) for each in values["variants"])
    return Stored(**values)


def _fits(name: str, value: Any) -> bool:
    if name in ("accuracy", "cr"):
        return value is None or (type(value) in (int, float) and 0 <= value <= 1)
    if name in ("items", "missing", "short_items"):
        return type(value) is int and value >= 0
    if name == "variants":
        return isinstance(value, list) and all(
            isinstance(each, dict) and isinstance(each.get("variant"), str) and type(each.get("seed")) is int
            for each in value
        )
    return isinstance(value, str) or (value is None and name in ("category", "profile"))


def refusal(result: Result, stored: Stored) -> str | None:
    """Why the two do not measure the same thing, with the remedy; None if they do."""
    for name in ("profile", "parser", "average"):
        theirs, ours = getattr(stored, name), getattr(result, name)
        if theirs != ours:
            return (
                f"its {name} is {theirs or 'none'}, and this check's is {ours or 'none'}. "
                f"Give `steady score` and `steady check` the same --{name}."
            )
    if result.short_items and stored.short_items is None and stored.profile is None:
        return (
            f"its accuracy rests on the old definition of a missing slot, for the "
            f"{counted(result.short_items, 'item')} with fewer options than the arm has slots. Such an item "
            "counted there with its original-order answer, and now counts with its own mean. "
            "Score the baseline's run again."
        )
    if stored.parser_version != result.parser_version:
        return (
            f"it was read by parser version {stored.parser_version}, and this is version "
            f"{result.parser_version}. Score the baseline's run again."
        )
    if stored.missing:
        return (
            f"its run was incomplete, with {counted(stored.missing, 'row')} missing. "
            "Finish that run and score it again."
        )
    if stored.accuracy is None:
        return "it has no accuracy. Score the baseline's run again."
    if stored.item_fingerprint != result.item_fingerprint:
        return (
            f"it rests on another item set: its {counted(stored.items, 'item')} and the run's "
            f"{result.items:,} differ in ids, questions or golds. "
            "`steady compare` can use the items that two runs share."
        )
    if unshared := stored.variants ^ {(each.variant, each.seed) for each in result.variants}:
        variant, seed = min(unshared)
        holder = "the baseline" if (variant, seed) in stored.variants else "the run"
        return (
            f"it has another set of conditions: only {holder} has variant {variant}, seed {seed}. "
            "`steady compare` can use the conditions that two runs share."
        )
    return None
