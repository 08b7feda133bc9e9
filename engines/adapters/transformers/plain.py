"""The slower path that suits any architecture: padded batches through the model's own code."""

from __future__ import annotations

import inspect
import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import torch

from ...base import Completion, Likelihoods
from ...jobs import Generation, Scoring
from .dropout import dropout
from .memory import Limits, in_shrinking_batches
from .packed import positions_depend_on_batch
from .sampling import choose_tokens

_FILLER = 0  # any token will do for padding, since it is masked or comes last


class PlainRunner:
    def __init__(self, model: Any, limits: Limits, context_length: int) -> None:
        self._model, self._context_length = model, context_length
        self._rows, self._batch_tokens = limits.rows, 32 * limits.step_tokens

    def start(self, jobs: Iterable[Generation]) -> Iterator[Completion]:
        ordered = sorted(jobs, key=lambda job: (job.room, len(job.prompt)))
        return in_shrinking_batches(ordered, self._take, self._generate, Generation.fail, self._rows)

    def finish(self) -> Iterator[Completion]:
        return iter(())

    def score(self, jobs: Iterable[Scoring]) -> Iterator[Likelihoods]:
        return in_shrinking_batches(
            jobs, lambda waiting, _: [waiting.popleft()], self._score, Scoring.fail, 1
        )

    def _take(self, waiting: deque[Generation], rows: int) -> list[Generation]:
        batch = [waiting.popleft()]
        while waiting and len(batch) < rows:
            job, first = waiting[0], batch[0]
            full = (len(batch) + 1) * (len(job.prompt) + job.room) > self._batch_tokens
            if full or job.room != first.room or (len(job.prompt) != len(first.prompt) and not self._can_pad):
                break
            batch.append(waiting.popleft())
        return batch

    @cached_property
    def _can_pad(self) -> bool:
        """Whether left padding leaves the output alone. Some recurrent models ignore the mask."""
        if positions_depend_on_batch(self._model.config, self._context_length):
            return False
        found: list[torch.Tensor] = []

        def record(ids: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
            found.append(logits[0].softmax(-1))
            return logits

        prompt = list(range(40, 44))
        with torch.inference_mode():
            for batch in ([prompt], [prompt, 5 * prompt]):
                self._call_generate(batch, 1, logits_processor=[record])
        return bool((found[0] - found[1]).abs().sum() < (1e-3 if self._model.dtype == torch.float32 else 0.1))

    def _generate(self, jobs: Sequence[Generation]) -> list[Completion]:
        """`generate` runs the model and its cache; the tokens and the endings are chosen here."""
        results: list[Completion | None] = [None] * len(jobs)
        for job in jobs:
            job.restart()

        def force_choice(ids: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
            chosen = choose_tokens(logits, jobs)
            for row, job in enumerate(jobs):
                results[row] = results[row] or job.accept(*chosen[row])
            tokens = torch.tensor([[token] for token, _ in chosen], device=logits.device)
            return torch.full_like(logits, -math.inf).scatter_(1, tokens, 0.0)

        def ended(ids: torch.Tensor, logits: object, **unused: object) -> torch.Tensor:
            return torch.full((len(jobs),), all(results), device=ids.device)

        prompts = [job.prompt for job in jobs]
        self._call_generate(prompts, jobs[0].room, logits_processor=[force_choice], stopping_criteria=[ended])
        return [
            result or job.fail("The model stopped early.") for job, result in zip(jobs, results, strict=True)
        ]

    def _call_generate(self, prompts: Sequence[list[int]], new_tokens: int, **hooks: Any) -> None:
        width, device = max(map(len, prompts)), self._model.device
        self._model.generate(
            torch.tensor([[_FILLER] * (width - len(ids)) + ids for ids in prompts], device=device),
            attention_mask=torch.tensor(
                [[0] * (width - len(i)) + [1] * len(i) for i in prompts], device=device
            ),
            max_new_tokens=new_tokens,
            pad_token_id=_FILLER,
            **hooks,
        )

    def _score(self, jobs: Sequence[Scoring]) -> list[Likelihoods]:
        """One right-padded row for each branch of the tree: just one, if all continuations are one token."""
        (job,) = jobs
        branches = list(dict.fromkeys(tuple(path) for path in job.paths))
        longer = [branch for branch in branches if len(branch) > 1] or branches
        depth, trunk = max(map(len, longer)), list(range(len(job.prompt) - 1))
        rows = [[*trunk, *branch, *[0] * (depth - len(branch))] for branch in longer]
        layout = torch.tensor(rows, device=self._model.device)
        can_trim = "logits_to_keep" in inspect.signature(self._model.forward).parameters
        with dropout(self._model, [(job.request, len(job.tokens))], layout):
            logits = self._model(
                input_ids=torch.tensor(job.tokens, device=layout.device)[layout],
                attention_mask=torch.ones_like(layout),
                use_cache=False,
                **({"logits_to_keep": depth} if can_trim else {}),
            ).logits[:, -depth:]
        places = {node: (row, step) for row, branch in enumerate(longer) for step, node in enumerate(branch)}
        row_of, step_of = zip(*(places[node] for path in job.paths for node in path), strict=True)
        return [
            job.finish(logits.log_softmax(-1, dtype=torch.float32)[row_of, step_of, job.targets].tolist())
        ]
