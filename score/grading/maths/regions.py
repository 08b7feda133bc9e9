"""Intervals, unions and inequalities, as sets of real numbers."""

from __future__ import annotations

import functools

import sympy

from .answers import Answer, Collection, Expr, Named, Ordered, Quantity, Region, Relation
from .expressions import same_value

_OPERATORS = {"=": "==", "≠": "!=", "<": "<", "≤": "<="}


@functools.lru_cache(maxsize=1000)
def points_of(answer: Answer) -> Expr | None:
    """The real numbers that an answer describes, or None if it describes something else."""
    match answer:
        case Region(points):
            return points
        case Named(answer=inner):
            return points_of(inner)
        case Quantity(value):
            return sympy.FiniteSet(value)
        case Ordered((Quantity(low), Quantity(high)), brackets):
            if (high - low).is_extended_positive is False:
                return None
            return sympy.Interval(low, high, brackets[0] == "(", brackets[1] == ")")
        case Relation():
            return _solutions(answer)
        case Collection() if len(variables_of(answer)) <= 1:
            return _combined(answer)
    return None


def variables_of(answer: Answer) -> set[str]:
    match answer:
        case Named(name):
            return {name}
        case Relation(claims):
            return {symbol.name for formula, _ in claims for symbol in formula.free_symbols}
        case Collection(items):
            return set().union(*map(variables_of, items))
    return set()


def _solutions(relation: Relation) -> Expr | None:
    """Solve inequalities in one variable, of the algebraic kinds that sympy solves in full."""
    if len(variables_of(relation)) != 1 or all(operator == "=" for _, operator in relation.claims):
        return None
    points = sympy.S.Reals
    for formula, operator in relation.claims:
        if formula.is_extended_negative and formula.has(-sympy.oo):
            continue
        calls = formula.atoms(sympy.Function) - formula.atoms(sympy.Abs)
        if any(call.free_symbols for call in calls):
            return None
        points &= sympy.Rel(formula, 0, _OPERATORS[operator]).as_set()
    return points


def _combined(collection: Collection) -> Expr | None:
    """Conditions with commas between them all hold, unless they cannot: `x < 1, x > 3` is a union."""
    parts = [points_of(item) for item in collection.items]
    if any(part is None for part in parts):
        return None
    if collection.joint == "," and all(isinstance(item, Relation) for item in collection.items):
        common = sympy.Intersection(*parts)
        if not common.is_empty:
            return common
    return sympy.Union(*parts)


def same_points(a: Expr, b: Expr) -> bool:
    first, second = pieces_of(a), pieces_of(b)
    if first is None or second is None:
        return bool(a == b)
    return all(
        any(x[2] == y[2] and same_value(x[0], y[0]) and same_value(x[1], y[1]) for y in theirs)
        for ours, theirs in ((first, second), (second, first))
        for x in ours
    )


def pieces_of(points: Expr) -> list[tuple[Expr, Expr, tuple[bool, bool]]] | None:
    """Each interval or point of a set, as its ends and which of them are open."""
    pieces = []
    for part in points.args if isinstance(points, sympy.Union) else [points]:
        if isinstance(part, sympy.Interval):
            pieces.append((part.start, part.end, (bool(part.left_open), bool(part.right_open))))
        elif isinstance(part, sympy.FiniteSet):
            pieces.extend((point, point, (False, False)) for point in part.args)
        else:
            return None
    return pieces
