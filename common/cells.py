"""A record's values, read the same way whichever format they came from."""

from __future__ import annotations

import ast
import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from .json_text import valid_text

_OPTION_COLUMN = re.compile(r"\(?([a-z])[.)]?|(options?|choices?|opt?|answer|ending)[_-]?([a-z]|\d{1,2})")
_QUOTED = r'"(?:[^"\\]|\\.)*"' + r"|'(?:[^'\\]|\\.)*'"
_BARE = r"""[^\s,"'\[\]{}][^,"\[\]{}]*"""
_ELEMENT = re.compile(rf"\s*(?:({_QUOTED})|({_BARE}))\s*(,?)", re.DOTALL)
# Where a comma and a space part the elements, a comma alone may part thousands: [1,500, 2,000].
_SPACED_ELEMENT = re.compile(
    rf"\s*(?:({_QUOTED})|({_BARE}(?:(?<=\d),(?=\d{{3}}\b){_BARE})*))\s*(,?)", re.DOTALL
)
_BRACKETED = re.compile(r"""\[.*\]|\(['"].*['"],?\)""", re.DOTALL)  # a list, or a tuple of texts
_NUMPY_SCALAR = re.compile(rf"({_QUOTED})|np\.\w+\(({_QUOTED}|[^()]*)\)", re.DOTALL)
_OBJECTS = re.compile(r"""\s*(\[\s*)?\{\s*["']""")
_NUMPY_ARRAY = re.compile(
    rf"({_QUOTED})|array(?=\()|,\s*(?:dtype=(?:'[^']*'|\w+)|shape=\([\d, ]*\))", re.DOTALL
)
_NUMPY_NUMBERS = re.compile(r"(?:-?(?:\d[\d.]*(?:e[-+]\d+)?|inf|nan)(?:\s+|$))+")
_WRITTEN_BY_PROGRAM = re.compile(r"\\u[0-9a-f]{4}")
# Backslashes that no program would write as an escape, as in "\frac{1}{2}" typed into a spreadsheet.
_TYPED_LATEX = re.compile(
    r"""\\(?:[^'"/bfnrtuxU]|[bf][a-z]{2}"""
    r"|(?:nabla|neq|rangle|rho|right(?:arrow|leftharpoons)?|tanh?|tau|text(?:bf|it|rm)?|theta|tilde|times|triangle)\b)"
)


def as_text(value: Any) -> str | None:
    """A value as text. Only null and the float NaN are None: `NA`, `None` and `` are text."""
    if value is None or type(value) is str:
        return value
    if isinstance(value, float) and math.isnan(value):
        return None
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def as_list(value: Any) -> list[str] | None:
    """A list, or one written in a cell as JSON, Python or numpy write it. A null element is ``."""
    if isinstance(value, list | tuple):
        return [as_text(element) or "" for element in value]
    if not isinstance(value, str):
        return None
    text = value.strip()
    if _WRITTEN_BY_PROGRAM.search(text) and isinstance(listed := from_json(text), list):
        return as_list(listed)
    return _written_list(text[1:-1].strip()) if _BRACKETED.fullmatch(text) else None


def from_json(cell: Any) -> Any:
    """A cell's texts if it is a JSON list of them, whatever its escapes resemble. Otherwise the cell."""
    if isinstance(cell, str) and cell.lstrip().startswith("[") and '"' in cell:
        with suppress(ValueError, RecursionError):
            listed = json.loads(cell, parse_float=str, parse_int=str)
            return [valid_text(each) if isinstance(each, str) else each for each in listed]
    return cell


def answers_within(value: Any) -> list[str] | None:
    """The texts of SQuAD's `{"text": [...], "answer_start": [...]}`, of a list of such, or TriviaQA's."""
    if isinstance(value, str) and _OBJECTS.match(value):
        value = written_object(value)
    objects = value if isinstance(value, list) else [value]
    answers: list[str] = []
    for each in objects:
        if not (isinstance(each, dict) and ("text" in each or {"value", "aliases"} <= each.keys())):
            return None
        for texts in [each["text"]] if "text" in each else [each["value"], each["aliases"]]:
            answers += [as_text(text) or "" for text in (texts if isinstance(texts, list) else [texts])]
    return list(dict.fromkeys(answers)) if objects else None


