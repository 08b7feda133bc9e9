"""Questions, in the one shape that every dataset is read into."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ...archive import columns
from ...archive.encoding import digest

Kind = Literal["mcq", "math", "qa"]
KINDS: tuple[Kind, ...] = ("mcq", "math", "qa")


@dataclass(frozen=True, slots=True)
class Version:
    """An item in other words, for one variant of the wording or the language arm."""

    arm: str
    variant: str
    question: str
    options: tuple[str, ...] = ()  # in the item's order; empty where they are the item's own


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
    versions: tuple[Version, ...] = ()

    @classmethod
    def from_record(cls, line: Mapping[str, Any]) -> Item:
        record = {name: value for name, value in line.items() if name in columns.ITEMS}
        for name in ("options", "aliases"):
            record[name] = tuple(record.get(name) or ())
        record["versions"] = tuple(
            Version(each["arm"], each["variant"], each["question"], tuple(each.get("options") or ()))
            for each in record.get("versions") or ()
        )
        item = cls(**record)
        hash(item)  # fails if a list or an object stands where text should
        return item

    def record(self) -> dict[str, Any]:
        """Without `versions` where there are none, so that fingerprints hold from release to release."""
        return {name: getattr(self, name) for name in self.__slots__ if name != "versions" or self.versions}

    def version(self, arm: str, variant: str) -> Version | None:
        return next((each for each in self.versions if each.variant == variant and each.arm == arm), None)

    def extended(self, other: Item) -> Item:
        """With what `other` adds and no row has relied on: further versions, and a first list of aliases."""
        added = tuple(each for each in other.versions if not self.version(each.arm, each.variant))
        if not added and (self.aliases or not other.aliases):
            return self
        return replace(self, versions=self.versions + added, aliases=self.aliases or other.aliases)

    def changes(self, other: Item) -> list[str]:
        """The fields in which `other` contradicts this item."""
        if self == other:
            return []
        known = self.extended(other)
        plain = (name for name in columns.ITEMS if name != "versions")
        reworded = (f"{each.arm} {each.variant}" for each in other.versions if each not in known.versions)
        return [*(name for name in plain if getattr(known, name) != getattr(other, name)), *reworded]


@dataclass(frozen=True)
class Dataset:
    """Items of one kind, in the source's order."""

    name: str
    kind: Kind
    items: tuple[Item, ...]
    source: str  # a hub id or a file name, never an absolute path
    warnings: tuple[str, ...] = ()
    examples: Dataset | None = None  # for the fewshot arm
    read_with: Mapping[str, Any] = field(default_factory=dict)  # choices and shuffle_options, where used
    # By item, if its options were shuffled: the place that each had in the source.
    shuffles: Mapping[str, tuple[int, ...]] = field(default_factory=dict)

    def description(self) -> dict[str, Any]:
        """Its entry in a manifest."""
        return {"kind": self.kind, "source": self.source, "fingerprint": fingerprint(self.items), **self.read_with}


def fingerprint(items: Iterable[Item]) -> str:
    """Translations come from other sources, and are no part of it."""
    own = (
        replace(item, versions=tuple(each for each in item.versions if each.arm != "language"))
        if item.versions
        else item
        for item in items
    )
    return digest([item.record() for item in own])


def part_name(name: str, part: str) -> str:
    """The dataset that holds one kind or one language of a source."""
    return f"{name}_{part}"
