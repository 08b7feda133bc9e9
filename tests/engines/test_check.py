"""The checks against simulated engines: each fault must be caught, and no sound engine accused."""

import functools
import math
import random
from dataclasses import replace

import pytest

from steady_eval.engines.base import Completion, Engine, EngineInfo, Likelihoods
from steady_eval.engines.check import check_engine, check_seeds

LETTERS = "abcdefgh"


@functools.lru_cache(maxsize=2**16)
def lots(luck, prompt, text):
    source = random.Random(f"{luck}{prompt}{text}")
    return *(source.random() for _ in LETTERS), source.randrange(len(LETTERS))


class Simulated(Engine):
    """A model that writes a letter a token. It favours one by `margin`; `noise` imitates GPU rounding."""

    name = "simulated"
    capabilities = frozenset({"token_logprobs", "loglikelihood"})

    def __init__(self, margin=1.0, noise=0.0, certain_tokens=0, luck=0):
        self.margin, self.noise, self.certain_tokens, self.luck = margin, noise, certain_tokens, luck
        self.random = random.Random(luck)
        self.asked = 0

    def logits(self, prompt, text):
        *logits, favourite = lots(self.luck, prompt, text)
        logits[favourite] += 99 if len(text) < self.certain_tokens else self.margin
        return logits

    def logprob(self, logits, token, temperature):
        return logits[token] - math.log(sum(map(math.exp, logits)))

    def stream(self, request, place):
        return random.Random(request.seed)

    def temperature(self, request):
        return request.temperature

    def complete(self, request, place):
        self.asked += 1
        stream, temperature, text, logprobs = self.stream(request, place), self.temperature(request), "", []
        for _ in range(request.max_tokens):
            logits = [value + self.random.gauss(0, self.noise) for value in self.logits(request.prompt, text)]
            token = logits.index(max(logits))
            if temperature:
                weights = [math.exp((value - max(logits)) / temperature) for value in logits]
                (token,) = stream.choices(range(len(LETTERS)), weights)
            logprobs.append(self.logprob(logits, token, temperature))
            text += LETTERS[token]
        size, ids = len(str(request.prompt)), tuple(text.encode())
        return Completion(request.id, text, "length", size, len(ids), token_ids=ids, token_logprobs=logprobs)

    def generate(self, requests):
        return reversed([self.complete(request, place) for place, request in enumerate(requests)])

    def loglikelihood(self, requests):
        for request in requests:
            (text,) = request.continuations
            steps = [
                (self.logits(request.prompt, text[:n]), LETTERS.index(text[n])) for n in range(len(text))
            ]
            total = sum(Simulated.logprob(self, *step, 0) for step in steps)
            yield Likelihoods(request.id, (total,), token_counts=(len(text),))

    def describe(self):
        return EngineInfo({}, {})

    def close(self):
        pass


class SharedGenerator(Simulated):
    def stream(self, request, place):
        return self.random


class StreamByPlace(Simulated):
    def stream(self, request, place):
        return random.Random(place)


class FixedSeed(Simulated):
    def stream(self, request, place):
        return random.Random(42)


class AlwaysGreedy(Simulated):
    def temperature(self, request):
        return 0


class NeverGreedy(Simulated):
    def temperature(self, request):
        return request.temperature or 1.0


class OneTemperature(Simulated):
    def temperature(self, request):
        return request.temperature and 1.0


class NumbersByFinishingOrder(Simulated):
    def generate(self, requests):
        return [replace(result, id=place) for place, result in enumerate(super().generate(requests))]


class LosesOne(Simulated):
    def generate(self, requests):
        results = list(super().generate(requests))
        return results[:3] + results[4:]


class HidesLengthStops(Simulated):
    def complete(self, request, place):
        return replace(super().complete(request, place), finish_reason="stop")


class ExtraLogprob(Simulated):
    def complete(self, request, place):
        result = super().complete(request, place)
        return replace(result, token_logprobs=[*result.token_logprobs, -1.0])


class LogprobsAfterTemperature(Simulated):
    def logprob(self, logits, token, temperature):
        return super().logprob([(value - max(logits)) / (temperature or 1) for value in logits], token, 0)


class LogprobOfAnotherToken(Simulated):
    def logprob(self, logits, token, temperature):
        return super().logprob(logits, token - 1, temperature)


class Broken(Simulated):
    def complete(self, request, place):
        return Completion(request.id, None, "error", error="out of memory")


def fatal(checks):
    return {check.name for check in checks if check.fatal}


SOUND = [
    {},
    {"noise": 0.05},
    {"margin": 9.0},
    {"margin": 9.0, "noise": 0.05},
    {"certain_tokens": 30, "noise": 0.05},
]


@pytest.mark.parametrize("model", SOUND, ids=str)
def test_no_false_alarm_on_confident_or_noisy_models(model):
    assert [fatal(check_engine(Simulated(**model, luck=luck))) for luck in range(4)] == [set()] * 4


@pytest.mark.parametrize("fault", [SharedGenerator, StreamByPlace, FixedSeed, AlwaysGreedy])
@pytest.mark.parametrize("model", [{}, {"margin": 0.0, "noise": 0.05}, {"margin": 9.0}], ids=str)
def test_seeds_that_do_nothing_are_fatal(fault, model):
    assert all(fatal(check_seeds(fault(**model, luck=luck))) for luck in range(3))


def test_a_failed_request_or_two_do_not_fail_the_seed_check():
    class Flaky(Simulated):
        def complete(self, request, place):
            return (Broken if place == 2 else Simulated).complete(self, request, place)

    assert [check.passed for check in check_seeds(Flaky())] == [True, True]


def test_the_seed_check_is_short():
    engine = Simulated()
    assert [check.passed for check in check_seeds(engine)] == [True, True]
    assert engine.asked == 16


@pytest.mark.parametrize(
    ("fault", "name"),
    [
        (SharedGenerator, "equal_seeds_agree"),
        (AlwaysGreedy, "different_seeds_differ"),
        (AlwaysGreedy, "temperature_has_effect"),
        (OneTemperature, "temperature_has_effect"),
        (NeverGreedy, "greedy_repeats"),
        (NumbersByFinishingOrder, "results_match_requests"),
        (LosesOne, "results_match_requests"),
        (HidesLengthStops, "length_stops_reported"),
        (ExtraLogprob, "logprobs_line_up"),
        (LogprobsAfterTemperature, "logprobs_line_up"),
        (LogprobOfAnotherToken, "logprobs_line_up"),
    ],
)
def test_each_fault_fails_its_check(fault, name):
    assert name in fatal(check_engine(fault()))


@pytest.mark.parametrize("check", [check_seeds, check_engine])
def test_an_engine_that_answers_nothing_fails_with_its_reason(check):
    (only,) = check(Broken())
    assert only.fatal and "out of memory" in only.detail
