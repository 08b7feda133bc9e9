"""What the readers of every table format share: column names, and the shape of a row."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from . import limits

Record = dict[str, Any]
Records = Iterator[tuple[int, Record]]
# Told the line and the problem of a damaged row. It raises, or returns to have the row skipped.
Reject = Callable[[int, str], None]


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """A column's name as records have it: `Finish Reason ` is `finish_reason`."""
    return "_".join(name.replace("\ufeff", "").lower().split())


def row_too_long() -> str:
    return f"a row may hold at most {limits.MAX_ROW_BYTES:,} bytes. Shorten or remove it."
