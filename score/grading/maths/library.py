"""What is asked of Math-Verify. Importing it is slow, and most answers never need it."""

from __future__ import annotations

import functools
from fractions import Fraction
from typing import Any

import sympy
from latex2sympy2_extended.latex2sympy2 import ConversionConfig, _Latex2Sympy
from math_verify import verify

from .answers import Expr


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


def parse(latex: str) -> Expr:
    """A formula's unevaluated tree. Raises if the text is not one."""
    parsed = _Parser().parse(latex)
    if not isinstance(parsed, sympy.Expr) or parsed.is_Matrix:
        raise ValueError("not a single value")
    return parsed


def simplifies_to_zero(formula: Expr) -> bool:
    # Against an exact zero, Math-Verify simplifies and does not round.
    return bool(verify(sympy.S.Zero, formula, timeout_seconds=None, raise_on_error=True))