def option_cells(record: Mapping[str, Any]) -> list[str] | None:
    """A row's options, labels and all: from `options` or `choices`, or from columns A, B, C…

    Blank cells at the end are dropped, since items differ in their number of options. Those
    before the end stay, to keep the letters. None if there are no options that can be read.
    """
    listed = next((record[key] for key in ("options", "choices") if as_text(record.get(key))), None)
    if listed is None:
        cells: list[str] | None = [as_text(record[key]) or "" for key in option_columns(record)]
    else:
        cells = _listed_options(listed)
    while cells and not cells[-1].strip():
        cells.pop()
    return cells or None


def is_option_column(key: str) -> bool:
    return _OPTION_COLUMN.fullmatch(key) is not None


def option_columns(record: Mapping[str, Any]) -> list[str]:
    """The keys that hold one option each, in order: `a, b…`, `option_a…`, `choice_1…`, `ending0…`."""
    families: dict[tuple[str, bool], dict[int, str]] = {}
    for key in record:
        if match := _OPTION_COLUMN.fullmatch(key):
            mark = match[1] or match[3]
            place = int(mark) if mark.isdigit() else ord(mark) - ord("a")
            families.setdefault((match[2] or "", mark.isdigit()), {})[place] = key
    runs = []
    for (_, is_numbered), keys in families.items():
        place = 1 if is_numbered and 0 not in keys else 0
        run = []
        while place in keys:
            run.append(keys[place])
            place += 1
        runs.append(run)
    longest = max(runs, key=len, default=[])
    return longest if len(longest) > 1 else []


def _listed_options(listed: Any) -> list[str] | None:
    if isinstance(listed, str) and listed.lstrip().startswith("{"):
        listed = written_object(listed)
    if isinstance(listed, dict):
        by_key = {str(key).strip().lower(): value for key, value in listed.items()}
        if "text" in by_key:
            return as_list(by_key["text"])
        keys = option_columns(by_key)
        return as_list([by_key[key] for key in keys]) if len(keys) == len(by_key) else None
    if isinstance(listed, list) and listed and all(isinstance(option, dict) for option in listed):
        return as_list([option["text"] for option in listed]) if all("text" in o for o in listed) else None
    return as_list(listed)


def written_object(text: str) -> Any:
    """What a cell holds as JSON, or as Python or pandas print it. None if it holds neither."""
    with suppress(ValueError, RecursionError):
        return json.loads(text, parse_float=str, parse_int=str)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return ast.literal_eval(_NUMPY_ARRAY.sub(lambda match: match[1] or "", text.strip()))
    return None


def _written_list(body: str) -> list[str] | None:
    """Element by element: `literal_eval` would alter `1.10`, and join numpy's `['a' 'b']` into one."""
    if _NUMPY_NUMBERS.fullmatch(body):
        return body.split()
    if "np." in body:
        body = _NUMPY_SCALAR.sub(lambda match: match[1] or match[2], body)
    # Beside quoted text, a bare None is Python's. Among bare words it is a word.
    nulls = ("null", "None", "nan", "NaN") if body.startswith(("'", '"')) else ("null",)
    element = _SPACED_ELEMENT if ", " in body else _ELEMENT
    elements, at = [], 0
    while at < len(body):
        match = element.match(body, at)
        if match is None:
            return None
        quoted, bare, comma = match.groups()
        at = match.end()
        if bare is not None and not comma and at < len(body):
            return None
        if bare == "000" and element is _ELEMENT:  # [1,000,2,000], whose commas cannot be told apart
            return None
        try:
            elements.append(_unquoted(quoted) if quoted else "" if bare.strip() in nulls else bare.strip())
        except (ValueError, SyntaxError):
            return None
    return elements


def _unquoted(quoted: str) -> str:
    if "\\" not in quoted or _TYPED_LATEX.search(quoted.replace("\\\\", "")):
        return quoted[1:-1]
    if quoted.startswith('"'):
        with suppress(ValueError):
            return valid_text(json.loads(quoted, strict=False))
    return valid_text(ast.literal_eval(quoted))
