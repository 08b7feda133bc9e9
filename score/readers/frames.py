"""Tables held in memory, which are read as JSON Lines so that a cell means what it does in a file."""

from __future__ import annotations

import dataclasses
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from ...common import remote
from ...common.errors import InputError
from .base import Notes

_OPTIONS = orjson.OPT_APPEND_NEWLINE | orjson.OPT_NON_STR_KEYS


def as_list(given: Any) -> list[Any]:
    """One path or table, or several, as a list of them."""
    is_one = (
        _is_path(given)
        or _is_record(given)
        or _rows_of_frame(given) is not None
        or not isinstance(given, Iterable)
    )
    listed = [given] if is_one else list(given)
    return [listed] if listed and _is_record(listed[0]) and not is_one else listed


def as_paths(given: Any, folder: Path, name: str) -> list[Any]:
    """A path, a table, or nested lists of these, as paths. Each table becomes a file in `folder`."""
    paths, listed = list[Any](), as_list(given)
    for number, each in enumerate(listed, 1):
        own = f"{name} {number}" if len(listed) > 1 else name
        if isinstance(each, list) and each and not _is_record(each[0]):
            paths.append(as_paths(each, folder, own))
        else:
            paths.append(each if _is_path(each) else _written(each, folder / f"{own}.jsonl"))
    return paths


def shown(given: Any) -> str:
    """As a message names it."""
    return remote.shown(given) if _is_path(given) else "The table"


def as_path(given: Any, folder: Path, name: str) -> Path:
    """One path or table, as a local file."""
    return remote.local(given) if _is_path(given) else _written(given, folder / f"{name}.jsonl")


@contextmanager
def named_as_given(folder: Path, notes: Notes) -> Iterator[None]:
    """Within this, messages name a table or a URL, and not its copy."""
    copy = re.compile(rf"{re.escape(f'{folder}{os.sep}')}(\w+( \d+)*)\.jsonl")
    try:
        yield
    except InputError as error:
        error.args = (remote.with_urls(copy.sub(r"\1", str(error))),)
        raise
    for messages in (notes.warnings, notes.unfinished):
        messages[:] = [copy.sub(r"\1", message) for message in messages]


def _is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def _is_record(value: Any) -> bool:
    return isinstance(value, Mapping) or dataclasses.is_dataclass(value)


def _rows_of_frame(table: Any) -> Iterable[Any] | None:
    """Told by its methods, since none of these libraries is a requirement."""
    kind = type(table)  # pandas would take a column for an attribute
    if hasattr(kind, "itertuples"):
        named = [name for name in table.index.names if name is not None and name not in table.columns]
        table = table.reset_index(named) if named else table
        return (dict(zip(table.columns, row, strict=True)) for row in table.itertuples(False, None))
    if hasattr(kind, "iter_rows"):
        return (row for row in table.iter_rows(named=True))
    if hasattr(kind, "to_pylist"):
        return (row for at in range(0, len(table), 4096) for row in table.slice(at, 4096).to_pylist())
    return None


def _written(table: Any, path: Path) -> Path:
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        file.writelines(_lines(table, path))
    return path


def _lines(table: Any, path: Path) -> Iterator[bytes]:
    rows = _rows_of_frame(table) or table
    for number, row in enumerate(rows if isinstance(rows, Iterable) else [rows], 1):
        if not _is_record(row):
            raise InputError(
                f"{path}: give a path, a pandas or Polars frame, an Arrow table or a list of dicts, "
                f"not a {type(table).__name__} that holds a {type(row).__name__}."
            )
        try:
            line = orjson.dumps(row, default=_plain, option=_OPTIONS)
            # orjson writes null for an infinity, which is the log-probability of what cannot be.
            yield orjson.dumps(_plain(row), default=_plain, option=_OPTIONS) if b"null" in line else line
        except orjson.JSONEncodeError as error:
            raise InputError(f"{path}, line {number}: it cannot be read ({error}).") from error


def _plain(value: Any) -> Any:
    """A value in the types that JSON has."""
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, Mapping):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return list(map(_plain, value))
    if isinstance(value, float):
        return str(value) if abs(value) == float("inf") else float(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return value if value is None or isinstance(value, int | str) or _is_record(value) else str(value)
