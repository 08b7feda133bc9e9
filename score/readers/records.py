"""What the log readers share: recognising a file, walking its records, and reading loosely typed fields."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from string import ascii_uppercase
from typing import Any, TypeVar

from ...common.errors import InputError
from ...common.files import data_suffix, open_utf8, read_json
from ...common.labels import option_letter
from ...common.tables import as_list, as_text, read_records
from ...common.text import counted
from .base import Notes

Record = dict[str, Any]
T = TypeVar("T")

HEAD_BYTES = 2**18
# What indexing into a record of the wrong shape raises.
SHAPE_ERRORS = (AttributeError, IndexError, KeyError, TypeError, ValueError)

_KEY = re.compile(r'"([\w-]{1,40})"\s*:')
_VERDICTS = {"1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False}
_NOT_A_RECORD = "a record must be a JSON object"  # as `read_records` words it


class UngradableError(Exception):
    """A task that steady has no sound way to grade. The message completes "Skipped TASK: ..."."""


def head(path: Path) -> str:
    """The start of a JSON or JSON Lines file; empty for anything else, or if it cannot be read."""
    if data_suffix(path) not in (".json", ".jsonl"):
        return ""
    try:
        status = path.stat()
        return _head(path.absolute(), (status.st_ino, status.st_size, status.st_ctime_ns))
    except (InputError, OSError):
        return ""


@functools.lru_cache(maxsize=16)  # every reader asks for it in turn
def _head(path: Path, _version: object) -> str:
    with open_utf8(path) as stream:
        return stream.read(HEAD_BYTES).decode(errors="replace").lstrip()


def keys_in(start: str) -> set[str]:
    """The keys, at any depth, in the start of a JSON text."""
    return set(_KEY.findall(start))


def records_of(path: Path, notes: Notes) -> Iterator[tuple[int, Record]]:
    """(line, record) for JSON Lines, or (position, record) for a JSON array under either suffix."""
    if head(path).startswith("["):
        yield from records_in(read_json(path), str(path), notes)
        return
    strays = 0

    def on_bad_row(message: str) -> None:
        nonlocal strays
        if _NOT_A_RECORD in message:
            strays += 1
        else:
            notes.bad_row(message)

    yield from read_records(path, on_bad_row=on_bad_row, on_torn_line=notes.cut_short)
    _note_strays(strays, str(path), notes)


def records_in(entries: Any, source: str, notes: Notes) -> Iterator[tuple[int, Record]]:
    """The records of a JSON array. Other entries are skipped, with a count."""
    if not isinstance(entries, list):
        raise InputError(f"{source}: expected a list of records. Pass the file as its tool wrote it.")
    _note_strays(sum(not isinstance(entry, dict) for entry in entries), source, notes)
    return ((place, entry) for place, entry in enumerate(entries, 1) if isinstance(entry, dict))


def _note_strays(count: int, source: str, notes: Notes) -> None:
    if count:
        notes.warnings.append(f"{source}: skipped {counted(count, 'stray value')} among the records.")


def convert_each(
    records: Iterable[tuple[int, Record]], convert: Callable[[int, Record], T], source: str, notes: Notes
) -> Iterator[T]:
    """Convert records, reporting as a bad row any that lacks a field or holds the wrong type in one."""
    for line, record in records:
        try:
            converted = convert(line, record)
        except SHAPE_ERRORS as error:
            fault = f"lacks {error}" if isinstance(error, KeyError) else f"is malformed ({error})"
            notes.bad_row(f"{source}, record {line}: the record {fault}.")
        else:
            yield converted


def required_text(value: Any, name: str) -> str:
    """An id or a gold answer, which may be logged as a number."""
    text = optional_text(value)
    if text is None:
        raise ValueError(f"`{name}` must be text or a number")
    return text


def optional_text(value: Any) -> str | None:
    """Text or a number as text; None for anything else, and for blank text."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # a data frame turns whole numbers into floats
    text = as_text(value) if isinstance(value, str | int | float) else None
    return text if text and text.strip() else None


def first_text(record: Record, *keys: str) -> str | None:
    """The text under the first of these keys that has any."""
    return next((text for key in keys if (text := optional_text(record.get(key)))), None)


def response_text(value: Any) -> str | None:
    """A model's text, untouched."""
    if value is not None and not isinstance(value, str):
        raise ValueError("the response must be text")
    return value


def option_texts(value: Any) -> list[str]:
    """A list of options as text."""
    options = as_list(value)
    if not options or len(options) > len(ascii_uppercase):
        raise ValueError("the options must be a list of 1 to 26")
    return options


def letter_at(index: int) -> str:
    """`A` for 0."""
    if not 0 <= index < len(ascii_uppercase):
        raise ValueError(f"no option stands at index {index}")
    return ascii_uppercase[index]


def letter_in(value: Any) -> str | None:
    """`B` for `b`, `(B)` or `B.`; None for anything that is not one letter."""
    return option_letter(value) if isinstance(value, str) else None


def verdict_in(value: Any) -> bool | None:
    """A logged 1 or 0, true or false. Partial credit is no verdict."""
    return _VERDICTS.get(str(value).lower())


def mapping(value: Any) -> Record:
    """An optional part of a log's header, or nothing if it is absent or of another type."""
    return value if isinstance(value, dict) else {}
