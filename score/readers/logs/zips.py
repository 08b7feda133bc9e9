"""JSON inside zip files, read in memory and within the size limit. Nothing is extracted to disk."""

from __future__ import annotations

import codecs
import lzma
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import zstandard

from ....common import files, limits
from ....common.errors import InputError
from ....common.json_text import BadJson, parse_json

_ZSTANDARD = 93  # the zip method that Inspect uses, and that zipfile knows only from Python 3.14
_LOCAL_HEADER = struct.Struct("<26xHH")  # ends with the lengths of the name and of the extra field
_DAMAGE = (
    EOFError,
    OSError,
    RuntimeError,  # an encrypted member, or an unknown method
    UnicodeDecodeError,
    lzma.LZMAError,
    struct.error,
    zipfile.BadZipFile,
    zlib.error,
    zstandard.ZstdError,
)


class JsonZip:
    """An open zip file's JSON members."""

    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self._path = path
        self._archive = archive
        # A name that was written twice means its later member.
        self.names = [
            name
            for name in dict.fromkeys(archive.namelist())
            if name.lower().endswith(".json") and not name.startswith("__MACOSX/")
        ]
        if sum(archive.getinfo(name).file_size for name in self.names) > limits.MAX_DECOMPRESSED_BYTES:
            raise files.too_large(path)

    def head(self, name: str, size: int) -> str:
        """The start of a member."""
        return self._read(name, size).decode(errors="replace")

    def document(self, name: str) -> Any:
        """A whole member, parsed."""
        member = self._archive.getinfo(name)
        if member.file_size > (limit := limits.MAX_DOCUMENT_BYTES):
            raise InputError(f"{self._path}: {name} unpacks to more than {limit:,} bytes. Split it.")
        content = self._read(name, member.file_size)
        if zlib.crc32(content) != member.CRC:
            raise zipfile.BadZipFile(f"bad checksum for {name}")
        try:
            return parse_json(content.removeprefix(codecs.BOM_UTF8))
        except BadJson as error:
            raise InputError(f"{self._path}:{name}, line {error.line}: {error}") from error

    def _read(self, name: str, size: int) -> bytes:
        member = self._archive.getinfo(name)
        if member.compress_type != _ZSTANDARD:
            with self._archive.open(member) as stream:
                return stream.read(size)
        with self._path.open("rb") as file:
            file.seek(member.header_offset)
            file.seek(sum(_LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))), 1)
            reader = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
            return reader.read(min(size, member.file_size))


@contextmanager
def open_zip(path: Path) -> Iterator[JsonZip]:
    """Open a zip file. Damage, whenever it is met, becomes an InputError."""
    try:
        with zipfile.ZipFile(path) as archive:
            yield JsonZip(path, archive)
    except PermissionError as error:
        raise files.unreadable(path, error) from error
    except _DAMAGE as error:
        raise InputError(f"{path}: cannot be read as a zip file ({error}). Copy it again.") from None
