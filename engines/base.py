"""The interface that every engine shares."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ..common.errors import InputError
from ..common.sampling import NEUTRAL, Sampling

FinishReason = Literal["stop", "length", "prompt_too_long", "content_filter", "error"]
Capability = Literal["token_logprobs", "loglikelihood", "raw_text", "dropout"]


class Message(NamedTuple):
    role: str
    content: str


# Prompts and requests have no slots: a run hashes the JSON of each, which orjson writes faster without.
@dataclass(frozen=True)
class Prompt:
    """What the model reads: `messages` through its chat template, then `text` as it stands.

    With messages, `text` opens the assistant's turn; without, it is the whole prompt. A non-empty
    `text` needs the `raw_text` capability.
    """

    messages: tuple[Message, ...] = ()
    text: str = ""


@dataclass(frozen=True)
class Request:
    """One generation. Temperature 0 is greedy. Nothing but `sampling` cuts or penalizes tokens."""

    id: int
    prompt: Prompt
    max_tokens: int
    temperature: float = 0.0
    seed: int = 0  # below 2**31; the request's random stream depends on this alone
    stop: tuple[str, ...] = ()  # the text is cut before the first of these
    logprobs: bool = False
    sampling: Sampling = NEUTRAL


def stop_position(text: str, stop: Iterable[str]) -> int | None:
    """Where the first of a request's stop strings begins. An empty one stops nothing."""
    return min((text.index(string) for string in stop if string and string in text), default=None)


@dataclass(frozen=True, slots=True)
class Completion:
    id: int
    text: str | None  # None when the prompt was too long, or the request was filtered or failed
    finish_reason: FinishReason
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_text: str | None = None  # exactly what was tokenized; None where a server applied the template
    reasoning: str | None = None  # thinking that a server returned apart from the text
    token_ids: tuple[int, ...] | None = None  # of the text, so no end token; None where a server hides them
    token_logprobs: tuple[float, ...] | None = None  # before temperature, one for each of those tokens
    error: str | None = None
    # Who answered, as a server's reply names them.
    served_model: str | None = None
    provider: str | None = None
    fingerprint: str | None = None
    # What it took, as far as the engine tells.
    seconds: float | None = field(default=None, compare=False)  # of a server's successful attempt
    reasoning_tokens: int | None = None  # among the completion's
    cached_tokens: int | None = None  # among the prompt's
    cost: float | None = None  # in the server's own currency


@dataclass(frozen=True)
class LikelihoodRequest:
    """Score each continuation after one shared prompt. A continuation includes its leading space."""

    id: int
    prompt: Prompt
    continuations: tuple[str, ...]
    dropout: float = 0.0  # above 0, one Monte Carlo dropout pass whose masks depend on `seed`
    seed: int = 0


@dataclass(frozen=True, slots=True)
class Likelihoods:
    id: int
    logprobs: tuple[float, ...] | None  # summed over each continuation's tokens
    finish_reason: FinishReason = "stop"
    token_counts: tuple[int, ...] | None = None
    prompt_tokens: int | None = None
    prompt_text: str | None = None
    error: str | None = None
    token_logprobs: tuple[tuple[float, ...], ...] | None = None  # what was summed; needed for dropout


AnyRequest = Request | LikelihoodRequest
Result = Completion | Likelihoods


@dataclass(frozen=True)
class EngineConfig:
    """How to start an engine. An engine refuses a setting that it cannot honour."""

    model: str
    revision: str | None = None
    dtype: str = "auto"
    device: str = "auto"
    batch_size: int | None = None  # the most requests in flight
    max_length: int | None = None  # the most tokens of prompt and response together
    tensor_parallel: int = 1
    pipeline_parallel: int = 1
    quantization: str | None = None
    trust_remote_code: bool = False
    chat_template_kwargs: Mapping[str, Any] = field(default_factory=dict)
    template_date: str | None = None  # ISO date for chat templates that print today's
    base_url: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)  # particular to one engine
    adapter: str | None = None  # the folder of a LoRA
    neighbours: int = 1  # engines that share this machine's memory, this one among them
    # A request of each sort that will come, if that is known, so that the engine can prepare or refuse.
    expected: tuple[AnyRequest, ...] | None = None


@dataclass(frozen=True)
class EngineInfo:
    """What a manifest records. JSON values only: no secrets, user names or absolute paths."""

    identity: Mapping[str, Any]  # a run cannot continue if any of this changes
    environment: Mapping[str, Any]  # hardware and package versions, which may differ between nodes


class Engine(ABC):
    """A loaded model.

    Both methods draw requests lazily, a bounded window at a time, and yield exactly one result for
    each, in any order, as it finishes. A bad request gives a result with finish reason `error`;
    only a fault of the whole engine raises.
    """

    name: str  # also that of the extra which installs its `libraries`
    libraries: tuple[str, ...] = ()  # by the names that they are imported under
    capabilities: frozenset[Capability] = frozenset()
    is_local = False  # it loads a Hugging Face model's files, and its identity holds theirs

    @classmethod  # noqa: B027
    def check_config(cls, config: EngineConfig) -> None:
        """Refuse what is sure to fail, without the engine's libraries or the model."""

    @classmethod  # noqa: B027
    def rehearse(cls, config: EngineConfig) -> None:
        """Refuse what opening here would, short of loading weights or sending a request."""

    @classmethod
    def open(cls, config: EngineConfig) -> Engine:
        start: Callable[..., Engine] = cls
        return start(config)

    @abstractmethod
    def describe(self) -> EngineInfo: ...

    @abstractmethod
    def generate(self, requests: Iterable[Request]) -> Iterator[Completion]: ...

    def loglikelihood(self, requests: Iterable[LikelihoodRequest]) -> Iterator[Likelihoods]:
        raise InputError(f"The {self.name} engine cannot score continuations.")

    @abstractmethod
    def close(self) -> None:
        """Release the model and stop any workers."""

    def __enter__(self) -> Engine:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
