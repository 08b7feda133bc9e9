"""One engine in a worker process, fed a few requests at a time without ever draining its batch."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from .base import (
    AnyRequest,
    Capability,
    Completion,
    Engine,
    EngineInfo,
    LikelihoodRequest,
    Likelihoods,
    Result,
)

# An exchange returns at least this often, so that the worker is free to be closed.
_POLL_SECONDS = 1.0
_HUNGRY = object()


@dataclass(frozen=True)
class Ready:
    name: str
    capabilities: frozenset[Capability]
    info: EngineInfo


@dataclass(frozen=True)
class Report:
    results: list[Result]
    hungry: bool  # the engine waits for the next exchange to bring requests, or an empty list


class Replica:
    """The engine runs in a thread and draws requests at its own pace. The pool calls one method at a time."""

    def start(self, open_engine: Callable[[], Engine]) -> Ready:
        self._engine = open_engine()
        self._inbox: queue.SimpleQueue[Sequence[AnyRequest]] = queue.SimpleQueue()
        self._outbox: queue.SimpleQueue[object] = queue.SimpleQueue()
        threading.Thread(target=self._serve, daemon=True).start()
        return Ready(self._engine.name, self._engine.capabilities, self._engine.describe())

    def exchange(self, requests: Sequence[AnyRequest] | None) -> Report:
        """Hand over requests, an empty list to say that no more follow for now, or None to just listen."""
        if requests is not None:
            self._inbox.put(requests)
        try:
            news = [self._outbox.get(timeout=_POLL_SECONDS)]
        except queue.Empty:
            return Report([], hungry=False)
        while not self._outbox.empty():
            news.append(self._outbox.get())
        if isinstance(news[-1], BaseException):
            raise news[-1]
        results = [entry for entry in news if isinstance(entry, Completion | Likelihoods)]
        return Report(results, hungry=any(entry is _HUNGRY for entry in news))

    def close(self) -> None:
        self._engine.close()

    def _serve(self) -> None:
        try:
            while True:
                if first := self._inbox.get():
                    scoring = isinstance(first[0], LikelihoodRequest)
                    method = self._engine.loglikelihood if scoring else self._engine.generate
                    for result in method(self._stream(first)):  # type: ignore[arg-type]
                        self._outbox.put(result)
                self._outbox.put(_HUNGRY)
        except BaseException as error:
            self._outbox.put(error)

    def _stream(self, requests: Sequence[AnyRequest]) -> Iterator[AnyRequest]:
        while requests:
            yield from requests
            self._outbox.put(_HUNGRY)
            requests = self._inbox.get()
