"""How much memory scoring may use, and what to tell a user when it runs out."""

from __future__ import annotations

import math
import os
import re

import duckdb

DEFAULT = "1300MB"  # keeps the whole process under 2 GB; the rest spills to disk

# DuckDB also reports a shortage as a failed commit, a fatal error or a failed write, with its cause as text.
_REPORTED_AS = (duckdb.OperationalError, duckdb.FatalException, duckdb.InternalError)
_DISK_FULL = re.compile(r"failed to offload|(duckdb_temp|tables\.duckdb).*(No space left|quota exceeded)")
_REFUSED = re.compile(r"Allocation failure|bad.alloc")
_AT_LIMIT = re.compile(r"Out of Memory Error|failed to (allocate data|pin block)|could not allocate block")
_UNITS = {"b": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12}


def limit() -> str:
    return os.environ.get("STEADY_MEMORY") or DEFAULT


def shortage(error: BaseException | None) -> str | None:
    """The message to give if a lack of memory lies behind `error`, whatever that itself blames."""
    opening = f"Scoring ran out of memory at STEADY_MEMORY={limit()}."
    while error is not None:
        reason = str(error) if isinstance(error, _REPORTED_AS) else ""
        if isinstance(error, MemoryError) or _REFUSED.search(reason):
            return f"{opening} The system gave no more: free some, or lower it so that more goes to disk."
        if _DISK_FULL.search(reason):
            return f"{opening} The temporary folder is full too: free space there, or set TMPDIR."
        if _AT_LIMIT.search(reason):
            return f"{opening} {_how_to_get_more()}"
        error = error.__cause__ or error.__context__
    return None


def _how_to_get_more() -> str:
    import psutil

    installed = psutil.virtual_memory().total / 1e9
    wanted = 2 * gigabytes(limit())
    if wanted <= gigabytes(DEFAULT):
        return f"Unset it, for the default of {DEFAULT}."
    if wanted < installed - 1:
        return f"Try STEADY_MEMORY={math.ceil(wanted)}GB."
    return f"This machine has {installed:.0f}GB: score fewer runs at once, or use a larger one."


def gigabytes(amount: str) -> float:
    """Roughly, of an amount that DuckDB has accepted. With no unit, as in 80%, it is all there is."""
    match = re.match(r"\s*([\d.e]+)\s*([bkmgt])", amount.lower())
    return float(match[1]) * _UNITS[match[2]] / 1e9 if match else math.inf
