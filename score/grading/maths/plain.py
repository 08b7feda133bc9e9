"""Reads everyday formulas without Math-Verify's LaTeX parser, which takes seconds to warm up.

This is only a shortcut. It builds the very tree that `library.parse` would, unevaluated, and declines
whatever that parser's grammar could take another way. tests/maths/test_plain.py holds it to that.
"""

from __future__ import annotations

import re
from fractions import Fraction
from typing import Any

import sympy

from .answers import Expr

_GREEK = "alpha|beta|delta|epsilon|theta|lambda|mu|pi|rho|sigma|tau|phi|omega"
_COMMAND_END = "(?![a-zA-Z])"
_NUMBER = r"[0-9]*\.[0-9]+|[0-9]+"
_LETTER = rf"[a-df-zA-DF-Z]|\\(?:{_GREEK}){_COMMAND_END}"
_FUNCTION = rf"\\(?:sin|cos|tan|cot|sec|csc|ln|log){_COMMAND_END}"
_TIMES = rf"\\(?:cdot|times){_COMMAND_END}"
# The bar that closes `|x|` opens nothing.
_FACTOR = rf"(?!{_TIMES})[\w.(\[{{\\]|\|(?=.*\|)"
_CONSTANTS = {"pi": sympy.pi, "I": sympy.I}
_CLOSERS = {"(": r"\)", "[": r"\]", "{": r"\}", "|": r"\|"}

# What the full grammar would take for a differential, a keyword, a transpose, nested bars, or a set.
# It is sought once the commands have lost their names.
_DOUBTFUL = re.compile(
    r"d *[a-zA-Z\\]|[a-zA-Z]{4}|tr|lcm|gcd|svd|SVD|eye|eig|\^\{?T|\|.*\|.*\||^[(\[ ]*\{.*\}[)\] ]*$"
)
# After a letter, `(3)` and `(x^2)` are the argument of a call, and `(x + 1)` is a factor.
_ARGUMENT = r"\{? *[(\[](?![\w^ ]+[-+])"


class _Declined(Exception):
    pass


def parse(latex: str) -> Expr | None:
    """A formula of arithmetic, powers, roots, letters and common functions, or None for any other text."""
    if _DOUBTFUL.search(re.sub(r"\\[a-zA-Z]+", r"\\", latex)):
        return None
    reader = _Reader(latex)
    try:
        formula = reader.sum()
        reader.expect(r"\Z")
    except _Declined:
        return None
    return formula


