"""Proving an engine with a few short requests before trusting it with a run.

On a GPU the same request can give other tokens in another batch. So no check calls one stray token
fatal, and each looks for a pattern that rounding cannot make.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from .base import Completion, Engine, LikelihoodRequest, Message, Prompt, Request
from .chat import shared_length


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    fatal: bool  # it failed in a way that would spoil a run
    detail: str


def _asking(question: str) -> Prompt:
    return Prompt((Message("user", question),))


_OPEN_ENDED = _asking("Invent ten unusual names for a boat. Give only the names.")
_PROMPTS = (
    _asking("Count from one to fifty in words."),
    _asking("Explain at length why the sea is salty, please."),
    _asking("List the months of the year, with the number of days in each of them."),
    _asking("Describe how bread is made."),
    _asking("Write a long letter to a friend who has just moved to a city on the other side of the world."),
    _asking("Name twenty animals."),
)
_SEEDS = (1, 2, 3, 40_009, 5_000_011, 600_000_007, 1_700_000_009, 2_000_000_011)
# (temperature, tokens). The second round is for a model so sure of itself that the first shows nothing.
_SAMPLING_ROUNDS = ((1.0, 24), (2.0, 64))
_ROOM_TO_REASON = 4096  # tokens, for a model that thinks out of sight before it writes
_COLD = 0.01  # the lowest temperature that vLLM takes as given
_CHANCE = 0.002  # the most that seeds without effect may pass one round
_LOGPROB_TOLERANCE = 0.25  # for each token; half precision moves one by up to about 0.15


class _Unanswered(Exception):
    """A probe failed, or did not come back exactly once."""


def fixes_temperature(engine: Engine) -> bool:
    """Whether it always samples, as hosted reasoning models do."""
    return "temperature" in engine.describe().identity.get("request_fields", {})


def check_seeds(engine: Engine) -> list[Check]:
    """Whether a request's seed, and nothing else, decides what is sampled. Usually 16 short requests."""
    checks: list[Check] = []
    is_fixed = fixes_temperature(engine)
    for temperature, tokens in [(1.0, _ROOM_TO_REASON)] if is_fixed else _SAMPLING_ROUNDS:
        requests = [Request(0, _OPEN_ENDED, tokens, temperature, seed) for seed in _SEEDS]
        try:
            first, second = _sample_twice(engine, requests)
        except _Unanswered as error:
            return checks or [_verdict("different_seeds_differ", False, str(error))]
        beyond_chance = _chance_of_likeness(first, second) <= _CHANCE
        checks = _judge_seeds(first, second, beyond_chance, temperature)
        if beyond_chance:
            break
    if is_fixed:  # nothing of such a model can be repeated, but its samples are still independent
        checks[0] = replace(checks[0], fatal=False)
    return checks


def check_engine(engine: Engine) -> list[Check]:
    """Every check, the seed checks among them."""
    if fixes_temperature(engine):
        untested = "Not tested, nor is anything else that needs greedy text: the server always samples."
        return [Check("greedy_repeats", False, False, untested), *check_seeds(engine)]
    requests = [Request(0, prompt, 10 + place) for place, prompt in enumerate(_PROMPTS)]
    try:
        alone = [_run(engine, [request])[0] for request in requests]
    except _Unanswered as error:
        return [_verdict("greedy_repeats", False, str(error))]

    def attempt(name: str, probe: Callable[[Engine, list[Request], list[Completion]], _Outcome]) -> Check:
        try:
            outcome = probe(engine, requests, alone)
        except _Unanswered as error:
            return _verdict(name, False, str(error))
        return Check(name, outcome.passed, not outcome.passed and not outcome.harmless, outcome.detail)

    return [
        attempt("greedy_repeats", _greedy_repeats),
        *check_seeds(engine),
        attempt("temperature_has_effect", _temperature_has_effect),
        attempt("results_match_requests", _results_match_requests),
        attempt("length_stops_reported", _length_stops_reported),
        attempt("logprobs_line_up", _logprobs_line_up),
    ]


@dataclass(frozen=True)
class _Outcome:
    passed: bool
    detail: str
    harmless: bool = False  # a failure worth knowing of, which does not spoil a run


def _verdict(name: str, passed: bool, detail: str) -> Check:
    return Check(name, passed, not passed, detail)


