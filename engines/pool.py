"""Replicas of an engine, behind the interface of a single one. A subclass says where they run."""

from __future__ import annotations

import itertools
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ..common.errors import InputError, SteadyError
from ..common.text import counted
from .base import AnyRequest, Completion, Engine, EngineInfo, LikelihoodRequest, Likelihoods, Request, Result
from .replica import Ready, Report

# Neighbouring requests share prefixes, so they go to one replica: about one item's worth at a time.
_CHUNK = 24
CLOSE_SECONDS = 20.0

Answer = Ready | Report | BaseException


@dataclass(eq=False)
class Worker:
    handle: Any  # the subclass's
    place: int  # among the replicas; its replacement has the same
    replacements: int
    busy: bool = True  # a call to it is under way
    hungry: bool = False  # waiting to be sent requests, or an empty list
    streaming: bool = False  # sent requests, and no empty list since
    owed: dict[int, AnyRequest] = field(default_factory=dict)


class Pool(Engine):
    """Each replica takes more requests as it has room. Those of a lost replica go to the others."""

    _label = "replica"
    _replacements = 3  # for each replica

    def __init__(self, open_engine: Callable[[], Engine], note: Callable[[str], None]) -> None:
        self._open_engine, self._note = open_engine, note
        self._workers: list[Worker] = []
        self._retries: deque[AnyRequest] = deque()
        self._ready: Ready | None = None
        self._environments: list[dict[str, Any]] = []

    @abstractmethod
    def _launch(self, place: int) -> Any:
        """Make a `Replica`, call its `start`, and give its handle."""

    @abstractmethod
    def _exchange(self, handle: Any, requests: list[AnyRequest] | None) -> None:
        """Call the replica's method of this name, without waiting."""

    @abstractmethod
    def _answer(self) -> tuple[Worker, Answer]:
        """Wait until a call ends, or a replica is lost."""

    @abstractmethod
    def _kill(self, handle: Any) -> None: ...

    def describe(self) -> EngineInfo:
        assert self._ready is not None
        return EngineInfo(self._ready.info.identity, {"replicas": self._environments})

    def generate(self, requests: Iterable[Request]) -> Iterator[Completion]:
        return (result for result in self._spread(iter(requests)) if isinstance(result, Completion))

    def loglikelihood(self, requests: Iterable[LikelihoodRequest]) -> Iterator[Likelihoods]:
        return (result for result in self._spread(iter(requests)) if isinstance(result, Likelihoods))

    def _start(self, count: int) -> None:
        for place in range(count):
            self._workers.append(Worker(self._launch(place), place, self._replacements))
        while any(worker.busy for worker in self._workers):
            self._receive()

    def _spread(self, requests: Iterator[AnyRequest]) -> Iterator[Result]:
        deque(self._stream(iter(())), maxlen=0)  # what an abandoned call left must not answer this one
        yield from self._stream(requests)

    def _stream(self, requests: Iterator[AnyRequest]) -> Iterator[Result]:
        while True:
            for worker in self._workers:
                if not worker.busy:
                    self._send(worker, requests)
            if not any(worker.owed or worker.streaming for worker in self._workers):
                # Nothing is under way. That is the end, unless no replica was ready to be offered more.
                self._retries += itertools.islice(requests, 1)
                if not self._retries:
                    return
            yield from self._receive()

    def _send(self, worker: Worker, requests: Iterator[AnyRequest]) -> None:
        chunk = None
        if worker.hungry:
            chunk = [self._retries.popleft() for _ in range(min(_CHUNK, len(self._retries)))]
            chunk += itertools.islice(requests, _CHUNK - len(chunk))
            if not chunk and not worker.streaming:
                return
            worker.hungry, worker.streaming = False, bool(chunk)
            worker.owed |= {request.id: request for request in chunk}
        worker.busy = True
        self._exchange(worker.handle, chunk)

    def _receive(self) -> list[Result]:
        worker, answer = self._answer()
        worker.busy = False
        # To the back of the queue, so that a busy replica cannot keep the others waiting.
        self._workers.sort(key=lambda other: other is worker)
        if isinstance(answer, BaseException):
            self._replace(worker, answer)
            return []
        if isinstance(answer, Ready):
            self._admit(answer)
            worker.hungry = True
            return []
        results = [result for result in answer.results if worker.owed.pop(result.id, None) is not None]
        worker.hungry = answer.hungry
        if worker.hungry and not worker.streaming:
            worker.owed.clear()  # the engine has finished, and will never answer these
        return results

    def _admit(self, ready: Ready) -> None:
        self._ready = self._ready or ready
        self.name, self.capabilities = self._ready.name, self._ready.capabilities
        first, identity = self._ready.info.identity, ready.info.identity
        if differing := sorted(name for name in {*first, *identity} if first.get(name) != identity.get(name)):
            raise SteadyError(
                f"The replicas differ in {', '.join(differing)}, so their outputs would not be comparable. "
                "Give every node the same model, packages and kind of GPU."
            )
        if ready.info.environment not in self._environments:
            self._environments.append(dict(ready.info.environment))

    def _replace(self, worker: Worker, cause: BaseException) -> None:
        self._kill(worker.handle)
        self._workers.remove(worker)
        if isinstance(cause, InputError) or (isinstance(cause, SteadyError) and not self._replacements):
            raise cause
        reason = f"{type(cause).__name__}: {str(cause).strip().partition(chr(10))[0]}"
        self._retries += worker.owed.values()
        if worker.replacements:
            self._workers.append(Worker(self._launch(worker.place), worker.place, worker.replacements - 1))
        if not self._workers:
            restarted = ", even when restarted" * bool(self._replacements)
            raise SteadyError(f"Every {self._label} failed{restarted}. The last error: {reason}")
        self._note(f"A replica was lost, and its {counted(len(worker.owed), 'request')} go on. {reason}")
