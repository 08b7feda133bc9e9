"""Questions that a tool answered by ranking the options' likelihoods."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from ....common.labels import strip_labels
from ..base import Row
from .prompts import listed_options
from .records import UngradableError
from .values import letter_at, letter_in

OWN_SCORING = "the likeliest option does not give the logged verdicts, so the task scores in its own way"
_AGREEMENT = 0.99  # rounding may break a tie the other way


def likeliest(row: Row) -> str:
    """The first of the best, as numpy's argmax has it."""
    scores = list(row.option_logprobs or ())
    if row.option_lengths:
        pairs = zip(scores, row.option_lengths, strict=True)
        scores = [score / length if length else -math.inf for score, length in pairs]
    return letter_at(scores.index(max(scores)))


def logprobs_in(values: Iterable[float | str]) -> list[float]:
    logprobs = [float(value) for value in values]
    if any(map(math.isnan, logprobs)):
        raise ValueError("each option needs a log-likelihood")
    return logprobs


def ranked_options(choices: Sequence[str], *sources: Sequence[str] | str | None) -> list[str]:
    """Where the model ranked bare letters, their texts are in one of `sources`: a list, or a prompt."""
    if any(letter_in(choice) != letter_at(place) for place, choice in enumerate(choices)):
        return strip_labels(choices)
    for source in sources:
        if isinstance(source, str):
            source = [text for text in dict.fromkeys(listed_options(source).values()) if text]
        if source and len(source) == len(choices):
            return list(source)
    return list(choices)


def reproducing(rankings: Iterable[list[Row]]) -> list[Row]:
    """Of several ways to rank the same questions, the one that gives back the logged verdicts."""
    best = max(rankings, key=_agreement)
    if _agreement(best) < _AGREEMENT:
        raise UngradableError(OWN_SCORING)
    for row in best:
        row.logged_answer = row.logged_answer or likeliest(row)
    return best


def _agreement(rows: list[Row]) -> float:
    judged = [row for row in rows if row.logged_correct is not None]
    agreed = sum(row.logged_correct == (likeliest(row) == row.gold) for row in judged)
    return agreed / len(judged) if judged else 1.0
