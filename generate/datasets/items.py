"""Questions, in the one shape that every dataset is read into."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ...archive import columns
from ...archive.encoding import digest

Kind = Literal["mcq", "math", "qa"]
KINDS: tuple[Kind, ...] = ("mcq", "math", "qa")
_OPTIONAL = ("wordings", "translations")


@dataclass(frozen=True, slots=True)
class Translation:
    language: str  # the name of the dataset that it came from
    question: str
    options: tuple[str, ...] = ()  # in the item's order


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
    wordings: tuple[str, ...] = ()  # the question in other words
    translations: tuple[Translation, ...] = ()

    @classmethod
    def from_record(cls, line: Mapping[str, Any]) -> Item:
        record = {name: value for name, value in line.items() if name in columns.ITEMS}
        for name in ("options", "aliases", "wordings"):
            record[name] = tuple(record.get(name) or ())
        record["translations"] = tuple(
            Translation(each["language"], each["question"], tuple(each["options"]))
            for each in record.get("translations") or ()
        )
        item = cls(**record)
        hash(item)  # fails if a list or an object stands where text should
        return item

    def record(self) -> dict[str, Any]:
        """Without the optional fields that are empty, so that fingerprints hold from release to release."""
        values = {name: getattr(self, name) for name in self.__slots__}
        return {name: value for name, value in values.items() if value or name not in _OPTIONAL}

    def has(self, options: int, wordings: int) -> bool:
        """Whether it has at least so many. The original counts as a wording."""
        return len(self.options) >= options and len(self.wordings) + 1 >= wordings

    def extended(self, other: Item) -> Item:
        """With what `other` adds and no prompt has held: more wordings and languages, and first aliases."""
        if self == other:
            return self
        languages = {each.language for each in self.translations}
        return replace(
            self,
            aliases=self.aliases or other.aliases,
            wordings=self.wordings + other.wordings[len(self.wordings) :],
            translations=(
                *self.translations,
                *(t for t in other.translations if t.language not in languages),
            ),
        )

    def changes(self, other: Item) -> list[str]:
        """The fields in which `other` contradicts this item."""
        if self == other:
            return []
        known = self.extended(other)
        plain = (name for name in self.__slots__ if name not in _OPTIONAL)
        changed = [name for name in plain if getattr(known, name) != getattr(other, name)]
        changed += ["wording"] * (known.wordings[: len(other.wordings)] != other.wordings)
        return changed + ["translation"] * (not {*other.translations} <= {*known.translations})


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
    written_ids: Mapping[str, str] = field(default_factory=dict)  # by item, where the source has 1.0 for 1
    by_place: bool = False  # a sheet without ids, in which one missing row shifts all that follow it
    revisions: tuple[str, ...] = ()  # ORG/NAME@COMMIT, for each repository of the hub that it was read from

    def description(self) -> dict[str, Any]:
        """Its entry in a manifest."""
        entry = {"kind": self.kind, "source": self.source, "fingerprint": fingerprint(self.items)}
        return {**entry, **self.read_with, **({"revisions": list(self.revisions)} if self.revisions else {})}

    def with_written_ids(self) -> Dataset:
        """As the first release knew its items."""
        items = tuple(replace(item, item=self.written_ids.get(item.item, item.item)) for item in self.items)
        return replace(self, items=items, written_ids={})


def fingerprint(items: Iterable[Item]) -> str:
    return digest([item.record() for item in items])


def part_name(name: str, part: str) -> str:
    """The dataset that holds one kind or one language of a source."""
    return f"{name}_{part}"