class _Reader:
    """Recursive descent, with a method for each level of precedence."""

    def __init__(self, latex: str) -> None:
        self._rest = latex.lstrip(" ")

    def sees(self, pattern: str) -> bool:
        return re.match(pattern, self._rest) is not None

    def take(self, pattern: str) -> str:
        """Consume and return what comes next if it matches, or else nothing."""
        if not (match := re.match(pattern, self._rest)):
            return ""
        self._rest = self._rest[match.end() :].lstrip(" ")
        return match[0]

    def expect(self, pattern: str) -> str:
        if not self.sees(pattern):
            raise _Declined
        return self.take(pattern)

    def sum(self) -> Expr:
        total = self.product()
        while sign := self.take("[-+]"):
            term = self.product()
            total = _join(sympy.Add, total, _negative(term) if sign == "-" else term)
        return total

    def product(self) -> Expr:
        value = self.signed()
        while operator := self.take(f"/|{_TIMES}"):
            other = self.signed()
            value = _quotient(value, other) if operator == "/" else _join(sympy.Mul, value, other)
        return value

    def signed(self) -> Expr:
        if sign := self.take("[-+]"):
            return _negative(self.signed()) if sign == "-" else self.signed()
        return self.side_by_side(_FACTOR)

    def side_by_side(self, next_factor: str) -> Expr:
        value = self.factor()
        while self.sees(next_factor):
            value = _join(sympy.Mul, value, self.factor())
        return value

    def factor(self) -> Expr:
        if letter := self.take(_LETTER):
            value = self.variable(letter)
        elif self.take("e"):
            value = sympy.exp(self.script() if self.take(r"\^") else 1)
        elif function := self.take(_FUNCTION):
            value = self.call(function[1:])
        else:
            value = self.operand()
            if self.take(r"\^"):
                value = _power(value, self.script())
        return sympy.factorial(value, evaluate=False) if self.take("!") else value

    def variable(self, letter: str) -> Expr:
        """A letter with its index and power, or an unknown function of one number or letter."""
        if letter == "I" and self.sees("[_^]"):
            raise _Declined
        if self.take("_"):
            index = self.expect(r"[0-9]+(?! *\.)|\{(?:[0-9]+|[a-z])\}").strip("{}")
            letter += f"_{index}" if len(index) == 1 else f"_{{{index}}}"
        value = _symbol(letter)
        power = self.script() if self.take(r"\^") else None
        if len(letter) == 1 and self.sees(rf"\((?:{_NUMBER}|{_LETTER})\)"):
            value = sympy.Function(letter)(self.group(r"\("))
        elif self.sees(_ARGUMENT):
            raise _Declined
        return value if power is None else _power(value, power)

    def script(self) -> Expr:
        """An exponent, or the base of a logarithm."""
        if letter := self.take(_LETTER):
            return _symbol(letter)
        return self.group(r"\{") if self.sees(r"\{") else _number(self.expect(_NUMBER))

    def operand(self) -> Expr:
        if digits := self.take(_NUMBER):
            return _number(digits)
        if self.take(rf"\\infty{_COMMAND_END}"):
            return sympy.oo
        if self.take(r"\\frac"):
            return _quotient(self.group(r"\{"), self.group(r"\{"))
        if self.take(r"\\sqrt"):
            power = 1 / self.group(r"\[") if self.sees(r"\[") else sympy.S.Half
            return _power(self.group(r"\{"), power)
        if self.sees(r"\|"):
            return sympy.Abs(self.group(r"\|"), evaluate=False)
        return self.group(r"[(\[{]")

    def group(self, opener: str) -> Expr:
        closer = _CLOSERS[self.expect(opener)]
        value = self.sum()
        self.expect(closer)
        return value

    def call(self, name: str) -> Expr:
        base = self.script() if name == "log" and self.take("_") else 10
        power = self.expect(r"[1-9](?![\d.])|\{[1-9]\}").strip("{}") if self.take(r"\^") else None
        if self.sees(r"\("):
            argument = self.group(r"\(")
        else:
            # Without parentheses, an argument runs up to the next function.
            argument = self.side_by_side(rf"(?!{_FUNCTION}|\\sqrt|e)(?:{_FACTOR})")
            if self.sees(f"[/!]|{_TIMES}"):
                raise _Declined
        if name in ("log", "ln"):
            value = sympy.log(argument, base if name == "log" else sympy.E, evaluate=False)
        else:
            value = getattr(sympy, name)(argument, evaluate=False)
        return _power(value, int(power)) if power else value


def _number(digits: str) -> Expr:
    return sympy.Rational(Fraction(digits))


def _symbol(letter: str) -> Expr:
    name = letter.removeprefix("\\")
    return _CONSTANTS[name] if name in _CONSTANTS else sympy.Symbol(name, real=True)


def _join(operation: Any, left: Expr, right: Expr) -> Expr:
    return operation(*operation.make_args(left), *operation.make_args(right), evaluate=False)


def _negative(value: Expr) -> Expr:
    return -value if value.is_Number else _join(sympy.Mul, sympy.S.NegativeOne, value)


def _power(base: Expr, exponent: Expr) -> Expr:
    return sympy.Pow(base, exponent, evaluate=False)


def _quotient(top: Expr, bottom: Expr) -> Expr:
    if top.is_Integer and bottom.is_Integer:
        return sympy.Rational(top, bottom)
    return sympy.Mul(top, _power(bottom, -1), evaluate=False)
