"""Paths into a record, such as `choices[0].message.content`. A `*` stands for several keys or elements."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from ...common.cells import as_list, from_json, written_object
from ...common.columns import column_key
from ...common.json_text import BadJson, parse_record

Step = str | int | None  # a key, which may hold stars; an index; or every element
Marks = tuple[str, ...]  # what each star of a path stood for

_INDEX = re.compile(r"-?\d{1,9}")
_STEP = re.compile(r"""\[\s*(?:(-?\d+)|\*?|"([^"]*)"|'([^']*)')\s*\]|([^.\[]+)""")


def steps_of(path: str) -> list[Step]:
    steps: list[Step] = []
    for index, *names in _STEP.findall(path):
        name = "".join(names)
        steps.append(int(index) if index else column_key(name) if name else None)
    return steps


def follow(value: Any, steps: Sequence[Step], marks: Marks = ()) -> Iterator[tuple[Marks, Any]]:
    """Each value that the steps lead to. Elements are marked from 1, and keys by what the star matched."""
    if not steps:
        yield marks, value
        return
    value, step, rest = _opened(value), steps[0], steps[1:]
    if isinstance(value, dict) and isinstance(step, str):
        for mark, key in matching(tuple(value), step):
            yield from follow(value[key], rest, marks + mark)
    elif step is None or step == "*":
        elements = value if isinstance(value, list) else [] if value is None else [value]
        for number, element in enumerate(elements, 1):
            yield from follow(element, rest, (*marks, str(number)))
    elif isinstance(value, list) and _INDEX.fullmatch(str(step)) and -len(value) <= int(step) < len(value):
        yield from follow(value[int(step)], rest, marks)


@lru_cache(maxsize=1024)
def matching(keys: tuple[str, ...], step: str) -> Sequence[tuple[Marks, str]]:
    """Where `answer_*` matches numbered keys, it leaves out the likes of `answer_time`."""
    if "*" not in step:
        return [((), key) for key in keys if column_key(str(key)) == step][:1]
    start, _, end = step.partition("*")
    names = {key: column_key(str(key)) for key in keys}
    found = [
        ((str(key) if step == "*" else name[len(start) : len(name) - len(end)].strip("_"),), key)
        for key, name in names.items()
        if name.startswith(start) and name.endswith(end) and len(name) > len(start + end)
    ]
    numbered = [(mark, key) for mark, key in found if mark[0].isdecimal()]
    return numbered if numbered and step != "*" else found


def leaves(value: Any, path: str = "", depth: int = 8) -> Iterator[tuple[str, Any]]:
    """The path of every plain value or list of them. One element of any other list stands for all.

    That is the last of a conversation's turns or a message's parts, since reasoning comes before the answer.
    """
    if depth and isinstance(value, Mapping) and value:
        for key, inner in value.items():
            name = column_key(str(key))
            step = f'["{name}"]' if path and re.search(r"[.\[,]", name) else f".{name}"
            yield from leaves(inner, path + step if path else name, depth - 1)
    elif depth and isinstance(value, list) and value and isinstance(value[0], dict | list):
        if path.endswith("parts") or (isinstance(value[-1], dict) and value[-1].keys() & {"role", "type"}):
            yield from leaves(value[-1], f"{path}[-1]", depth - 1)
        else:
            yield from leaves(value[0], f"{path}[{'*' if len(value) > 1 else 0}]", depth - 1)
    else:
        yield path, value


def _opened(value: Any) -> Any:
    """A cell of CSV may hold JSON, or a list as Python prints it."""
    if not isinstance(value, str) or not value.lstrip().startswith(("[", "{")):
        return value
    with suppress(BadJson):
        return parse_record(value.encode())
    listed = as_list(from_json(value)) if "{" not in value[:9] else None
    return listed if listed is not None else written_object(value) or value
