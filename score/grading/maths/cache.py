"""Fingerprints and verdicts from earlier runs, in SQLite. Trouble with it costs time, never a result."""

from __future__ import annotations

import functools
import hashlib
import re
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import orjson

from ....common.cache import cache_folder

# One answer, for its fingerprints, or two, for their verdict.
Request = tuple[str, ...]

FAILURES = ("timeout", "error")

# A timeout or an error may be the machine's fault, so it is tried again after this long.
RETRY_AFTER_SECONDS = 3600
_LOCK_WAIT_SECONDS = 2
_REPLY = re.compile(r"equal|different|timeout|error|\*|(?:[0-9a-f]{12} ?)+")


@functools.cache
def comparison_version() -> str:
    """A digest of all that decides a verdict: this package's code, and the libraries that it calls."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(path.read_bytes())
    for library in ("math-verify", "latex2sympy2_extended", "sympy"):
        digest.update(version(library).encode())
    return digest.hexdigest()[:16]


def _key(request: Request) -> bytes:
    return hashlib.sha256(orjson.dumps(sorted(request))).digest()[:16]


class VerdictCache:
    @functools.cached_property
    def _path(self) -> Path:
        """Raises RuntimeError for a user who has no home folder."""
        return cache_folder("math") / f"verdicts-{comparison_version()}.sqlite"

    def load(self, requests: Sequence[Request]) -> dict[Request, str]:
        found: dict[Request, str] = {}
        query = (
            "select verdict from verdicts where pair = ? "
            "and (verdict not in ('timeout', 'error') or abs(? - saved) < ?)"
        )
        with self._forgiving(), closing(self._connect("ro")) as database:
            database.execute("begin")
            for request in requests:
                row = database.execute(query, (_key(request), time.time(), RETRY_AFTER_SECONDS)).fetchone()
                if row and _REPLY.fullmatch(str(row[0])):
                    found[request] = row[0]
        return found

    def save(self, verdicts: Sequence[tuple[Request, str]]) -> None:
        if not verdicts:
            return
        rows = [(_key(request), verdict, time.time()) for request, verdict in verdicts]
        with self._forgiving():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(self._connect("rwc")) as database, database:
                database.execute(
                    "create table if not exists verdicts "
                    "(pair blob primary key, verdict text, saved real) without rowid"
                )
                database.executemany("insert or replace into verdicts values (?, ?, ?)", rows)

    def _connect(self, mode: str) -> sqlite3.Connection:
        uri = f"{self._path.absolute().as_uri()}?mode={mode}"
        return sqlite3.connect(uri, uri=True, timeout=_LOCK_WAIT_SECONDS)

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        """Go without a cache that is absent, locked or read-only, and discard one that is damaged."""
        try:
            yield
        except (sqlite3.OperationalError, OSError, RuntimeError):
            pass
        except sqlite3.DatabaseError:
            with suppress(OSError):
                self._path.unlink()
