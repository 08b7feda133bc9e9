"""What a benchmark's definition is made of."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ...common.errors import InputError
from ...common.labels import LETTERS, option_letter
from ...common.tables import as_list, as_text, option_cells
from .items import Kind

Split = Literal["test", "dev"]


@dataclass(frozen=True, slots=True)
class Row:
    """A record of a source, whose accessors name the place when something is missing."""

    record: Mapping[str, Any]
    place: str  # file and line, or hub id and row
    origin: tuple[str, ...] = ()  # the folders and file it came from, or the hub id and config, as slugs
    is_untyped: bool = False  # every cell is text, as in CSV

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.place}: {problem}")

    def optional(self, *keys: str) -> str | None:
        """The first of these columns that is not blank."""
        texts = (as_text(self.record.get(key)) for key in keys)
        return next((text for text in texts if text and not text.isspace()), None)

    def text(self, *keys: str) -> str:
        if (text := self.optional(*keys)) is None:
            raise self.missing(keys[0])
        return text

    def texts(self, key: str) -> list[str]:
        if (texts := as_list(self.record.get(key))) is None:
            raise self.missing(key, "a list in ")
        return texts

    def options(self) -> list[str]:
        options = option_cells(self.record)
        if options is None or not 2 <= len(options) <= len(LETTERS):
            raise self.missing("options", "2 to 26 ")
        return options

    def inner(self, value: Any) -> Row:
        """An object nested in this record."""
        if not isinstance(value, dict):
            raise self.error(f"expected an object, not {str(value)[:40]!r}. Is this the right benchmark?")
        return Row({key.lower(): inner for key, inner in value.items()}, self.place, self.origin)

    def inner_rows(self, key: str) -> list[Row]:
        if not isinstance(values := self.record.get(key), list):
            raise self.missing(key, "a list in ")
        return [self.inner(value) for value in values]

    def gold_letter(self, answer: str, options: Sequence[str]) -> str:
        """The letter for a benchmark's answer, which is a letter or an index from 0."""
        answers = {str(index): LETTERS[index] for index in range(len(options))}
        letter = answers.get(answer.strip()) or option_letter(answer)
        if letter is None or letter not in answers.values():
            raise self.error(f"the answer {answer[:40]!r} is none of the {len(options)} options. Mend it.")
        return letter

    def named_answer(self, answer: str, letters: Mapping[str, str]) -> str:
        if (letter := letters.get(answer.strip().lower())) is None:
            raise self.error(f"the answer {answer[:40]!r} is none of {', '.join(letters)}. Mend it.")
        return letter

    def missing(self, key: str, what: str = "") -> InputError:
        return self.error(
            f"expected {what}{key!r}, and found the columns {', '.join(self.record)}. If this is not "
            "the benchmark named, give the path alone, as your own questions."
        )


@dataclass(frozen=True, slots=True)
class Question:
    """An item as its source has it."""

    text: str  # with the passage
    gold: str | None  # None: it is left out, for the reason in `caveat`, and keeps its position
    options: Sequence[str] = ()
    aliases: Sequence[str] = ()
    category: str | None = None
    passage: str | None = None
    id: str | None = None  # None: its position, from 0
    caveat: str | None = None  # becomes one warning, which lists the items that it applies to
    kind: Kind | None = None  # None: the benchmark's


@dataclass(frozen=True)
class Benchmark:
    name: str
    kind: Kind
    hub: tuple[tuple[str, str | None], ...]  # repository and config of each part
    columns: tuple[str, ...]  # of every layout, to find a header or a wrapped list
    read: Callable[[Row], Iterable[Question]]
    test_split: str = "test"  # the hub's name for the split that is evaluated
    dev_split: str | None = None  # and for the one that examples come from
    subsets: tuple[str, ...] = ()  # the categories of a whole copy, where it comes in parts
    ids_restart: bool = False  # positions count within each category
    repeats_ids: bool = False  # the source lists some questions twice
    gold_first: bool = False  # then options are shuffled
    more_kinds: tuple[Kind, ...] = ()  # then each kind is a dataset
    choose_files: Callable[[list[Path]], list[Path]] = list  # among a folder's
    file_rows: Callable[[Path], Iterator[tuple[int, dict[str, Any]]] | None] = lambda path: None


def slug(text: str) -> str:
    """`Counting & Probability` is `counting_and_probability`."""
    return "_".join(re.findall(r"[^\W_]+", text.lower().replace("&", " and ")))


def mentions(text: str, words: str) -> bool:
    """Whether the slug `words` stands in `text` as whole words."""
    return f"_{words}_" in f"_{slug(text)}_"


def preferring(paths: list[Path], folder: str) -> list[Path]:
    """The paths under a folder of this name, or all if there are none."""
    return [path for path in paths if folder in path.parts[:-1]] or paths


def named_after(paths: list[Path], name: str, among: Sequence[str] = ()) -> list[Path]:
    """The paths whose last two parts mention `name`; failing that, those that mention none of `among`."""
    ends = {path: "/".join(path.parts[-2:]) for path in paths}
    return [path for path in paths if mentions(ends[path], name)] or [
        path for path in paths if not any(mentions(ends[path], other) for other in among)
    ]


def with_passage(passage: str | None, question: str) -> str:
    return f"{passage}\n\n{question}" if passage else question


def accepted_answers(answers: Iterable[str]) -> tuple[str, tuple[str, ...]]:
    """The first answer, or nothing, and the others without repeats."""
    gold, *aliases = [*dict.fromkeys(filter(None, map(str.strip, answers)))] or [""]
    return gold, tuple(aliases)
