"""When two answers are the same. Every rule holds in both directions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

import sympy

from .answers import Answer, Collection, Expr, Matrix, Named, Ordered, Quantity, Region, Relation, Words
from .expressions import constant_ratio, same_value
from .regions import points_of, same_points, variables_of

_T = TypeVar("_T")

# Units that are themselves numbers: 50% is 50 or one half, and 30° is 30 or π/6.
UNIT_FACTORS = {"%": sympy.Rational(1, 100), "°": sympy.pi / 180}


def same_answer(a: Answer, b: Answer) -> bool:
    return _same_kind(a, b) or _converts(a, b) or _converts(b, a) or _same_region(a, b)


def _same_kind(a: Answer, b: Answer) -> bool:
    match a, b:
        case Quantity(), Quantity():
            return _same_quantity(a, b)
        case Words(), Words():
            return a == b
        case Ordered(), Ordered():
            return a.brackets == b.brackets and _in_order(a.items, b.items)
        case Matrix(), Matrix():
            return len(a.rows) == len(b.rows) and all(map(_in_order, a.rows, b.rows))
        case Collection(), Collection():
            is_logic = {a.joint, b.joint} == {",", "or"} and _has_condition(a)
            return not is_logic and _in_any_order(a.items, b.items, _same_item)
        case Relation(), Relation():
            return _in_any_order(a.claims, b.claims, _same_claim)
        case Named(), Named():
            if a.name == b.name and same_answer(a.answer, b.answer):
                return True
            has_units = all(isinstance(x, Quantity) and x.unit for x in (a.answer, b.answer))
            return bool(not has_units and a.equation and b.equation and _same_kind(a.equation, b.equation))
    return False


def _converts(a: Answer, b: Answer) -> bool:
    """Whether `a`, read as an answer of the kind that `b` is, equals it."""
    match a, b:
        case Named(equation=Relation() as equation), Relation():
            return _same_kind(equation, b)
        case Named(name, Ordered(values)), Collection(items, ",") if len(variables_of(b)) == len(items):
            by_name = {item.name: item for item in items if isinstance(item, Named)}
            names = [part.partition("(")[0] for part in name[1:-1].split(",")]
            return set(names) == set(by_name) and _in_order(values, [by_name[part] for part in names])
        case Named(), Collection() if len(variables_of(b) | {a.name}) > 1:
            return False
        case Named(), _ if not isinstance(b, Named | Relation):
            return same_answer(a.answer, b)
        case Matrix(rows), Ordered(items, "()" | "[]") if len(rows) == 1 or len(rows[0]) == 1:
            return _in_order([cell for row in rows for cell in row], items)
        case Matrix(rows), Ordered(items):
            return _in_order([Ordered(row, "[]" if len(row) == 2 else "()") for row in rows], items)
        case Collection(items, ","), Ordered(others, "()"):
            return _in_order(_by_coordinate(items), others)
        case Collection(items), Quantity(as_list=Collection() as listed) if _same_kind(a, listed):
            return True
        case Collection(items), _ if items and not isinstance(b, Collection | Named):
            # One value, perhaps stated twice: "0.5 or 1/2".
            return all(same_answer(item, b) for item in items)
    return False


def _same_item(a: Answer, b: Answer) -> bool:
    """In a list, words tell the items apart: "2 red, 3 blue"."""
    if isinstance(a, Quantity) and isinstance(b, Quantity) and a.counted and b.counted:
        return bool(a.counted & b.counted) and same_answer(a, b)
    return same_answer(a, b)


def _by_coordinate(items: Sequence[Answer]) -> Sequence[Answer]:
    """`y = 2, x = 1` as a tuple would list it. Names with no customary order stay as written."""
    by_name = {item.name: item for item in items if isinstance(item, Named)}
    names = sorted(by_name)
    if len(names) == len(items) and "".join(names) in ("xy", "xyz", "ab", "abc", "abcd"):
        return [by_name[name] for name in names]
    return items


def _same_quantity(a: Quantity, b: Quantity) -> bool:
    if a.as_time and b.as_time:
        return a.as_time == b.as_time and (a.unit == b.unit or not (a.unit and b.unit))
    if (a.unit == b.unit or not (a.unit and b.unit)) and same_value(a.value, b.value):
        return True
    return any(
        x.unit in UNIT_FACTORS
        and y.unit in (None, "rad" if x.unit == "°" else None)
        and same_value(x.value * UNIT_FACTORS[x.unit], y.value)
        for x, y in ((a, b), (b, a))
    )


def _same_claim(a: tuple[Expr, str], b: tuple[Expr, str]) -> bool:
    if a[1] != b[1]:
        return False
    if a[0] == b[0]:
        return bool(a[0].free_symbols)
    ratio = constant_ratio(a[0], b[0])
    return ratio is not None and (a[1] in "=≠" or bool(ratio.is_positive))


def _has_condition(answer: Answer) -> bool:
    """Whether an answer can only be meant as a set of numbers, unlike `(1, 2)`, which may be a point."""
    match answer:
        case Region():
            return True
        case Relation(claims):
            return any(operator != "=" for _, operator in claims)
        case Named(answer=inner):
            return _has_condition(inner)
        case Collection(items):
            return any(map(_has_condition, items))
    return False


def _same_region(a: Answer, b: Answer) -> bool:
    if not (_has_condition(a) or _has_condition(b)) or len(variables_of(a) | variables_of(b)) > 1:
        return False
    if isinstance(a, Quantity | Words) or isinstance(b, Quantity | Words):
        return False
    first, second = points_of(a), points_of(b)
    return first is not None and second is not None and same_points(first, second)


def _in_order(a: Sequence[Answer], b: Sequence[Answer]) -> bool:
    return len(a) == len(b) and all(map(same_answer, a, b))


def _in_any_order(a: Sequence[_T], b: Sequence[_T], same: Callable[[_T, _T], bool]) -> bool:
    """Whether the items pair off. Units make sameness intransitive, so a first match may need undoing."""
    if len(a) != len(b):
        return False
    partners: dict[int, _T] = {}

    def place(item: _T, tried: set[int]) -> bool:
        for slot, other in enumerate(b):
            if slot not in tried and same(item, other):
                tried.add(slot)
                if slot not in partners or place(partners[slot], tried):
                    partners[slot] = item
                    return True
        return False

    return all(place(item, set()) for item in a)
