"""Keeping writers apart. The locks are the operating system's, so a killed writer holds none."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ...archive.disk import writing
from ...archive.folder import LOCKS
from ...common.errors import InputError
from ..datasets.selection import Shard


@contextmanager
def folder_lock(out: Path) -> Iterator[None]:
    """Held briefly, to read or change the files that all shards share."""
    with ExitStack() as stack:
        with writing(out):
            (out / LOCKS).mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(out / LOCKS / "folder.lock"))
        yield


@contextmanager
def shard_lock(out: Path, shard: Shard) -> Iterator[None]:
    """Held while writing. Shards of different N, such as 0/2 and 0/4, also exclude each other."""
    with ExitStack() as stack:
        with folder_lock(out), writing(out):
            _require_no_rival(out, shard)
            stack.callback(_take(out, shard).release)
        yield


def require_lockable(out: Path, shard: Shard) -> None:
    """Refuse as `shard_lock` would, and start no run."""
    if (out / LOCKS).is_dir():
        with folder_lock(out), writing(out):
            _require_no_rival(out, shard)
    else:
        with writing(out):
            tempfile.TemporaryFile(dir=next(filter(Path.exists, (out, *out.absolute().parents)))).close()


def _require_no_rival(out: Path, shard: Shard) -> None:
    for path in sorted((out / LOCKS).glob("shard-*.lock")):
        if (other := Shard.of_file(path.name)).overlaps(shard):
            _take(out, other).release()


def _take(out: Path, shard: Shard) -> FileLock:
    lock = FileLock(out / LOCKS / f"{shard.name}.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout as error:
        raise InputError(
            f"Another process is writing {f'shard {shard} of ' if shard.count > 1 else ''}{out}. "
            "Wait for it or stop it. To run several writers, give each its own --shard I/N with the same N."
        ) from error
    return lock
