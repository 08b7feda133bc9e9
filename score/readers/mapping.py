"""`--map`: takes the columns of plain rows from records of any layout, one of which may give several rows."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...common.cells import as_text
from ...common.columns import Record, Records, column_key
from ...common.errors import InputError
from ...common.files import data_stem
from ...common.labels import LETTERS
from ...common.text import counted, listing
from .base import Notes
from .paths import Marks, Step, follow, matching, steps_of

ROW_NUMBER, STAR, CONSTANT = "@row", "*", "const:"
ROW_NUMBERS = (ROW_NUMBER, "@row0")
_PLACES = (*ROW_NUMBERS, "@file", "@folder")
_BASES = ("from0:", "from1:")
_BRACED = re.compile(r"\{([^{}]+)\}")
_LISTS = ("options", "option_labels", "aliases", "option_logprobs", "token_logprobs")
_ANSWERS = ("response", "logged_correct", "logged_answer")
_SAMPLE = "the sample's number"
_ROWS_TO_CALL_UNUSED = 20


def checked(columns: Mapping[str, str], names: Collection[str]) -> dict[str, str]:
    """The user's `--map`, by our names."""
    maps = {column_key(ours): theirs.strip() for ours, theirs in columns.items()}
    if unknown := sorted(maps.keys() - names):
        raise InputError(
            f"--map takes OURS=YOURS, and {unknown[0]!r} is not one of ours: {', '.join(sorted(names))}."
        )
    return maps


def sought_columns(maps: Mapping[str, str]) -> set[str]:
    """The columns that the maps may name, by which to find a header."""
    texts = [text for written in maps.values() for text in (written, *_BRACED.findall(written))]
    roots = (path[0] for text in texts for path in _Source.of(text, ()).paths)
    return {*map(column_key, texts), *(root for root in roots if isinstance(root, str))}


@dataclass(frozen=True)
class _Source:
    """The right side of one `--map`."""

    text: str
    paths: Sequence[Sequence[Step]] = ()  # none for a constant, a place, a template or the star
    base: int | None = None  # the value is an option's number, counted from this
    braced: Sequence[_Source] = ()  # what fills a template, such as `{subject}/{id}`

    @classmethod
    def of(cls, text: str, columns: Collection[str]) -> _Source:
        """A column's own name comes before any other reading of it."""
        if column_key(text) in columns:
            return cls(text, [[column_key(text)]])
        if text in (*_PLACES, STAR) or text.startswith(CONSTANT):
            return cls(text)
        if text.startswith(_BASES):
            return cls(text, cls.of(text[6:], columns).paths, _BASES.index(text[:6]))
        if braced := _BRACED.findall(text):
            return cls(text, braced=[cls.of(part, columns) for part in braced])
        parts = [
            [column_key(part)] if column_key(part) in columns else steps_of(part) for part in text.split(",")
        ]
        return cls(text, [steps for steps in parts if steps] or [[column_key(text)]])

    @property
    def column(self) -> str | None:
        """If it is no more than a column's name."""
        steps = [step for path in self.paths for step in path]
        return column_key(self.text) if steps == [column_key(self.text)] and not self.stars else None

    @property
    def stars(self) -> int:
        counts = (sum(step is None or "*" in str(step) for step in path) for path in self.paths)
        return max(counts, default=0) + (len(self.paths) > 1)

    def values(self, record: Record) -> dict[Marks, Any]:
        if len(self.paths) == 1:
            return dict(follow(record, self.paths[0]))
        found: dict[Marks, Any] = {}
        for number, path in enumerate(self.paths, 1):
            found.update(follow(record, path, (str(number),)))
        return found


