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
from pathlib import Path, PurePosixPath
from typing import Any

from ..base import Notes, Row

_LOCAL_PATH = re.compile(r"[/\\~.]|[A-Za-z]:[/\\]")
_HUB_CACHE = re.compile(r"models--([^/\\]+?)--([^/\\]+)[/\\]snapshots[/\\]\w+[/\\]?$")
# Only these pass into provenance: other settings may hold keys, addresses or paths.
_SAMPLING = ("do_sample", "temperature", "top_p", "top_k", "max_tokens", "reasoning_effort")


@dataclass(eq=False, kw_only=True)
class Log:
    """One file of generations, and where it came from."""

    path: Path
    member: str = ""  # where `path` holds several logs
    model: str  # as logged; may be a path
    dataset: str
    subset: str | None = None
    arm: str = "default"
    seed: int = 0
    place: tuple[str, ...]  # the folder's parts, then whatever else tells logs apart in it
    time: str = ""  # sorts by age
    engine: dict[str, Any] = field(default_factory=dict)  # how the model was loaded
    settings: dict[str, Any] = field(default_factory=dict)
    tags: list[str] = field(default_factory=list, init=False)
    run: str = field(default="", init=False)  # set by `name_runs`

    @property
    def source(self) -> str:
        return f"{self.path}:{self.member}" if self.member else str(self.path)

    @property
    def pool(self) -> Hashable:
        """The rows of a pool give one result."""
        return self.dataset, self.arm

    @property
    def part(self) -> Hashable:
        """What it adds to its pool. No two logs of a run add the same."""
        return self.subset, self.seed

    def row(self, line: int, item: str, kind: str, gold: str | None, response: str | None = None) -> Row:
        return Row(
            self.source, line, self.run, self.dataset, item, kind, gold, response, self.arm, seed=self.seed
        )


def sampling_settings(logged: dict[str, Any]) -> dict[str, Any]:
    """The sampling settings among a tool's generation arguments."""
    return {key: logged[key] for key in _SAMPLING if isinstance(logged.get(key), str | int | float)}


def name_runs(all_logs: Sequence[Log], notes: Notes) -> None:
    """Give each log its `run`, and note each run's provenance."""
    names = _short_names({log.model for log in all_logs})
    for logs in _grouped(all_logs, lambda log: log.model):
        model = names[logs[0].model]
        _tag_by_engine(logs)
        for alike in _grouped(logs, lambda log: tuple(log.tags)):
            _tag_by_place(alike)
        _tag_reruns(logs)
        for log in logs:
            log.run = f"{model} ({', '.join(log.tags)})" if log.tags else model
        _note_runs(model, logs, notes)


def _note_runs(model: str, logs: list[Log], notes: Notes) -> None:
    runs = _grouped(logs, lambda log: log.run)
    if len(runs) > 1:
        listed = "; ".join(sorted(run[0].run for run in runs))
        notes.warnings.append(
            f"Logs of {model} overlap or differ in set-up, so they are separate runs: {listed}."
        )
    for run in runs:
        notes.provenance[run[0].run] = {
            "engine": {"model": model, **_agreed(log.engine for log in run)},
            "settings": _agreed(log.settings for log in run),
        }
    for pool in _grouped(logs, lambda log: (log.run, log.pool)):
        agreed, first = _agreed(log.settings for log in pool), pool[0]
        provenance = notes.provenance[first.run]
        if own := {key: value for key, value in agreed.items() if key not in provenance["settings"]}:
            provenance.setdefault("arm_settings", {})[f"{first.dataset}/{first.arm}"] = own
        if differing := sorted({key for log in pool for key in log.settings} - set(agreed)):
            notes.warnings.append(
                f"{first.run}: the logs pooled as {first.dataset}, arm {first.arm}, "
                f"differ in {', '.join(differing)}."
            )


def _grouped(logs: Iterable[Log], key: Callable[[Log], Hashable]) -> list[list[Log]]:
    groups: dict[Hashable, list[Log]] = defaultdict(list)
    for log in logs:
        groups[key(log)].append(log)
    return list(groups.values())


def _short_names(models: set[str]) -> dict[str, str]:
    """Hub names stay whole, even from its cache. Other paths keep the last parts that tell them apart."""
    parts = {model: PurePosixPath(model.replace("\\", "/").lstrip("/")).parts for model in models}
    names = {model: model for model in models}
    for model in filter(_LOCAL_PATH.match, models):
        own, size = parts[model], 1
        while size < len(own) and any(parts[other][-size:] == own[-size:] for other in models - {model}):
            size += 1
        names[model] = "/".join(own[-size:]) or model
    cached = {model: f"{match[1]}/{match[2]}" for model in models if (match := _HUB_CACHE.search(model))}
    taken = [*cached.values(), *models]
    return names | {model: name for model, name in cached.items() if taken.count(name) == 1}


def _agreed(mappings: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """The entries on which no two mappings disagree."""
    values: dict[str, list[Any]] = defaultdict(list)
    for entries in mappings:
        for key, value in entries.items():
            values[key].append(value)
    return {key: seen[0] for key, seen in values.items() if all(value == seen[0] for value in seen)}


def _tag_by_engine(logs: list[Log]) -> None:
    agreed = _agreed(log.engine for log in logs)
    for log in logs:
        log.tags += [f"{key}={value}" for key, value in log.engine.items() if key not in agreed]


def _tag_by_place(logs: list[Log]) -> None:
    """Tag by the folders that tell overlapping logs apart. Other logs in those folders follow them."""
    shared = len(os.path.commonprefix([log.place for log in logs]))  # noqa: RUF071 (of tuples)
    telling: set[str] = set()
    for rivals in _grouped(logs, lambda log: (log.pool, log.part)):
        places = [set(log.place[shared:]) for log in rivals]
        telling |= set.union(*places) - set.intersection(*places)
    for log in logs:
        if parts := [part for part in log.place[shared:] if part in telling]:
            log.tags.append("/".join(parts))


def _tag_reruns(logs: list[Log]) -> None:
    """Of logs that still overlap, the newest keeps the name and the others are tagged by their time.

    Logs written together stay together, so that a rerun of one subset is not mixed with the older rest.
    """
    for pool in _grouped(logs, lambda log: (tuple(log.tags), log.pool)):
        superseded = {
            log.time
            for rivals in _grouped(pool, lambda log: log.part)
            for log in rivals
            if log.time < max(rival.time for rival in rivals)
        }
        for log in pool:
            log.tags += [log.time or "undated"] if log.time in superseded else []
        for copies in _grouped(pool, lambda log: (log.time, log.part)):
            for number, log in enumerate(copies[1:], 2):
                log.tags.append(f"copy {number}")
