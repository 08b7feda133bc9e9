"""Engine replicas on a Ray cluster, behind the interface of a single engine."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from unittest import mock

from ..common.errors import InputError, how_to_install
from ..common.text import counted
from .base import AnyRequest, Engine, EngineInfo
from .pool import CLOSE_SECONDS, Answer, Pool, Worker
from .replica import Replica


@dataclass
class _Actor:
    actor: Any
    call: Any  # the latest


class RayPool(Pool):
    """`open_engine` is called in each worker, and `gpus` is what one replica needs.

    By default there are as many replicas as fit the cluster's GPUs, or one on each node if it has none.
    """

    _label = "Ray replica"

    def __init__(
        self,
        open_engine: Callable[[], Engine],
        address: str,
        *,
        replicas: int | None = None,
        gpus: int = 1,
        note: Callable[[str], None] = lambda message: None,
    ) -> None:
        super().__init__(open_engine, note)
        self._ray, self._owns_connection = _connect(address)
        try:
            count, self._resources = _layout(self._ray.nodes(), replicas, gpus)
            note(f"Starting {counted(count, 'replica')} on Ray.")
            self._start(count)
        except BaseException:
            self.close()
            raise

    def describe(self) -> EngineInfo:
        info = super().describe()
        return EngineInfo(info.identity, {"ray": self._ray.__version__, **info.environment})

    def close(self) -> None:
        workers, self._workers = self._workers, []
        try:
            if closing := [worker.handle.actor.close.remote() for worker in workers if self._ready]:
                self._ray.wait(closing, num_returns=len(closing), timeout=CLOSE_SECONDS)
            for worker in workers:
                self._kill(worker.handle)
        finally:
            if self._owns_connection:
                self._owns_connection = False
                self._ray.shutdown()

    def _launch(self, place: int) -> _Actor:
        actor = self._ray.remote(Replica).options(**self._resources).remote()
        return _Actor(actor, actor.start.remote(self._open_engine))

    def _exchange(self, handle: _Actor, requests: list[AnyRequest] | None) -> None:
        handle.call = handle.actor.exchange.remote(requests)

    def _answer(self) -> tuple[Worker, Answer]:
        calls = {worker.handle.call: worker for worker in self._workers if worker.busy}
        (call,), _ = self._ray.wait(list(calls), num_returns=1)
        try:
            return calls[call], self._ray.get(call)
        except self._ray.exceptions.RayError as error:
            return calls[call], getattr(error, "cause", None) or error

    def _kill(self, handle: _Actor) -> None:
        with suppress(self._ray.exceptions.RayError):
            self._ray.kill(handle.actor)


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
