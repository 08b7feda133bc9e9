"""Keeping a bounded number of blocking calls in flight."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from ..common.errors import SteadyError

Task = TypeVar("Task")
Result = TypeVar("Result")


def as_finished(
    tasks: Iterable[Task],
    start: Callable[[Task], Callable[[], Result]],
    slots: int,
    *,
    size: Callable[[Task], int] = lambda _: 1,
    patience: float | None = None,
) -> Iterator[tuple[Task, Result]]:
    """Yield each task with its result as it finishes, drawing another task only when a slot is free.

    `start` runs in the caller's thread, in order, and returns a call that waits for the result.
    A task takes `size` slots. It is an error if nothing finishes for `patience` seconds.
    """
    finished: queue.SimpleQueue[tuple[Task, Result] | BaseException] = queue.SimpleQueue()

    def deliver(task: Task, wait: Callable[[], Result]) -> None:
        try:
            finished.put((task, wait()))
        except BaseException as error:
            finished.put(error)

    def take() -> tuple[Task, Result]:
        try:
            outcome = finished.get(timeout=patience)
        except queue.Empty:
            raise SteadyError(f"The engine finished nothing in {patience:g} seconds (--timeout).") from None
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    taken = 0
    for task in tasks:
        # Not a thread pool, which is joined at exit: a wait on a dead engine never returns.
        threading.Thread(target=deliver, args=(task, start(task)), daemon=True).start()
        taken += size(task)
        while taken >= slots or not finished.empty():
            done = take()
            taken -= size(done[0])
            yield done
    while taken:
        done = take()
        taken -= size(done[0])
        yield done
