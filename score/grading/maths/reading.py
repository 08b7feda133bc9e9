"""Finds the structure of an answer: lists, sets, tuples, matrices and relations, down to single formulas."""

from __future__ import annotations

import itertools
import re

import sympy

from .answers import Answer, Collection, Expr, Matrix, Named, Ordered, Quantity, Region, Relation, Words
from .expressions import parse_formula, same_value
from .notation import as_latex, closing_bracket, split_outside_brackets, tidy
from .regions import points_of
from .units import has_word, split_unit, unwrap_text

MAX_ANSWER_CHARACTERS = 10_000

_GROUPED = r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?!\d|,\d)"
_LIST_SEPARATOR = r"[,;]? ?\b(?:and|or)\b|[,;]"
_SET_OPERATOR = r"\\(?:cup|cap|setminus)(?![a-z])|(?:(?<=[})\]])|(?<=[})\]] ))-(?= ?\\\{)"
_MATRIX = re.compile(
    r"[(\[]? ?\\begin\{([pb]?matrix|smallmatrix|array)\}(?:\{[lcr ]+\})?((?:(?!\\end).)*)\\end\{\1\} ?[)\]]?"
)
_LETTER = r"(?:[a-zA-Z]|\\(?!frac|sqrt|infty|pi\b)[a-zA-Z]+(?![a-zA-Z]))(?:_(?:\w|\{[^{}]*\}))?"
_CALL = re.compile(rf"({_LETTER})(?:\^\{{-1\}})? ?\(([^()]*)\)")
_NAME = re.compile(rf"(?:{_LETTER}|[-+/ (),{{}}|])+")
_LABELLED = re.compile(r"(?:\\text\{ ?)?([a-zA-Z][a-zA-Z ]{2,}?) ?(?:\} ?[:=]|[:=] ?\}|[:=])(.+)")
_PREAMBLE = re.compile(
    r"(?i)^(?:(?:only|exactly|approximately|about)\b|\\approx|="
    r"|the (?:(?!\b(?:not|no|if)\b)[a-z ])+ (?:is|are)\b:?) ?"
)
_FOR_ALL = re.compile(
    r",? \bfor (?:all|any|every|some)(?: (?:real|positive|integers?|numbers?|[a-z]\b|\\in|\\mathbb\{.\}))+$"
)
_DATE = re.compile(r"\d\d?/\d\d?/\d{4}|\d{4}-\d\d-\d\d")
_SIGNS = frozenset("=≠<>≤≥")
_CURRENCIES = {"\\$": "dollars", "€": "euros", "£": "pounds"}
_MONEY = re.compile(r"^(\\\$|€|£) ?(\d+(?:\.\d+)?)$")
_NO_POINTS = re.compile(r"(?i)\\emptyset|\\\{ ?\\\}|(?:the )?empty set|no (?:real )?solutions?")
_ALL_POINTS = re.compile(r"(?i)\\mathbb ?\{?R\}?|all real(?:s| numbers)")
# fmt: off
_NUMBER_WORDS = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
)
# fmt: on


def read_answer(answer: str) -> Answer:
    """Raises if the answer is neither words nor mathematics that can be parsed."""
    if len(answer) > MAX_ANSWER_CHARACTERS:
        raise ValueError("too long")
    if re.fullmatch(r"-?[0-9]+(?:\.[0-9]+|/[1-9][0-9]*)?", answer):
        return Quantity(parse_formula(answer))
    # A sum of money keeps its currency, so that $5 is not 5 cents.
    text = tidy(_MONEY.sub(lambda match: f"{match[2]} {_CURRENCIES[match[1]]}", answer))
    if text in _SIGNS:
        return Words(text)
    if text.startswith("\\text{") and closing_bracket(text, 5) == len(text) - 1:
        text = tidy(text[6:-1])
    if _FOR_ALL.search(plain := unwrap_text(text)):
        text = _FOR_ALL.sub("", plain)
    try:
        return _read_top(text)
    except Exception:
        if has_word(re.sub(r"\\(?:begin|end)\{\w+\}", "", plain)):
            return _words(plain)
        raise


def _read_top(text: str) -> Answer:
    """Outside brackets, a comma before exactly three digits separates thousands."""
    pieces, numbers = split_outside_brackets(text, _GROUPED)
    if not numbers:
        return _read(text)
    answer = _read(re.sub("|".join(numbers), lambda number: number[0].replace(",", ""), text))
    if isinstance(answer, Quantity) and pieces in (["", ""], ["-", ""]) and ",0" not in text:
        return Quantity(answer.value, as_list=_read_list(text))
    return answer


