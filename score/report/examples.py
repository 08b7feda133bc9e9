"""The least stable items, with what the model wrote."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...sql import catalog as sql
from ..audit.excerpts import CLOSE, OPEN, excerpt
from ..metrics.stability import Stability, UnstableItem
from .wording import condition, shortened

_MOST_ITEMS = 48  # with the limits below, this bounds the size of the page
_MOST_IN_AN_ARM = 5
_MOST_RESPONSES = 10
_CONTEXT = 160
_LONGEST_QUESTION = 1200
_LONGEST_ANSWER = 120


@dataclass(frozen=True)
class Response:
    condition: str
    letter: str | None  # as that row showed it
    answer: str | None
    status: str
    text: tuple[str, str, str]  # before the parser's match, the match, and after it


@dataclass(frozen=True)
class Example:
    of: Stability
    item: UnstableItem
    question: str | None
    gold: str
    generations: int
    responses: list[Response]


def read_examples(catalog: sql.Catalog, details: Sequence[Stability]) -> list[Example]:
    """Every arm's least stable item gets a place before any arm's second."""
    chosen = [
        (each, each.unstable_items[turn])
        for turn in range(_MOST_IN_AN_ARM)
        for each in details
        if turn < len(each.unstable_items)
    ][:_MOST_ITEMS]
    if not chosen:
        return []
    catalog.execute(
        "create or replace table example_items "
        "(example_id integer, run varchar, dataset varchar, arm varchar, item varchar)"
    )
    catalog.connection.executemany(
        "insert into example_items values (?, ?, ?, ?, ?)",
        [(number, of.run, of.dataset, of.arm, item.item) for number, (of, item) in enumerate(chosen)],
    )
    rows = catalog.records(sql.text("example_rows.query"), [_MOST_RESPONSES])
    return [
        _example(*chosen[number], list(group))
        for number, group in itertools.groupby(rows, lambda row: int(row["example_id"]))
    ]


def _example(of: Stability, item: UnstableItem, rows: Sequence[dict[str, Any]]) -> Example:
    first = rows[0]
    return Example(
        of,
        item,
        question=first["question"] and shortened(first["question"], _LONGEST_QUESTION),
        gold=shortened(first["gold_choice"] or "", _LONGEST_ANSWER),
        generations=first["generations"],
        responses=[_response(row) for row in rows],
    )


def _response(row: dict[str, Any]) -> Response:
    answer = row["choice"] if row["kind"] == "mcq" else row["answer"]
    matched = (row["matched"] or "").strip() if row["answer"] else ""
    before, found, after = excerpt(row["response"], matched, _CONTEXT).partition(f"{OPEN}{matched}{CLOSE}")
    return Response(
        condition(row["variant"], row["seed"]),
        letter=row["answer"] if answer != row["answer"] else None,
        answer=answer and shortened(answer, _LONGEST_ANSWER),
        status=row["status"],
        text=(before, matched if found else "", after),
    )