def _submit(engine: Engine, requests: Sequence[Request]) -> list[Completion]:
    """The completions in the order of the requests."""
    numbered = [replace(request, id=place) for place, request in enumerate(requests)]
    results = sorted(engine.generate(numbered), key=lambda result: result.id)
    if [result.id for result in results] != list(range(len(requests))):
        raise _Unanswered("The engine did not return exactly one result for each request.")
    return results


def _answered(results: list[Completion]) -> list[Completion]:
    for result in results:
        if result.text is None:
            raise _Unanswered(f"A short test request failed: {result.error or result.finish_reason}")
    return results


def _run(engine: Engine, requests: Sequence[Request]) -> list[Completion]:
    return _answered(_submit(engine, requests))


def _sample_twice(engine: Engine, requests: list[Request]) -> tuple[list[str], list[str]]:
    """Both texts of each request. A flaky server may lose up to two of the requests."""
    first = _submit(engine, requests)
    # Reversed, so that a stream tied to a place in the batch does not pass for a seeded one.
    second = _submit(engine, requests[::-1])[::-1]
    kept = [n for n in range(len(requests)) if first[n].text is not None and second[n].text is not None]
    if len(kept) < len(requests) - 2:
        _answered(first + second)
    return _texts([first[n] for n in kept]), _texts([second[n] for n in kept])


def _texts(results: Sequence[Completion]) -> list[str]:
    return [(result.reasoning or "") + (result.text or "") for result in results]


def _shared(one: str, other: str) -> int:
    """How far two texts run alike. Their end counts as a character, so equal texts share the most."""
    return shared_length(one, other) + (one == other)


def _chance_of_likeness(first: Sequence[str], second: Sequence[str]) -> float:
    """An exact permutation test: the share of all pairings that run alike as far as the true one."""
    shared = np.array([[_shared(one, other) for other in second] for one in first])
    totals = shared[np.arange(len(first)), _pairings(len(first))].sum(axis=1)
    return float(np.mean(totals >= totals[0]))


@cache
def _pairings(count: int) -> NDArray[np.intp]:
    """One in each row, the true one first."""
    return np.array(list(itertools.permutations(range(count))))


def _judge_seeds(first: list[str], second: list[str], beyond_chance: bool, temperature: float) -> list[Check]:
    distinct = len(set(first))
    repeated = sum(one == other for one, other in zip(first, second, strict=True))
    agree = beyond_chance or repeated == len(first)
    agreement = f"{repeated} of {len(first)} seeds gave the same text twice."
    if not agree:
        agreement += " Equal seeds are no more alike than different ones: the engine ignores the seed."
    elif repeated < len(first):
        agreement += " The others began alike and then drifted, as rounding in batches makes them."
    variety = f"{len(first)} seeds gave {distinct} different texts at temperature {temperature}."
    if distinct == 1:
        variety = (
            f"{len(first)} seeds all gave one text at temperature {temperature}: "
            "the engine is not sampling, and would show perfect consistency."
        )
    return [
        _verdict("equal_seeds_agree", agree, agreement),
        _verdict("different_seeds_differ", distinct > 1, variety),
    ]


def _greedy_repeats(engine: Engine, requests: list[Request], alone: list[Completion]) -> _Outcome:
    again = [_run(engine, [replace(request, seed=7)])[0] for request in requests]
    same = sum(one == other for one, other in zip(_texts(alone), _texts(again), strict=True))
    detail = f"{same} of {len(alone)} prompts gave the same greedy text twice."
    if same == len(alone):
        return _Outcome(True, detail)
    if 2 * same >= len(alone):
        return _Outcome(False, f"{detail} Rounding will add some noise to every arm.", harmless=True)
    return _Outcome(False, f"{detail} The engine seems to sample at temperature 0.")


def _temperature_has_effect(engine: Engine, requests: list[Request], _alone: list[Completion]) -> _Outcome:
    def texts(temperature: float, tokens: int) -> list[str]:
        seeded = zip(requests, _SEEDS, strict=False)
        return _texts(_run(engine, [Request(0, r.prompt, tokens, temperature, seed) for r, seed in seeded]))

    for temperature, tokens in _SAMPLING_ROUNDS:
        greedy = texts(0.0, tokens)
        cold, hot = (_likeness(greedy, texts(value, tokens)) for value in (_COLD, temperature))
        if hot < cold:
            break
    shares = f"{cold:.0%} of the greedy text at temperature {_COLD}, and {hot:.0%} at {temperature}"
    return _Outcome(hot < cold, f"Samples follow {shares}.")


