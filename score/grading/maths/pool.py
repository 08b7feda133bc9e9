"""Runs comparisons in worker processes, and kills any that overspends.

Workers are plain subprocesses that speak JSON lines. Unlike `multiprocessing` they neither fork nor
import the caller's script, so they work alike in threads and notebooks. The deadline is in CPU time,
so a busy machine does not bring it nearer.
"""

from __future__ import annotations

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
from .cache import Pair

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

# Yields a request, which is one answer to read or two to compare, and is sent the reply.
_Script = Generator[Sequence[str], str, None]


def compare_pairs(pairs: Sequence[Pair], record: Callable[[Pair, str], None]) -> None:
    """Call `record` with each pair and its verdict, in no particular order."""
    groups = _group(pairs)
    count = min(-(-len(groups) // _GROUPS_PER_WORKER), _cores(), _MAX_WORKERS)
    remaining = iter(groups)
    failures: dict[str, str] = {}
    replies: queue.SimpleQueue[tuple[_Worker, bytes]] = queue.SimpleQueue()
    scripts = [_script(remaining, failures, record) for _ in range(count)]
    workers: list[_Worker] = []
    try:
        for script in scripts:
            if request := next(script, None):
                workers.append(_Worker(script, request, replies))
        while workers:
            with suppress(queue.Empty):
                worker, line = replies.get(timeout=_POLL_SECONDS)
                _advance(worker, line, workers)
            for worker in workers:
                worker.enforce_limits()
    finally:
        for worker in workers:
            worker.close()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _group(pairs: Iterable[Pair]) -> list[list[Pair]]:
    """Pairs by their longer answer, so that a costly answer is seldom read by two workers."""
    groups = defaultdict(list)
    for pair in sorted(pairs):
        groups[max(pair, key=len)].append(pair)
    return list(groups.values())


def _script(
    groups: Iterator[list[Pair]], failures: dict[str, str], record: Callable[[Pair, str], None]
) -> _Script:
    """Read each answer before comparing it, so that one that hangs costs one deadline, not one a pair."""
    read = set()
    for group in groups:
        for pair in group:
            for text in pair:
                if text not in read and text not in failures:
                    read.add(text)
                    if (reply := (yield [text])) != "read":
                        failures[text] = reply
            record(pair, failures.get(pair[0]) or failures.get(pair[1]) or (yield pair))


def _advance(worker: _Worker, line: bytes, workers: list[_Worker]) -> None:
    """Act on one line from a worker. An empty line means that it has died."""
    if worker not in workers:
        return
    if not worker.started:
        worker.greet(line)
        return
    if line.startswith(b"broken "):
        raise _cannot_start(line.decode(errors="replace").removeprefix("broken ").strip())
    try:
        request = worker.script.send(line.decode().strip() or worker.killed_for or "error")
    except StopIteration:
        request = None
    if request and line and not worker.killed_for and worker.requests < _REQUESTS_PER_WORKER:
        worker.ask(request)
        return
    worker.close()
    workers.remove(worker)
    if request:
        workers.append(_Worker(worker.script, request, worker.replies))


def _cannot_start(reason: str) -> SteadyError:
    return SteadyError(
        f"The process that compares math answers could not start ({reason}). "
        "Check that math-verify is installed and that memory is free."
    )


class _Worker:
    def __init__(
        self, script: _Script, request: Sequence[str], replies: queue.SimpleQueue[tuple[_Worker, bytes]]
    ) -> None:
        self.script = script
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

    def ask(self, request: Sequence[str]) -> None:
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
