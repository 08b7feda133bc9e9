"""The names in a run's folder, and finding its parts. A run is untrusted: nothing outside it is read."""

from __future__ import annotations

import secrets
import time
from pathlib import Path

from ..common import files
from ..common.errors import InputError

MANIFEST, ITEMS, PACKED_ITEMS = "manifest.json", "items.jsonl", "items.parquet"
GENERATIONS, PROMPTS, ERRORS = "generations", "prompts", "errors"
PERTURBATIONS, WRITERS, LOCKS = "perturbations", "writers", ".steady"

_SUFFIXES = (".jsonl", ".parquet")


def is_archive(folder: Path) -> bool:
    has_items = any(files.data_stem(path) == "items" for path in folder.glob("items.*"))
    has_rows = (folder / GENERATIONS).is_dir()
    if not (folder / MANIFEST).is_file():
        return has_items and has_rows  # a damaged one, for read_manifest to name
    return has_items or has_rows or b"format_version" in (folder / MANIFEST).read_bytes()[:4096]


def owning_archive(path: Path) -> Path | None:
    """The run that would read the file as a part of itself, if there is one."""
    parent = path.absolute().parent
    if parent.name in (GENERATIONS, PROMPTS):
        folder = parent.parent
    elif path.name in (MANIFEST, ITEMS, PACKED_ITEMS):
        folder = parent
    else:
        return None
    return folder if is_archive(folder) else None


def parts(folder: Path, name: str, suffixes: tuple[str, ...] = _SUFFIXES) -> list[Path]:
    """The data files in one of the run's subfolders."""
    if not (folder / name).is_dir():
        return []
    # Not `glob`, which takes a folder that it may not read for an empty one.
    paths = sorted(path for path in (folder / name).iterdir() if not path.name.startswith("."))
    return [inside(folder, path) for path in paths if files.data_suffix(path) in suffixes]


def items_file(folder: Path) -> Path:
    found = [path for path in sorted(folder.glob("items.*")) if files.data_suffix(path) in _SUFFIXES]
    if not found:
        raise InputError(f"{folder}: this run has no {ITEMS}. Copy the whole folder again.")
    return inside(folder, found[0])


def inside(folder: Path, path: Path) -> Path:
    if not path.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"{path}: it links to a file outside the run. Replace the link with a copy (cp -L).")
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: it is not an ordinary file.")
    return path


def new_stem(owner: str) -> str:
    """New each time, so a finished file never changes, and folders can be copied together in any order."""
    return f"{owner}.{time.strftime('%Y%m%dT%H%M%S', time.gmtime())}-{secrets.token_hex(3)}"
