"""Where a report may be written, and writing it whole or not at all."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from ...common.errors import InputError
from ...common.outputs import replacing, require_writable
from ..readers.discover import discover

SUFFIXES = {"html": (".html", ".htm"), "markdown": (".md", ".markdown")}


def check_destination(out: Path, output_format: str, paths: Sequence[str]) -> None:
    require_writable(out)
    if out.suffix.lower() not in SUFFIXES[output_format]:
        raise InputError(f"{out}: the name of this report must end with {SUFFIXES[output_format][0]}.")
    # In a folder, files with these suffixes are never read as generations. One named outright may be.
    named = [path for found in discover(paths) if found.named for path in found.files]
    if out.exists() and any(map(out.samefile, named)):
        raise InputError(f"{out}: it is being scored, and would be overwritten. Choose another name.")


def without_folders(messages: Sequence[str], paths: Sequence[str]) -> list[str]:
    return list(map(folder_remover(paths), messages))


def folder_remover(paths: Sequence[str]) -> Callable[[str], str]:
    """A report gets passed on, so it names files without saying where they lay."""
    inputs = [path for found in discover(paths) for path in (*found.files, *found.archives)]
    folders = sorted({os.path.join(path.parent, "") for path in inputs}, key=len, reverse=True)  # noqa: PTH118
    pattern = re.compile(rf"(?<!\S)(?:{'|'.join(map(re.escape, folders))})(?=\S)")
    return lambda message: pattern.sub("", message)


def write_whole(out: Path, text: str) -> None:
    """An earlier file keeps its permissions, and a link to it stays a link."""
    with replacing(out.resolve()) as partial:
        partial.write_bytes(text.encode())
