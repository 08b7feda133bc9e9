"""Bytes to text. chardet names the encoding of whatever is not UTF-8, unless the user does."""

from __future__ import annotations

import codecs
import functools
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain
from pathlib import Path

from .errors import InputError

# What spreadsheets and editors save. Given its full list, chardet reads `25°C ± 2` as ISO-8859-2.
_CANDIDATES = (
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp874", "cp932", "cp949", "gb18030", "big5"),
    *("euc_jp", "koi8-r", *(f"cp{number}" for number in range(1250, 1258))),
)
# It takes one short Western text in ten for another language, with a confidence of up to 0.11.
_LEAST_CONFIDENCE = 0.15
_WIDE_START = re.compile(rb"\xff\xfe|\xfe\xff|.?\0.?\0", re.DOTALL)

_Warn = Callable[[str], object]
_CHOICE: ContextVar[tuple[str | None, _Warn]] = ContextVar("encoding", default=(None, warnings.warn))


@contextmanager
def decoding(encoding: str | None, warn: _Warn) -> Iterator[None]:
    """Within this, files that are not UTF-8 are read as `encoding`. Without one, `warn` hears each guess."""
    try:
        b"a".decode(encoding or "utf-8", "replace")
    except (LookupError, ValueError):
        raise InputError(f"--encoding {encoding}: there is no such encoding. Give one like cp1250.") from None
    token = _CHOICE.set((encoding, functools.cache(warn)))
    try:
        yield
    finally:
        _CHOICE.reset(token)


def as_utf8(chunks: Iterator[bytes], path: Path) -> Iterator[bytes]:
    """The first chunk that is not ASCII settles the encoding, so the file is read once."""
    for number, chunk in enumerate(chunks):
        is_wide = number == 0 and bool(_WIDE_START.match(chunk))
        if chunk.isascii() and not is_wide:
            yield chunk
            continue
        sample = chunk + next(chunks, b"")
        if not is_wide and _is_utf8(sample):
            yield from chain([sample if number else sample.removeprefix(codecs.BOM_UTF8)], chunks)
            return
        named = _CHOICE.get()[0]
        encoding = named if named and not is_wide else _detected(sample, is_wide, path)
        try:
            for text in codecs.iterdecode(
                chain([sample], chunks), encoding, "replace" if is_wide else "strict"
            ):
                yield text.encode()
        except UnicodeError as error:
            raise InputError(
                f"{path}: it is not {encoding} text. Name its encoding with --encoding, or save it as UTF-8."
            ) from error


def _is_utf8(sample: bytes) -> bool:
    """A few damaged bytes make a bad row, which the reader names, and not another encoding."""
    try:
        # Not final: the sample, or a file whose writer was stopped, may end inside a character.
        text, used = codecs.utf_8_decode(sample, "surrogatepass", False)
    except UnicodeDecodeError:
        text = sample.decode(errors="surrogateescape")
        # Other encodings are valid UTF-8 by chance here and there (`×²`), but seldom as accents.
        sound = len(
            re.findall("[^\0-\x7f\udc80-\udcff]", text) + re.findall("[\xa0-\xff\u2010-\u2026]", text)
        )
        return not _CHOICE.get()[0] and sound > len(re.findall("[\udc80-\udcff]", text))
    return not (text.isascii() and used == len(sample) - 1)


def _detected(sample: bytes, is_wide: bool, path: Path) -> str:
    import chardet  # slow to import, and seldom needed

    telling = b"\n".join(line for line in sample.replace(b"\0", b"").splitlines() if not line.isascii())
    found = chardet.detect(
        sample[:32] if is_wide else telling,
        include_encodings=_CANDIDATES,
        empty_input_encoding=None,
        compat_names=False,
    )
    guess = found["encoding"] or "utf-8"
    if guess.startswith("utf"):
        return guess
    may_be_western = "\ufffd" not in telling.decode("cp1252", "replace")
    taken = "cp1252" if may_be_western and found["confidence"] < _LEAST_CONFIDENCE else guess
    line = max(
        telling.splitlines()[:100], key=lambda line: len(re.findall(rb"[\x80-\xff]", line)), default=b""
    )
    start = max(0, next((at for at, byte in enumerate(line) if byte > 127), 0) - 20)
    shown, other = (line[start : start + 80].decode(name, "ignore") for name in (taken, guess))
    _CHOICE.get()[1](
        f"{path}: it is not Unicode, and was read as {taken}: {shown!r}. If that is garbled, name its "
        f"encoding with --encoding{f'. With --encoding {guess} it reads {other!r}' * (other != shown)}."
    )
    return taken
