"""Taking typos and paraphrases from another run, so that two models meet the same texts."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ....archive.folder import MANIFEST
from ....archive.manifest import read_manifest
from ....common.errors import InputError
from ...datasets.items import Item
from .texts import Text, Texts

_FLAG = "--perturbations-from"


def settings_in(run: Path, dataset: str, arm: str, choices: Mapping[str, Any]) -> dict[str, Any]:
    """What the run's texts were made with, provided that it agrees with `choices`."""
    if not (run / MANIFEST).is_file():
        raise InputError(f"{_FLAG} {run}: it is not a run. Give a folder that `steady generate` wrote.")
    for condition in read_manifest(run).conditions:
        settings = condition["settings"].get("perturbation")
        if (condition["dataset"], condition["arm"]) == (dataset, arm) and isinstance(settings, dict):
            require_same(run, arm, settings, choices)
            return settings
    raise InputError(
        f"{_FLAG} {run}: it has no {arm} arm for a dataset named {dataset}. "
        "Add that arm to it, or generate this one without the flag."
    )


def require_same(run: Path, arm: str, theirs: Mapping[str, Any], ours: Mapping[str, Any]) -> None:
    for name, value in ours.items():
        if theirs.get(name) != value:
            raise InputError(
                f"{_FLAG} {run}: its {arm} arm was made with {name} {json.dumps(theirs.get(name))}, "
                f"not {json.dumps(value)}. Use the same settings, or drop the flag."
            )


def texts_in(
    run: Path, items: Sequence[Item], arm: str, settings: Mapping[str, Any]
) -> Iterator[tuple[Item, Text]]:
    """Those that the run has of one dataset's items."""
    theirs = Texts(run, items[0].dataset, arm, settings)
    for item in items:
        if text := theirs.get(item):
            yield item, {"question": text["question"]}
        elif item.item in theirs.item_ids:
            raise InputError(
                f"{_FLAG} {run}: item {item.item} of {item.dataset} has another question or answer there. "
                "Use the same dataset, or drop the flag."
            )
