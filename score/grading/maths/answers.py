"""The kinds of thing that a math answer can be."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

# Sympy has no type annotations.
Expr = Any


@dataclass(frozen=True)
class Quantity:
    """A number or formula. `unit` may also be the base that its digits are in."""

    value: Expr
    unit: str | None = None
    counted: frozenset[str] = frozenset()
    # How it reads if its separators mean something else: `120,240` as a list, `4:30` as a time.
    as_list: Collection | None = None
    as_time: tuple[int, int] | None = None


@dataclass(frozen=True)
class Words:
    text: str


@dataclass(frozen=True)
class Ordered:
    """A tuple, vector or interval. `brackets` is such as `()` or `[)`, or `::` for a long ratio."""

    items: tuple[Answer, ...]
    brackets: str


@dataclass(frozen=True)
class Matrix:
    rows: tuple[tuple[Answer, ...], ...]


@dataclass(frozen=True)
class Collection:
    """Answers in no order. `joint` is `,`, `or`, or `{}` for a set in braces."""

    items: tuple[Answer, ...]
    joint: str


@dataclass(frozen=True)
class Relation:
    """An equation or a chain of inequalities. Each claim compares a formula with zero by =, ≠, < or ≤."""

    claims: tuple[tuple[Expr, str], ...]


@dataclass(frozen=True)
class Named:
    """An answer given with its name, as in `x = 5`. It may also be read as an equation."""

    name: str
    answer: Answer
    equation: Relation | None = None


@dataclass(frozen=True)
class Region:
    """A set of real numbers, as a sympy set."""

    points: Expr


Answer = Quantity | Words | Ordered | Matrix | Collection | Relation | Named | Region
