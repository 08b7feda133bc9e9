"""The manifest: what was asked for, and everything that could change an output."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..common.errors import InputError
from ..common.files import read_json
from ..common.labels import LETTERS
from .folder import MANIFEST, WRITERS, inside, parts
from .sampling import fixed_sampling

FORMAT_VERSION = 1

_NAME = ("dataset", "arm", "variant")  # of a condition
_MOST_LISTED = 8


@dataclass
class Manifest:
    format_version: int = FORMAT_VERSION
    engine: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    datasets: dict[str, Any] = field(default_factory=dict)
    conditions: list[dict[str, Any]] = field(default_factory=list)
    environments: list[dict[str, Any]] = field(default_factory=list)
    checks: list[dict[str, Any]] = field(default_factory=list)
    unknown: dict[str, Any] = field(
        default_factory=dict
    )  # further keys: a writer's own, or a later release's

    def document(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "unknown"} | self.unknown

    def encoded(self) -> bytes:
        return json.dumps(self.document(), indent=2).encode() + b"\n"

    def as_sent(self, engine: Mapping[str, Any]) -> Manifest:
        """With the sampling that `engine` imposes, in every condition that generates."""
        fixed = fixed_sampling(engine)
        conditions = [
            {**each, "settings": each["settings"] | fixed} if "temperature" in each["settings"] else each
            for each in self.conditions
        ]
        return replace(self, conditions=conditions)

    def changes(self, other: Manifest) -> str:
        """An indented line for each setting that `other` states differently.

        A run without conditions binds nothing. `other` may know only a part of the engine and settings.
        """
        if not self.conditions:
            return ""
        # The date counts only where the chat template prints it, and the engine's identity then has it.
        shared = [name for name in other.settings if name in self.settings and name != "template_date"]
        found = [
            *_differences(_with_refusals(self.engine, other.engine), other.engine, other.engine),
            *_differences(self.settings, other.settings, shared),
        ]
        known = {_name(condition): condition["settings"] for condition in self.conditions}
        places: dict[str, list[str]] = {}
        for condition in other.conditions:
            if (old := known.get(_name(condition))) is not None:
                for change in _differences(old, condition["settings"], condition["settings"] | old):
                    places.setdefault(change, []).append("/".join(_name(condition)))
        for change, (first, *others) in places.items():
            found.append(f"{change} (in {first}{f' and {len(others)} more' if others else ''})")
        found = list(dict.fromkeys(found))
        if rest := found[_MOST_LISTED:]:
            found[_MOST_LISTED:] = [f"and {len(rest)} more"]
        return "".join(f"\n  {line}" for line in found)

    def extend(self, other: Manifest) -> None:
        """What any writer was asked for is expected of the whole run."""
        if not self.conditions:
            self.engine, self.settings, self.environments, self.checks = other.engine, other.settings, [], []
        for name, dataset in other.datasets.items():
            self.datasets.setdefault(name, dataset)
        known = {_name(condition): condition for condition in self.conditions}
        for condition in other.conditions:
            entry = known.setdefault(_name(condition), dict(condition))
            entry["seeds"] = sorted({*entry["seeds"], *condition["seeds"]})
        self.conditions = list(known.values())
        self.environments = _distinct([*self.environments, *other.environments])
        self.checks = _distinct([*self.checks, *other.checks])


def read_manifest(folder: Path) -> Manifest:
    """The whole run's. Copying one shard's folder over another's replaces the file, but not the writers'."""
    if not inside(folder, folder / MANIFEST).is_file():
        raise InputError(f"{folder}: this run has no {MANIFEST}. Copy the whole folder again.")
    # Listed first: a live writer adds to the manifest before it leaves its own.
    writers = parts(folder, WRITERS, (".json",))
    manifest = _read(folder / MANIFEST)
    for path in writers:
        if not (writer := _read(path)).conditions:
            continue
        if changes := manifest.changes(writer):
            raise InputError(
                f"{folder} mixes runs with different settings. Against {MANIFEST}, {path} has:{changes}\n"
                f"Move the files named {path.stem}.* to a run of their own."
            )
        manifest.extend(writer)
    return manifest


def _read(path: Path) -> Manifest:
    document = read_json(path)
    version = document.get("format_version") if isinstance(document, dict) else None
    if not isinstance(version, int) or version < 1:
        raise InputError(
            f"{path}: it has no format_version, so it is not the manifest of a run. "
            "Restore it, or name another folder."
        )
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path}: format_version is {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade steady."
        )
    try:
        conditions = list(map(_condition, document.pop("conditions")))
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
        raise InputError(f"{path}: its conditions are damaged ({error}). Copy the file again.") from error
    empty = Manifest().document()
    sections = {name: document.pop(name, None) or empty[name] for name in empty}
    for name, section in sections.items():
        if not isinstance(section, type(empty[name])) or (
            name == "datasets" and not all(isinstance(dataset, dict) for dataset in section.values())
        ):
            raise InputError(f"{path}: what it holds under {name} is damaged. Copy the file again.")
    sections["conditions"] = conditions
    # The first release stored what was asked for, even where `extra_body` replaced it.
    return Manifest(**sections, unknown=document).as_sent(sections["engine"])


def _condition(entry: dict[str, Any]) -> dict[str, Any]:
    """With every key, each of its own type."""
    seeds, least = list(map(int, entry["seeds"])), int(entry.get("min_options") or 0)
    if "min_wordings" in entry:
        entry["min_wordings"] = min(max(int(entry["min_wordings"] or 0), 0), 2**31 - 1)
    if any(abs(seed) >= 2**63 for seed in seeds) or not 0 <= least <= len(LETTERS):
        raise ValueError("a number is out of range")
    name = {key: str(entry[key]) for key in _NAME}
    return {
        **entry,
        **name,
        "seeds": seeds,
        "min_options": least,
        "settings": {**(entry.get("settings") or {})},
    }


def _with_refusals(old: dict[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """The first release listed no refused fields, and took those that a server drops for applied."""
    if "refused_fields" in old or not (refused := new.get("refused_fields")):
        return old
    sent = {name: value for name, value in (old.get("request_fields") or {}).items() if name not in refused}
    return old | {"refused_fields": refused, "request_fields": sent}


def _name(condition: Mapping[str, Any]) -> tuple[str, ...]:
    return tuple(condition[key] for key in _NAME)


def _differences(old: Mapping[str, Any], new: Mapping[str, Any], names: Iterable[str]) -> Iterator[str]:
    for name in names:
        if old.get(name) != new.get(name):
            yield f"{name} was {_shown(old.get(name))}, now {_shown(new.get(name))}"


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 200 else f"{text[:120]} ... {text[-75:]}"


def _distinct(entries: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    return list({json.dumps(entry, sort_keys=True): entry for entry in entries}.values())
