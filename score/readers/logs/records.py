"""Recognising a log, and walking its records."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from ....common.errors import InputError
from ....common.files import data_suffix, open_utf8, read_json
from ....common.tables import read_records
from ....common.text import counted
from ..base import Notes
from .values import Record

T = TypeVar("T")

HEAD_BYTES = 2**18
# What indexing into a record of the wrong shape raises.
SHAPE_ERRORS = (AttributeError, IndexError, KeyError, TypeError, ValueError)

_KEY = re.compile(r'"([\w-]{1,40})"\s*:')
_NOT_A_RECORD = "a record must be a JSON object"  # as `read_records` words it


class UngradableError(Exception):
    """A task that steady has no sound way to grade. The message says why."""


@contextmanager
def skipping_ungradable(task: str, notes: Notes) -> Iterator[None]:
    try:
        yield
    except UngradableError as reason:
        notes.warnings.append(f"Skipped {task}: {reason}.")


def with_side_files(logs: list[Path], files: Iterable[Path], is_side: Callable[[Path], bool]) -> list[Path]:
    """The logs, and what their tool writes beside them, which would otherwise be taken for plain rows."""
    folders = {path.parent for path in logs}
    return logs + [path for path in files if path.parent in folders and is_side(path)]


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


@functools.lru_cache(maxsize=16)
def keys_in(start: str) -> frozenset[str]:
    """The keys, at any depth, in the start of a JSON text."""
    return frozenset(_KEY.findall(start))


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


def first_record(path: Path) -> Record:
    """Empty if there is none. Faults are left for the pass that reads the rows."""
    return next((record for _, record in records_of(path, Notes(skip_bad_rows=True))), {})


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
