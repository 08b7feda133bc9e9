"""Instructions with placeholders, rendered as lm-eval's SCORE tasks render theirs."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import add
from string import Formatter, ascii_uppercase

from ..datasets.items import Item

PROMPT_FIELDS = ("question", "options", "letters", "category")
OPTION_FIELDS = ("option", "letter", "lower_case_letter", "numeral", "roman_numeral")

_ROMAN_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_LABELS = [
    {
        "letter": letter,
        "lower_case_letter": letter.lower(),
        "numeral": str(number),
        "roman_numeral": "X" * (number // 10) + _ROMAN_UNITS[number % 10],
    }
    for number, letter in enumerate(ascii_uppercase, start=1)
]
_LINE_STARTS = [f"{letter}. " for letter in ascii_uppercase]


@dataclass(frozen=True)
class Template:
    prompt: str
    options_format: str | None = None  # repeated with nothing between; by default, lines like `A. Paris`
    english: bool = True  # if not, no word is added to it

    def render(self, item: Item, options: tuple[str, ...]) -> str:
        """The user's turn, showing `options` in the order given. Braces in an item are only text."""
        return self.prompt.format(
            question=item.question,
            options=_listed(options, self.options_format),
            letters=_letters(len(options), self.english),
            category=item.category or "",
        )

    @property
    def heading(self) -> str:
        """What opens the prompt, if that is a label such as `Frage:`."""
        match = re.match(r"([^\s{}]{1,20} ?[:\uff1a])\s*\{question\}", self.prompt)
        return match[1] if match else ""

    @property
    def shows_options(self) -> bool:
        return "options" in placeholders(self.prompt)


@dataclass(frozen=True)
class Templates:
    """The instructions for one dataset."""

    variants: tuple[Template, ...]  # the prompt arm's
    order: Template
    seed: Template
    abstention: str | None = None  # for the arms with a wording of their own; see short_answers.py


@lru_cache(maxsize=64)  # an item's conditions follow one another, and most show the same list
def _listed(options: tuple[str, ...], options_format: str | None) -> str:
    if options_format is None:
        return "\n".join(map(add, _LINE_STARTS, options))
    line = options_format.format
    return "".join([line(option=option, **_LABELS[slot]) for slot, option in enumerate(options)])


@lru_cache
def _letters(count: int, english: bool) -> str:
    return (either if english else ", ".join)(ascii_uppercase[:count])


def placeholders(text: str) -> list[str]:
    """What stands in each pair of braces, in full. Raises ValueError if braces do not pair up."""
    return [
        name + (f"!{conversion}" if conversion else "") + (f":{spec}" if spec else "")
        for _, name, spec, conversion in Formatter().parse(text)
        if name is not None
    ]


def labels_of(style: str, count: int) -> tuple[str, ...]:
    """The first `count` labels in a style such as `roman_numeral`."""
    return tuple(labels[style] for labels in _LABELS[:count])


def either(labels: Sequence[str]) -> str:
    return f"{', '.join(labels[:-1])} or {labels[-1]}" if len(labels) > 1 else "".join(labels)
