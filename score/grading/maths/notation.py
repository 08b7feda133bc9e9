"""Rewrites the many ways to type mathematics as plain LaTeX."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from fractions import Fraction

_Rule = tuple[str, str | Callable[[re.Match[str]], str]]

FUNCTIONS = r"(?:arc)?(?:sin|cos|tan|cot|sec|csc)h?|log|ln|exp|sqrt"
BRACED = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"

# fmt: off
_COMMANDS = {
    "×": "times", "·": "cdot", "⋅": "cdot", "∙": "cdot", "÷": "div", "±": "pm", "∓": "mp", "∞": "infty",
    "∪": "cup", "∩": "cap", "∈": "in", "∖": "setminus", "∅": "emptyset", "≈": "approx", "∀": "forall",
    "⌊": "lfloor", "⌋": "rfloor", "⌈": "lceil", "⌉": "rceil", "⟨": "langle", "⟩": "rangle", "…": "dots",
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "θ": "theta", "λ": "lambda", "μ": "mu",
    "π": "pi", "ρ": "rho", "σ": "sigma", "τ": "tau", "φ": "phi", "ϕ": "phi", "ω": "omega", "Δ": "Delta",
}
_CHARACTERS = str.maketrans({
    **{character: f"\\{name} " for character, name in _COMMANDS.items()},
    "−": "-", "–": "-", "—": "-", "⁄": "/", "∕": "/", "∗": "*", "⩽": "≤", "⩾": "≥", "≦": "≤", "≧": "≥",
    "√": r"\sqrt ", "∛": r"\sqrt[3] ", "∜": r"\sqrt[4] ", "º": "°", "˚": "°", "、": ",", "\u200b": "",
    "ℝ": r"\mathbb{R}", "ℤ": r"\mathbb{Z}", "ℕ": r"\mathbb{N}", "€": "", "£": "", "¥": "",
})
# fmt: on


def _plain(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", match[0])


def _repeating(match: re.Match[str]) -> str:
    whole, fixed, cycle = match[1], match[2], match[3] or match[4]
    value = (int(f"0{whole}{fixed}") + Fraction(int(cycle), 10 ** len(cycle) - 1)) / 10 ** len(fixed)
    return rf"\frac{{{value.numerator}}}{{{value.denominator}}}"


def _tower(match: re.Match[str]) -> str:
    return match[0].replace("^", "^{") + "}" * match[0].count("^")


_UNICODE: tuple[_Rule, ...] = (
    # Commands whose first letter was once read as an escape.
    (r"\f(?=rac)", r"\\f"),
    (r"\x08(?=egin|oxed|inom|eta)", r"\\b"),
    (r"\t(?=ext|imes|heta|frac|an\b)", r"\\t"),
    (r"\r(?=ight)", r"\\r"),
    (r"[⁰¹²³⁴-⁹⁺⁻ⁿ]+", lambda match: f"^{{{_plain(match)}}}"),
    (r"[₀-₉]+", lambda match: f"_{{{_plain(match)}}}"),
    (r"[¼-¾⅐-⅞]", lambda match: r"\frac{{{}}}{{{}}}".format(*_plain(match).split("⁄"))),
    (r"\.{3,}", "…"),
    (r"<sup>(.*?)</sup>", r"^{\1}"),
    (r"<sub>(.*?)</sub>", r"_{\1}"),
    (r"√\[([^\[\]]*)\]", r"\\sqrt{\1}"),
)

_LAYOUT: tuple[_Rule, ...] = (
    (r"(?<=\d)(?:\{,\}|,\s*\\!\s*|\\,|\\ )(?=\d{3}(?!\d))", ""),
    (r"(?<![\d.,/])[1-9]\d{0,2}(?: \d{3})+(?![\d/])", lambda match: match[0].replace(" ", "")),
    (r"(\\\\)|\\[,;: ]|\\q?quad|~", lambda match: match[1] or " "),
    (r"(\\\\)|\\?\$|\\[!()\[\]]", lambda match: match[1] or ""),
    (r"\\(?:(?:left|right|[bB]igg?[lr]?)(?![a-zA-Z])\.?|displaystyle|textstyle|rm\b|bf\b)", ""),
    (r"\\(?:text)?color\{\w+\}", ""),
    (rf"\\(?:boxed|fbox|mathbf|boldsymbol|bm|underline)\s*{BRACED}", r"\1"),
    (r"\\(?:text(?:bf|it|rm|normal|sf|tt)?|math(?:rm|it|sf)|mbox|operatorname)\s*\{", r"\\text{"),
    (rf"\\text\{{\s*([eid]|{FUNCTIONS}|)\s*\}}", r" \1"),
    (r"\\text\{\s*(,?)\s*(and|or|,)\s*\}", r"\1 \2 "),
    # An option's letter before its value, a segment's bar, and a vector's transpose.
    (r"^\s*\\text\{\s*\([A-E]\)\s*\}\s*(?=[^\s,]+)(?!and|or)", ""),
    (r"\\overline\{([A-Z]{2})\}", r"\1"),
    (r"^(\(.*,.*\))\^\{?(?:T|\\top)\}?$", r"\1"),
    (r"\\[dtc](frac|binom)", r"\\\1"),
    (r"\{([^{}]+)\\choose([^{}]+)\}", r"\\binom{\1}{\2}"),
    (r"\\le(?:q|qslant)?(?![a-zA-Z])|<=", "≤"),
    (r"\\ge(?:q|qslant)?(?![a-zA-Z])|>=", "≥"),
    (r"\\neq?(?![a-zA-Z])|\\not\s*=|(?<=[a-z ])!=", "≠"),
    (r"\\lt(?![a-zA-Z])", "<"),
    (r"\\gt(?![a-zA-Z])", ">"),
    (r"\\lbrace", r"\\{"),
    (r"\\rbrace", r"\\}"),
    (r"\\langle", "("),
    (r"\\rangle", ")"),
    (r"\\(?:[lr]?vert|mid)(?![a-zA-Z])", "|"),
    (r"\\lor\b|\\vee\b", " or "),
    (r"\\land\b|\\wedge\b", " and "),
    (r"\\(?:cupdot|sqcup|bigcup)\b", r"\\cup"),
    (r"(?<=[)\]}]) ?U ?(?=[(\[]|\\\{)", r"\\cup "),
    (r"\\varnothing", r"\\emptyset"),
    (r"\\backslash", r"\\setminus"),
    (r"\^\s*(?:\{\s*\\circ\s*\}|\\circ)|\\degree", "°"),
    (r"\\%", "%"),
    (r"\+/-", r"\\pm "),
    (r"\*\*", "^"),
    (r"\\?\*", r"\\cdot "),
    (r"(?i)(?<![a-z\\{])(?:positive )?inf(?:inity)?\b", r"\\infty "),
    (r"(?i)\b(?:negative|minus) (?=\d|\\infty)", "-"),
    (rf"(?<![a-zA-Z\\])({FUNCTIONS}|pi)(?![a-zA-Z])", r"\\\1"),
    (r"(\d ?|\\cdot +)(alpha|beta|theta|lambda|phi|omega)\b(?! [a-z]{2})", r"\1\\\2"),
    (r"\\log(2|10)(?=\()", r"\\log_{\1}"),
    (r"(?<![\d.])\.(?= ?[)\]])", ""),
    (r"\s+", " "),
)

_TOKEN = r"(\\[a-zA-Z]+(?![a-zA-Z])|[a-zA-Z\d])"
_SCRIPT = rf"[_^](?:{BRACED}|\d+(?!\d)|[a-zA-Z])"
_APPLIED = rf"\\(?!sqrt)(?:{FUNCTIONS})(?![a-z])"
_FACTOR = rf"(?:\\(?!cdot|times|div)[a-zA-Z]+(?![a-zA-Z])|[a-zA-Z\d.!/]|{BRACED}|\|[^|]*\|)"
# A function's argument without parentheses, before a sign that starts another factor.
_BARE_ARGUMENT = (
    rf"(?P<function>{_APPLIED}(?:{_SCRIPT})*) ?"
    rf"(?P<argument>(?!{_APPLIED}){_FACTOR}(?:[ _^]|(?!e|\\(?:{FUNCTIONS})){_FACTOR})*)"
    rf"(?=\\(?:cdot|times|div)|/[\d( ]*{_APPLIED})"
)
_FORMULA: tuple[_Rule, ...] = (
    (r"(?<![\d.])[1-9]\d{0,2}(?:,\d{3})+(?!\d)", lambda match: match[0].replace(",", "")),
    (r"(\d*)\.(\d*)\\(?:overline|bar)\s*(?:\{(\d+)\}|(\d))", _repeating),
    # `2e-1` is likelier to hold Euler's number.
    (r"^(?![2-9]e[-+][1-3]$)(-?[\d.]+)[eE]\+?(-?\d+)$", r"\1\\cdot 10^{\2}"),
    (r"(?<=\d) x (?=\d)", r"\\cdot "),
    (r"(\\sqrt(?:\[[^\]]*\])?)\s*(\d+(?:\.\d+)?)", r"\1{\2}"),
    (rf"(\\sqrt(?:\[[^\]]*\])?)\s*{_TOKEN}(?!\{{)", r"\1{\2}"),
    (rf"(\\frac|\\binom)\s*{_TOKEN}", r"\1{\2}"),
    (rf"((?:\\frac|\\binom)\s*{BRACED})\s*{_TOKEN}", r"\1{\3}"),
    (r"(?<![\d.^_/])(\d+) ?\\frac ?\{(\d+)\} ?\{(\d+)\}(?! ?[a-zA-Z(^]| ?\\(?:pi|sqrt))", r"(\1+\2/\3)"),
    (r"(?<![\d.^_/])(\d+) (\d+)/(\d+)", r"(\1+\2/\3)"),
    (r"(?<![\d.^_/])(\d+)/(\d+) (?=[a-zA-Z(]|\\(?:pi|sqrt))", r"\\frac{\1}{\2}"),
    (r"\^ ?(-(?:\d+(?:\.\d+)?|[a-zA-Z]))", r"^{\1}"),
    (r"(?:\^(?:[a-zA-Z]|\d+)){2,}", _tower),
    (r"°", r"^\\circ "),
    (r"%", r"\\%"),
    # The parser would take these for calls.
    (r"\\pi(?= ?(?:\^\d+ ?)?[(\[])|\\gamma(?! ?[(_])", r"{\g<0>}"),
    # It would put the square of `a_n^2` in the index, and take `^T` for a transpose, which it drops.
    (r"(?<=_)[a-zA-Z]|(?<=\^)[eT]", r"{\g<0>}"),
    (r"\^\{T\}", "^{ T}"),
    # It would drop the power or index of `I`, which it takes for the imaginary unit.
    (r"I(?= ?\^)", "{I}"),
    (r"I(?= ?_)", r"\\text{I}"),
    # It would read `\ln 2 / \ln 3` as `\ln(2 / \ln 3)`.
    (_BARE_ARGUMENT, r"\g<function>(\g<argument>)"),
)


def _rewrite(text: str, rules: tuple[_Rule, ...]) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text


def tidy(answer: str) -> str:
    """An answer in one notation, with ≤, ≥, ≠, ° and % as single characters."""
    text = _rewrite(answer, _UNICODE).translate(_CHARACTERS)
    text = unicodedata.normalize("NFKC", text).translate(_CHARACTERS)
    if "\\begin" not in text:
        text = re.sub(r"\\\\(?=[a-zA-Z])", r"\\", text)
    return _rewrite(text, _LAYOUT).strip().rstrip(".,; ")


def as_latex(formula: str) -> str:
    """One tidied formula, as the LaTeX parser wants it."""
    text = _rewrite(_brace_arguments(formula), _FORMULA)
    if re.search(r"(?<![\d^_])\d+ \d|\\[lc]?dots|\.\d*\.|!!|['\"]", text):
        raise ValueError("the parser would give this a meaning that it lacks")
    if re.search(r"\\vec ?\{?\w\}? ?\\times ?\\vec", text):
        raise ValueError("the parser would let a cross product commute")
    if not re.search(r"\\int|\\frac\{d", text):
        # Outside calculus `dx` is a product.
        text = re.sub(r"(\\[a-zA-Z]+)|d(?= ?[a-zA-Z\\])", lambda match: match[1] or "{d}", text)
    return text.strip()


def _brace_arguments(text: str) -> str:
    r"""`\sqrt(x + 1)` and `2^(n - 1)`, with braces for their parentheses."""
    while match := re.search(r"(\\sqrt(?:\[\d+\])?|\^) ?\(", text):
        start = match.end() - 1
        end = closing_bracket(text, start)
        if end is None:
            break
        text = f"{text[: match.end(1)]}{{{text[start + 1 : end]}}}{text[end + 1 :]}"
    return text


def closing_bracket(text: str, start: int) -> int | None:
    """Where the bracket at `start` closes. Any kind closes any other, as in `[0, 1)`."""
    depth = 0
    for place in range(start, len(text)):
        depth += (text[place] in "([{") - (text[place] in ")]}")
        if depth == 0:
            return place
    return None


def split_outside_brackets(text: str, separator: str) -> tuple[list[str], list[str]]:
    """The pieces between matches of a pattern that no bracket or matrix encloses, and those matches."""
    pieces, separators, depth, start = [], [], 0, 0
    for match in re.finditer(rf"(?P<at>{separator})|(?P<opens>[(\[{{]|\\begin)|[)\]}}]|\\end", text):
        if match["at"] is None:
            depth += 1 if match["opens"] else -1
        elif depth == 0:
            pieces.append(text[start : match.start()].strip())
            separators.append(match[0].strip())
            start = match.end()
    return [*pieces, text[start:].strip()], separators
