"""Users' files, opened whatever their compression and encoding, and within the limits."""

from __future__ import annotations

import gzip
import io
import os
import re
import zlib
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import zstandard

from . import limits
from .encoding import as_utf8
from .errors import InputError
from .json_text import NOT_UTF8, BadJson, parse_json

Chunks = Generator[bytes, None, None]

_CHUNK_BYTES = 2**20
# zstandard cannot cap what one call returns, and a byte of input may give 32 KiB.
_ZSTD_CHUNK_BYTES = 2**12
_GZIP_MAGIC = b"\x1f\x8b"
_ZSTD_MAGIC = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")
_COMPRESSION_SUFFIXES = (".gz", ".gzip", ".zst", ".zstd")
_BINARY_FORMATS = {
    b"PK\x03\x04": "a zip archive or an Excel workbook. Unpack it, or end its name with .xlsx",
    b"\xd0\xcf\x11\xe0": "an old Excel workbook. Save it as .xlsx or CSV",
    b"\xfd7zXZ": "compressed with xz. Decompress it, or use gzip or zstd",
    b"BZh91AY": "compressed with bzip2. Decompress it, or use gzip or zstd",
    b"version https://git-lfs": "a Git LFS pointer, not the data. Run `git lfs pull`",
}


def data_suffix(path: Path) -> str:
    """The suffix that names the format: `.jsonl` for `x.JSONL.gz`."""
    suffix = path.suffix.lower()
    return Path(path.stem).suffix.lower() if suffix in _COMPRESSION_SUFFIXES else suffix


def data_stem(path: Path) -> str:
    """The name without format and compression: `x` for `x.JSONL.gz`."""
    return Path(path.stem).stem if path.suffix.lower() in _COMPRESSION_SUFFIXES else path.stem


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """The file's bytes, decompressed if they are gzip or zstd."""
    with closing(_decompressed(path)) as chunks:
        yield io.BufferedReader(_ChunkStream(chunks), _CHUNK_BYTES)


@contextmanager
def open_utf8(path: Path) -> Iterator[BinaryIO]:
    """The file's text as UTF-8 bytes. Damaged bytes in a UTF-8 file pass through, for the reader to place."""
    with closing(_decompressed(path)) as chunks:
        first = next(chunks, b"")
        for magic, description in _BINARY_FORMATS.items():
            if first.startswith(magic):
                raise InputError(f"{path}: this is {description}.")
        yield io.BufferedReader(_ChunkStream(as_utf8(chain([first], chunks), path)), _CHUNK_BYTES)


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """The file's text, with every line ending in `\\n`."""
    with open_utf8(path) as stream:
        try:
            yield io.TextIOWrapper(stream, encoding="utf-8")
        except UnicodeDecodeError as error:
            raise InputError(f"{path}: {NOT_UTF8}") from error


def read_json(path: Path) -> Any:
    """The one JSON document in the file."""
    with open_utf8(path) as stream:
        document = read_document(stream, path)
    try:
        return parse_json(document)
    except BadJson as error:
        raise InputError(f"{path}, line {error.line}: {error}") from error


def read_document(stream: BinaryIO, path: Path, start: bytes = b"") -> bytes:
    """`start` and the rest of the stream, if they are few enough bytes to hold in memory."""
    parts, size = [start], len(start)
    while part := stream.read(_CHUNK_BYTES):
        parts.append(part)
        size += len(part)
        if size > limits.MAX_DOCUMENT_BYTES:
            raise InputError(
                f"{path}: a JSON document may hold at most {limits.MAX_DOCUMENT_BYTES:,} bytes. "
                "Write it as JSON Lines, one record a line."
            )
    return b"".join(parts)


def too_large(path: Path) -> InputError:
    return InputError(
        f"{path}: it decompresses to more than {limits.MAX_DECOMPRESSED_BYTES:,} bytes. "
        "Split it into smaller files."
    )


def unreadable(path: Path | str, error: OSError) -> InputError:
    return InputError(f"{path}: cannot read it: {error.strerror}.")


class _ChunkStream(io.RawIOBase):
    """An iterator of byte strings, seen as a file."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._pending = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._pending:
            self._pending = memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._pending))
        buffer[:size] = self._pending[:size]
        self._pending = self._pending[size:]
        return size


def _decompressed(path: Path) -> Chunks:
    try:
        with path.open("rb") as file:
            magic = file.peek(4)[:4]
            if magic.startswith(_GZIP_MAGIC):
                yield from _within_limit(_chunks_of(gzip.GzipFile(fileobj=file)), file, path)
            elif _ZSTD_MAGIC.match(magic):
                yield from _within_limit(_zstd_chunks(file), file, path)
            else:
                yield from _chunks_of(file)
    except (EOFError, gzip.BadGzipFile, zlib.error, zstandard.ZstdError) as error:
        raise InputError(f"{path}: the compressed data is damaged or cut short. Copy it again.") from error
    except OSError as error:
        raise unreadable(path, error) from error


def _chunks_of(file: io.BufferedIOBase) -> Iterator[bytes]:
    return iter(lambda: file.read(_CHUNK_BYTES), b"")


def _zstd_chunks(file: BinaryIO) -> Iterator[bytes]:
    """Frame by frame, since zstandard's own stream reader takes a cut file for a whole one."""
    decompressor = zstandard.ZstdDecompressor()
    frame = decompressor.decompressobj()
    while data := file.read(_ZSTD_CHUNK_BYTES):
        while data:
            if frame.eof:
                frame = decompressor.decompressobj()
            yield frame.decompress(data)
            data = frame.unused_data if frame.eof else b""
    if not frame.eof:
        raise EOFError


def _within_limit(chunks: Iterator[bytes], file: BinaryIO, path: Path) -> Iterator[bytes]:
    """Unpacking up to the limit would take minutes, so the rate so far foretells the size."""
    size, packed, limit = 0, os.fstat(file.fileno()).st_size, limits.MAX_DECOMPRESSED_BYTES
    for chunk in filter(None, chunks):
        size += len(chunk)
        if size > limit or (packed and size > limit / 128 and size * packed / file.tell() > limit):
            raise too_large(path)
        yield chunk
