"""TOML files, in any encoding that other text files may have."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

from ...common.errors import InputError
from ...common.files import open_text

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


def read_toml(path: Path) -> dict[str, Any]:
    with open_text(path) as file:
        text = file.read()
    try:
        document: dict[str, Any] = tomllib.loads(text)
    except ValueError as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Text needs quotes, and 'single' ones keep backslashes."
        ) from error
    except RecursionError as error:
        raise InputError(f"{path} is nested too deeply to be a file of settings.") from error
    return document