def _read(text: str) -> Answer:
    text = text.strip()
    if (opening := re.match(r"\\text\{([^{}]*)\}", text)) and _PREAMBLE.fullmatch(opening[1].strip()):
        text = text[opening.end() :].strip()
    text = _PREAMBLE.sub("", text)
    for reader in (_read_list, _read_label, _read_relation, _read_region, _read_matrix, _read_brackets):
        if (answer := reader(text)) is not None:
            return answer
    return _read_signs(text) or _read_ratio(text) or _read_single(text)


def _read_list(text: str) -> Collection | None:
    pieces, separators = split_outside_brackets(text, _LIST_SEPARATOR)
    if not separators:
        return None
    items: list[Answer] = []
    for item in map(_read, pieces):
        match item:
            case Collection(values, "or"):
                items.extend(values)
            case Named(name, Collection(values, "or")):
                items.extend(Named(name, value) for value in values)
            case _:
                items.append(item)
    return Collection(tuple(items), "or" if any("or" in separator for separator in separators) else ",")


def _read_label(text: str) -> Answer | None:
    r"""`Maximum: 5`, `x \in [0, 1]`, and an exact value with its approximation after it."""
    if (match := _LABELLED.fullmatch(text)) and has_word(match[1]):
        return Named(match[1].lower(), _read(match[2]))
    sides, _ = split_outside_brackets(text, r"\\in(?![a-z])")
    if len(sides) == 2 and _NAME.fullmatch(sides[0]):
        return Named(sides[0].replace(" ", ""), _read(sides[1]))
    sides, _ = split_outside_brackets(text, r"\\approx")
    if len(sides) > 1:
        return _read("=".join(sides[:2]) if _NAME.fullmatch(sides[0]) else sides[0])
    return None


def _read_relation(text: str) -> Answer | None:
    sides, operators = split_outside_brackets(text, "[=≠<>≤≥]")
    if not operators:
        return None
    if set(operators) == {"="}:
        return _read_equation(sides)
    values = [_formula(split_unit(side)[0]) for side in sides]
    claims = [
        (b - a, {">": "<", "≥": "≤"}[operator]) if operator in ">≥" else (a - b, operator)
        for operator, (a, b) in zip(operators, itertools.pairwise(values), strict=True)
    ]
    return Relation(tuple(claims))


def _read_equation(sides: list[str]) -> Answer:
    left, right = sides[0], sides[-1]
    if len(sides) > 2 and all(re.fullmatch(_LETTER, side) for side in sides[:-1]):
        return Collection(tuple(_read_equation([name, right]) for name in sides[:-1]), ",")
    call = _CALL.fullmatch(left)
    if call and call[2].strip() in re.findall("[a-z]", call[2]):
        return _read_function(call[1], call[2].strip(), right)
    answer = _read(right)
    name = left.replace(" ", "")
    is_only_a_name = (call and call[1] in "fghpqFGPQ") or re.search(r"\\(?:angle|triangle)", left)
    if is_only_a_name or not isinstance(answer, Quantity):
        if call or _NAME.fullmatch(left):
            return Named(name, answer)
        raise ValueError("an equation between things that are not formulas")
    value = _formula(left)
    if not value.free_symbols and not answer.value.free_symbols and same_value(value, answer.value):
        return answer
    equation = Relation(((value - answer.value, "="),))
    # `a + b = 5` reports a value, where `x - y = 0` and `2x + y = 5` are equations.
    reports_a_value = _NAME.fullmatch(left) and answer.value.is_number and answer.value != 0
    if (value.is_Symbol or reports_a_value) and not value.free_symbols & answer.value.free_symbols:
        return Named(name, answer, equation)
    return equation


def _read_function(name: str, argument: str, body: str) -> Named:
    """`f(t) = 2t`, which is also the equation that says so, whatever its argument is called."""
    answer = _read(body)
    if not isinstance(answer, Quantity):
        return Named(name, answer)
    anonymous = answer.value.xreplace({_formula(argument): sympy.Symbol("argument", real=True)})
    return Named(name, answer, Relation(((sympy.Symbol(f"{name}()", real=True) - anonymous, "="),)))


def _read_region(text: str) -> Answer | None:
    if _NO_POINTS.fullmatch(unwrap_text(text)):
        return Region(sympy.S.EmptySet)
    if _ALL_POINTS.fullmatch(unwrap_text(text)):
        return Region(sympy.S.Reals)
    pieces, operators = split_outside_brackets(text, _SET_OPERATOR)
    if not operators:
        return None
    sets = [points_of(_read(piece)) for piece in pieces]
    if any(points is None for points in sets):
        raise ValueError("not a set of real numbers")
    points = sets[0]
    for operator, other in zip(operators, sets[1:], strict=True):
        combine = {"\\cup": sympy.Union, "\\cap": sympy.Intersection}.get(operator, sympy.Complement)
        points = combine(points, other)
    return Region(points)


