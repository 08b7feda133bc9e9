"""The half of an adapter that does not depend on the runtime: text to token ids, and back."""

from __future__ import annotations

import bisect
import itertools
import logging
import math
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from ..common.errors import InputError
from ..common.sampling import NEUTRAL, Sampling
from .base import Completion, Engine, LikelihoodRequest, Likelihoods, Request, stop_position
from .chat import ChatTokenizer
from .jobs import Generation, Scoring, prepare_generation, prepare_scoring

_log = logging.getLogger(__name__)

# How many windows of requests are sorted together.
_LOOKAHEAD = 4
_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


@dataclass(frozen=True, eq=False)
class Job:
    """One sequence for the runtime. It always fits the context."""

    ids: list[int]
    max_tokens: int = 1
    temperature: float = 0.0
    seed: int = 0
    stop: tuple[str, ...] = ()
    logprobs: bool = False
    sampling: Sampling = NEUTRAL
    scored: int = 0  # above 0, give the log-probabilities of this many last prompt tokens instead
    candidates: tuple[int, ...] = ()  # if any, give the log-probability of each as the next token instead


@dataclass(frozen=True)
class Output:
    ids: Sequence[int] = ()  # with or without the end token, and with any stop string
    logprobs: Sequence[float] = ()
    stopped: bool = False
    error: str | None = None


