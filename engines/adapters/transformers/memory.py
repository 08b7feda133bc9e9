"""How much work a device takes at once, and what to do when that proves too much."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import torch

OUT_OF_MEMORY = "The device ran out of memory on this request alone."
_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Limits:
    rows: int  # requests in flight
    step_tokens: int  # prompt tokens in one forward pass, unless a single prompt has more
    cache_bytes: int

    @property
    def window(self) -> int:
        """How many requests to look ahead over."""
        return max(256, 4 * self.rows)


def limits_for(device: torch.device, batch_size: int | None) -> Limits:
    if device.type == "cpu":
        # Longer passes fall out of the processor's cache, and get slower.
        return Limits(batch_size or 128, 1024, 4 * 2**30)
    unused = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    free = torch.cuda.mem_get_info(device)[0] + unused
    return Limits(batch_size or 512, 16384, int(0.75 * free))


def is_out_of_memory(error: BaseException) -> bool:
    signs = ("out of memory", "can't allocate memory", "CUBLAS_STATUS_ALLOC_FAILED")
    return isinstance(error, MemoryError | torch.cuda.OutOfMemoryError) or any(s in str(error) for s in signs)


def attempt(work: Callable[[], _Result]) -> _Result | None:
    """What `work` returns, or None if memory ran out. By then the traceback's tensors are released."""
    try:
        with torch.inference_mode():
            return work()
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
    return None


def in_shrinking_batches(
    jobs: Iterable[_Job],
    take: Callable[[deque[_Job], int], list[_Job]],
    run: Callable[[Sequence[_Job]], list[_Result]],
    fail: Callable[[_Job, str], _Result],
    rows: int,
) -> Iterator[_Result]:
    """Run the batches that `take` cuts from `jobs`, halving their size whenever memory runs out."""
    waiting, most = deque(jobs), rows
    while waiting:
        batch = take(waiting, most)
        results = attempt(lambda: run(batch))  # noqa: B023 (called at once)
        if results is not None:
            yield from results
        elif len(batch) > 1:
            most = len(batch) // 2
            waiting.extendleft(reversed(batch))
        else:
            most = rows  # the culprit is found, and the rest need not pay for it
            yield fail(batch[0], OUT_OF_MEMORY)
