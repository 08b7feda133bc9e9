"""Engine replicas on a Ray cluster, behind the interface of a single engine."""

from __future__ import annotations

import itertools
import logging
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from unittest import mock

from ..common.errors import InputError, SteadyError, how_to_install
from ..common.text import counted
from .base import Completion, Engine, EngineInfo, LikelihoodRequest, Likelihoods, Request, Result
from .ray_replica import AnyRequest, Ready, Replica, Report

# Neighbouring requests share prefixes, so they go to one replica: about one item's worth at a time.
_CHUNK = 24
_REPLACEMENTS = 3  # for each replica
_CLOSE_SECONDS = 20.0


@dataclass(eq=False)
class _Worker:
    actor: Any
    call: Any  # the one call under way, if any
    replacements: int
    hungry: bool = False  # waiting to be sent requests, or an empty list
    streaming: bool = False  # sent requests, and no empty list since
    owed: dict[int, AnyRequest] = field(default_factory=dict)


class RayPool(Engine):
    """Each replica takes more requests as it has room. Those of a lost replica go to the others.

    `open_engine` is called in each worker. `gpus` is what one replica needs; by default there are as
    many replicas as fit the cluster's GPUs, or one on each node if it has none.
    """

    def __init__(
        self,
        open_engine: Callable[[], Engine],
        address: str,
        *,
        replicas: int | None = None,
        gpus: int = 1,
        note: Callable[[str], None] = lambda message: None,
    ) -> None:
        self._open_engine, self._note = open_engine, note
        self._workers: list[_Worker] = []
        self._retries: deque[AnyRequest] = deque()
        self._ready: Ready | None = None
        self._environments: list[dict[str, Any]] = []
        self._ray, self._owns_connection = _connect(address)
        try:
            count, self._resources = _layout(self._ray.nodes(), replicas, gpus)
            note(f"Starting {counted(count, 'replica')} on Ray.")
            self._workers += [self._launch(_REPLACEMENTS) for _ in range(count)]
            while any(worker.call is not None for worker in self._workers):
                self._receive()
        except BaseException:
            self.close()
            raise

    def describe(self) -> EngineInfo:
        assert self._ready is not None
        environment = {"ray": self._ray.__version__, "replicas": self._environments}
        return EngineInfo(self._ready.info.identity, environment)

    def generate(self, requests: Iterable[Request]) -> Iterator[Completion]:
        return (result for result in self._spread(iter(requests)) if isinstance(result, Completion))

    def loglikelihood(self, requests: Iterable[LikelihoodRequest]) -> Iterator[Likelihoods]:
        return (result for result in self._spread(iter(requests)) if isinstance(result, Likelihoods))

    def close(self) -> None:
        workers, self._workers = self._workers, []
        try:
            if closing := [worker.actor.close.remote() for worker in workers if self._ready]:
                self._ray.wait(closing, num_returns=len(closing), timeout=_CLOSE_SECONDS)
            for worker in workers:
                self._ray.kill(worker.actor)
        finally:
            if self._owns_connection:
                self._owns_connection = False
                self._ray.shutdown()

    def _spread(self, requests: Iterator[AnyRequest]) -> Iterator[Result]:
        while True:
            for worker in self._workers:
                if worker.call is None:
                    self._send(worker, requests)
            if not any(worker.owed or worker.streaming for worker in self._workers):
                # Nothing is under way. That is the end, unless no replica was ready to be offered more.
                self._retries += itertools.islice(requests, 1)
                if not self._retries:
                    return
            yield from self._receive()

    def _send(self, worker: _Worker, requests: Iterator[AnyRequest]) -> None:
        chunk = None
        if worker.hungry:
            chunk = [self._retries.popleft() for _ in range(min(_CHUNK, len(self._retries)))]
            chunk += itertools.islice(requests, _CHUNK - len(chunk))
            if not chunk and not worker.streaming:
                return
            worker.hungry, worker.streaming = False, bool(chunk)
            worker.owed |= {request.id: request for request in chunk}
        worker.call = worker.actor.exchange.remote(chunk)

    def _receive(self) -> list[Result]:
        calls = {worker.call: worker for worker in self._workers if worker.call is not None}
        (call,), _ = self._ray.wait(list(calls), num_returns=1)
        worker = calls[call]
        worker.call = None
        # To the back of the queue, so that a busy replica cannot keep the others waiting.
        self._workers.sort(key=lambda other: other is worker)
        try:
            answer: Ready | Report = self._ray.get(call)
        except self._ray.exceptions.RayError as error:
            self._replace(worker, getattr(error, "cause", None) or error)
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

    def _launch(self, replacements: int) -> _Worker:
        actor = self._ray.remote(Replica).options(**self._resources).remote()
        return _Worker(actor, actor.start.remote(self._open_engine), replacements)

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

    def _replace(self, worker: _Worker, cause: BaseException) -> None:
        with suppress(self._ray.exceptions.RayError):
            self._ray.kill(worker.actor)
        self._workers.remove(worker)
        if isinstance(cause, InputError):
            raise cause
        reason = f"{type(cause).__name__}: {str(cause).strip().partition(chr(10))[0]}"
        self._retries += worker.owed.values()
        if worker.replacements:
            self._workers.append(self._launch(worker.replacements - 1))
        if not self._workers:
            raise SteadyError(f"Every Ray replica failed, even when restarted. The last error: {reason}")
        self._note(f"A replica was lost, and its {counted(len(worker.owed), 'request')} go on. {reason}")


def _connect(address: str) -> tuple[Any, bool]:
    """The Ray module, connected, and whether the connection is ours to close."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address == "local":
        # Ray's switch for single-machine clusters, which keeps them on loopback on every system.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    try:
        import ray
    except ImportError as error:
        raise InputError(f"--ray needs Ray. {how_to_install('ray')}") from error
    if ray.is_initialized():
        return ray, False
    try:
        if address == "local":
            _start_local(ray)
        else:
            ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
    except Exception as error:  # a start that times out raises a bare Exception
        raise InputError(f"--ray {address}: could not start or reach the cluster. {error}") from error
    return ray, True


def _start_local(ray: Any) -> None:
    # The first patch repeats the loopback switch, in case Ray was imported before it was set. The second
    # leaves out Ray's API server, which queries cloud metadata services even with usage statistics off.
    with (
        mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        mock.patch("ray._private.node.Node.start_api_server"),
    ):
        ray.init(address="local", include_dashboard=False, logging_level=logging.ERROR, log_to_driver=False)


def _layout(nodes: list[dict[str, Any]], replicas: int | None, gpus: int) -> tuple[int, dict[str, Any]]:
    """How many replicas to start, and what each reserves. A replica's GPUs lie on one node."""
    resources = [node["Resources"] for node in nodes if node["Alive"]]
    if gpus and any(node.get("GPU") for node in resources):
        slots = [(int(node.get("GPU", 0)) // gpus, node) for node in resources]
        room = sum(count for count, _ in slots)
        if not room or (replicas or room) > room:
            raise InputError(
                f"The Ray cluster has room for {counted(room, 'replica')} of {counted(gpus, 'GPU')}. "
                "Lower --replicas or the parallel sizes."
            )
        cores = min(node.get("CPU", 0) // count for count, node in slots if count)
        return replicas or room, {"num_gpus": gpus, "num_cpus": cores}
    cores = [node["CPU"] for node in resources if node.get("CPU")]
    count = replicas or max(len(cores), 1)
    on_each_node = -(-count // max(len(cores), 1))
    return count, {"num_cpus": min(cores, default=0) // on_each_node, "scheduling_strategy": "SPREAD"}
