"""The manifest: what was asked for, and everything that could change an output."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ...common.errors import InputError
from ...common.files import read_json
from ...common.limits import FORMAT_VERSION
from ..encoding import decode, digest, encode
from ..plan import Plan


@dataclass
class Manifest:
    format_version: int = FORMAT_VERSION
    engine: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    datasets: dict[str, Any] = field(default_factory=dict)
    conditions: list[dict[str, Any]] = field(default_factory=list)
    environments: list[dict[str, Any]] = field(default_factory=list)
    checks: list[dict[str, Any]] = field(default_factory=list)

    def encoded(self) -> bytes:
        return json.dumps(asdict(self), indent=2).encode() + b"\n"

    def changes(self, other: Manifest) -> list[str]:
        """Each setting that `other` states differently. A run without conditions binds nothing."""
        if not self.conditions:
            return []
        found = list(_differences(self.engine, other.engine))
        # The date counts only where the chat template prints it, and the engine's identity then has it.
        shared = [name for name in other.settings if name in self.settings and name != "template_date"]
        found += _differences(self.settings, {name: other.settings[name] for name in shared})
        known = {_name(condition): condition for condition in self.conditions}
        places: dict[str, list[str]] = {}
        for condition in other.conditions:
            if (name := _name(condition)) in known:
                for change in _differences(known[name]["settings"], condition["settings"]):
                    places.setdefault(change, []).append("/".join(name))
        for change, (first, *others) in places.items():
            found.append(f"{change} (in {first}{f' and {len(others)} more' if others else ''})")
        return list(dict.fromkeys(found))

    def extend(self, other: Manifest) -> None:
        if not self.conditions:
            self.engine, self.settings, self.environments, self.checks = other.engine, other.settings, [], []
        self.datasets |= other.datasets
        known = {_name(condition): condition for condition in self.conditions}
        for condition in other.conditions:
            entry = known.setdefault(_name(condition), dict(condition))
            entry["seeds"] = sorted({*entry["seeds"], *condition["seeds"]})
        self.conditions = list(known.values())
        self.environments = _distinct([*self.environments, *other.environments])
        self.checks = _distinct([*self.checks, *other.checks])

    @property
    def template_date(self) -> str | None:
        return self.settings.get("template_date")


def describe(plan: Plan, model_settings: Mapping[str, Any]) -> Manifest:
    """The manifest of a plan, before an engine adds its part."""
    return Manifest(
        settings=as_stored(
            {**model_settings, "system": plan.settings.system, "use_chat_template": plan.chat}
        ),
        datasets={
            part.dataset.name: {
                "kind": part.dataset.kind,
                "source": part.dataset.source,
                "fingerprint": digest(part.dataset.items),
            }
            for part in plan.parts
        },
        conditions=[
            {
                "dataset": part.dataset.name,
                "arm": condition.arm,
                "variant": condition.variant,
                "seeds": list(condition.seeds),
                "min_options": condition.min_options,
                "settings": as_stored(condition.describe()),
            }
            for part in plan.parts
            for condition in part.conditions
        ],
    )


def as_stored(value: Any) -> Any:
    """The value as it will read back, so that a tuple does not differ from a list."""
    return decode(encode(value))


def read_manifest(path: Path) -> Manifest:
    document = read_json(path)
    version = document.get("format_version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this release writes {FORMAT_VERSION}. Upgrade steady."
        )
    shape = asdict(Manifest())
    if not (
        version == FORMAT_VERSION
        and all(isinstance(document.get(name), type(value)) for name, value in shape.items())
        and all(isinstance(dataset, dict) for dataset in document["datasets"].values())
        and all(map(_is_condition, document["conditions"]))
    ):
        raise InputError(f"{path} is not the manifest of a run. Restore it, or give --out a new folder.")
    return Manifest(**{name: document[name] for name in shape})


def _is_condition(entry: Any) -> bool:
    shape = {"dataset": str, "arm": str, "variant": str, "seeds": list, "min_options": int, "settings": dict}
    return (
        isinstance(entry, dict)
        and all(isinstance(entry.get(name), kind) for name, kind in shape.items())
        and all(isinstance(seed, int) for seed in entry["seeds"])
    )


def _name(condition: Mapping[str, Any]) -> tuple[str, str, str]:
    return condition["dataset"], condition["arm"], condition["variant"]


def _differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    for name, value in new.items():
        if old.get(name) != value:
            yield f"{name} was {_shown(old.get(name))}, now {_shown(value)}"


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 200 else f"{text[:120]} ... {text[-75:]}"


def _distinct(entries: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    return list({json.dumps(entry, sort_keys=True): entry for entry in entries}.values())
