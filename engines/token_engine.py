"""The half of an adapter that does not depend on the runtime: text to token ids, and back."""

from __future__ import annotations

import bisect
import itertools
import logging
import math
from abc import abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ..common.errors import InputError
from .base import Completion, Engine, LikelihoodRequest, Likelihoods, Request, stop_position
from .chat import ChatTokenizer

_log = logging.getLogger(__name__)

# How many windows of requests are sorted together.
_LOOKAHEAD = 4


@dataclass(frozen=True, eq=False)
class Job:
    """One sequence for the runtime. It always fits the context."""

    ids: list[int]
    max_tokens: int = 1
    temperature: float = 0.0
    seed: int = 0
    stop: tuple[str, ...] = ()
    logprobs: bool = False
    scored: int = 0  # above 0, give the log-probabilities of this many last prompt tokens instead


@dataclass(frozen=True)
class Output:
    ids: Sequence[int] = ()  # with or without the end token, and with any stop string
    logprobs: Sequence[float] = ()
    stopped: bool = False
    error: str | None = None


@dataclass
class _Scoring:
    """A likelihood request, waiting for the outputs of its continuations."""

    result: Likelihoods
    outputs: dict[Job, Output | None]


class TokenEngine(Engine):
    """A subclass sets `_chat`, `_context_length` and `_window`, and runs jobs."""

    capabilities = frozenset({"token_logprobs", "loglikelihood", "raw_text"})

    _chat: ChatTokenizer
    _context_length: int
    _window: int
    _warned_of_context = False

    @abstractmethod
    def _run(self, jobs: Iterator[Job]) -> Iterator[tuple[Job, Output]]:
        """Yield each job with its output as it finishes, with at most `_window` in flight."""

    def generate(self, requests: Iterable[Request]) -> Iterator[Completion]:
        refused: deque[Completion] = deque()
        waiting: dict[Job, tuple[Request, str]] = {}

        def jobs() -> Iterator[Job]:
            for request in requests:
                job = self._generation_job(request)
                if isinstance(job, Completion):
                    refused.append(job)
                else:
                    waiting[job] = request, self._chat.render(request.prompt)
                    yield job

        for job, output in self._run(self._by_prefix(jobs())):
            yield self._completion(*waiting.pop(job), job, output)
            while refused:
                yield refused.popleft()
        yield from refused

    def loglikelihood(self, requests: Iterable[LikelihoodRequest]) -> Iterator[Likelihoods]:
        refused: deque[Likelihoods] = deque()
        waiting: dict[Job, _Scoring] = {}

        def jobs() -> Iterator[Job]:
            for request in requests:
                scoring = self._scoring(request)
                if not scoring.outputs:
                    refused.append(scoring.result)
                waiting.update(dict.fromkeys(scoring.outputs, scoring))
                yield from list(scoring.outputs)

        for job, output in self._run(self._by_prefix(jobs())):
            scoring = waiting.pop(job)
            scoring.outputs[job] = output
            if all(scoring.outputs.values()):
                yield _likelihoods(scoring)
            while refused:
                yield refused.popleft()
        yield from refused

    def _by_prefix(self, jobs: Iterator[Job]) -> Iterator[Job]:
        """Sorted prompts put shared prefixes side by side, while their blocks are still in the KV cache."""
        while batch := list(itertools.islice(jobs, _LOOKAHEAD * self._window)):
            yield from sorted(batch, key=lambda job: job.ids)

    def _generation_job(self, request: Request) -> Job | Completion:
        if request.max_tokens < 1 or not 0 <= request.temperature < math.inf:
            error = "max_tokens must be at least 1, and temperature at least 0"
            return Completion(request.id, None, "error", error=error)
        try:
            ids = self._chat.encode(request.prompt)
        except InputError as error:
            return Completion(request.id, None, "error", error=str(error))
        room = self._context_length - len(ids)
        if room < request.max_tokens:
            self._warn_of_context()
        if room < 1:
            text = self._chat.render(request.prompt)
            return Completion(request.id, None, "prompt_too_long", len(ids), prompt_text=text)
        stop = tuple(filter(None, request.stop))
        return Job(
            ids, min(request.max_tokens, room), request.temperature, request.seed, stop, request.logprobs
        )

    def _warn_of_context(self) -> None:
        if not self._warned_of_context:
            self._warned_of_context = True
            _log.warning(
                f"Warning: a prompt and its longest response do not fit in {self._context_length:,} tokens. "
                "If the model allows more, raise --max-length."
            )

    def _completion(self, request: Request, prompt_text: str, job: Job, output: Output) -> Completion:
        failed = Completion(request.id, None, "error", len(job.ids), prompt_text=prompt_text)
        if output.error is not None:
            return replace(failed, error=output.error)
        tokens = list(itertools.takewhile(lambda token: token not in self._chat.end_token_ids, output.ids))
        stopped = output.stopped or len(tokens) < len(output.ids)
        text = self._chat.decode(tokens)
        kept = len(tokens)
        if stop_position(text, job.stop) is not None:
            tokens, text = self._cut_at_stop(tokens, job.stop)
            stopped, kept = True, self._chat.tokens_in(text, tokens)
        logprobs = tuple(output.logprobs[: len(tokens)])
        if job.logprobs and not _are_complete(logprobs, len(tokens)):
            return replace(failed, error="The runtime did not give a log-probability for each token")
        return replace(
            failed,
            text=text,
            finish_reason="stop" if stopped else "length",
            completion_tokens=len(tokens),
            token_ids=tuple(tokens[:kept]),
            token_logprobs=logprobs[:kept] if job.logprobs else None,
        )

    def _cut_at_stop(self, tokens: list[int], stop: tuple[str, ...]) -> tuple[list[int], str]:
        """A runtime that matches token sequences runs past a stop string that was split another way."""

        def holds_stop(count: int) -> bool:
            return stop_position(self._chat.decode(tokens[:count]), stop) is not None

        kept = tokens[: bisect.bisect_left(range(len(tokens)), True, key=holds_stop)]
        text = self._chat.decode(kept)
        return kept, text[: stop_position(text, stop)]

    def _scoring(self, request: LikelihoodRequest) -> _Scoring:
        if request.dropout:
            raise InputError(f"The {self.name} engine has no dropout. Use --engine transformers.")
        failed = Likelihoods(request.id, None, "error")
        try:
            encoded = self._chat.encode_continuations(request.prompt, request.continuations)
        except InputError as error:
            return _Scoring(replace(failed, error=str(error)), {})
        counts = tuple(count for _, count in encoded)
        if not counts or not all(counts):
            return _Scoring(replace(failed, error="There is no continuation, or an empty one"), {})
        text = self._chat.render(request.prompt)
        result = Likelihoods(request.id, None, prompt_tokens=len(encoded[0][0]) - counts[0], prompt_text=text)
        # The runtimes score a prompt only on the way to generating a token, which needs room too.
        if max(len(ids) for ids, _ in encoded) >= self._context_length:
            self._warn_of_context()
            return _Scoring(replace(result, finish_reason="prompt_too_long"), {})
        jobs = [Job(ids, scored=count) for ids, count in encoded]
        return _Scoring(replace(result, token_counts=counts), dict.fromkeys(jobs))


def _likelihoods(scoring: _Scoring) -> Likelihoods:
    sums = []
    for job, output in scoring.outputs.items():
        assert output is not None
        if output.error is not None or not _are_complete(output.logprobs, job.scored):
            error = output.error or "The runtime did not score each token of a continuation"
            return replace(scoring.result, finish_reason="error", error=error)
        sums.append(math.fsum(output.logprobs))
    return replace(scoring.result, logprobs=tuple(sums))


def _are_complete(logprobs: Sequence[float], count: int) -> bool:
    return len(logprobs) == count and all(map(math.isfinite, logprobs))
