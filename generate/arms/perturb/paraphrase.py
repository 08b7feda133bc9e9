"""Paraphrase by back-translation, English to German to English, checked sentence by sentence."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ...datasets.items import Item
from .helpers import Encoder, Judge, Translator
from .spans import Span, answers_of, edited, fixed_spans, free_words, sentences

_FEWEST_WORDS = 3
_MOST_GROWTH = 1.5
# A label such as `Q:`, `(a)` or `II.` is kept from the translators, which drop or reword it.
_LABEL = re.compile(r"(?:[A-Z][a-z]*(?: \d+)?:|\(?(?:[A-Za-z]|[IVX]+|\d+)[.)]|[-*•])\s+")


@dataclass
class Paraphraser:
    forth: Translator
    back: Translator
    encoder: Encoder
    judge: Judge
    min_similarity: float
    _known: dict[str, str | None] = field(default_factory=dict)  # items share passages

    def paraphrase(self, items: Sequence[Item]) -> list[str]:
        parts = [_translatable(item) for item in items]
        texts = (span.of(item.question) for item, spans in zip(items, parts, strict=True) for span in spans)
        self._learn([text for text in dict.fromkeys(texts) if text not in self._known])
        return [self._rewritten(item, spans) for item, spans in zip(items, parts, strict=True)]

    def _learn(self, texts: Sequence[str]) -> None:
        german = self.forth.translate(texts, "English", "German")
        english = self.back.translate(list(german.values()), "German", "English")
        pairs = [(old, _restyled(english[via], old)) for old, via in german.items() if english.get(via)]
        pairs = [(old, new) for old, new in pairs if _words(old) != _words(new) and is_faithful(old, new)]
        similarities = self.encoder.similarities(pairs)
        pairs = [
            pair for pair, value in zip(pairs, similarities, strict=True) if value >= self.min_similarity
        ]
        self._known |= dict.fromkeys(texts)
        self._known.update(
            pair for pair, same in zip(pairs, self.judge.equivalent(pairs), strict=True) if same
        )

    def _rewritten(self, item: Item, spans: Sequence[Span]) -> str:
        text, answers = item.question, answers_of(item)
        edits = {span: self._known[span.of(text)] for span in spans}
        return edited(
            text,
            {span: new for span, new in edits.items() if new and is_faithful(span.of(text), new, answers)},
        )


def _translatable(item: Item) -> list[Span]:
    text, answers = item.question, answers_of(item)
    words = free_words(text, answers)
    found = []
    for start, end in sentences(text, answers):
        label = _LABEL.match(text, start, end)
        span = Span(label.end() if label else start, end)
        if sum(span.start <= word.start < span.end for word in words) >= _FEWEST_WORDS:
            found.append(span)
    return found


def is_faithful(old: str, new: str, answers: tuple[str, ...] = ()) -> bool:
    """The fixed spans recur in the same order, names recur, and the length is about the same."""
    names = {word.of(old) for word in free_words(old)[1:] if word.of(old).istitle()} - {"I", "A"}
    return (
        _fixed(old, answers) == _fixed(new, answers)
        and all(name in new for name in names)
        and 1 / _MOST_GROWTH <= len(new) / len(old) <= _MOST_GROWTH
        and all(old.count(mark) == new.count(mark) for mark in "?()[]\n")
    )


def _fixed(text: str, answers: tuple[str, ...]) -> list[str]:
    """A plain word may gain or lose its capital, by moving to or from the start of the sentence."""
    found = (span.of(text) for span in fixed_spans(text, answers))
    return [each.lower() if len(each) > 2 and each.isalpha() and each.istitle() else each for each in found]


def _restyled(new: str, old: str) -> str:
    """A stem that its options complete, as in `Plants need`, must not gain a full stop."""
    return new.rstrip(".?!: ") + old[len(old.rstrip(".?!:")) :]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
