"""An archive's files as a writer meets them: replaced whole, or extended and read back by whole lines."""

from __future__ import annotations

import errno
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from ..common.errors import InputError, SteadyError
from ..common.limits import MAX_ROW_BYTES
from .encoding import decode

T = TypeVar("T")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Say what to do about a read-only folder or a full disk."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR):
            raise InputError(
                f"Cannot write {path} ({error.strerror}). Give --out a folder that you can write to. "
                "To carry on a read-only run, copy it there first."
            ) from error
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise SteadyError(
            f"There is no room to write {path} ({error.strerror}). The rows written so far are safe: "
            "free some disk space, then run the same command again."
        ) from error


def replace_file(path: Path, content: bytes, scratch: Path) -> None:
    """Readers see the old content or the new, never a part. `scratch` lies on the same file system."""
    if path.is_file() and path.read_bytes() == content:
        return
    with writing(path):
        path.parent.mkdir(exist_ok=True)
        try:
            with scratch.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)


class LineFile:
    """A new file that takes whole lines without buffering. It is created by the first of them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._descriptor: int | None = None
        self._size = 0

    def append(self, lines: bytes) -> None:
        with writing(self.path):
            if self._descriptor is None:
                self.path.parent.mkdir(exist_ok=True)
                flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | os.O_APPEND | getattr(os, "O_BINARY", 0)
                self._descriptor = os.open(self.path, flags, 0o666)
            try:
                written = 0
                while written < len(lines):
                    written += os.write(self._descriptor, lines[written:])
            except OSError:
                with suppress(OSError):
                    os.ftruncate(self._descriptor, self._size)
                raise
            self._size += written

    def sync(self) -> None:
        if self._descriptor is not None:
            with writing(self.path):
                os.fsync(self._descriptor)

    def close(self) -> None:
        if self._descriptor is not None:
            descriptor, self._descriptor = self._descriptor, None
            with writing(self.path):
                os.close(descriptor)


def read_lines(
    path: Path, parse: Callable[[Any], T], fault: str, *, may_be_torn: bool = True
) -> Iterator[tuple[int, T]]:
    """Each line's offset, and what `parse` makes of its JSON. A killed writer can leave the last one torn."""
    offset = 0
    with path.open("rb") as file:
        for number, line in enumerate(file, start=1):
            try:
                value = parse(decode(line))
            except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
                if line.strip() and (line.endswith(b"\n") or not may_be_torn):
                    raise InputError(f"{path}, line {number}: {fault}") from error
            else:
                yield offset, value
            offset += len(line)


def drop_torn_line(path: Path) -> None:
    size = path.stat().st_size
    with path.open("rb") as file:
        file.seek(max(size - 1, 0))
        if file.read(1) in (b"", b"\n"):
            return
        file.seek(max(size - MAX_ROW_BYTES, 0))
        tail = file.read().rpartition(b"\n")[2]
    try:
        decode(tail)
    except (ValueError, RecursionError):
        os.truncate(path, size - len(tail))
