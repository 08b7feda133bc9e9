"""What follows `--system`: a message, or `@FILE`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ...common.errors import InputError
from ...common.files import open_text
from ..datasets.folders import exists

_FILE_NAME = re.compile(r"(?i)[^\n]{1,200}\.(txt|md|prompt|jinja2?|j2|json|toml|ya?ml)|(\.{1,2}|~)?/\S+")


def system_settings(given: Sequence[str | os.PathLike[str]], warn: Callable[[str], None]) -> dict[str, Any]:
    """The fields `system` and `other_systems` of `Settings`."""
    first, *others = [_message(each, warn) for each in given] or [None]
    return {
        "system": first or None if others else first,
        "other_systems": tuple(each or None for each in others),
    }


def _message(given: str | os.PathLike[str], warn: Callable[[str], None]) -> str | None:
    if not isinstance(given, str):
        return _read(os.fspath(given))
    is_one_word = len(given.split()) == 1
    # "@bot, be brief" is a message.
    if given.startswith("@") and (is_one_word or _FILE_NAME.fullmatch(given) or exists(given[1:])):
        return _read(given[1:])
    if (is_one_word and _FILE_NAME.fullmatch(given)) or (given.strip() and exists(given)):
        warn(f"--system {given} is sent as those very words. For the file's text, give --system @{given}.")
    return given


def _read(name: str) -> str:
    if not name or not exists(name):
        raise InputError(f"--system @{name}: there is no file {name!r}.")
    with open_text(Path(name).expanduser()) as file:
        text = file.read().replace("\r\n", "\n").strip()
    if not text:
        raise InputError(f"--system @{name}: the file is empty. For no system message, give --system ''.")
    return text
