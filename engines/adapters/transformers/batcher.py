"""Continuous batching: a request joins the batch as soon as another leaves it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from ...base import Completion
from ...chat import shared_length
from ...jobs import Generation
from .memory import OUT_OF_MEMORY, Limits, attempt
from .packed import Cache, Segment, forward
from .sampling import choose_tokens


class Batcher:
    """Runs generations over one cache, in which the job at `_running[i]` owns slot i."""

    def __init__(self, model: Any, limits: Limits) -> None:
        self._model, self._limits = model, limits
        self._waiting: deque[Generation] = deque()
        self._running: list[Generation] = []
        self._cache = Cache(model)
        # The prompt admitted last. No slot in use is higher, so no move overwrites it.
        self._latest: list[int] = []
        self._latest_slot = 0
        self._reset_budget()

    def start(self, jobs: Iterable[Generation]) -> Iterator[Completion]:
        """Work until all of `jobs` are in the batch."""
        # Sorting puts each prompt after the one with which it shares most.
        self._waiting.extend(sorted(jobs, key=lambda job: (_size_class(job), job.prompt)))
        while self._waiting:
            yield from self._step()

    def finish(self) -> Iterator[Completion]:
        while self._waiting or self._running:
            yield from self._step()

    def _step(self) -> list[Completion]:
        ended = attempt(self._advance)
        return self._shrink() if ended is None else ended

    def _advance(self) -> list[Completion]:
        """Give every job one more token, in a single pass that also reads the new jobs' prompts."""
        self._evict()
        singles = [(job.tokens[-1], job.length - 1) for job in self._running]
        segments = self._admit()
        chosen = choose_tokens(forward(self._model, self._cache, singles, segments), self._running)
        ended = []
        for slot in reversed(range(len(chosen))):
            job = self._running[slot]
            if result := job.accept(*chosen[slot]):
                spoilt = result.finish_reason == "error"
                self._vacate(slot, spoilt=spoilt)
                if spoilt and job.may_reuse:  # its NaN may have come with another job's prefix
                    job.may_reuse = False
                    self._waiting.appendleft(job)
                else:
                    ended.append(result)
        return ended

    def _evict(self) -> None:
        """Put jobs back in the queue, tokens and all, if the others have grown into their space."""
        longest = self._longest()
        while not self._fits(len(self._running), longest):
            self._waiting.appendleft(self._running.pop())

    def _admit(self) -> list[Segment]:
        """Start waiting jobs. Each reuses the cached tokens that it shares with the one before."""
        first, longest = len(self._running), self._longest()
        tokens_left, previous = self._step_tokens, self._latest
        while self._waiting and self._fits(len(self._running) + 1, max(longest, self._waiting[0].length)):
            job = self._waiting[0]
            tokens_left -= job.length - shared_length(previous, job.prompt)
            if tokens_left < 0 and len(self._running) > first:
                break
            self._running.append(self._waiting.popleft())
            longest, previous = max(longest, job.length), job.prompt
        self._fit_cache(longest)
        return [self._segment(slot) for slot in range(first, len(self._running))]

    def _segment(self, slot: int) -> Segment:
        job = self._running[slot]
        # The last token is always read, for its logits.
        reused = min(shared_length(self._latest, job.prompt), job.length - 1) if job.may_reuse else 0
        segment = Segment(slot, job.prompt + job.tokens, reused, self._latest_slot)
        self._latest, self._latest_slot = job.prompt, slot
        return segment

    def _vacate(self, slot: int, *, spoilt: bool) -> None:
        """Fill a slot from the last one, so that the slots in use stay together."""
        if spoilt:
            self._cache.wipe(slot)
            self._latest = []
        last = self._running.pop()
        if slot < len(self._running):
            self._cache.move(len(self._running), slot, last.length - 1)
            self._running[slot] = last

    def _fit_cache(self, longest: int) -> None:
        rows, width = len(self._running), Cache.width_for(longest)
        if rows <= self._cache.slots and width <= self._cache.width:
            return
        slots = max(rows, min(2 * rows, self._limits.rows, self._cells // width))
        self._cache.resize(slots, width)
        self._latest = self._latest[:width] if self._latest_slot < slots else []

    def _fits(self, rows: int, longest: int) -> bool:
        return rows <= 1 or (rows <= self._limits.rows and rows * Cache.width_for(longest) <= self._cells)

    def _longest(self) -> int:
        return max((job.length for job in self._running), default=1)

    def _shrink(self) -> list[Completion]:
        """Memory ran out. Drop the cache, and carry on from the tokens so far with half as much."""
        jobs, width = self._running, Cache.width_for(self._longest())
        self._running, self._cache, self._latest = [], Cache(self._model), []
        if len(jobs) == 1:
            self._reset_budget()  # the culprit is found, and the rest need not pay for it
            return [jobs[0].fail(OUT_OF_MEMORY)]
        self._cells = len(jobs) // 2 * width
        self._step_tokens //= 2
        self._waiting.extendleft(reversed(jobs))
        return []

    def _reset_budget(self) -> None:
        self._cells = self._limits.cache_bytes // self._cache.bytes_per_token
        self._step_tokens = self._limits.step_tokens


def _size_class(job: Generation) -> int:
    """All slots are as wide as the longest sequence, so jobs of very different lengths run apart."""
    return max(len(job.prompt) + job.room, 256).bit_length()
