"""Evaluates single formulas, and compares them: by value, and by Math-Verify where that leaves doubt."""

from __future__ import annotations

import functools
import importlib
import random
import re
from fractions import Fraction
from types import ModuleType

import sympy
from sympy.core.evalf import PrecisionExhausted
from sympy.core.function import AppliedUndef

from . import plain
from .answers import Expr

_NUMBER = re.compile(r"-?(?:\d+\.?\d*|\.\d+)|-?\d+/[1-9]\d*", re.ASCII)
_DIGITS = 30
_CANCELLED_DIGITS = 600
# Each variable takes one value from each range. The first settles nearly every pair.
_SAMPLE_RANGES = ((0.1, 0.9), (2, 9), (-9, -2), (-0.9, -0.1), (-90, 90), (0.1, 0.9))
_PIECEWISE = (sympy.Abs, sympy.floor, sympy.ceiling, sympy.Max, sympy.Min, sympy.Mod, sympy.Piecewise)


def forbid_evaluation() -> None:
    """Make sympy, in this process, refuse to turn text into an expression by running it as Python.

    Math-Verify's `parse` does that, so it is never called. The LaTeX parser can do it by accident,
    through `sympify`. Every such path ends in `eval_expr`.
    """

    def only_a_name(text: str, *_: object, **__: object) -> Expr:
        # `simplify` loads sympy's units on first use, and they pass their names through here.
        if text.isidentifier():
            return sympy.Symbol(text)
        raise ValueError("text is never evaluated")

    parser = importlib.import_module("sympy.parsing.sympy_parser")
    vars(parser).update(eval_expr=only_a_name, parse_expr=only_a_name)


class LibraryBroken(BaseException):
    """Math-Verify cannot be imported. As no `Exception`, it is never taken for an answer's fault."""


def _library() -> ModuleType:
    try:
        return importlib.import_module(".library", __package__)
    except Exception as error:
        raise LibraryBroken(f"{type(error).__name__}: {error}") from error


@functools.lru_cache(maxsize=20_000)
def parse_formula(latex: str) -> Expr:
    """The value of one tidied formula. Raises if it is not one."""
    if _NUMBER.fullmatch(latex):
        return sympy.Rational(Fraction(latex))
    if not latex:
        raise ValueError("no formula")
    parsed = plain.parse(latex)
    value = _evaluate(_library().parse(latex) if parsed is None else parsed)
    value_at(value, 0)  # A formula too costly to evaluate then times out once, not once a pair.
    return value


def _evaluate(node: Expr) -> Expr:
    """Work out a parsed formula, where `i` is imaginary and an odd root of a negative number is real."""
    if node.is_Symbol:
        return sympy.I if node.name == "i" else node
    if not node.args or isinstance(node, sympy.Sum | sympy.Product | sympy.Integral | sympy.Limit):
        return node.doit()
    arguments = [_evaluate(argument) for argument in node.args]
    if isinstance(node, AppliedUndef):
        return sympy.Symbol(str(node.func(*arguments)), real=True)
    if node.is_Pow:
        base, power = arguments
        if power.is_Rational and power.q > 1 and power.q % 2 and base.is_number and base.is_negative:
            return (-1) ** (power.p % 2) * (-base) ** power
    value = node.func(*arguments)
    return value.doit() if isinstance(node, sympy.UnevaluatedExpr | sympy.Derivative) else value


@functools.lru_cache(maxsize=100_000)
def value_at(formula: Expr, sample: int) -> Expr | None:
    """A formula's value at a fixed sample point, or None unless all its digits are certain."""
    point = {
        symbol: sympy.Rational(random.Random(f"{symbol.name} {sample}").uniform(*_SAMPLE_RANGES[sample]))
        for symbol in formula.free_symbols
    }
    try:
        value = formula.evalf(_DIGITS, subs=point or None, strict=True, maxn=_CANCELLED_DIGITS)
    except (PrecisionExhausted, ArithmeticError, TypeError, ValueError):
        return None
    if not all(part.is_Number and part.is_finite for part in value.as_real_imag()):
        return None
    # Outside its real domain, a real formula's value depends on a choice of branch.
    return value if value.is_real or formula.has(sympy.I) or not point else None


def _samples(a: Expr, b: Expr) -> range:
    return range(len(_SAMPLE_RANGES) if a.free_symbols or b.free_symbols else 1)


def _differ_in_value(a: Expr, b: Expr) -> bool:
    for sample in _samples(a, b):
        x, y = value_at(a, sample), value_at(b, sample)
        if x is None or y is None:
            continue
        # Values that share their first digits can still differ, however little.
        if abs(x - y) * 10 ** (_DIGITS // 2) > abs(x) + abs(y) or value_at(_difference(a, b), sample):
            return True
    return False


@functools.lru_cache(maxsize=1000)
def _difference(a: Expr, b: Expr) -> Expr:
    """Factorials of variables take seconds to cancel digit by digit, and little time by algebra."""
    calls = (a - b).atoms(sympy.factorial, sympy.binomial, sympy.gamma)
    if any(call.free_symbols for call in calls) and sympy.gammasimp(a - b) == 0:
        return sympy.S.Zero
    return a - b


def _agree_in_value(a: Expr, b: Expr) -> bool:
    """Whether `_differ_in_value` found nothing because two smooth formulas cancel to hundreds of digits."""
    numbers = (a - b).atoms(sympy.Rational)
    if (a - b).has(*_PIECEWISE) or any(max(abs(number.p), number.q) > 10**50 for number in numbers):
        return False
    points = [sample for sample in _samples(a, b) if value_at(a, sample) and value_at(b, sample)]
    return len(points) > bool(a.free_symbols or b.free_symbols)


def same_value(a: Expr, b: Expr) -> bool:
    """Whether two formulas are exactly equal, wherever both are defined."""
    if a.has(sympy.nan, sympy.zoo) or b.has(sympy.nan, sympy.zoo):
        return False
    if a == b:
        return True
    if (a.is_Number and b.is_Number) or a.is_infinite or b.is_infinite or _differ_in_value(a, b):
        return False
    if _agree_in_value(a, b):
        return True
    difference = a - b
    if not difference.has(sympy.Abs):
        difference, _ = sympy.posify(difference)
    return bool(_library().simplifies_to_zero(difference))


def constant_ratio(a: Expr, b: Expr) -> Expr | None:
    """The non-zero number that turns `b` into `a`, if there is one."""
    if not a.free_symbols or a.free_symbols != b.free_symbols:
        return None
    x0, y0, x1, y1 = (value_at(formula, sample) for sample in (0, 1) for formula in (a, b))
    if x0 and y0 and x1 and y1 and abs((x0 * y1 / (x1 * y0)).evalf() - 1) > 1e-9:
        return None
    ratio = sympy.simplify(a / b)
    return ratio if ratio.is_number and ratio.is_finite and ratio != 0 else None
