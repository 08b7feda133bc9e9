"""The loosely typed fields of a log's records."""

from __future__ import annotations

from string import ascii_uppercase
from typing import Any

from ....common.labels import option_letter, strip_labels
from ....common.tables import as_list, as_text, option_cells

Record = dict[str, Any]

_VERDICTS = {"1": True, "1.0": True, "true": True, "0": False, "0.0": False, "false": False}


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


def texts_in(value: Any) -> list[str]:
    """One text or a list of them, as a list without blanks."""
    return list(filter(None, map(optional_text, value if isinstance(value, list) else [value])))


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


def doc_options(doc: Record) -> list[str] | None:
    """The options among a dataset's own columns, if they stand under a usual name."""
    options = option_cells({key.lower(): value for key, value in doc.items()})
    return strip_labels(options) if options else None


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
