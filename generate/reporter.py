"""Progress and warnings, for a terminal or a log file."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TextIO

from ..common.text import printable

_TERMINAL_INTERVAL = 0.2
_LOG_INTERVAL = 30.0
# An engine reads a whole batch of prompts before it finishes any, so its first results look slow.
_ENOUGH_TO_ESTIMATE = 200


class Reporter:
    """Writes to `stream`, or nowhere if that is None. Warnings are also kept."""

    def __init__(self, stream: TextIO | None, clock: Callable[[], float] = time.monotonic) -> None:
        self.warnings: list[str] = []
        self._stream = stream
        self._clock = clock
        self._terminal = stream is not None and stream.isatty()
        self._open_width = 0
        self.start(0)

    def note(self, message: str) -> None:
        self.end_line()
        self._write(f"{printable(message)}\n")

    def warn(self, message: str) -> None:
        self.warnings.append(message)
        self.note(f"Warning: {message}")

    def advise(self, message: str) -> None:
        """A warning that other flags of `generate` would serve better."""
        self.warn(message)

    def start(self, requests: int) -> None:
        self._total, self._done, self._tokens, self._failed = requests, 0, 0, 0
        self._started = self._shown = self._clock()
        if requests and self._terminal:
            self._show(self._started)

    def advance(self, tokens: int, *, failed: bool = False) -> None:
        """Count one finished request."""
        self._done += 1
        self._failed += failed
        self._tokens += tokens
        now = self._clock()
        interval = _TERMINAL_INTERVAL if self._terminal else _LOG_INTERVAL
        if now - self._shown >= interval or self._done == self._total:
            self._show(now)

    def _show(self, now: float) -> None:
        self._shown = now
        line = self._status(max(now - self._started, 1e-9))
        if self._terminal:
            self._write(f"\r{line:<{self._open_width}}")
            self._open_width = len(line)
        else:
            self._write(f"{line}\n")

    def end_line(self) -> None:
        if self._open_width:
            self._open_width = 0
            self._write("\n")

    def _status(self, elapsed: float) -> str:
        rate = self._done / elapsed
        left = self._total - self._done
        if not left:
            outlook = f"took {duration(elapsed)}"
        elif self._done < min(self._total / 10, _ENOUGH_TO_ESTIMATE):
            outlook = "estimating time left"
        else:
            outlook = f"{duration(left / rate)} left"
        failed = f"{self._failed:,} failed, " if self._failed else ""
        return (
            f"{self._done:,}/{self._total:,} requests ({100 * self._done // self._total}%), {failed}"
            f"{rate:,.{2 if rate < 10 else 0}f}/s, {self._tokens / elapsed:,.0f} tokens/s, {outlook}"
        )

    def _write(self, text: str) -> None:
        if self._stream is None:
            return
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError:
            self._stream = None  # a closed terminal or a full log is no reason to lose a run


def duration(seconds: float) -> str:
    minutes, second = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}"
