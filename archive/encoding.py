"""JSON for the archive, and hashes that are the same on every machine."""

from __future__ import annotations

import dataclasses
import hashlib
import json
from collections.abc import Mapping
from typing import Any

import orjson


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, Mapping):
        return dict(value)
    return dataclasses.asdict(value)


def encode(value: Any) -> bytes:
    try:
        return orjson.dumps(value, default=_plain)
    except orjson.JSONEncodeError:
        # A lone surrogate has no UTF-8 form. As an escape it is kept, and the file stays valid.
        return json.dumps(value, default=_plain, separators=(",", ":")).encode()


def decode(line: bytes) -> Any:
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError:
        return json.loads(line.decode("utf-8-sig"))


def as_stored(value: Any) -> Any:
    """The value as it will read back, so that a tuple does not differ from a list."""
    return decode(encode(value))


def digest(value: Any) -> str:
    """80 bits: among a billion values, the chance that any two collide is below one in a million."""
    return hashlib.blake2b(encode(value), digest_size=10).hexdigest()


def draw(*labels: str | int) -> int:
    """A large pseudo-random number that depends on the labels alone."""
    return int(digest(labels), 16)


def cluster_of(passage: str | None) -> str | None:
    """What items that share a passage share, be they from a run or from another tool's log."""
    words = passage.split() if passage else []
    return hashlib.sha256(" ".join(words).encode()).hexdigest()[:12] if words else None
