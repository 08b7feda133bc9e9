"""Runs comparisons in worker processes, and kills any that overspends.

Workers are plain subprocesses that speak JSON lines. Unlike `multiprocessing` they neither fork nor
import the caller's script, so they work alike in threads and notebooks. The deadline is in CPU time,
so a busy machine does not bring it nearer.
"""

from __future__ import annotations

import itertools
import os
import queue
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress

import orjson
import psutil

from ....common.errors import SteadyError
from .cache import FAILURES, Request

CPU_SECONDS = 5.0
MEMORY_BYTES = 2**30

_POLL_SECONDS = 0.05
_MAX_WORKERS = 8
# Starting a worker costs about as much as this many formulas.
_GROUPS_PER_WORKER = 300
# The parser's tables only grow, so a worker is replaced before they count against an answer.
_REQUESTS_PER_WORKER = 50_000
_START = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    f"from {__package__}.worker import serve; serve(float(sys.argv[1]))"
)

# Yields a task and its answers, and is sent the reply.
_Task = tuple[str, Request]
_Script = Generator[_Task, str, None]


class Pool:
    """Workers start when first needed, and stay until `close`."""

    def __init__(self) -> None:
        self._lines: queue.SimpleQueue[tuple[_Worker, bytes]] = queue.SimpleQueue()
        self._idle: list[_Worker] = []
        self._busy: dict[_Worker, _Script] = {}
        self._readings: dict[str, str] = {}  # by answer: "read", or why it could not be

    def answer(self, requests: Sequence[Request], record: Callable[[Request, str], None]) -> None:
        """Call `record` with each request and its reply, in no particular order."""
        groups = _group(requests)
        remaining = iter(groups)
        wanted = min(-(-len(groups) // _GROUPS_PER_WORKER), _cores(), _MAX_WORKERS)
        for _ in range(max(wanted, len(self._idle))):
            script = self._script(remaining, record)
            if task := next(script, None):
                self._assign(script, task)
        while self._busy:
            with suppress(queue.Empty):
                self._advance(*self._lines.get(timeout=_POLL_SECONDS))
            for worker in self._busy:
                worker.enforce_limits()

    def close(self) -> None:
        for worker in [*self._idle, *self._busy]:
            worker.close()
        self._idle, self._busy = [], {}

    def _script(self, groups: Iterator[list[Request]], record: Callable[[Request, str], None]) -> _Script:
        """Read each answer before weighing it, so that one that hangs costs one deadline, not one a pair."""
        for request in itertools.chain.from_iterable(groups):
            for text in request:
                if text not in self._readings:
                    self._readings[text] = yield "read", (text,)
            if failures := [self._readings[text] for text in request if self._readings[text] in FAILURES]:
                record(request, failures[0])
            else:
                reply = yield "weigh", request
                # An answer that can be read may yet equal another, though it has no fingerprint.
                record(request, "*" if len(request) == 1 and reply in FAILURES else reply)

    def _assign(self, script: _Script, task: _Task) -> None:
        if self._idle:
            worker = self._idle.pop()
            worker.ask(task)
        else:
            worker = _Worker(task, self._lines)
        self._busy[worker] = script

    def _advance(self, worker: _Worker, line: bytes) -> None:
        """Act on one line from a worker. An empty line means that it has died."""
        if worker in self._idle:
            self._idle.remove(worker)
            worker.close()
        if worker not in self._busy:
            return
        if not worker.started:
            worker.greet(line)
            return
        if line.startswith(b"broken "):
            raise _cannot_start(line.decode(errors="replace").removeprefix("broken ").strip())
        script = self._busy.pop(worker)
        if line and not worker.killed_for and worker.requests < _REQUESTS_PER_WORKER:
            self._idle.append(worker)
        else:
            worker.close()
        with suppress(StopIteration):
            self._assign(script, script.send(line.decode().strip() or worker.killed_for or "error"))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _group(requests: Iterable[Request]) -> list[list[Request]]:
    """Requests by their longer answer, so that a costly answer is seldom read by two workers."""
    groups = defaultdict(list)
    for request in sorted(requests):
        groups[max(request, key=len)].append(request)
    return list(groups.values())


def _cannot_start(reason: str) -> SteadyError:
    return SteadyError(
        f"The process that compares math answers could not start ({reason}). "
        "Check that math-verify is installed and that memory is free."
    )


class _Worker:
    def __init__(self, request: _Task, replies: queue.SimpleQueue[tuple[_Worker, bytes]]) -> None:
        self.replies = replies
        self.requests = 0
        self.killed_for: str | None = None
        self._first_request = request
        self._usage: psutil.Process | None = None
        self._next_check = 0.0
        self._cpu_at_first_check: float | None = None
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, str(CPU_SECONDS), *filter(None, map(str, sys.path))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            # Sympy's search order follows string hashes. Fixing them makes verdicts repeatable.
            env={**os.environ, "PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            # Ctrl-C goes to the parent alone, or it would be recorded as an answer's error.
            start_new_session=True,
        )
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def started(self) -> bool:
        return self._usage is not None

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                self.replies.put((self, line))
        self.replies.put((self, b""))

    def greet(self, line: bytes) -> None:
        """A worker that is ready sends its id, which on Windows is not that of the launcher we started."""
        if not line:
            self._log.seek(0)
            reason = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise _cannot_start(reason or "it was killed")
        if line.startswith(b"ready "):
            self._usage = psutil.Process(int(line.split()[1]))
            self.ask(self._first_request)

    def ask(self, request: _Task) -> None:
        assert self._process.stdin
        self.requests += 1
        self._next_check = time.monotonic() + _POLL_SECONDS
        self._cpu_at_first_check = None
        with suppress(OSError):  # The listener reports a worker that has died.
            self._process.stdin.write(orjson.dumps(request) + b"\n")
            self._process.stdin.flush()

    def enforce_limits(self) -> None:
        if self._usage is None or time.monotonic() < self._next_check:
            return
        self._next_check = time.monotonic() + _POLL_SECONDS
        with suppress(psutil.Error):
            cpu = sum(self._usage.cpu_times()[:2])
            if self._cpu_at_first_check is None:
                self._cpu_at_first_check = cpu
            if cpu - self._cpu_at_first_check > CPU_SECONDS:
                self.killed_for = "timeout"
            elif self._usage.memory_info().rss > MEMORY_BYTES:
                self.killed_for = "error"
            if self.killed_for:
                self._usage.kill()

    def close(self) -> None:
        assert self._process.stdin
        if self._usage:
            with suppress(psutil.Error):
                self._usage.kill()
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()
        self._log.close()