def _read_matrix(text: str) -> Answer | None:
    match = _MATRIX.fullmatch(text)
    if not match:
        return _read_scaled_matrix(text)
    rows = [row.split("&") for row in re.split(r"\\\\(?:\[\w+\])?", match[2]) if row.strip()]
    return Matrix(tuple(tuple(map(_read, row)) for row in rows))


def _read_scaled_matrix(text: str) -> Answer | None:
    factor, begin, rest = text.partition("\\begin")
    if not begin or not _MATRIX.fullmatch(begin + rest) or re.search(r"[(\[{] ?$", factor):
        return None
    scale = _formula(re.sub(r"^-$", "-1", factor.strip().removesuffix("\\cdot")))
    matrix = _read_matrix(begin + rest)
    assert isinstance(matrix, Matrix)
    return Matrix(tuple(tuple(Quantity(scale * _value(cell)) for cell in row) for row in matrix.rows))


def _read_brackets(text: str) -> Answer | None:
    start = int(text.startswith("\\{"))
    if text[start : start + 1] not in ("(", "[", "{") or closing_bracket(text, start) != len(text) - 1:
        return None
    inside = text[start + 1 : -1].removesuffix("\\").strip()
    if builder := re.fullmatch(r"[a-z](?: ?\\in ?\\mathbb\{R\})? ?[|:](.*[<>≤≥≠].*)", inside):
        return _read(builder[1])
    pieces, separators = split_outside_brackets(inside, "[,;]")
    if text[start] != "{" and separators:
        return _read_signs(text) or _ordered(pieces, text[0] + text[-1])
    answer = _read(inside)
    if start or separators:
        return Collection(answer.items if isinstance(answer, Collection) else (answer,), "{}")
    return answer


def _ordered(pieces: list[str], brackets: str) -> Answer:
    items = tuple(map(_read, pieces))
    # Only two items can be an interval, so brackets of other lengths mean nothing.
    answer = Ordered(items, brackets if len(items) == 2 else "()")
    is_unbounded = any(isinstance(item, Quantity) and item.value.is_infinite for item in items)
    return Region(points) if is_unbounded and (points := points_of(answer)) is not None else answer


def _read_signs(text: str) -> Collection | None:
    r"""Each value of a formula with `\pm`. Signs are independent unless one is `\mp`."""
    pieces = re.split(r"\\(pm|mp)(?![a-z])", text)
    signs = pieces[1::2]
    if not signs:
        return None
    choices = list(itertools.product("+-", repeat=len(signs)))
    if "mp" in signs:
        choices = [tuple(order[sign == "mp"] for sign in signs) for order in ("+-", "-+")]
    texts = ("".join(itertools.chain(*zip(pieces[::2], (*choice, ""), strict=True))) for choice in choices)
    return Collection(tuple(map(_read, texts)), "or")


def _read_ratio(text: str) -> Answer | None:
    if time := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d) ?(?:([ap])\.?m\.?)?", unwrap_text(text).lower()):
        hours, minutes = int(time[1]), int(time[2])
        if not minutes:
            value = sympy.Integer(hours)
        elif time[3] or minutes < 10:
            value = sympy.Symbol(f"{hours}:{minutes}")
        else:
            value = sympy.Rational(hours, minutes)
        return Quantity(value, time[3] and f"{time[3]}m", as_time=(hours, minutes))
    terms, _ = split_outside_brackets(text, ":")
    if len(terms) == 1 or has_word(text):
        return None
    first, *others = map(_formula, terms)
    if len(others) == 1:
        return Quantity(first / others[0])
    return Ordered(tuple(Quantity(term / first) for term in others), "::")


def _read_single(text: str) -> Answer:
    if match := re.fullmatch(r"(-?[\dA-F.]*\d[\dA-F.]*)_\{?(?:\\text\{)?(\d+|[a-z]+)\}*", text):
        digits = match[1]
        value = sympy.Symbol(digits) if re.search("[A-F]", digits) else _formula(digits)
        return Quantity(value, f"base {match[2]}")
    if re.fullmatch(r"\\[lc]?dots", text):
        return Words("…")
    if _DATE.fullmatch(text):
        return Words(text)
    formula, unit, counted = split_unit(text)
    plain = unwrap_text(formula)
    if plain.lower() in _NUMBER_WORDS:
        return Quantity(sympy.Integer(_NUMBER_WORDS.index(plain.lower())))
    if has_word(plain):
        return _words(plain)
    return Quantity(_formula(plain), unit, counted)


def _words(text: str) -> Words:
    return Words(re.sub(r"^(?:an?|the) |[\s.]+$|\s", "", text.casefold()))


def _formula(text: str) -> Expr:
    if has_word(text):
        raise ValueError("words where a formula should be")
    return parse_formula(as_latex(text))


def _value(answer: Answer) -> Expr:
    if not isinstance(answer, Quantity):
        raise ValueError("not a formula")
    return answer.value
