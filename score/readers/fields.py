"""The columns of staged rows: how a value in a user's file becomes each, in Python and in SQL.

The SQL form is a short cut. It takes only values that are already clean and raises on any other,
which sends the file through the Python form, where the line is known.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import orjson

from ...common.labels import strip_labels
from ...common.tables import as_list, as_text

_WHOLE_NUMBER = re.compile(r"([-+]?\d{1,18})(\.0*)?")
_TRUTHS = dict.fromkeys(("true", "yes", "1", "1.0"), True) | dict.fromkeys(("false", "no", "0", "0.0"), False)


@dataclass(frozen=True)
class Field:
    convert: Callable[[Any], Any]  # raises ValueError, whose message follows the column's name
    sql: str  # converts `{0}`, the value as text
    is_text: bool = False  # a number in it must keep its spelling, which DuckDB's reader does not


def _prose(value: Any) -> str | None:
    return orjson.dumps(value).decode() if isinstance(value, list | dict) else as_text(value)


def _verbatim(value: Any) -> str | None:
    if isinstance(value, list | dict):
        raise ValueError("is a list or an object, and must be text")
    return value if isinstance(value, str) else as_text(value)


def _name(value: Any) -> str | None:
    return (value if type(value) is str else _verbatim(value) or "").strip() or None


def _whole_number(value: Any) -> int | None:
    if (text := _name(value)) is None:
        return None
    if (match := _WHOLE_NUMBER.fullmatch(text)) is None:
        raise ValueError(f"is {text[:40]!r}, and must be a whole number")
    return int(match[1])


def _number(value: Any) -> str | None:
    """As text, since JSON cannot hold the infinities that log-probabilities reach."""
    if (text := repr(value) if isinstance(value, float) else _name(value)) is None:
        return None
    try:
        number = float(text.replace(",", ".") if re.fullmatch(r"0,\d+", text) else text)
    except ValueError:
        raise ValueError(f"holds {text[:40]!r}, which is not a number") from None
    return None if number != number else repr(number)


def _truth(value: Any) -> bool | None:
    if (text := _name(value)) is None:
        return None
    if text.lower() not in _TRUTHS:
        raise ValueError(f"is {text[:40]!r}, and must be true or false")
    return _TRUTHS[text.lower()]


def _list(value: Any) -> list[Any] | None:
    if isinstance(value, list | tuple):
        return list(value) or None
    if value is None or (isinstance(value, str) and not value.strip()):
        return None
    if (items := as_list(value)) is None:
        raise ValueError('must be a list, such as ["one", "two"]')
    return items or None


def _list_of(convert: Callable[[Any], Any]) -> Callable[[Any], list[Any] | None]:
    return lambda value: None if (items := _list(value)) is None else [convert(item) for item in items]


def _texts(value: Any) -> list[str] | None:
    return None if (items := _list(value)) is None else [_name(item) or "" for item in items]


def _options(value: Any) -> list[str] | None:
    return None if (texts := _texts(value)) is None else strip_labels(texts)


def _sql_list(of: str) -> str:
    return f"if({{0}} = '[]', null, json_transform_strict({{0}}, '[\"{of}\"]'))"


def _sql_unless(unclean: str, value: str) -> str:
    return f"if({unclean}, error('not clean'), {value})"


# A list, an object or NaN arrives as compact JSON, which only Python can tell from text that looks like it.
_NESTED = " or ".join(f"starts_with({{0}}, '{start}')" for start in ('["', "[[", "[{{", '{{"'))
_ODD_NAME = (
    r"""regexp_matches({0}, '^(?:[\p{{Cc}}\pZ]|[\[{{]["\[{{]|$|NaN$|-?[\d.]+e[-+]\d+$)|[\p{{Cc}}\pZ]$')"""
)
_LABELLED = r"""regexp_matches({0}, '^\["\s*[(\[]?[Aa][).:\]].*",\s*"\s*[(\[]?[Bb][).:\]]')"""
_JSON_STRING = r'"(?:[^"\\]|\\.)*"'
_NOT_TEXTS = rf"not regexp_full_match({{0}}, '\[(?:{_JSON_STRING}(?:,{_JSON_STRING})*)?\]')"
_TRIMMED = (
    "if(text < '!' or right(text, 1) < '!', "
    r"regexp_replace(text, '^[\s\pZ]+|[\s\pZ]+$', '', 'g'), trim(text))"
)
_SQL_TEXTS = _sql_unless(
    _NOT_TEXTS, f"list_transform({_sql_list('varchar')}, lambda text: coalesce({_TRIMMED}, ''))"
)

NAME = Field(_name, _sql_unless(_ODD_NAME, "{0}"), is_text=True)
KEYWORD = Field(lambda value: (_name(value) or "").lower() or None, f"lower({NAME.sql})")
VERBATIM = Field(_verbatim, _sql_unless(f"{_NESTED} or {{0}} = 'NaN'", "{0}"), is_text=True)
PROSE = Field(_prose, _sql_unless("{0} = 'NaN'", "{0}"))
WHOLE_NUMBER = Field(_whole_number, _sql_unless("{0}::bigint::varchar <> {0}", "{0}::bigint"))
NUMBER = Field(_number, "nullif({0}::double, 'nan')")
TRUTH = Field(_truth, _sql_unless("{0} not in ('true', 'false')", "{0} = 'true'"))
TEXTS = Field(_texts, _SQL_TEXTS, is_text=True)
OPTIONS = Field(_options, _sql_unless(_LABELLED, _SQL_TEXTS), is_text=True)
WHOLE_NUMBERS = Field(_list_of(_whole_number), _sql_unless("contains({0}, '.')", _sql_list("bigint")))
NUMBERS = Field(_list_of(_number), _sql_unless("contains({0}, 'NaN')", _sql_list("double")))
