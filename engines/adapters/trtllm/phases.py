"""Which model a run needs: one that generates, one that scores whole prompts, or each in turn."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from ...base import Completion, Engine, EngineConfig, EngineInfo, LikelihoodRequest, Likelihoods, Request
from ...chat import ChatTokenizer
from ...jobs import Scoring, prepare_scoring
from ...process_pool import ProcessPool, is_under_launcher
from ...token_engine import has_few_steps

Start = Callable[[EngineConfig, bool], Engine]  # the second: whether to give logits for prompt tokens


def open_for(config: EngineConfig, start: Start) -> Engine:
    if "likelihood" in config.options or "engine_dir" in config.options or not _has_long_options(config):
        return start(config, config.options.get("likelihood") is True)
    generations = tuple(request for request in config.expected or () if isinstance(request, Request))
    # The workers of NVIDIA's launcher outlive every process of ours, so there one model must do both.
    if not generations or is_under_launcher():
        return start(config, True)
    return _InTurn(partial(start, replace(config, expected=generations), False), partial(start, config, True))


def _has_long_options(config: EngineConfig) -> bool:
    requests = [request for request in config.expected or () if isinstance(request, LikelihoodRequest)]
    if not requests:
        return False
    chat = ChatTokenizer(config)
    tasks = (prepare_scoring(request, chat, chat.context_length) for request in requests)
    return any(not isinstance(task, Scoring) or not has_few_steps(task) for task in tasks)


class _InTurn(Engine):
    """Each model has a process of its own, since `shutdown()` may leave its weights on the GPU."""

    def __init__(self, generating: Callable[[], Engine], scoring: Callable[[], Engine]) -> None:
        self._scoring, self._is_scoring = scoring, False
        self._engine = ProcessPool(generating, replacements=0)
        self.name, self.capabilities = self._engine.name, self._engine.capabilities

    def describe(self) -> EngineInfo:
        info = self._engine.describe()
        return EngineInfo(info.identity, info.environment["replicas"][0])

    def generate(self, requests: Iterable[Request]) -> Iterator[Completion]:
        return self._engine.generate(requests)

    def loglikelihood(self, requests: Iterable[LikelihoodRequest]) -> Iterator[Likelihoods]:
        if not self._is_scoring:
            self._engine.close()
            self._engine, self._is_scoring = ProcessPool(self._scoring, replacements=0), True
        return self._engine.loglikelihood(requests)

    def close(self) -> None:
        self._engine.close()
