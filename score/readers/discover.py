"""Works out what the user's paths hold."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...archive.folder import is_archive, owning_archive
from ...common import remote
from ...common.errors import InputError


@dataclass
class Found:
    """Archives and loose files that were named together."""

    named: bool  # the files were named one by one, rather than found in a folder
    archives: list[Path] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)


def discover(paths: Iterable[str | os.PathLike[str]]) -> list[Found]:
    """One group for each folder, and one for all the files named outright, as a shell's glob names them."""
    named, groups, seen = Found(named=True), [], set()
    for path in (match for written in paths for match in _expanded(os.fspath(written))):
        if path.resolve() in seen:
            continue
        if not path.is_dir():
            _refuse_part_of_archive(path)
            named.files.append(path)
            seen.add(path.resolve())
        else:
            groups.append(found := Found(named=False))
            _walk(path, found, seen)
    return [*groups, named] if named.files else groups


def _expanded(written: str) -> Iterator[Path]:
    if remote.is_url(written):
        yield from remote.fetch(written)
        return
    path = Path(written).expanduser()
    matches = [path] if path.exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    if not matches:
        raise InputError(f"{written}: there is no such file or folder.")
    yield from matches


def _refuse_part_of_archive(path: Path) -> None:
    if folder := owning_archive(path):
        raise InputError(f"{path}: it is part of a run. Give the run's folder, {folder}.")


def _walk(folder: Path, found: Found, seen: set[Path]) -> None:
    seen.add(folder.resolve())
    if is_archive(folder):
        found.archives.append(folder)
        return
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "__MACOSX")) or path.resolve() in seen:
            continue
        if path.is_dir():
            _walk(path, found, seen)
        elif path.is_file():
            _refuse_part_of_archive(path)
            found.files.append(path)
            seen.add(path.resolve())
