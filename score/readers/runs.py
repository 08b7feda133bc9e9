"""Which logs form one run, and what it is called.

A model's logs merge into one run while they complement each other: other arms, seeds or subsets. Logs
that cover the same ground, or that loaded the model differently, are told apart by a tag in brackets.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from .base import Notes

_LOCAL_PATH = re.compile(r"[/\\~.]|[A-Za-z]:[/\\]")
# Only these pass into provenance: other settings may hold keys, addresses or paths.
_SAMPLING = ("do_sample", "temperature", "top_p", "top_k", "max_tokens", "reasoning_effort")


@dataclass(eq=False)
class Origin:
    """Where one log file came from."""

    model: str  # as logged; may be a path
    pool: tuple[str, str]  # the dataset and the arm, whose rows give one result
    part: Hashable  # what it adds to the pool, such as a subset or a seed; no two logs of a run add the same
    place: tuple[str, ...]  # the folder's parts, then whatever else tells logs apart in it
    time: str = ""  # sorts by age
    engine: dict[str, Any] = field(default_factory=dict)  # how the model was loaded
    settings: dict[str, Any] = field(default_factory=dict)
    tags: list[str] = field(default_factory=list, init=False)
    run: str = field(default="", init=False)  # set by `name_runs`


def sampling_settings(logged: dict[str, Any]) -> dict[str, Any]:
    """The sampling settings among a tool's generation arguments."""
    return {key: logged[key] for key in _SAMPLING if isinstance(logged.get(key), str | int | float)}


def name_runs(origins: Sequence[Origin], notes: Notes) -> None:
    """Give each origin its `run`, and note each run's provenance."""
    names = _short_names({origin.model for origin in origins})
    for logs in _grouped(origins, lambda origin: origin.model):
        model = names[logs[0].model]
        _tag_by_engine(logs)
        for alike in _grouped(logs, lambda origin: tuple(origin.tags)):
            _tag_by_place(alike)
        _tag_reruns(logs)
        for origin in logs:
            origin.run = f"{model} ({', '.join(origin.tags)})" if origin.tags else model
        _note_runs(model, logs, notes)


def _note_runs(model: str, logs: list[Origin], notes: Notes) -> None:
    runs = _grouped(logs, lambda origin: origin.run)
    if len(runs) > 1:
        listed = "; ".join(sorted(run[0].run for run in runs))
        notes.warnings.append(
            f"Logs of {model} overlap or differ in set-up, so they are separate runs: {listed}."
        )
    for run in runs:
        notes.provenance[run[0].run] = {
            "engine": {"model": model, **_agreed(origin.engine for origin in run)},
            "settings": _agreed(origin.settings for origin in run),
        }
    for pool in _grouped(logs, lambda origin: (origin.run, origin.pool)):
        agreed = _agreed(origin.settings for origin in pool)
        if differing := sorted({key for origin in pool for key in origin.settings} - set(agreed)):
            dataset, arm = pool[0].pool
            notes.warnings.append(
                f"{pool[0].run}: the logs pooled as {dataset}, arm {arm}, differ in {', '.join(differing)}."
            )


def _grouped(origins: Iterable[Origin], key: Callable[[Origin], Hashable]) -> list[list[Origin]]:
    groups: dict[Hashable, list[Origin]] = defaultdict(list)
    for origin in origins:
        groups[key(origin)].append(origin)
    return list(groups.values())


def _short_names(models: set[str]) -> dict[str, str]:
    """Hub names stay whole. A local path keeps as few of its last parts as tell it from the others."""
    parts = {model: PurePosixPath(model.replace("\\", "/").lstrip("/")).parts for model in models}
    names = {model: model for model in models}
    for model in filter(_LOCAL_PATH.match, models):
        own, size = parts[model], 1
        while size < len(own) and any(parts[other][-size:] == own[-size:] for other in models - {model}):
            size += 1
        names[model] = "/".join(own[-size:]) or model
    return names


def _agreed(mappings: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """The entries on which no two mappings disagree."""
    values: dict[str, list[Any]] = defaultdict(list)
    for entries in mappings:
        for key, value in entries.items():
            values[key].append(value)
    return {key: seen[0] for key, seen in values.items() if all(value == seen[0] for value in seen)}


def _tag_by_engine(logs: list[Origin]) -> None:
    agreed = _agreed(origin.engine for origin in logs)
    for origin in logs:
        origin.tags += [f"{key}={value}" for key, value in origin.engine.items() if key not in agreed]


def _tag_by_place(logs: list[Origin]) -> None:
    """Tag by the folders that tell overlapping logs apart. Other logs in those folders follow them."""
    shared = len(os.path.commonprefix([origin.place for origin in logs]))  # noqa: RUF071 (of tuples)
    telling: set[str] = set()
    for rivals in _grouped(logs, lambda origin: (origin.pool, origin.part)):
        places = [set(origin.place[shared:]) for origin in rivals]
        telling |= set.union(*places) - set.intersection(*places)
    for origin in logs:
        if parts := [part for part in origin.place[shared:] if part in telling]:
            origin.tags.append("/".join(parts))


def _tag_reruns(logs: list[Origin]) -> None:
    """Of logs that still overlap, the newest keeps the name and the others are tagged by their time.

    Logs written together stay together, so that a rerun of one subset is not mixed with the older rest.
    """
    for pool in _grouped(logs, lambda origin: (tuple(origin.tags), origin.pool)):
        superseded = {
            origin.time
            for rivals in _grouped(pool, lambda origin: origin.part)
            for origin in rivals
            if origin.time < max(rival.time for rival in rivals)
        }
        for origin in pool:
            origin.tags += [origin.time or "undated"] if origin.time in superseded else []
        for copies in _grouped(pool, lambda origin: (origin.time, origin.part)):
            for number, origin in enumerate(copies[1:], 2):
                origin.tags.append(f"copy {number}")
