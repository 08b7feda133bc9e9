"""Sends a folder to a remote path."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import InputError
from .progress import transfer
from .stores import reaching


def insist_on_new(url: str | os.PathLike[str]) -> None:
    with reaching(url, "write") as place, suppress(FileNotFoundError):
        if place.system.find(place.path):
            raise InputError(f"{place.url}: it already exists. Choose a new folder.")


def upload(folder: Path, files: Sequence[Path], url: str | os.PathLike[str]) -> None:
    """Send the folder's `files` in their order, and check that each arrived whole."""
    sizes = [file.stat().st_size for file in files]
    with reaching(url, "write") as place, transfer("Sending to", place.url, sizes) as advance:
        from fsspec.callbacks import Callback

        for file, size in zip(files, sizes, strict=True):
            name, sent = f"{place.path}/{file.relative_to(folder).as_posix()}", [0]

            def tell(_size: object, value: int, sent: list[int] = sent) -> None:
                advance(value - sent[0])
                sent[0] = value

            place.system.put_file(str(file), name, callback=Callback(hooks={"bar": tell}))
            if place.system.size(name) != size:
                raise InputError(
                    f"{place.url}: {file.name} did not arrive whole. Delete it all, and try again."
                )
