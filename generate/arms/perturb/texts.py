"""The `perturbations/` folder of a run: each perturbed question, written once. See docs/archive.md."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ....archive.disk import LineFile, read_lines
from ....archive.encoding import digest, encode
from ....archive.folder import PERTURBATIONS, new_stem
from ...datasets.items import Item
from .spans import answers_of

RULES = 1  # raised by any change that makes other texts from the same settings

Text = Mapping[str, Any]

_KEYS = ("dataset", "item", "arm", "source_id", "settings_id", "question")
_FAULT = "this is not a perturbed question. Delete the line, and it will be made again if it is needed."


class Texts:
    """One dataset and arm's texts. Lines made under other settings, as by a false start, are passed over."""

    def __init__(self, run: Path, dataset: str, arm: str, settings: Mapping[str, Any]) -> None:
        self._shared = {"dataset": dataset, "arm": arm, "settings_id": digest(settings)}
        self._lines: dict[tuple[str, str], Text] = {}
        for path in sorted((run / PERTURBATIONS).glob(f"{arm}.*.jsonl")):
            for _, line in read_lines(path, _checked, _FAULT):
                if self._shared.items() <= line.items():
                    self._lines.setdefault((line["item"], line["source_id"]), line)
        self.item_ids = {item for item, _ in self._lines}  # as they were read
        self._file = LineFile(run / PERTURBATIONS / f"{new_stem(arm)}.jsonl")

    def get(self, item: Item) -> Text | None:
        """Only a text that was made from this very question and these answers."""
        return self._lines.get(_key(item))

    def add(self, made: Iterable[tuple[Item, Text]]) -> None:
        for item, text in made:
            line = {**self._shared, "item": item.item, "source_id": _key(item)[1], **text}
            self._file.append(encode(line) + b"\n")
            self._lines[_key(item)] = line
        self._file.sync()

    def close(self) -> None:
        self._file.close()


def _key(item: Item) -> tuple[str, str]:
    return item.item, digest((item.question, item.gold, answers_of(item)))


def _checked(text: Text) -> Text:
    if not all(isinstance(text[key], str) for key in _KEYS):
        raise TypeError
    return text
