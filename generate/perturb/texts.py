"""The `perturbations/` folder of a run: each perturbed question, written once. See docs/archive.md."""

from __future__ import annotations

import secrets
import time
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ...common.errors import InputError
from ..archive.disk import LineFile
from ..encoding import decode, digest, encode
from ..items import Item
from .spans import answers_of

FOLDER = "perturbations"
RULES = 1  # raised by any change that makes other texts from the same settings

Text = Mapping[str, Any]

_KEYS = ("dataset", "item", "arm", "source_id", "settings_id", "question")


class Texts:
    """One dataset and arm's texts. Lines made under other settings, as by a false start, are passed over."""

    def __init__(self, run: Path, dataset: str, arm: str, settings: Mapping[str, Any]) -> None:
        self._shared = {"dataset": dataset, "arm": arm, "settings_id": digest(settings)}
        self._lines: dict[tuple[str, str], Text] = {}
        for path in sorted((run / FOLDER).glob(f"{arm}.*.jsonl")):
            for line in _read(path):
                if self._shared.items() <= line.items():
                    self._lines.setdefault((line["item"], line["source_id"]), line)
        self.item_ids = {item for item, _ in self._lines}  # as they were read
        stamp = time.strftime("%Y%m%dT%H%M%S", time.gmtime())
        self._file = LineFile(run / FOLDER / f"{arm}.{stamp}-{secrets.token_hex(3)}.jsonl")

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


def _read(path: Path) -> Iterator[Text]:
    with path.open("rb") as file:
        for number, line in enumerate(file, start=1):
            try:
                text = decode(line)
            except (ValueError, RecursionError):
                text = None
            if isinstance(text, dict) and all(isinstance(text.get(key), str) for key in _KEYS):
                yield text
            elif line.strip() and line.endswith(b"\n"):  # a killed writer can leave a last line torn
                raise InputError(
                    f"{path}, line {number}: this is not a perturbed question. "
                    "Delete the line, and it will be made again if it is needed."
                )
