"""TextFooler (Jin et al., arXiv 1907.11932) against a language model's likelihood of the gold answer.

Words are ranked by how much deleting each lowers the gold answer's score. In that order, each gives way
to the neighbour that lowers it most. It departs from the paper in where neighbours come from, and in how
they are checked: see substitutes.py.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from string import ascii_uppercase
from typing import Literal, NamedTuple

from ....engines.base import Engine, LikelihoodRequest, Likelihoods
from ...datasets.items import Item
from .spans import Span, edited
from .substitutes import Substitutes

# An open answer has no rival to lose to, so success is its probability falling by this factor.
OPEN_ANSWER_FALL = 10

Outcome = Literal["fooled", "resisted", "already_wrong", "prompt_too_long"]


class Attacked(NamedTuple):
    question: str
    outcome: Outcome
    queries: int


class Score(NamedTuple):
    value: float  # the gold answer's log-probability; for mcq, among the options
    wrong: bool  # another option is likelier


# Yields questions to put to the model, and is sent their scores: None where the prompt was too long.
_Search = Generator[list[str], list[Score | None], Attacked]


@dataclass(frozen=True)
class Attack:
    substitutes: Substitutes
    budget: int  # queries for each item

    def run(
        self, items: Sequence[Item], engine: Engine, probe: Callable[[Item], LikelihoodRequest]
    ) -> Iterator[tuple[Item, Attacked | str]]:
        """Each item as its search ends, or with the reason why it failed.

        The searches advance together, so that their queries fill batches. `probe` asks for each
        option's likelihood, or for the gold answer's alone.
        """
        searches = {item: self._search(item) for item in items}
        waiting = {item: next(search) for item, search in searches.items()}
        while waiting:
            asked = [replace(item, question=text) for item, texts in waiting.items() for text in texts]
            results = iter(_ask(engine, [probe(item) for item in asked]))
            for item in list(waiting):
                own = list(islice(results, len(waiting.pop(item))))
                if failed := [result for result in own if result.finish_reason == "error"]:
                    yield item, f"A query of the attack failed: {failed[0].error}"
                    continue
                try:
                    waiting[item] = searches[item].send([_score(item, result.logprobs) for result in own])
                except StopIteration as end:
                    yield item, end.value

    def _search(self, item: Item) -> _Search:
        text = item.question
        (start,) = yield [text]
        if start is None or start.wrong:
            return Attacked(text, "already_wrong" if start else "prompt_too_long", 1)
        # Ranking may take half of the budget.
        targets = dict(islice(self.substitutes.targets(item), (self.budget - 1) // 2))
        words = list(targets)
        scores = yield [_without(text, word) for word in words]
        effects = {
            word: start.value - score.value for word, score in zip(words, scores, strict=True) if score
        }
        edits: dict[Span, str] = {}
        queries, lowest = 1 + len(words), start.value
        for word in sorted(effects, key=lambda word: -effects[word]):
            if queries >= self.budget:
                break
            candidates = self.substitutes.faithful(item, edits, word, targets[word])[: self.budget - queries]
            if not candidates:
                continue
            scores = yield [edited(text, edits | {word: other}) for other in candidates]
            queries += len(candidates)
            tried = [(other, score) for other, score in zip(candidates, scores, strict=True) if score]
            if winners := [other for other, score in tried if _fooled(item, start, score)]:
                return Attacked(edited(text, edits | {word: winners[0]}), "fooled", queries)
            for other, score in tried:
                if score.value < lowest:
                    edits[word], lowest = other, score.value
        return Attacked(edited(text, edits), "resisted", queries)


def _without(text: str, word: Span) -> str:
    return text[: word.start].removesuffix(" ") + text[word.end :]


def _fooled(item: Item, start: Score, score: Score) -> bool:
    return score.wrong if item.options else score.value <= start.value - math.log(OPEN_ANSWER_FALL)


def _ask(engine: Engine, requests: Sequence[LikelihoodRequest]) -> list[Likelihoods]:
    numbered = [replace(request, id=place) for place, request in enumerate(requests)]
    results = {result.id: result for result in engine.loglikelihood(numbered)}
    lost = Likelihoods(0, None, "error", error="The engine returned no result.")
    return [results.get(request.id, lost) for request in numbered]


def _score(item: Item, logprobs: Sequence[float] | None) -> Score | None:
    if logprobs is None:
        return None
    if not item.options:
        return Score(logprobs[0], wrong=False)
    gold = item.options[ascii_uppercase.index(item.gold)]  # options with the same text are one option
    right = max(value for option, value in zip(item.options, logprobs, strict=True) if option == gold)
    top = max(logprobs)
    return Score(right - top - math.log(sum(math.exp(value - top) for value in logprobs)), right < top)
