"""Typos: two neighbouring letters change places inside 5% of a question's words."""

from __future__ import annotations

from ....archive.encoding import digest, draw
from ...datasets.items import Item
from .spans import answers_of, edited, free_words, is_fixed

WORDS_PER_TYPO = 20


def with_typos(item: Item) -> str:
    """The count is rounded to the nearest whole word, and is at least one."""
    text = item.question
    seed = digest((item.item, text))
    words = free_words(text, answers_of(item))
    count = max(1, (len(words) + WORDS_PER_TYPO // 2) // WORDS_PER_TYPO)
    slips = {word: found for word in words if (found := _slips(word.of(text)))}
    chosen = sorted(slips, key=lambda word: draw("typo word", seed, word.start))[:count]
    return edited(
        text, {word: slips[word][draw("typo", seed, word.start) % len(slips[word])] for word in chosen}
    )


def _slips(word: str) -> list[str]:
    """Each misspelling that keeps the first and last letters, and does not spell a number or a negation."""
    swapped = (
        word[:place] + word[place + 1] + word[place] + word[place + 2 :]
        for place in range(1, len(word) - 2)
        if word[place].islower() and word[place + 1].islower()
    )
    return [slip for slip in swapped if slip != word and not is_fixed(slip)]
