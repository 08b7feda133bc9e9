"""JSON as programs really write it: with NaN, lone surrogates, and numbers whose digits matter."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from typing import Any, TypeVar

import orjson

from . import limits

T = TypeVar("T")

NOT_UTF8 = "it mixes UTF-8 with bytes that are not UTF-8. Save it as UTF-8, or name its --encoding."

_SURROGATE = re.compile("[\ud800-\udfff]")
_LOOSE = re.compile(r'("(?:[^"\\]+|\\.)*"?|[\[{]\s*,)|,(?=\s*[\]}])|(?i:(-?nan)|(inf(?:inity)?))', re.DOTALL)


class BadJson(ValueError):
    """Says what is wrong. `line` counts from the start of the text that was parsed."""

    def __init__(self, problem: str, line: int = 1) -> None:
        super().__init__(problem)
        self.line = line


class WrittenNumber(str):
    """A JSON number with a point or an exponent, digit for digit."""

    __slots__ = ()


def _integer(digits: str) -> int | str:
    """Integers beyond 64 bits stay text: no column type holds them."""
    return int(digits) if len(digits) <= 20 and -(2**63) <= int(digits) < 2**63 else digits


# Unlike orjson, the standard decoder takes NaN, lone surrogates and raw control characters.
_DECODER = json.JSONDecoder(parse_float=WrittenNumber, parse_int=_integer, strict=False)


def parse_json(data: bytes) -> Any:
    """Any JSON value. Numbers with a point become floats."""
    try:
        value = orjson.loads(data)
    except orjson.JSONDecodeError:
        return _settled(_parse_slowly(data), float, 1)
    check_nesting(value)
    return value


def parse_record(data: bytes) -> Any:
    """Like `parse_json`, but a field whose number a float would alter (`1.10`) is given as text."""
    try:
        record = orjson.loads(data)
    except orjson.JSONDecodeError:
        return settled_record(_parse_slowly(data))
    if type(record) is not dict:
        return record
    scalars, lists = [], []
    for key, value in record.items():
        kind = type(value)
        if kind is str or kind is int:
            continue
        if kind is float:
            scalars.append(key)
        elif kind is list or kind is dict:
            kinds = set(map(type, value if kind is list else value.values()))
            if list in kinds or dict in kinds:
                check_nesting(value, 2)
            if kind is list and float in kinds:
                lists.append(key)
    if scalars or (lists and orjson.dumps(record) != data.rstrip()):
        written = _parse_slowly(data)
        record.update({key: _settled_field(written[key]) for key in scalars + lists})
    return record


def decode(data: bytes) -> str:
    try:
        return data.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadJson(NOT_UTF8, line) from error


def leniently(parse: Callable[[str], T], text: str) -> T:
    """Take what DuckDB's reader does: a trailing comma, and NaN and infinity however they are spelled."""
    try:
        return parse(text)
    except BadJson:
        with suppress(BadJson):
            return parse(_LOOSE.sub(lambda m: m[1] or ("NaN" if m[2] else "Infinity" if m[3] else ""), text))
        raise


def scan_value(text: str, start: int) -> tuple[Any, int]:
    """The value at `start`, still to pass through `settled_record`, and where it ends."""
    try:
        return _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        raise _not_json(error) from error
    except RecursionError as error:
        raise _too_deep(text.count("\n", 0, start) + 1) from error


def settled_record(record: Any) -> Any:
    """A scanned record, with plain numbers and valid text."""
    if type(record) is not dict:
        return _settled(record, float, 1)
    return {valid_text(key): _settled_field(value) for key, value in record.items()}


def valid_text(text: str) -> str:
    """Lone surrogates, which no encoding can store, become U+FFFD."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def check_nesting(value: Any, depth: int = 1) -> None:
    if type(value) is dict or type(value) is list:
        if depth > limits.MAX_NESTING:
            raise _too_deep()
        for inner in value.values() if type(value) is dict else value:
            if type(inner) is dict or type(inner) is list:
                check_nesting(inner, depth + 1)


def _parse_slowly(data: bytes) -> Any:
    return leniently(_whole_value, decode(data))


def _whole_value(text: str) -> Any:
    value, end = scan_value(text, len(text) - len(text.lstrip()))
    if text[end:].strip():
        raise _not_json(json.JSONDecodeError("Extra data", text, len(text) - len(text[end:].lstrip())))
    return value


def _settled_field(value: Any) -> Any:
    return _settled(value, _same_spelling if type(value) is WrittenNumber else _same_digits, 2)


def _settled(value: Any, number: Callable[[str], Any], depth: int) -> Any:
    kind = type(value)
    if kind is str:
        return valid_text(value)
    if kind is WrittenNumber:
        return number(value)
    if kind is not list and kind is not dict:
        return value
    if depth > limits.MAX_NESTING:
        raise _too_deep()
    if kind is dict:
        return {valid_text(key): _settled(inner, float, depth + 1) for key, inner in value.items()}
    return [_settled(inner, number, depth + 1) for inner in value]


def _same_spelling(written: str) -> float | str:
    return float(written) if repr(float(written)) == written else str(written)


def _same_digits(written: str) -> float | str:
    """In a list, `1e-7` and `0.0000001` stay floats, whichever library wrote the log-probabilities."""
    number = float(written)
    if repr(number) == written:
        return number
    is_small = 0 < abs(number) < 1e-4
    same = is_small and Decimal(written).as_tuple() == Decimal(repr(number)).as_tuple()
    return number if same else str(written)


def _not_json(error: json.JSONDecodeError) -> BadJson:
    problem = error.msg.removesuffix(" at").lower()
    return BadJson(f"not valid JSON ({problem} at column {error.colno}). Mend or remove it.", error.lineno)


def _too_deep(line: int = 1) -> BadJson:
    return BadJson(f"JSON may nest at most {limits.MAX_NESTING} levels deep. Flatten or remove it.", line)
