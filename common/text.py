"""Text from users and models, made safe to store and to show."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import islice

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# A password may hold a slash or an @. Digits and a slash are a port.
PASSWORD_IN_URL = re.compile(
    r"(\b[a-z][a-z0-9+]{1,9}://?[^\s/:]{0,200}):(?!\d*/)(\S{0,2000})@", re.IGNORECASE
)


def without_passwords(text: str) -> str:
    return PASSWORD_IN_URL.sub(r"\1@", text)


def printable(text: str) -> str:
    """Spell out control characters, so that text cannot drive a terminal. Tabs and newlines stay."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def counted(number: int, noun: str) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(texts: Iterable[str], most: int = 5) -> str:
    """The first few, each cut to a length that a message can hold."""
    first = [text[:40] for text in islice(texts, most + 1)]
    return ", ".join(first[:most]) + (", …" if len(first) > most else "")
