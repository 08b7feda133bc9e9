"""A model's text as HTML: escaped, with a span marked and its formulas drawn."""

from __future__ import annotations

import functools
import html
import itertools
import re
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from ...common.text import printable

Span = tuple[int, int]

# Single dollars count only where they hug their text and no digit follows, so that "$5 and $6" stays money.
_FORMULA = re.compile(
    r"\$\$(?P<block>.{1,600}?)\$\$|\\\[(?P<bracketed>.{1,600}?)\\\]|\\\((?P<inline>.{1,600}?)\\\)"
    r"|(?<![\\\w])\$(?P<dollars>[^\s$](?:[^$\n]{0,300}[^\s$\\])?)\$(?!\d)"
    r"|(?P<box>\\boxed\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,99}\}){0,99}\}){1,300}\})",
    re.DOTALL,
)
# A macro can expand without end, and the others would hide text from whoever is checking it.
_LEFT_AS_TEXT = re.compile(r"%|\\(?:\w*def|let|\w*new\w+|Declare\w+|\w*phantom|href)\b")
_TAG = re.compile(r"math|m(?:row|i|n|o|text|frac|sqrt|root|sub|sup|subsup|under|over|underover|table|tr|td|style|enclose|space|padded)")  # fmt: skip  # noqa: E501
_ATTRIBUTES = frozenset({"display", "mathvariant", "stretchy", "fence", "form", "linethickness", "accent"})
_MOST_FORMULAS = 200  # in one text; drawing one takes about a millisecond


def marked_up(text: str, mark: Span | None = None, *, raw: bool = False) -> Markup:
    """A formula that the mark touches is marked whole."""
    start, end = mark or (0, 0)

    def plain(first: int, last: int) -> Markup:
        cuts = [first, min(max(start, first), last), min(max(end, first), last), last]
        before, inside, after = (
            printable(text[a:b].replace("\r\n", "\n")) for a, b in itertools.pairwise(cuts)
        )
        return Markup("{}<mark>{}</mark>{}" if inside else "{}{}{}").format(before, inside, after)

    parts, done = [], 0
    for _, match in zip(range(0 if raw else _MOST_FORMULAS), _FORMULA.finditer(text), strict=False):
        if drawn := _drawn(match[match.lastgroup or 0], match.lastgroup in ("block", "bracketed")):
            is_marked = start < match.end() and match.start() < end
            parts += [
                plain(done, match.start()),
                Markup("<mark>{}</mark>").format(drawn) if is_marked else drawn,
            ]
            done = match.end()
    return Markup().join([*parts, plain(done, len(text))])


@functools.lru_cache(maxsize=20_000)
def _drawn(latex: str, is_block: bool) -> Markup | None:
    if _LEFT_AS_TEXT.search(latex.replace(r"\%", "")):
        return None
    try:
        return _written(convert_to_element(latex, display="block" if is_block else "inline"))
    except Exception:  # the library's errors share no base, and a broken formula is shown as it was written
        return None


def _written(element: Element) -> Markup:
    """The library's own writer leaves text unescaped."""
    tag = element.tag if _TAG.fullmatch(element.tag) else "mrow"
    kept = {name: value for name, value in element.attrib.items() if name in _ATTRIBUTES}
    if element.tag == "menclose":  # \boxed, which browsers do not draw
        kept["class"] = "boxed" if element.get("notation") == "box" else "struck"
    attributes = Markup().join(Markup(' {}="{}"').format(*pair) for pair in kept.items())
    inner = Markup().join([printable(html.unescape(element.text or "")), *map(_written, element)])
    return Markup("<{0}{1}>{2}</{0}>").format(tag, attributes, inner)