class Mapper:
    """The maps, as they apply to the file at `path`, which begins with the records in `head`."""

    def __init__(
        self, maps: Mapping[str, str], path: Path, head: Sequence[Record], ours: Collection[str]
    ) -> None:
        columns = {column for record in head for column in record}
        self._path, self._head = path, head
        self._sources = {name: _Source.of(text, columns) for name, text in maps.items()}
        for name in self._sources.keys() & _ANSWERS:
            source = self._sources[name]
            if any(isinstance(value, list) for record in head for value in source.values(record).values()):
                self._sources[name] = replace(source, paths=[[*path, None] for path in source.paths])
        self.renames = {name: source.column or source.text for name, source in self._sources.items()}
        self._computed = {name: source for name, source in self._sources.items() if not source.column}
        self._named = {self.renames.get(name, name) for name in ours}  # no star stands for one of these
        self._stars_of = {name: source.stars for name, source in self._sources.items()}
        spread = [name for name in self._computed if self._stars_of[name] and name not in _LISTS]
        # The first says which samples a record has.
        order = [*_ANSWERS, *sorted(spread)]
        self._spread = sorted(spread, key=lambda name: (-self._stars_of[name], order.index(name)))
        self._stars = self._stars_of[self._spread[0]] if self._spread else 0
        self._is_labelled = STAR in maps.values()
        if self._is_labelled and not self._stars:
            raise InputError(
                "--map gives * as a value, so another --map must name several columns or a list."
            )
        if self._stars > self._is_labelled and "seed" not in maps:
            self.renames["seed"] = _SAMPLE
        self._seeds: dict[Marks, int] = {}
        self._parts: dict[Marks, None] = {}  # the marks so far, in order
        self._found: set[tuple[str, str]] = set()
        self._unanswered: list[int] = []
        self._row_number = 0
        leading = [self._sources[name] for name in self._spread[:1]]
        self._usual = {marks for each in leading for record in head for marks in self._values(each, record)}
        self._unused = self._blank_throughout(head) if len(head) >= _ROWS_TO_CALL_UNUSED else set()

    @property
    def only_renames(self) -> bool:
        return not self._computed

    def taken_columns(self) -> set[str]:
        """Those that hold something other than options, whatever their names suggest."""
        columns = tuple({column for record in self._head for column in record})
        roots = {path[0] for name, each in self._sources.items() if name != "options" for path in each.paths}
        return {key for root in roots if root != STAR for _, key in matching(columns, str(root))}

    def finds(self, name: str) -> bool:
        """Whether the first records have our column `name`."""
        if (source := self._computed.get(name)) is None:
            return any(self.renames.get(name, name) in record for record in self._head)
        return all(
            not part.paths or any(self._values(part, record) for record in self._head)
            for part in source.braced or [source]
        )

    def apply(self, records: Iterable[tuple[int, int, Record]], notes: Notes) -> Records:
        """Each row is its record, with the computed values under the names in `renames`."""
        for line, number, record in records:
            self._row_number = number
            try:
                rows = list(self._rows(record, line)) if self._computed else [record]
            except ValueError as error:
                notes.bad_row(f"{self._path}, line {line}: {error}.")
            else:
                yield from ((line, row) for row in rows)

    def unfound(self, columns: Collection[str]) -> list[str]:
        """Once the file is read, the columns and paths that none of its records had."""
        absent = [
            each.column for each in self._sources.values() if each.column and each.column not in columns
        ]
        for name, source in self._computed.items():
            parts = source.text.split(",") if len(source.paths) > 1 else [source.text] * len(source.paths)
            absent += [part for n, part in enumerate(parts, 1) if (name, str(n)) not in self._found]
        return absent

    def remarks(self) -> Iterator[str]:
        """Once the file is read, what the maps came to."""
        several = self._sources[self._spread[0]].text if self._spread else ""
        labels = [*dict.fromkeys(map(self._label, self._parts))]
        if len(labels) > 1 and not self._is_labelled:
            yield (
                f"{several} was read as {len(self._parts):,} samples ({listing(labels, 12)}). "
                "If they are different models, add --map 'run=*'."
            )
        if unused := _in_order(self._unused - self._parts.keys()):
            names = listing(map(self._label, unused))
            yield f"of {several}, these are blank in every row, and were left out: {names}."
        if self._unanswered:
            yield (
                f"there is nothing at {self._sources['response'].text} in "
                f"{counted(len(self._unanswered), 'row')}, such as line {self._unanswered[0]}, "
                "which counts as no answer."
            )

    def _values(self, source: _Source, record: Record) -> dict[Marks, Any]:
        if any("*" in str(path[0]) for path in source.paths):
            record = {key: value for key, value in record.items() if key not in self._named}
        return source.values(record)

    def _blank_throughout(self, head: Sequence[Record]) -> set[Marks]:
        """A sheet may have room for ten samples, and hold five."""
        sources = [self._sources[name] for name in self._spread if name in _ANSWERS]
        cells = [cell for each in sources for record in head for cell in self._values(each, record).items()]
        filled = {marks for marks, value in cells if as_text(value)}
        return {marks for marks, _ in cells} - filled if filled else set()

    def _rows(self, record: Record, line: int) -> Iterator[Record]:
        found = {
            name: self._values(source, record) for name, source in self._computed.items() if source.paths
        }
        for name, values in found.items():
            is_listed = len(self._sources[name].paths) > 1
            self._found.update((name, marks[0] if is_listed else "1") for marks in values)
        leading = found[self._spread[0]] if self._spread else {}
        if not leading and self._is_labelled:
            raise ValueError(f"it has nothing at {self._sources[self._spread[0]].text}")
        # A request that failed has none of the samples that the others have.
        for marks in self._samples(record, leading) or list(self._seeds) or [("1",) * self._stars]:
            if marks in self._unused and not as_text(leading.get(marks)):
                continue
            row = dict(record)
            for name, source in self._computed.items():
                row[source.text] = self._value(name, source, record, found.get(name, {}), marks)
            if marks:
                self._parts[marks] = None
                row[_SAMPLE] = self._seed(marks[self._is_labelled :])
            if "response" in found and marks[: self._stars_of["response"]] not in found["response"]:
                self._unanswered.append(line)
            yield row

    def _samples(self, record: Record, found: Collection[Marks]) -> Collection[Marks]:
        """With any element that lacks the text which others in its place have, as a cut-off one may."""
        paths = self._sources[self._spread[0]].paths if len(found) < len(self._usual) else ()
        if len(paths) != 1 or None not in paths[0]:
            return found
        elements = follow(record, paths[0][: paths[0].index(None) + 1])
        return _in_order({*found, *(marks for marks, _ in elements if marks in self._usual)})

    def _value(
        self, name: str, source: _Source, record: Record, values: Mapping[Marks, Any], marks: Marks
    ) -> Any:
        if not source.paths:
            return self._written(source, record, marks)
        if name in _LISTS and self._stars_of[name]:
            listed = [values[key] for key in _in_order(values)]
            while listed and listed[-1] in (None, ""):
                listed.pop()
            return listed
        value = values.get(marks[: self._stars_of[name]])
        if source.base is None or not (text := (as_text(value) or "").strip().removesuffix(".0")):
            return value
        if not (text.isdecimal() and len(text) < 3 and 0 <= int(text) - source.base < len(LETTERS)):
            raise ValueError(f"{source.text[6:]} is {text[:40]!r}, and must count options from {source.base}")
        return LETTERS[int(text) - source.base]

    def _written(self, source: _Source, record: Record, marks: Marks) -> str:
        """The text of a constant, a place, the star, a template or a part of one."""
        if source.braced:
            parts = (self._written(part, record, marks) for part in source.braced)
            return _BRACED.sub(lambda _: next(parts), source.text)
        if source.paths:
            if not (text := (as_text(source.values(record).get(())) or "").strip()):
                raise ValueError(f"it has no {source.text}")
            return text
        if source.text in ROW_NUMBERS:
            return str(self._row_number - (source.text != ROW_NUMBER))
        if source.text == "@file":
            return data_stem(self._path)
        if source.text == "@folder":
            return self._path.resolve().parent.name
        return self._label(marks) if source.text == STAR and marks else source.text.removeprefix(CONSTANT)

    def _label(self, marks: Marks) -> str:
        source = self._sources[self._spread[0]]
        return source.text.split(",")[int(marks[0]) - 1].strip() if len(source.paths) > 1 else marks[0]

    def _seed(self, marks: Marks) -> int:
        is_number = len(marks) == 1 and marks[0].isdecimal() and len(marks[0]) < 10
        return self._seeds.setdefault(marks, int(marks[0]) if is_number else len(self._seeds) + 1)


def _in_order(all_marks: Collection[Marks]) -> list[Marks]:
    """Numbers or letters in their own order, since JSON's keys may be in any."""
    return sorted(all_marks, key=lambda marks: [(len(mark), mark) for mark in marks])
