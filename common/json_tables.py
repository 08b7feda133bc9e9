"""Records from JSON Lines or a JSON document, whichever the file proves to be."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable, Iterator, Set
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from . import files, limits
from .columns import Records, Reject, column_key, row_too_long
from .errors import InputError
from .json_text import BadJson, decode, leniently, parse_record, scan_value, settled_record

_SPACE = re.compile(r"[\s\ufeff]*")


def json_records(path: Path, known: Set[str], reject: Reject, torn: Reject) -> Records:
    """Objects with their keys as written."""
    with files.open_utf8(path) as stream:
        head = _first_lines(stream)
        if _is_document(head, path):
            values = _document_values(files.read_document(stream, path, b"".join(head)), path, known, reject)
        else:
            values = _line_values(chain(head, _lines(stream)), stream, reject, torn)
        for line, value in values:
            if type(value) is dict:
                yield line, value
            else:
                reject(line, 'a record must be a JSON object, as in {"name": "value"}. Mend or remove it.')


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    """Lines, cut just past the limit."""
    size = limits.MAX_ROW_BYTES + 1
    while line := stream.readline(size):
        yield line


def _first_lines(stream: BinaryIO) -> list[bytes]:
    """Up to the second line that is not blank."""
    head, filled = [], 0
    for line in _lines(stream):
        head.append(line)
        filled += not line.isspace()
        if filled == 2 or len(line) > limits.MAX_ROW_BYTES:
            break
    return head


def _is_document(head: list[bytes], path: Path) -> bool:
    lines = [line.strip() for line in head if not line.isspace()]
    if not lines:
        return False
    if len(lines) == 2 and all(line.startswith(b"{") for line in lines):
        return False
    if (len(lines) == 2 and lines[0] in (b"{", b"[")) or re.match(rb"\[\s*[{\]]", lines[0]):
        return True
    return files.data_suffix(path) == ".json" or b"}\r{" in lines[0]


def _line_values(
    lines: Iterator[bytes], stream: BinaryIO, reject: Reject, torn: Reject
) -> Iterator[tuple[int, Any]]:
    limit = limits.MAX_ROW_BYTES
    for number, line in enumerate(lines, 1):
        if len(line) > limit:
            reject(number, row_too_long())
            while line and not line.endswith(b"\n"):
                line = stream.readline(limit)
        elif not line.isspace():
            try:
                # Files joined with `cat` have a byte order mark at each seam.
                value = parse_record(line.removeprefix(codecs.BOM_UTF8))
            except BadJson as error:
                (reject if line.endswith(b"\n") else torn)(number, str(error))
            else:
                yield number, value


def _document_values(data: bytes, path: Path, known: Set[str], reject: Reject) -> Iterator[tuple[int, Any]]:
    try:
        values = leniently(lambda text: list(_scan(text)), decode(data))
    except BadJson as error:
        raise InputError(f"{path}, line {error.line}: {error}") from error
    if len(values) == 1 and (wrapped := _wrapped_records(values[0][1], known)):
        values = [(1, value, 0) for value in wrapped]
    has_lines = len({line for line, _, _ in values}) == len(values)
    for position, (line, value, size) in enumerate(values, 1):
        number = line if has_lines else position
        try:
            if size > limits.MAX_ROW_BYTES:
                raise BadJson(row_too_long())
            record = settled_record(value)
        except BadJson as error:
            reject(number, str(error))
        else:
            yield number, record


def _scan(text: str) -> Iterator[tuple[int, Any, int]]:
    """Line, value and size of each element of an array, or of each value where they follow one another."""
    line_at = _line_counter(text)
    at = _skip_space(text, 0)
    in_array = text.startswith("[", at)
    at = _skip_space(text, at + in_array)
    while at < len(text) and not (in_array and text[at] == "]"):
        value, end = scan_value(text, at)
        yield line_at(at), value, end - at
        at = _skip_space(text, end)
        if in_array and text.startswith(",", at):
            at = _skip_space(text, at + 1)
    if in_array and at == len(text):
        raise BadJson("the list of records is never closed. Copy the file again.", line_at(at))
    if in_array and (at := _skip_space(text, at + 1)) < len(text):
        raise BadJson("there is more after the list of records. Put them all in one list.", line_at(at))


def _skip_space(text: str, at: int) -> int:
    match = _SPACE.match(text, at)
    return match.end() if match else at


def _line_counter(text: str) -> Callable[[int], int]:
    """The line of each position, for positions that only go forward."""
    line, counted = 1, 0

    def line_at(position: int) -> int:
        nonlocal line, counted
        line += text.count("\n", counted, position)
        counted = position
        return line

    return line_at


def _wrapped_records(value: Any, known: Set[str]) -> list[Any] | None:
    """The records of `{"version": 1, "data": [...]}`; None if the value is itself a record."""
    if type(value) is not dict:
        return None
    if len(known & set(map(column_key, value))) > 1 and (rows := _transposed(value)):
        return rows
    if "key" in known and not known & set(map(column_key, value)) and (rows := _keyed(value)):
        return rows
    lists = [inner for inner in value.values() if type(inner) is list and inner and type(inner[0]) is dict]
    if known:
        own = len(known & set(map(column_key, value)))
        lists = [inner for inner in lists if not own or len(known & set(map(column_key, inner[0]))) > own]
    return lists[0] if len(lists) == 1 else None


def _keyed(by_key: dict[str, Any]) -> list[dict[str, Any]] | None:
    """The rows of `{"q1": {...}}`, each with its `key`, or of `{"q1": "B"}`, with a `value` too."""
    values = list(by_key.values())
    if not any(isinstance(value, dict | list) for value in values):
        return [{"key": key, "value": value} for key, value in by_key.items()]
    if len(values) < 2 or not all(
        type(value) is dict and value.keys() & values[0].keys() for value in values
    ):
        return None
    if all(map(str.isdecimal, values[0])):  # pandas' row numbers
        return _transposed(by_key)
    return [{"key": key, **value} for key, value in by_key.items()]


def _transposed(columns: dict[str, Any]) -> list[dict[str, Any]] | None:
    """The rows of a table stored by column, as pandas' `to_json` and datasets' `to_dict` store one."""
    first = next(iter(columns.values()))
    if type(first) not in (list, dict) or any(type(cells) is not type(first) for cells in columns.values()):
        return None
    places = [list(cells) if type(first) is dict else list(range(len(cells))) for cells in columns.values()]
    if any(other != places[0] for other in places):
        return None
    return [{name: cells[place] for name, cells in columns.items()} for place in places[0]]
