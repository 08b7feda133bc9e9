"""Words that could stand in for a word: its neighbours in the sentence encoder's embedding space."""

from __future__ import annotations

import re

from .helpers import Encoder
from .lexicon import FUNCTION_WORDS, IRREGULAR_PARTICIPLES, IRREGULAR_PASTS, IRREGULAR_PLURALS
from .spans import is_fixed

MIN_WORD_SIMILARITY = 0.65
MOST_NEIGHBOURS = 8
_SHORTLIST = 50
# With no tagger at hand, a word's ending stands for its part of speech.
_FORMS = {
    "past": r"..[^e]ed$",
    "participle": r"...ing$",
    "adverb": r"...ly$",
    "superlative": r"...est$",
    "plural": r"[^sui]s$",
    "adjective": r"...(al|ful|ous|ive|ic|able|ible|ish|ary)$",
    "agent or comparative": r"...[eo]r$",
}
_OPPOSING_PREFIX = re.compile(r"^(un|in|im|ir|il|dis|de|non|anti|ex|en|over|under|hyper|hypo|pre|post)")


class Neighbours:
    """Only whole words of the encoder's vocabulary take part, so rare and technical terms never change."""

    def __init__(self, encoder: Encoder) -> None:
        import torch

        self._encoder = encoder
        tokenizer = encoder.tokenizer
        spelled = sorted({token.lstrip("▁Ġ") for token in tokenizer.get_vocab()})
        words = [word for word in spelled if _is_content_word(word)]
        encoded = tokenizer([f" {word}" for word in words], add_special_tokens=False) if words else {}
        whole = {
            word: ids[0]
            for word, ids in zip(words, encoded.get("input_ids", ()), strict=True)
            if len(ids) == 1
        }
        table = encoder.model.get_input_embeddings().weight[list(whole.values())]
        self._table = torch.nn.functional.normalize(table - table.mean(dim=0)).cpu()
        self._words = list(whole)
        self._places = {word: place for place, word in enumerate(whole)}
        self._found: dict[str, list[str]] = {}

    def __call__(self, word: str) -> list[str]:
        """Nearest first."""
        if word not in self._found:
            self._found[word] = self._search(word) if word in self._places else []
        return self._found[word]

    def _search(self, word: str) -> list[str]:
        """The token table gives a shortlist at once; running the encoder on each word ranks it better."""
        nearest = (self._table @ self._table[self._places[word]]).topk(min(_SHORTLIST, len(self._words)))
        shortlist = [self._words[place] for place in nearest.indices.tolist()]
        shortlist = [other for other in shortlist if could_replace(word, other)]
        values = self._encoder.similarities([(word, other) for other in shortlist])
        ranked = sorted(zip(values, shortlist, strict=True), reverse=True)
        return [other for value, other in ranked[:MOST_NEIGHBOURS] if value >= MIN_WORD_SIMILARITY]


def _is_content_word(word: str) -> bool:
    """One without a vowel is an abbreviation that the vocabulary has put in lower case."""
    return (
        bool(re.fullmatch("(?=.*[aeiouy])[a-z]{3,}", word))
        and word not in FUNCTION_WORDS
        and not is_fixed(word)
    )


def could_replace(word: str, other: str) -> bool:
    """It has the same form, and is neither an inflection of the word nor its opposite by a prefix."""
    stem = min(4, len(word) - 1, len(other) - 1)
    same_stem = word[:stem] == other[:stem] or word in other or other in word
    opposed = _OPPOSING_PREFIX.sub("", word) == _OPPOSING_PREFIX.sub("", other)
    return not same_stem and not opposed and _form(word) == _form(other)


def _form(word: str) -> str | None:
    for form, words in (
        ("past", IRREGULAR_PASTS),
        ("perfect", IRREGULAR_PARTICIPLES),
        ("plural", IRREGULAR_PLURALS),
    ):
        if word in words:
            return form
    return next((form for form, ending in _FORMS.items() if re.search(ending, word)), None)
