"""Cheap keys that spare comparing every answer with every other.

Two answers that `equality` calls the same share a fingerprint, though two that share one may differ. A
fingerprint is the set of values in an answer, at a sample point and to 12 digits, without their order or
brackets. An answer has one for each way that it can be read: `50%` has those of 50 and of one half.
tests/maths/test_fingerprints.py holds this file to the rules in `equality`.
"""

from __future__ import annotations

import hashlib
import itertools
import math
from collections.abc import Iterable
from contextlib import suppress

import sympy

from .answers import Answer, Collection, Expr, Matrix, Named, Ordered, Quantity, Region, Relation, Words
from .equality import UNIT_FACTORS
from .expressions import value_at
from .regions import pieces_of, points_of

_Ways = set[frozenset[str]]

_DIGITS = 12
_MOST_WAYS = 256
# Irrational, so that no everyday number lies where rounding could go either way.
_REAL_WEIGHT, _IMAGINARY_WEIGHT = sympy.EulerGamma.evalf(30), sympy.Catalan.evalf(30)


class _NoFingerprint(Exception):
    pass


def fingerprints(answer: Answer) -> list[str]:
    """Empty if the answer has no value at the sample points, and so must be compared with every other."""
    ways: _Ways = set()
    for sample in (0, 1):
        with suppress(_NoFingerprint):
            ways |= _ways(answer, sample)
    texts = ("\0".join(sorted(way)).encode(errors="replace") for way in ways)
    return sorted(hashlib.sha256(text).hexdigest()[:12] for text in texts)


def _ways(answer: Answer, sample: int) -> _Ways:
    match answer:
        case Words(text):
            return {frozenset([text])}
        case Quantity():
            return _or_all_at_once(_quantity(answer, sample))
        case Ordered(items):
            return _together(items, sample)
        case Matrix(rows):
            return _together(itertools.chain(*rows), sample)
        case Named(_, inner, equation):
            return _ways(inner, sample) | (_ways(equation, sample) if equation else set())
        case Collection(items):
            return _together(items, sample) | _as_region(answer, sample)
        case Relation(claims):
            return _or_all_at_once({frozenset(map(_claim, claims))} | _as_region(answer, sample))
        case Region():
            return _as_region(answer, sample)


def _quantity(quantity: Quantity, sample: int) -> _Ways:
    ways = {frozenset([_value(quantity.value, sample)])}
    if quantity.unit in UNIT_FACTORS:
        ways.add(frozenset([_value(quantity.value * UNIT_FACTORS[quantity.unit], sample)]))
    if quantity.as_time:
        ways.add(frozenset([str(quantity.as_time)]))
    if quantity.as_list:
        ways |= _ways(quantity.as_list, sample)
    return ways


def _or_all_at_once(ways: _Ways) -> _Ways:
    """`50%` also equals the list `50 or 0.5`."""
    return ways | {frozenset(itertools.chain(*ways))}


def _together(items: Iterable[Answer], sample: int) -> _Ways:
    parts = [_ways(item, sample) for item in items]
    if math.prod(map(len, parts)) > _MOST_WAYS:
        raise _NoFingerprint
    return {frozenset(itertools.chain(*choice)) for choice in itertools.product(*parts)}


def _as_region(answer: Answer, sample: int) -> _Ways:
    """The ends of the intervals that an answer describes."""
    try:
        points = points_of(answer)
    except Exception:  # Comparing it as a region would raise too, so that it equals none.
        return set()
    if points is None:
        return set()
    return {frozenset(_value(end, sample) for piece in pieces_of(points) or () for end in piece[:2])}


def _claim(claim: tuple[Expr, str]) -> str:
    """A claim may be scaled, which leaves the ratio of two of its values as it was."""
    formula, operator = claim
    if not formula.free_symbols:
        return operator
    first, second = value_at(formula, 0), value_at(formula, 1)
    if not (first and second):
        raise _NoFingerprint
    return operator + _rounded(first / second)


def _value(formula: Expr, sample: int) -> str:
    if formula.is_infinite or formula.has(sympy.nan, sympy.zoo):
        return str(formula)
    if (value := value_at(formula, sample)) is None:
        raise _NoFingerprint
    return _rounded(value)


def _rounded(value: Expr) -> str:
    real, imaginary = value.as_real_imag()
    return str((real * _REAL_WEIGHT + imaginary * _IMAGINARY_WEIGHT).evalf(_DIGITS))
