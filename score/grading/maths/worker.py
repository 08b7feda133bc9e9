"""The worker process: answers one request a line until its input ends."""

from __future__ import annotations

import faulthandler
import functools
import gc
import os
import signal
import sys
from collections.abc import Sequence

import orjson

from .equality import same_answer
from .expressions import LibraryBroken, forbid_evaluation
from .fingerprints import fingerprints
from .reading import read_answer

_WINDOWS_ORPHAN_SECONDS = 300

_read = functools.lru_cache(maxsize=20_000)(read_answer)


def reply_to(task: str, texts: Sequence[str]) -> str:
    """`read` one answer, or `weigh` it for its fingerprints, or two for their verdict.

    Their order cannot matter, since they are sorted.
    """
    try:
        answers = [_read(text) for text in sorted(texts)]
        if task == "read":
            return "read"
        if len(answers) == 1:
            return " ".join(fingerprints(*answers)) or "*"
        return "equal" if same_answer(*answers) else "different"
    except Exception:  # Sympy and its LaTeX parser raise every kind, the base class included.
        return "error"


def _end_after(cpu_seconds: float) -> None:
    """Have this process ended even if its parent is gone and Python is stuck in a long integer operation."""
    if sys.platform == "win32":
        faulthandler.dump_traceback_later(_WINDOWS_ORPHAN_SECONDS, exit=True)
    else:
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)


def serve(cpu_seconds: float) -> None:
    replies, sys.stdout = sys.stdout, sys.stderr
    forbid_evaluation()
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)
    # The parser builds large tables that live for good, and searching them for garbage is wasted.
    gc.set_threshold(100_000)
    print("ready", os.getpid(), file=replies, flush=True)
    for line in sys.stdin.buffer:
        _end_after(2 * cpu_seconds + 1)
        try:
            reply = reply_to(*orjson.loads(line))
        except LibraryBroken as error:
            reply = "broken " + " ".join(str(error).split())
        print(reply, file=replies, flush=True)
