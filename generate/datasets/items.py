"""Questions, in the one shape that every dataset is read into."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Kind = Literal["mcq", "math", "qa"]


@dataclass(frozen=True, slots=True)
class Item:
    """One line of `items.jsonl`."""

    dataset: str
    item: str  # unique within the dataset; qualified by subset where ids restart in each
    kind: Kind
    question: str  # with its passage, if it has one
    gold: str  # mcq: a letter, in the original order; qa: empty when there is no answer
    options: tuple[str, ...] = ()  # without labels
    aliases: tuple[str, ...] = ()  # qa: other accepted answers
    category: str | None = None
    cluster: str | None = None  # shared by items that share a passage


@dataclass(frozen=True)
class Dataset:
    """Items of one kind, in the source's order."""

    name: str
    kind: Kind
    items: tuple[Item, ...]
    source: str  # a hub id or a file name, never an absolute path
    warnings: tuple[str, ...] = ()
    examples: Dataset | None = None  # for the fewshot arm
