"""Choose each row's next token, with randomness that depends on its seed and token count alone."""

from __future__ import annotations

import math
from collections.abc import Sequence

import torch

from ....common.sampling import NEUTRAL, Sampling
from ...jobs import Generation

# SplitMix64 (Steele, Lea and Flood, 2014). Its constants are unsigned, and torch's integers signed.
_GAMMA, _MIX_1, _MIX_2 = (c - 2**64 for c in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB))
_DRAWS_PER_TOKEN = 2**16


def choose_tokens(logits: torch.Tensor, jobs: Sequence[Generation]) -> list[tuple[int, float]]:
    """Each row's token and its log-probability, which is NaN if the logits are not numbers.

    The log-probability is 0 unless some row asks for it. The device is waited for only once.
    """
    shaped = _shaped(logits, jobs)
    best, tokens = shaped.max(-1)
    if sampled := [row for row, job in enumerate(jobs) if job.request.temperature > 0]:
        rows = torch.tensor(sampled, device=logits.device)
        requests = [jobs[row].request for row in sampled]
        tokens[rows] = sample(
            shaped[rows].float() - best[rows, None],
            torch.tensor([request.temperature for request in requests], device=logits.device),
            torch.tensor([request.seed for request in requests], device=logits.device),
            torch.tensor([len(jobs[row].tokens) for row in sampled], device=logits.device),
        )
    if any(job.request.logprobs for job in jobs):
        logprobs = logits.log_softmax(-1, dtype=torch.float32).gather(1, tokens[:, None])[:, 0]
    else:
        logprobs = torch.where(best.isfinite(), 0.0, math.nan)
    chosen = torch.stack([tokens.double(), logprobs.double()], 1).tolist()
    return [(int(token), logprob) for token, logprob in chosen]


def _shaped(logits: torch.Tensor, jobs: Sequence[Generation]) -> torch.Tensor:
    """The logits after each request's penalties and cuts, but still before its temperature."""
    groups: dict[tuple[Sampling, float], list[int]] = {}
    for row, job in enumerate(jobs):
        if job.request.sampling != NEUTRAL:
            groups.setdefault((job.request.sampling, job.request.temperature), []).append(row)
    shaped = logits.to(torch.float32, copy=True) if groups else logits
    for (sampling, temperature), rows in groups.items():
        group = _penalized(shaped[rows], sampling, [jobs[row] for row in rows])
        shaped[rows] = _cut(group, sampling, temperature) if temperature else group
    return shaped


def _penalized(logits: torch.Tensor, sampling: Sampling, jobs: Sequence[Generation]) -> torch.Tensor:
    """As in vLLM: the repetition penalty counts the prompt's tokens too, and the other two do not."""

    def counts(sequences: list[list[int]]) -> torch.Tensor:
        width, vocabulary = max(map(len, sequences)), logits.shape[1]
        padded = [ids + [vocabulary] * (width - len(ids)) for ids in sequences]
        places = torch.tensor(padded, dtype=torch.long, device=logits.device)
        ones = logits.new_ones(places.shape)
        return logits.new_zeros(len(padded), vocabulary + 1).scatter_add_(1, places, ones)[:, :-1]

    if (factor := sampling.repetition_penalty) != 1:
        seen = counts([job.prompt + job.tokens for job in jobs]) > 0
        logits = torch.where(seen, torch.where(logits > 0, logits / factor, logits * factor), logits)
    if sampling.presence_penalty or sampling.frequency_penalty:
        used = counts([job.tokens for job in jobs])
        logits = logits - sampling.presence_penalty * (used > 0) - sampling.frequency_penalty * used
    return logits


def _cut(logits: torch.Tensor, sampling: Sampling, temperature: float) -> torch.Tensor:
    """Top-k, then top-p, then min-p, as in transformers. Tokens that tie with the last one kept stay."""
    if not (sampling.top_k or sampling.top_p < 1 or sampling.min_p):
        return logits
    ranked = logits.topk(min(sampling.top_k or logits.shape[1], logits.shape[1])).values
    chances = ((ranked - ranked[:, :1]) / max(temperature, 1e-20)).softmax(-1)
    kept = chances >= sampling.min_p * chances[:, :1]
    if sampling.top_p < 1:
        kept &= chances.cumsum(-1) - chances < sampling.top_p
    least = ranked.gather(1, kept.sum(-1, keepdim=True).clamp(min=1) - 1)
    return logits.masked_fill(logits < least, -math.inf)


def sample(
    logits: torch.Tensor, temperatures: torch.Tensor, seeds: torch.Tensor, steps: torch.Tensor
) -> torch.Tensor:
    """Draw exactly from softmax(logits / temperature): a block of the vocabulary, then a token in it.

    Both draws use the Gumbel-max trick. Unlike inverting the cumulative distribution, it changes
    its choice under rounding only at a near tie; and in two stages it needs few random numbers.
    """
    rows, vocabulary = logits.shape
    side = math.isqrt(vocabulary - 1) + 1
    scaled = logits / temperatures.clamp(min=1e-20)[:, None]
    blocks = torch.nn.functional.pad(scaled, (0, side**2 - vocabulary), value=-math.inf).view(
        rows, side, side
    )
    noise = _gumbel(seeds, steps, 2 * side)
    block = (blocks.logsumexp(-1) + noise[:, :side]).argmax(-1)
    within = (blocks[torch.arange(rows, device=logits.device), block] + noise[:, side:]).argmax(-1)
    return (block * side + within).clamp(max=vocabulary - 1)


def _gumbel(seeds: torch.Tensor, steps: torch.Tensor, count: int) -> torch.Tensor:
    """Noise from a counter, not a generator, so that a step can be retried and any device agrees."""
    counters = steps[:, None] * _DRAWS_PER_TOKEN + torch.arange(1, count + 1, device=seeds.device)
    bits = _mix(_mix(seeds + _GAMMA)[:, None] + counters * _GAMMA)
    uniform = (_shift_right(bits, 12).double() + 0.5) / 2**52
    return -(-uniform.log()).log()


def _mix(bits: torch.Tensor) -> torch.Tensor:
    bits = (bits ^ _shift_right(bits, 30)) * _MIX_1
    bits = (bits ^ _shift_right(bits, 27)) * _MIX_2
    return bits ^ _shift_right(bits, 31)


def _shift_right(bits: torch.Tensor, places: int) -> torch.Tensor:
    return (bits >> places) & ((1 << (64 - places)) - 1)
