"""Local copies of remote paths. Each use lists the remote again, and fetches only what has changed."""

from __future__ import annotations

import glob
import hashlib
import json
import os
import re
import shutil
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..cache import cache_folder
from ..errors import InputError
from ..files import data_suffix
from ..outputs import replacing
from ..tables import SUFFIXES
from .progress import transfer
from .stores import Place, is_url, reaching, shown

Info = Mapping[str, Any]  # what fsspec says of a file

_READ_IN_FOLDERS = (*SUFFIXES, ".eval", ".zip")  # so that checkpoints beside the results stay where they are
_VERSION_KEYS = ("ETag", "etag", "generation", "blob_id", "xet_hash", "mtime")
_BLOCK_BYTES = 8 * 2**20
_AT_ONCE = 4


def local(path: str | os.PathLike[str], *, every_file: bool = False) -> Path:
    """The path itself, or the copy of the one file or folder that a URL names."""
    if not is_url(path):
        return Path(path).expanduser()
    if len(matches := fetch(path, every_file=every_file)) > 1:
        raise InputError(f"{shown(path)}: it matches {len(matches):,} paths. Name one.")
    return matches[0]


def fetch(url: str | os.PathLike[str], *, every_file: bool = False) -> list[Path]:
    """An up-to-date copy of the file or folder, or of each match of a glob."""
    from filelock import FileLock

    # A folder for each URL, so that what lies beside a copy never depends on earlier commands.
    folder = cache_folder("remote") / hashlib.sha256(os.fsencode(shown(url))).hexdigest()[:16]
    with reaching(url, "read") as place:
        matches = _matches(place)
        root = folder / place.scheme / place.host / ("~" if place.host and place.path[0] != "/" else "")
        listed = {
            _below(root, name): (name, info)
            for match, found in matches.items()
            for name, info in _files(place, match, found, every_file)
        }
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise InputError(f"{folder}: {error.strerror}. Set STEADY_CACHE to another folder.") from None
        with FileLock(folder / "lock"):
            _update(place, folder, listed)
            copies = [_below(root, match) for match in sorted(matches)]
            for copy in copies:
                if copy not in listed:
                    copy.mkdir(parents=True, exist_ok=True)
    return copies


def with_urls(message: str) -> str:
    """The message with each copy named by its URL."""
    return re.sub(rf"{re.escape(str(cache_folder('remote')))}/[0-9a-f]{{16}}/(\w+)/", r"\1://", message)


def _matches(place: Place) -> dict[str, Info]:
    with suppress(FileNotFoundError):
        return {place.path: place.system.info(place.path)}
    if glob.has_magic(place.path) and (matches := place.system.glob(place.path)):
        return {name.rstrip("/"): place.system.info(name) for name in matches}
    raise FileNotFoundError


def _files(place: Place, match: str, found: Info, every_file: bool) -> Iterator[tuple[str, Info]]:
    if found["type"] != "directory":
        yield match, found
        return
    top = found["name"].rstrip("/")
    for name, info in place.system.find(match, detail=True).items():
        within = name.removeprefix(top).lstrip("/")
        is_hidden = any(part.startswith(".") for part in within.split("/"))
        if is_hidden or not within or name.endswith("/"):
            continue
        if every_file or data_suffix(Path(within)) in _READ_IN_FOLDERS:
            target = place.system.info(name) if info["type"] == "link" else info
            if target["type"] == "file":
                yield f"{match}/{within}", target


def _below(root: Path, name: str) -> Path:
    if ".." in (parts := name.split("/")):
        raise InputError(f"{name}: a remote path may not hold `..`. Write it out in full.")
    return root.joinpath(*parts)


def _version(info: Info) -> str | None:
    """None if a change might not show. Over ssh, times are whole seconds."""
    marks = [str(info[key]) for key in _VERSION_KEYS if info.get(key)]
    stamp = getattr(info.get("mtime"), "timestamp", None)
    is_fresh = len(marks) == 1 and stamp is not None and abs(time.time() - stamp()) < 2
    return " ".join([str(info["size"]), *marks]) if marks and not is_fresh else None


def _update(place: Place, folder: Path, listed: Mapping[Path, tuple[str, Info]]) -> None:
    from concurrent.futures import ThreadPoolExecutor

    index, held = folder / "versions.json", {}
    with suppress(OSError, ValueError):
        held = json.loads(index.read_bytes())
    versions = {copy: _version(info) for copy, (_, info) in listed.items()}
    kept = {c for c, version in versions.items() if version and held.get(str(c)) == version and c.is_file()}
    for path in sorted((folder / place.scheme).rglob("*"), reverse=True):
        if not path.is_dir() and path not in listed:
            path.unlink()
        elif path.is_dir() and not any(path.iterdir()):
            path.rmdir()
    wanted = [copy for copy in listed if copy not in kept]
    sizes = [listed[copy][1]["size"] or 0 for copy in wanted]
    if sum(sizes) > shutil.disk_usage(folder).free:
        raise InputError(
            f"{place.url}: its {sum(sizes) / 1e9:,.1f} GB do not fit in {folder.parent}. Name less, or set "
            "STEADY_CACHE to a larger disk."
        )
    stop = threading.Event()

    def copy_one(copy: Path) -> None:
        copy.parent.mkdir(parents=True, exist_ok=True)
        partial = copy.with_name(f".{hashlib.sha256(bytes(copy)).hexdigest()[:16]}.partial")
        with place.system.open(listed[copy][0], "rb") as source, partial.open("wb") as file:
            while block := source.read(_BLOCK_BYTES):
                if stop.is_set():
                    return
                advance(file.write(block))
        partial.replace(copy)
        kept.add(copy)

    with transfer("Fetching", place.url, sizes) as advance:
        pool = ThreadPoolExecutor(_AT_ONCE)
        try:
            list(pool.map(copy_one, wanted))
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
            with replacing(index) as partial:
                partial.write_text(json.dumps({str(copy): versions[copy] for copy in kept}))
