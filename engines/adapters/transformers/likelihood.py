"""Score continuations in packed passes, reading each prompt and each shared prefix once."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import torch

from ...base import Likelihoods
from ...chat import shared_length
from ...jobs import Scoring
from .dropout import dropout
from .memory import Limits, in_shrinking_batches
from .packed import Cache, Segment, forward


class Scorer:
    """Requests pass in turn through a single cache slot, each keeping what it shares with the last."""

    def __init__(self, model: Any, limits: Limits) -> None:
        self._model, self._limits = model, limits
        self._cache = Cache(model)
        self._cached: list[int] = []

    def score(self, jobs: Iterable[Scoring]) -> Iterator[Likelihoods]:
        ordered = sorted(jobs, key=lambda job: (job.request.dropout, job.prompt))
        return in_shrinking_batches(ordered, self._take, self._run, Scoring.fail, self._limits.rows)

    def _take(self, waiting: deque[Scoring], rows: int) -> list[Scoring]:
        batch: list[Scoring] = []
        tokens_left, cached = self._limits.step_tokens, self._cached
        while waiting and len(batch) < rows:
            segment, cached = _segment(waiting[0], cached)
            tokens_left -= len(segment.tokens) - segment.reused
            if batch and tokens_left < 0:
                break
            batch.append(waiting.popleft())
        return batch

    def _run(self, jobs: Sequence[Scoring]) -> list[Likelihoods]:
        # Until the pass succeeds, the cache counts as lost.
        cache, cached = self._cache, self._cached
        self._cache, self._cached = Cache(self._model), []
        width = Cache.width_for(max(len(job.tokens) for job in jobs))
        if width > cache.width:
            cache.resize(1, width)
        segments, runs = [], []
        for job in jobs:
            segment, cached = _segment(job, cached)
            segments.append(segment)
            runs.append((job.request, len(segment.tokens) - segment.reused))
        with dropout(self._model, runs):
            logits = forward(self._model, cache, [], segments)
        results = _read_off(logits, jobs, segments)
        if not any(result.error for result in results):
            self._cache, self._cached = cache, cached
        elif len(jobs) > 1:  # one request's NaN spreads through the slot to the next
            return [result for job in jobs for result in self._run([job])]
        return results


def _segment(job: Scoring, cached: list[int]) -> tuple[Segment, list[int]]:
    """The job's segment, and the prompt that it leaves for the next. Dropout leaves and takes none."""
    reusable = [] if job.request.dropout else job.prompt
    reused = min(shared_length(cached, reusable), len(job.prompt) - 1)
    outputs = len(job.tokens) - len(job.prompt) + 1
    return Segment(0, job.tokens, reused, 0, outputs, job.positions, job.paths), reusable


def _read_off(
    logits: torch.Tensor, jobs: Sequence[Scoring], segments: Sequence[Segment]
) -> list[Likelihoods]:
    rows, end = [], 0
    for job, segment in zip(jobs, segments, strict=True):
        end += segment.outputs
        rows += [end - len(job.tokens) + node for path in job.paths for node in path]
    targets = [token for job in jobs for token in job.targets]
    values = iter(logits.log_softmax(-1, dtype=torch.float32)[rows, targets].tolist())
    return [job.finish([next(values) for _ in job.targets]) for job in jobs]
