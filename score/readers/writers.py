"""Checks that the writers of a run, whose folders may have been copied together, made one run."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...common import files
from ...common.errors import InputError


def join_writer(manifest: dict[str, Any], path: Path) -> None:
    """Copying one folder over another replaces the manifest, so each writer's own must agree with it."""
    writer = files.read_json(path)
    try:
        if not writer["conditions"]:
            return
        if changed := next(_differences(manifest, writer), None):
            raise InputError(
                f"{path}: its {changed} differs from manifest.json, so this folder mixes two runs. "
                f"Move the files named {path.stem}.* to a run of their own."
            )
        _add_conditions(manifest["conditions"], writer["conditions"])
        known = manifest.setdefault("environments", [])
        known += [environment for environment in writer["environments"] if environment not in known]
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError(f"{path}: it, or manifest.json, is damaged ({error}). Copy both again.") from error


def _add_conditions(ours: list[dict[str, Any]], theirs: list[dict[str, Any]]) -> None:
    """What any writer was asked for is expected of the whole run."""
    known = {_key(entry): entry for entry in ours}
    for entry in theirs:
        if (same := known.get(_key(entry))) is None:
            ours.append(entry)
        else:
            same["seeds"] = sorted({*same["seeds"], *entry["seeds"]})


def _key(entry: dict[str, Any]) -> tuple[str, str, str]:
    return entry["dataset"], entry["arm"], entry["variant"]


def _differences(manifest: dict[str, Any], writer: dict[str, Any]) -> Iterator[str]:
    yield from (name for name, value in writer["engine"].items() if manifest["engine"].get(name) != value)
    if writer["settings"].get("system") != manifest["settings"].get("system"):
        yield "system message"
    ours, theirs = (
        {_key(entry): entry["settings"] for entry in side["conditions"]} for side in (manifest, writer)
    )
    yield from (f"condition {'/'.join(key)}" for key in theirs if ours.get(key, theirs[key]) != theirs[key])
