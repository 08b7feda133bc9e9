"""Parses single formulas, and compares them: numbers rule pairs out, and Math-Verify confirms the rest."""

from __future__ import annotations

import functools
import importlib
import random
import re
from fractions import Fraction
from typing import Any, NoReturn

import sympy
from latex2sympy2_extended.latex2sympy2 import ConversionConfig, _Latex2Sympy
from math_verify import verify
from sympy.core.evalf import PrecisionExhausted
from sympy.core.function import AppliedUndef

# Sympy has no type annotations.
Expr = Any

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

    def refuse(*_: object, **__: object) -> NoReturn:
        raise ValueError("text is never evaluated")

    # `simplify` imports this on first use, and it evaluates strings of its own as it loads.
    importlib.import_module("sympy.physics.units")
    vars(importlib.import_module("sympy.parsing.sympy_parser")).update(eval_expr=refuse, parse_expr=refuse)


class _Parser(_Latex2Sympy):  # type: ignore[misc]
    """Math-Verify's LaTeX parser, less its habits that change a value."""

    def __init__(self) -> None:
        super().__init__(is_real=True, convert_degrees=True, config=ConversionConfig(lowercase_symbols=False))

    def parse_number(self, text: str) -> Expr:
        """Decimals are exact."""
        return sympy.Rational(Fraction(text.replace(",", "")))

    def convert_postfix_list(self, arr: list[Any], i: int = 0) -> Expr:
        """Factors side by side multiply. The original adds numbers, so that `2(3)` is 5."""
        factors = [self.convert_postfix(factor) for factor in arr[i:]]
        if not all(isinstance(factor, sympy.Expr) for factor in factors):
            return super().convert_postfix_list(arr, i)
        return functools.reduce(self.mul_flat, factors)

    def convert_atom(self, atom: Any) -> Expr:
        if atom.number_subexpr() and "_" in atom.getText():
            raise ValueError("a number's base would be dropped")
        return super().convert_atom(atom)


@functools.lru_cache(maxsize=20_000)
def parse_formula(latex: str) -> Expr:
    """The value of one tidied formula. Raises if it is not one."""
    if _NUMBER.fullmatch(latex):
        return sympy.Rational(Fraction(latex))
    parsed = _Parser().parse(latex)
    if not isinstance(parsed, sympy.Expr) or parsed.is_Matrix:
        raise ValueError("not a single value")
    value = _evaluate(parsed)
    _value_at(value, 0)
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
def _value_at(formula: Expr, sample: int) -> Expr | None:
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
        x, y = _value_at(a, sample), _value_at(b, sample)
        if x is None or y is None:
            continue
        # Values that share their first digits can still differ, however little.
        if abs(x - y) * 10 ** (_DIGITS // 2) > abs(x) + abs(y) or _value_at(a - b, sample):
            return True
    return False


def _agree_in_value(a: Expr, b: Expr) -> bool:
    """Whether `_differ_in_value` found nothing because two smooth formulas cancel to hundreds of digits."""
    numbers = (a - b).atoms(sympy.Rational)
    if (a - b).has(*_PIECEWISE) or any(max(abs(number.p), number.q) > 10**50 for number in numbers):
        return False
    points = [sample for sample in _samples(a, b) if _value_at(a, sample) and _value_at(b, sample)]
    return len(points) > bool(a.free_symbols or b.free_symbols)


def same_value(a: Expr, b: Expr) -> bool:
    """Whether two formulas are exactly equal, wherever both are defined."""
    if a.has(sympy.nan, sympy.zoo) or b.has(sympy.nan, sympy.zoo):
        return False
    if a == b:
        return True
    if (a.is_Number and b.is_Number) or a.is_infinite or b.is_infinite or _differ_in_value(a, b):
        return False
    difference = a - b
    if not difference.has(sympy.Abs):
        difference, _ = sympy.posify(difference)
    # Against an exact zero, Math-Verify simplifies and does not round.
    proved = verify(sympy.S.Zero, difference, timeout_seconds=None, raise_on_error=True)
    return bool(proved) or _agree_in_value(a, b)


def constant_ratio(a: Expr, b: Expr) -> Expr | None:
    """The non-zero number that turns `b` into `a`, if there is one."""
    if not a.free_symbols or a.free_symbols != b.free_symbols:
        return None
    x0, y0, x1, y1 = (_value_at(formula, sample) for sample in (0, 1) for formula in (a, b))
    if x0 and y0 and x1 and y1 and abs((x0 * y1 / (x1 * y0)).evalf() - 1) > 1e-9:
        return None
    ratio = sympy.simplify(a / b)
    return ratio if ratio.is_number and ratio.is_finite and ratio != 0 else None