def _likeness(first: Sequence[str], second: Sequence[str]) -> float:
    shares = [_shared(one, other) / (len(one) + 1) for one, other in zip(first, second, strict=True)]
    return sum(shares) / len(shares)


def _results_match_requests(engine: Engine, requests: list[Request], alone: list[Completion]) -> _Outcome:
    together = _run(engine, requests)
    expected, found = _texts(alone), _texts(together)
    strays = sum(
        (text != own and text in expected) or result.prompt_tokens != single.prompt_tokens
        for text, own, result, single in zip(found, expected, together, alone, strict=True)
    )
    if strays:
        return _Outcome(False, f"{strays} of {len(alone)} results in a batch belong to another request.")
    same = sum(one == other for one, other in zip(expected, found, strict=True))
    return _Outcome(True, f"No result strayed; {same} of {len(alone)} are the same in a batch as alone.")


def _length_stops_reported(engine: Engine, requests: list[Request], alone: list[Completion]) -> _Outcome:
    limit = 2
    long = [
        replace(request, max_tokens=limit)
        for request, result, text in zip(requests, alone, _texts(alone), strict=True)
        if (result.completion_tokens or len(text.split())) > 2 * limit
    ]
    if not long:
        return _Outcome(False, "Not tested: the model ended every answer at once.", harmless=True)
    cut = _run(engine, long)
    reported = sum(r.finish_reason == "length" and (r.completion_tokens or 0) <= limit for r in cut)
    return _Outcome(
        reported == len(cut), f"{reported} of {len(cut)} answers stopped at {limit} tokens and said so."
    )


def _logprobs_line_up(engine: Engine, requests: list[Request], alone: list[Completion]) -> _Outcome:
    if "token_logprobs" not in engine.capabilities:
        return _Outcome(False, "Not tested: the engine gives no log-probabilities.", harmless=True)
    asked = [replace(request, max_tokens=4, logprobs=True) for request in requests]
    try:
        greedy = _run(engine, asked)
        cold = _run(engine, [replace(request, temperature=_COLD, seed=1) for request in asked])
    except _Unanswered as error:
        return _Outcome(False, f"Log-probabilities are not available. {error}", harmless=True)
    if not all(map(_one_logprob_a_token, greedy + cold)):
        return _Outcome(False, "There is not exactly one log-probability, at most 0, for each token.")
    pairs = [
        (a.token_logprobs, b.token_logprobs) for a, b in zip(greedy, cold, strict=True) if a.text == b.text
    ]
    if _mostly_apart(pairs):
        return _Outcome(
            False, "Log-probabilities change with the temperature; they should be the model's own."
        )
    if "loglikelihood" not in engine.capabilities:
        return _Outcome(True, "One for each token, and independent of the temperature.")
    rescored = _rescored(engine, asked, greedy)
    if rescored is None:
        return _Outcome(False, "The engine could not score its own answers as continuations.")
    if _mostly_apart(rescored):
        return _Outcome(False, "Scoring an answer as a continuation gives another log-probability.")
    return _Outcome(True, f"One for each token; {len(rescored)} answers were compared with their likelihood.")


def _one_logprob_a_token(result: Completion) -> bool:
    values = result.token_logprobs
    if values is None or not all(math.isfinite(value) and value <= 1e-3 for value in values):
        return False
    if result.token_ids is not None:
        return len(values) == len(result.token_ids)
    # A server may count the end token, and may hold back the bytes of an unfinished character.
    return result.completion_tokens is None or len(values) <= result.completion_tokens


_Pair = tuple[Sequence[float] | None, Sequence[float] | None]


def _mostly_apart(pairs: Sequence[_Pair]) -> bool:
    gaps = [abs(sum(one) - sum(other)) / math.sqrt(len(one)) for one, other in pairs if one and other]
    return 2 * sum(gap > _LOGPROB_TOLERANCE for gap in gaps) > len(gaps)


def _rescored(engine: Engine, requests: list[Request], results: list[Completion]) -> list[_Pair] | None:
    """Each answer's log-probabilities beside its likelihood, where its text splits into as many tokens."""
    asked = [
        LikelihoodRequest(result.id, request.prompt, (result.text,))
        for request, result in zip(requests, results, strict=True)
        if result.text and "\ufffd" not in result.text
    ]
    scores = list(engine.loglikelihood(asked))
    if any(score.logprobs is None for score in scores):
        return None
    return [
        (results[score.id].token_logprobs, score.logprobs)
        for score in scores
        if score.token_counts == (len(results[score.id].token_logprobs or ()),)
    ]
