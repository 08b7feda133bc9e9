"""Requests once they are tokenized: their progress, and the results they end in."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..common.errors import InputError
from .base import Completion, FinishReason, LikelihoodRequest, Likelihoods, Request, stop_position
from .chat import ChatTokenizer

_NOT_NUMBERS = "The model's output is not a number. In float16, try --dtype bfloat16 or float32."


@dataclass(eq=False)
class Generation:
    request: Request
    chat: ChatTokenizer
    prompt_text: str
    prompt: list[int]
    room: int  # the most tokens that the response can have
    tokens: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)
    may_reuse: bool = True  # whether it may start from another job's cached prefix

    @property
    def length(self) -> int:
        return len(self.prompt) + len(self.tokens)

    def accept(self, token: int, logprob: float) -> Completion | None:
        """Take the next token, and give the completion if that ends it."""
        if math.isnan(logprob):
            return self.fail(_NOT_NUMBERS)
        if token in self.chat.end_token_ids:
            return self.finish("stop")
        self.tokens.append(token)
        self.logprobs.append(logprob)
        if self.request.stop and self._reached_stop():
            return self.finish("stop")
        return self.finish("length") if len(self.tokens) >= self.room else None

    def restart(self) -> None:
        self.tokens, self.logprobs = [], []

    def fail(self, error: str) -> Completion:
        return Completion(
            self.request.id, None, "error", len(self.prompt), None, self.prompt_text, error=error
        )

    def _reached_stop(self) -> bool:
        # A token holds at least a byte. The tail alone can decode differently, so the whole text decides.
        stop = self.request.stop
        tail = self.tokens[-(4 * max(map(len, stop)) + 1) :]
        return all(stop_position(self.chat.decode(ids), stop) is not None for ids in (tail, self.tokens))

    def finish(self, reason: FinishReason) -> Completion:
        text = self.chat.decode(self.tokens)
        cut = stop_position(text, self.request.stop)
        kept = len(self.tokens) if cut is None else self.chat.tokens_in(text[:cut], self.tokens)
        return Completion(
            self.request.id,
            text[:cut],
            reason,
            prompt_tokens=len(self.prompt),
            completion_tokens=len(self.tokens),
            prompt_text=self.prompt_text,
            token_ids=tuple(self.tokens[:kept]),
            token_logprobs=tuple(self.logprobs[:kept]) if self.request.logprobs else None,
        )


class Scoring:
    """A likelihood request as a tree: the prompt, then one node for each distinct start of a continuation.

    A continuation's last token is predicted but never read, so one-token continuations add no nodes.
    """

    def __init__(
        self, request: LikelihoodRequest, prompt_text: str, prompt: list[int], continuations: list[list[int]]
    ) -> None:
        self.request, self.prompt_text = request, prompt_text
        self.prompt, self.continuations = prompt, continuations
        self.tokens = list(prompt)
        self.positions = list(range(len(prompt)))
        # For each continuation, the indices in `tokens` whose logits predict its tokens.
        self.paths: list[list[int]] = []
        children: dict[tuple[int, int], int] = {}
        for continuation in continuations:
            path = [len(prompt) - 1]
            for token in continuation[:-1]:
                node = children.setdefault((path[-1], token), len(self.tokens))
                if node == len(self.tokens):
                    self.tokens.append(token)
                    self.positions.append(self.positions[path[-1]] + 1)
                path.append(node)
            self.paths.append(path)

    @property
    def targets(self) -> list[int]:
        return [token for continuation in self.continuations for token in continuation]

    def finish(self, logprobs: Sequence[float]) -> Likelihoods:
        """`logprobs` has one value for each of `targets`."""
        if any(math.isnan(value) for value in logprobs):
            return self.fail(_NOT_NUMBERS)
        values = iter(logprobs)
        each = tuple(tuple(next(values) for _ in continuation) for continuation in self.continuations)
        sums, counts = tuple(map(math.fsum, each)), tuple(map(len, each))
        return Likelihoods(
            self.request.id, sums, "stop", counts, len(self.prompt), self.prompt_text, token_logprobs=each
        )

    def fail(self, error: str) -> Likelihoods:
        return Likelihoods(self.request.id, None, "error", None, len(self.prompt), self.prompt_text, error)


def prepare_generation(
    request: Request, chat: ChatTokenizer, context_length: int, vocabulary: float = math.inf
) -> Generation | Completion:
    """The job, or the result if there is nothing to run."""
    try:
        _require(request.max_tokens >= 1, "max_tokens must be at least 1.")
        _require(0 <= request.temperature < math.inf, "The temperature must be 0 or more.")
        text, ids = chat.render(request.prompt), chat.encode(request.prompt)
        _check(request.seed, ids, vocabulary)
    except InputError as error:
        return Completion(request.id, None, "error", error=str(error))
    if len(ids) >= context_length:
        return Completion(request.id, None, "prompt_too_long", len(ids), prompt_text=text)
    return Generation(request, chat, text, ids, min(request.max_tokens, context_length - len(ids)))


def prepare_scoring(
    request: LikelihoodRequest, chat: ChatTokenizer, most_tokens: int, vocabulary: float = math.inf
) -> Scoring | Likelihoods:
    try:
        _require(0 <= request.dropout < 1, "The dropout rate must be at least 0 and below 1.")
        text = chat.render(request.prompt)
        encoded = chat.encode_continuations(request.prompt, request.continuations)
        # Nothing at all would score 0, and so beat every real continuation.
        _require(min((count for _, count in encoded), default=0) > 0, "A continuation is empty or missing.")
        for ids, _ in encoded:
            _check(request.seed, ids, vocabulary)
    except InputError as error:
        return Likelihoods(request.id, None, "error", error=str(error))
    prompt = encoded[0][0][: -encoded[0][1]]
    if max(len(ids) for ids, _ in encoded) > most_tokens:
        return Likelihoods(request.id, None, "prompt_too_long", None, len(prompt), text)
    return Scoring(request, text, prompt, [ids[-count:] for ids, count in encoded])


def _check(seed: int, ids: list[int], vocabulary: float) -> None:
    _require(0 <= seed < 2**63, "The seed is out of range.")
    # On CUDA, a token without an embedding would end the whole process.
    _require(max(ids) < vocabulary, f"The tokenizer gave token {max(ids)}, which the model lacks.")


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise InputError(message)
