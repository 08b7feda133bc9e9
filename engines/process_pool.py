"""Replicas of an engine on this machine, each in a process of its own with its own GPUs."""

from __future__ import annotations

import os
import pickle
import queue
import re
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, BinaryIO

import psutil

from ..common.errors import InputError, SteadyError
from ..common.text import counted
from .base import AnyRequest, Engine
from .pool import CLOSE_SECONDS, Answer, Pool, Worker
from .replica import Replica

# Not multiprocessing, which would run the caller's script again, and could not set the GPUs before imports.
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
# Under srun or mpirun, these would make each process's MPI claim the one rank that its caller was given.
_OF_A_RANK = re.compile(r"SLURM_|PMIX?_|OMPI_(?!ALLOW_RUN_AS_ROOT)")


class ProcessPool(Pool):
    """One process for each of `environments`, whose variables it adds. `open_engine` must pickle."""

    def __init__(
        self,
        open_engine: Callable[[], Engine],
        environments: Sequence[Mapping[str, str]] = ({},),
        *,
        replacements: int = Pool._replacements,
        note: Callable[[str], None] = lambda message: None,
    ) -> None:
        super().__init__(open_engine, note)
        self._variables, self._replacements = environments, replacements
        self._answers: queue.SimpleQueue[tuple[_Process, Answer]] = queue.SimpleQueue()
        try:
            self._start(len(environments))
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        workers, self._workers = self._workers, []
        deadline = time.monotonic() + (CLOSE_SECONDS if self._ready else 0)
        try:
            for worker in workers:
                worker.handle.hang_up()
            for worker in workers:
                worker.handle.ended.wait(max(0, deadline - time.monotonic()))
        finally:
            for worker in workers:
                self._kill(worker.handle)

    def _launch(self, place: int) -> _Process:
        process = _Process(self._variables[place], self._answers)
        process.send(self._open_engine)
        return process

    def _exchange(self, handle: _Process, requests: list[AnyRequest] | None) -> None:
        handle.send(requests)

    def _answer(self) -> tuple[Worker, Answer]:
        while True:
            process, answer = self._answers.get()
            for worker in self._workers:
                if worker.handle is process:
                    return worker, answer

    def _kill(self, handle: _Process) -> None:
        handle.kill()


class _Process:
    """Calls go to its standard input, and its answers from its standard output to `answers`."""

    def __init__(
        self, variables: Mapping[str, str], answers: queue.SimpleQueue[tuple[_Process, Answer]]
    ) -> None:
        inherited = {name: value for name, value in os.environ.items() if not _OF_A_RANK.match(name)}
        # In its own session, so that Ctrl-C reaches only the pool, and its workers can be ended with it.
        self._child: Any = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**inherited, **variables},
            start_new_session=True,
        )
        self._answers, self.ended = answers, threading.Event()
        for watch in (self._listen, self._bury):
            threading.Thread(target=watch, daemon=True).start()

    def send(self, message: object) -> None:
        with suppress(OSError):  # its end is reported by `_listen`
            self._child.stdin.write(pickle.dumps(message))
            self._child.stdin.flush()

    def hang_up(self) -> None:
        with suppress(OSError):
            self._child.stdin.close()

    def kill(self) -> None:
        self._child.kill()
        self.ended.wait(CLOSE_SECONDS)
        self.hang_up()

    def _listen(self) -> None:
        with self._child.stdout as answers, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._answers.put((self, pickle.load(answers)))
        self._answers.put(
            (self, SteadyError(f"The engine's process ended with status {self._child.wait()}."))
        )

    def _bury(self) -> None:
        """A runtime's workers would keep the GPU, and the pipe open."""
        self._child.wait()
        with suppress(OSError, AttributeError):
            os.killpg(self._child.pid, signal.SIGKILL)
        self.ended.set()


def serve() -> None:
    """The process's side. When its input ends, as it does if the pool is killed, it closes the engine."""
    calls, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    status = 0
    try:
        _answer_calls(calls, answers)
    except BaseException:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    os._exit(status)  # the engine's thread may be in mid-step, and MPI's exit handlers can hang


def _answer_calls(calls: BinaryIO, answers: BinaryIO) -> None:
    replica = Replica()
    method: Callable[[Any], Answer] = replica.start
    with suppress(EOFError, BrokenPipeError):
        while True:
            call = pickle.load(calls)
            try:
                answer, method = method(call), replica.exchange
            except SteadyError as error:
                answer = error
            answers.write(pickle.dumps(answer))
            answers.flush()
    if method == replica.exchange:
        replica.close()


def is_under_launcher() -> bool:
    """Whether NVIDIA's launcher has started one model's workers, which all of our processes would share."""
    return os.environ.get("TLLM_SPAWN_PROXY_PROCESS") == "1"


def share_machine(replicas: int, gpus: int, visible: int) -> list[dict[str, str]]:
    """Each replica's variables: `gpus` of the `visible` GPUs, if there are any, and a share of the cores."""
    if is_under_launcher():
        raise InputError("--replicas starts its own workers. Run it without trtllm-llmapi-launch.")
    cores = len(psutil.Process().cpu_affinity()) if sys.platform != "darwin" else os.cpu_count() or 1
    threads = {"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS") or str(max(1, cores // replicas))}
    if not visible:
        return [threads] * replicas
    if replicas * gpus > visible:
        raise InputError(
            f"--replicas {replicas} needs {counted(replicas * gpus, 'GPU')}, and it sees {visible}. "
            "Lower --replicas or the parallel sizes."
        )
    # A job's GPUs may be any of the node's, named by number or by UUID.
    names = (os.environ.get("CUDA_VISIBLE_DEVICES") or ",".join(map(str, range(visible)))).split(",")
    groups = (names[place * gpus : (place + 1) * gpus] for place in range(replicas))
    return [threads | {"CUDA_VISIBLE_DEVICES": ",".join(map(str.strip, group))} for group in groups]
