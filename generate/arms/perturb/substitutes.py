"""Which of a word's neighbours may replace it in a question.

TextFooler's counter-fitted vectors keep opposites apart, and its tagger keeps the part of speech. A
sentence encoder does neither, so an entailment model and a masked language model do those jobs here.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ...datasets.items import Item
from .helpers import Encoder, Filler, Judge
from .spans import Span, answers_of, edited, free_words, sentences

_MOST_SURPRISE = math.log(100)  # a substitute may be this much less likely in its place than the word was
_CONTEXT_WORDS = 15  # on either side of a word, when a sentence is longer than that


@dataclass(frozen=True)
class Substitutes:
    neighbours: Callable[[str], list[str]]
    filler: Filler
    encoder: Encoder
    judge: Judge
    min_similarity: float

    def targets(self, item: Item) -> Iterator[tuple[Span, list[str]]]:
        """Each word with the neighbours that suit its place. Last first, as a question follows its passage.

        A word that an option uses is neither taken out nor put in, so the two match as they did.
        """
        text = item.question
        reserved = _words(" ".join(answers_of(item)))
        for word in reversed(free_words(text, answers_of(item))):
            if word.of(text) not in reserved and (others := self.neighbours(word.of(text))):
                start, end = _context(item, word)
                taken = reserved | _words(text[start:end])
                before, after = text[start : word.start], text[word.end : end]
                others = [other for other in others if other not in taken and _agrees(before, other)]
                own, *fits = self.filler.fits(before, after, [word.of(text), *others]) if others else [0.0]
                if fluent := [
                    other for other, fit in zip(others, fits, strict=True) if own - fit <= _MOST_SURPRISE
                ]:
                    yield word, fluent

    def faithful(self, item: Item, edits: Mapping[Span, str], word: Span, others: Sequence[str]) -> list[str]:
        """Those that, with the edits so far, keep the sentence's meaning. Most similar first."""
        text = item.question
        start, end = _context(item, word)
        near = {span: new for span, new in edits.items() if start <= span.start < end}
        pairs = {
            other: (text[start:end], edited(text[:end], near | {word: other})[start:]) for other in others
        }
        ranked = sorted(
            zip(self.encoder.similarities(list(pairs.values())), pairs, strict=True), reverse=True
        )
        similar = [other for value, other in ranked if value >= self.min_similarity]
        verdicts = self.judge.equivalent([pairs[other] for other in similar])
        return [other for other, same in zip(similar, verdicts, strict=True) if same]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def _agrees(before: str, word: str) -> bool:
    """With the indefinite article, if one comes before it."""
    article = re.search(r"\b(an?) \Z", before, re.IGNORECASE)
    return not article or (len(article[1]) == 2) == (word[0] in "aeiou")


def _context(item: Item, word: Span) -> Span:
    """The word's sentence, so that a long passage cannot hide a change of meaning."""
    text = item.question
    start, end = next(span for span in sentences(text, answers_of(item)) if word.start < span.end)
    tokens = [Span(*token.span()) for token in re.compile(r"\S+").finditer(text, start, end)]
    place = next(place for place, token in enumerate(tokens) if word.start < token.end)
    near = tokens[max(place - _CONTEXT_WORDS, 0) : place + _CONTEXT_WORDS + 1]
    return Span(near[0].start, near[-1].end)
