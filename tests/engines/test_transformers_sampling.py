"""Cuts and penalties in the transformers engine, against the processors of transformers itself."""

from types import SimpleNamespace

import pytest

pytest.importorskip("transformers")
pytest.importorskip("torch")

import torch

from steady_eval.common.sampling import Sampling
from steady_eval.engines.adapters.transformers.sampling import choose_tokens
from steady_eval.engines.base import Prompt, Request
from support.stand_ins.decoding import shaped

DRAWS, PROMPT, RESPONSE = 3000, [1, 2, 3], [3, 4, 4, 5]


@pytest.mark.parametrize(
    "settings",
    [
        {"top_k": 4},
        {"top_k": 99},
        {"top_p": 0.7},
        {"min_p": 0.2},
        {"top_k": 6, "top_p": 0.8, "min_p": 0.05, "repetition_penalty": 1.3},
        {"repetition_penalty": 3.0},
        {"presence_penalty": 1.0, "frequency_penalty": -0.7},
    ],
    ids=str,
)
def test_tokens_follow_the_shaped_distribution_and_logprobs_stay_raw(settings):
    logits, sampling = torch.linspace(1.0, -0.8, 10), Sampling(**settings)
    requests = [Request(0, Prompt(), 1, 0.8, seed, (), True, sampling) for seed in range(DRAWS)]
    requests.append(Request(0, Prompt(), 1))
    jobs = [SimpleNamespace(request=request, prompt=PROMPT, tokens=RESPONSE) for request in requests]
    *chosen, neighbour = choose_tokens(logits.expand(len(jobs), -1), jobs)
    tokens, logprobs = map(torch.tensor, zip(*chosen, strict=True))
    expected = shaped(logits, (*PROMPT, *RESPONSE), len(PROMPT), 0.8, settings).softmax(-1)
    assert set(tokens.tolist()) == set(expected.nonzero()[:, 0].tolist())
    assert (tokens.bincount(minlength=10) / DRAWS).tolist() == pytest.approx(expected.tolist(), abs=0.03)
    assert torch.allclose(logprobs, logits.log_softmax(-1)[tokens]) and neighbour[0] == 0
