"""The transformers engine."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import torch
import transformers

from ..base import (
    Completion,
    Engine,
    EngineConfig,
    EngineInfo,
    FinishReason,
    LikelihoodRequest,
    Likelihoods,
    Request,
)
from ..chat import ChatTokenizer
from ..weights import resolve_model


class TransformersEngine(Engine):
    name = "transformers"
    capabilities = frozenset({"token_logprobs", "loglikelihood", "raw_text", "dropout"})

    def __init__(self, config: EngineConfig) -> None:
        self._chat = ChatTokenizer(config)
        self._snapshot = resolve_model(config)
        self._model: Any = transformers.AutoModelForCausalLM.from_pretrained(
            self._snapshot.folder, dtype=torch.float32
        )

    def describe(self) -> EngineInfo:
        identity = {
            "engine": self.name,
            **self._snapshot.identity(),
            **self._chat.identity(),
            "dtype": "float32",
        }
        return EngineInfo(
            identity, {"torch": str(torch.__version__), "transformers": transformers.__version__}
        )

    def generate(self, requests: Iterable[Request]) -> Iterator[Completion]:
        return map(self._complete, requests)

    @torch.inference_mode()
    def _complete(self, request: Request) -> Completion:
        text, ids = self._chat.render(request.prompt), self._chat.encode(request.prompt)
        room = min(request.max_tokens, self._chat.context_length - len(ids))
        if room < 1:
            return Completion(request.id, None, "prompt_too_long", len(ids), prompt_text=text)
        generator = torch.Generator().manual_seed(request.seed)
        tokens: list[int] = []
        logprobs: list[float] = []
        cache, feed, response = None, ids, ""
        reason: FinishReason = "length"
        while len(tokens) < room and reason == "length":
            output = self._model(torch.tensor([feed]), past_key_values=cache, use_cache=True)
            cache, logits = output.past_key_values, output.logits[0, -1]
            token = int(logits.argmax())
            if request.temperature:
                token = int(
                    torch.multinomial((logits / request.temperature).softmax(-1), 1, generator=generator)
                )
            if token in self._chat.end_token_ids:
                reason = "stop"
                break
            feed = [token]
            tokens.append(token)
            logprobs.append(float(logits.log_softmax(-1)[token]))
            response = self._chat.decode(tokens)
            if cuts := [response.index(stop) for stop in request.stop if stop in response]:
                response, reason = response[: min(cuts)], "stop"
        return Completion(
            request.id,
            response,
            reason,
            len(ids),
            len(tokens),
            text,
            None,
            tuple(tokens),
            tuple(logprobs) if request.logprobs else None,
        )

    def loglikelihood(self, requests: Iterable[LikelihoodRequest]) -> Iterator[Likelihoods]:
        return map(self._score, requests)

    @torch.inference_mode()
    def _score(self, request: LikelihoodRequest) -> Likelihoods:
        text = self._chat.render(request.prompt)
        encoded = self._chat.encode_continuations(request.prompt, request.continuations)
        prompt_tokens = len(encoded[0][0]) - encoded[0][1]
        if max(len(ids) for ids, _ in encoded) > self._chat.context_length:
            return Likelihoods(request.id, None, "prompt_too_long", None, prompt_tokens, text)
        sums = []
        for ids, count in encoded:
            torch.manual_seed(request.seed)
            embedded = torch.dropout(
                self._model.get_input_embeddings()(torch.tensor([ids])), request.dropout, True
            )
            logits = self._model(inputs_embeds=embedded).logits[0, -count - 1 : -1]
            sums.append(float(logits.log_softmax(-1)[range(count), ids[-count:]].sum()))
        return Likelihoods(
            request.id, tuple(sums), "stop", tuple(count for _, count in encoded), prompt_tokens, text
        )

    def close(self) -> None:
        self._model = None