class TokenEngine(Engine):
    """A subclass sets `_chat`, `_context_length` and `_window`, and runs jobs."""

    capabilities = frozenset({"token_logprobs", "loglikelihood", "raw_text"})
    is_local = True

    _chat: ChatTokenizer
    _context_length: int
    _window: int
    _scores_prompts = True  # whether it can run a job with `scored`
    _warned_of_context = False

    @abstractmethod
    def _run(self, jobs: Iterator[Job]) -> Iterator[tuple[Job, Output]]:
        """Yield each job with its output as it finishes, with at most `_window` in flight."""

    def generate(self, requests: Iterable[Request]) -> Iterator[Completion]:
        prepared = (prepare_generation(each, self._chat, self._context_length) for each in requests)
        return self._answer(prepared, self._generation_jobs, self._completion)

    def loglikelihood(self, requests: Iterable[LikelihoodRequest]) -> Iterator[Likelihoods]:
        return self._answer(map(self._scoring, requests), self._scoring_jobs, self._likelihoods)

    def _answer(
        self,
        prepared: Iterable[Any],
        split: Callable[[_Task], list[Job]],
        join: Callable[[_Task, list[Output]], _Result],
    ) -> Iterator[_Result]:
        """Each task's result, once all of its jobs have run. What is a result already passes through."""
        refused: deque[Any] = deque()
        waiting: dict[Job, tuple[_Task, list[Job], dict[Job, Output]]] = {}

        def jobs() -> Iterator[Job]:
            for task in prepared:
                if isinstance(task, Completion | Likelihoods):
                    refused.append(task)
                    if task.finish_reason == "prompt_too_long":
                        self._warn_of_context()
                else:
                    own = split(task)
                    waiting.update(dict.fromkeys(own, (task, own, {})))
                    yield from own

        for job, output in self._run(self._by_prefix(jobs())):
            task, own, outputs = waiting.pop(job)
            outputs[job] = output
            if len(outputs) == len(own):
                yield join(task, [outputs[each] for each in own])
            while refused:
                yield refused.popleft()
        yield from refused

    def _by_prefix(self, jobs: Iterator[Job]) -> Iterator[Job]:
        """Sorted prompts put shared prefixes side by side, while their blocks are still in the KV cache."""
        while batch := list(itertools.islice(jobs, _LOOKAHEAD * self._window)):
            yield from sorted(batch, key=lambda job: job.ids)

    def _generation_jobs(self, task: Generation) -> list[Job]:
        request = task.request
        if task.room < request.max_tokens:
            self._warn_of_context()
        stop = tuple(filter(None, request.stop))
        temperature, seed = request.temperature, request.seed
        return [Job(task.prompt, task.room, temperature, seed, stop, request.logprobs, request.sampling)]

    def _warn_of_context(self) -> None:
        if not self._warned_of_context:
            self._warned_of_context = True
            _log.warning(
                f"Warning: a prompt and its longest response do not fit in {self._context_length:,} tokens. "
                "If the model allows more, raise --max-length."
            )

    def _completion(self, task: Generation, outputs: list[Output]) -> Completion:
        (output,) = outputs
        if output.error is not None:
            return task.fail(output.error)
        tokens = list(itertools.takewhile(lambda token: token not in self._chat.end_token_ids, output.ids))
        stopped = output.stopped or len(tokens) < len(output.ids)

        def holds_stop(count: int) -> bool:
            return stop_position(self._chat.decode(tokens[:count]), task.request.stop) is not None

        # A runtime that matches token sequences runs past a stop string that was split another way.
        if task.request.stop and holds_stop(len(tokens)):
            tokens, stopped = tokens[: bisect.bisect_left(range(len(tokens)), True, key=holds_stop)], True
        task.tokens, task.logprobs = tokens, list(output.logprobs[: len(tokens)])
        if task.request.logprobs and not _are_complete(task.logprobs, len(tokens)):
            return task.fail("The runtime did not give a log-probability for each token")
        return task.finish("stop" if stopped else "length")

    def _scoring(self, request: LikelihoodRequest) -> Scoring | Likelihoods:
        if request.dropout:
            raise InputError(f"The {self.name} engine has no dropout. Use --engine transformers.")
        # The runtimes score a prompt only on the way to generating a token, which needs room too.
        return prepare_scoring(request, self._chat, self._context_length - 1)

    def _goes_by_steps(self, task: Scoring) -> bool:
        return not self._scores_prompts or has_few_steps(task)

    def _scoring_jobs(self, task: Scoring) -> list[Job]:
        if self._goes_by_steps(task):
            steps = _steps(task).items()
            return [Job([*task.prompt, *start], candidates=tuple(tokens)) for start, tokens in steps]
        return [Job(task.prompt + tokens, scored=len(tokens)) for tokens in task.continuations]

    def _likelihoods(self, task: Scoring, outputs: list[Output]) -> Likelihoods:
        steps = _steps(task) if self._goes_by_steps(task) else None
        for tokens, output in zip(steps.values() if steps else task.continuations, outputs, strict=True):
            if output.error is not None or not _are_complete(output.logprobs, len(tokens)):
                return task.fail(output.error or "The runtime did not score each token of a continuation")
        values = [value for output in outputs for value in output.logprobs]
        if steps:
            ends = ((*start, token) for start, tokens in steps.items() for token in tokens)
            found = dict(zip(ends, values, strict=True))
            values = [found[tuple(each[: n + 1])] for each in task.continuations for n in range(len(each))]
        return task.finish(values)


def chosen_logprobs(tokens: Sequence[int], steps: Sequence[Any]) -> list[float]:
    """Each token's own, from the candidates that a runtime lists at its step."""
    pairs = zip(tokens, steps, strict=False)
    return [step[token].logprob if token in step else math.nan for token, step in pairs]


def has_few_steps(task: Scoring) -> bool:
    """Whether reading next tokens takes no more sequences than there are continuations. Letters take one."""
    return len(task.tokens) - len(task.prompt) < len(task.continuations)


def _steps(task: Scoring) -> dict[tuple[int, ...], list[int]]:
    """Each distinct start of a continuation, the empty one too, with the tokens that follow it."""
    steps: dict[tuple[int, ...], list[int]] = {}
    for continuation in task.continuations:
        for place, token in enumerate(continuation):
            if token not in (following := steps.setdefault(tuple(continuation[:place]), [])):
                following.append(token)
    return steps


def _are_complete(logprobs: Sequence[float], count: int) -> bool:
    return len(logprobs) == count and all(map(math.isfinite, logprobs))
