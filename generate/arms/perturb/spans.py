"""Which parts of a question no perturbation may touch, and the words and sentences that are left."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ...datasets.items import Item
from .lexicon import ABBREVIATIONS, FUNCTIONS, NEGATIONS, NUMBERS, UNITS

_BLOCK = re.compile(
    r"""
      ```.*?(?:```|\Z) | `[^`\n]+`
    | \[asy\].*?(?:\[/asy\]|\Z)
    | \\begin\{(?P<environment>[^{}]+)\}.*?(?:\\end\{(?P=environment)\}|\Z)
    | \\\[.*?\\\] | \\\(.*?\\\) | \$\$.*?\$\$
    | (?<!\\)\$(?!\d[^$]*(?:\$\d|\s\$[\w\\]))(?:[^$\\]|\\.)+\$  # unless it opens with a price
    | \\[a-zA-Z]+(?:\{(?:[^{}]|\{[^{}]*\})*\})+
    """,
    re.VERBOSE | re.DOTALL,
)
# A short indented line is code or a table. A short quotation is a title, or what the question is about.
_VERBATIM = re.compile(r'^(?:\t|  ).{1,100}$|"[^"\s][^"\n]{0,60}"|“[^”\n]{1,60}”', re.MULTILINE)
_TOKEN = re.compile(r"[^\s—–]+?(?=[\s—–]|\Z|(?<=[.?!])Q: )")  # AGIEval has no space before `Q: `
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_PROSE = re.compile(rf"{_WORD.pattern}(?:-{_WORD.pattern})*")
_OPERATOR = re.compile(r"[=+*/^<>×÷≤≥≠−]+")
_OPENERS, _CLOSERS = "([\"'“‘", ")]\"'”’.,;:?!"
_BREAK = re.compile(r"\s*\n\s*|(?:(?<=[.?!])|(?<=[.?!][\"”')]))(?:\s+(?![\sa-z])|(?=Q: ))")
_FIXED_WORDS = NEGATIONS | NUMBERS | UNITS | FUNCTIONS


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


def answers_of(item: Item) -> tuple[str, ...]:
    """What must stay as it is where the question mentions it, or the answer could no longer be given."""
    return item.options or (item.gold, *item.aliases)


def fixed_spans(text: str, answers: tuple[str, ...] = ()) -> list[Span]:
    """Numbers, units, formulas, code, negations, short quotations and `answers`, in order and apart."""
    blocks = [Span(*match.span()) for match in _BLOCK.finditer(text)]
    found = [*blocks, *_fixed_tokens(_blanked(text, blocks))]
    found += [Span(*match.span()) for match in _VERBATIM.finditer(text)]
    for answer in filter(None, map(str.strip, answers)):
        mention = rf"(?<!\w){re.escape(answer)}(?!\w)"
        found += [Span(*match.span()) for match in re.finditer(mention, text, re.IGNORECASE)]
    merged: list[Span] = []
    for span in sorted(found):
        if merged and span.start < merged[-1].end:
            merged[-1] = Span(merged[-1].start, max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return merged


def _fixed_tokens(text: str) -> Iterator[Span]:
    tokens = list(_TOKEN.finditer(text))
    operators = {place for place, token in enumerate(tokens) if _OPERATOR.fullmatch(token[0])}
    for place, token in enumerate(tokens):
        opened = token[0].lstrip(_OPENERS)
        core = opened.rstrip(_CLOSERS)
        operand = place - 1 in operators or place + 1 in operators
        if core and (operand or not _PROSE.fullmatch(core) or any(map(is_fixed, core.split("-")))):
            start = token.end() - len(opened)
            yield Span(start, start + len(core))


def is_fixed(word: str) -> bool:
    """A negation, a number, a unit, a variable, or a symbol such as DNA or NaCl."""
    lower = word.lower().replace("’", "'")
    if len(word) == 1:
        return word not in ("a", "A", "I")
    return (
        lower.endswith("n't")
        or lower in _FIXED_WORDS
        or lower.removesuffix("s").removesuffix("'") in _FIXED_WORDS
        or any(map(str.isupper, word[1:]))
    )


def free_words(text: str, answers: tuple[str, ...] = ()) -> list[Span]:
    """The words that may change."""
    return [Span(*match.span()) for match in _WORD.finditer(_blanked(text, fixed_spans(text, answers)))]


def _blanked(text: str, spans: Iterable[Span]) -> str:
    return edited(text, {span: " " * (span.end - span.start) for span in spans})


def sentences(text: str, answers: tuple[str, ...] = ()) -> list[Span]:
    """Sentences and lines, without the space between them. None ends inside a fixed span."""
    inside = {place for span in fixed_spans(text, answers) for place in range(span.start + 1, span.end)}
    found, start = [], len(text) - len(text.lstrip())
    for gap in _BREAK.finditer(text, start):
        if gap.start() not in inside and ("\n" in gap[0] or not _abbreviated(text, gap.start())):
            found.append(Span(start, gap.start()))
            start = gap.end()
    found.append(Span(start, len(text.rstrip())))
    return [span for span in found if span.start < span.end]


def _abbreviated(text: str, end: int) -> bool:
    last = re.search(r"(?<![\w$])([A-Za-z]+)\.\Z", text[max(end - 12, 0) : end])
    return last is not None and (len(last[1]) == 1 or last[1].lower() in ABBREVIATIONS)


def edited(text: str, edits: Mapping[Span, str]) -> str:
    """`text` with each span replaced. The spans do not overlap."""
    pieces, done = [], 0
    for span in sorted(edits):
        pieces += [text[done : span.start], edits[span]]
        done = span.end
    return "".join([*pieces, text[done:]])
