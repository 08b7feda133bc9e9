"""What the pages of one item, of two runs and of a rule show."""

from __future__ import annotations

import itertools
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from ...common.errors import InputError
from ...sql import catalog as sql
from ..audit.excerpts import locate
from ..audit.listing import Filter, Record, with_texts
from ..grading.explain import Change
from .markup import marked_up

ITEMS_A_PAGE = 20
_CARDS_A_PAGE = 24
_CONTEXT = 160
_CHANGES = ("lost", "gained", "changed", "same")


@dataclass(frozen=True)
class Item:
    runs: list[str]
    conditions: list[dict[str, Record]]  # each condition's row in each run, without texts
    cards: list[dict[str, Record]]  # those of this page, with texts
    page: int
    size: int


@dataclass(frozen=True)
class Changes:
    totals: dict[str, int]
    items: list[Record]  # each with the rows `a` and `b` of a condition in which the runs differ


@dataclass(frozen=True)
class Trial:
    total: int
    reread: int  # rows that had another answer
    quoted: str  # the rule, for a shell
    rows: list[Record]  # those of this page, each with the answer `tried`


def item(
    catalog: sql.Catalog, dataset: str, name: str, runs: Sequence[str], page: int | None, row_id: int | None
) -> Item:
    """Without a page, the one that holds `row_id`."""
    rows = catalog.records(sql.text("item_rows.query"), {"dataset": dataset, "item": name, "runs": runs})
    if not rows:
        raise InputError(f"There is no item {name!r} in {dataset}.")
    present = {row["run"] for row in rows}
    runs = [run for run in dict.fromkeys(runs) if run in present] or sorted(present)
    by_condition = itertools.groupby(rows, lambda row: (row["arm"], row["variant"], row["seed"]))
    conditions = [{row["run"]: row for row in group} for _, group in by_condition]
    size = max(_CARDS_A_PAGE // len(runs), 1)
    places = {row["row_id"]: place for place, each in enumerate(conditions) for row in each.values()}
    page = min(max(page or places.get(row_id, 0) // size + 1, 1), (len(conditions) - 1) // size + 1)
    shown = conditions[(page - 1) * size : page * size]
    ids = [row["row_id"] for each in shown for row in each.values()]
    texts = {row["row_id"]: row for row in with_texts(catalog, ids)}
    for row in catalog.records(sql.text("row_details.query"), [ids]):
        texts[row["row_id"]].update(row)
    cards = [{run: texts[row["row_id"]] for run, row in each.items()} for each in shown]
    return Item(runs, conditions, cards, page, size)


def changes(catalog: sql.Catalog, a: str, b: str, wanted: Filter, change: str | None, skip: int) -> Changes:
    within = {name: getattr(wanted, name) for name in ("dataset", "arm", "category")}
    page = {"change": change, "count": ITEMS_A_PAGE, "skip": skip}
    [found] = catalog.records(sql.text("item_changes.query"), {"a": a, "b": b, **within, **page})
    items = found["items"] or []
    ids = [each[side] for each in items for side in ("a_row", "b_row")]
    texts = {row["row_id"]: row for row in with_texts(catalog, ids)}
    return Changes(
        {name: (found["totals"] or {}).get(name, 0) for name in _CHANGES},
        [{**each, "a": texts[each["a_row"]], "b": texts[each["b_row"]]} for each in items],
    )


def trial(catalog: sql.Catalog, pattern: str, changed: Sequence[Change], count: int, skip: int) -> Trial:
    shown = sorted(changed, key=lambda change: change.answer_before is None)[skip : skip + count]
    rows = with_texts(catalog, [change.row_id for change in shown])
    return Trial(
        len(changed),
        sum(change.answer_before is not None for change in changed),
        shlex.quote(pattern),
        [{**row, "tried": new.answer, "matched": new.matched} for row, new in zip(rows, shown, strict=True)],
    )


def parts(row: Record, raw: bool) -> Iterator[tuple[bool, Markup]]:
    """A response in pieces, each with whether it is thinking."""
    text = row["response"] or ""
    start, end = locate(text, row["matched"]) or (0, 0)
    cuts = [0, *itertools.chain(*row["thinking"]), len(text)]
    for place, (first, last) in enumerate(itertools.pairwise(cuts)):
        if text[first:last].strip():
            yield place % 2 == 1, marked_up(text[first:last], (start - first, end - first), raw=raw)


def excerpt(row: Record, raw: bool) -> Markup:
    """The lines around the match, or else the response's end."""
    text = (row["response"] or "").rstrip()
    start, end = locate(text, row["matched"]) or (max(len(text) - _CONTEXT, 0),) * 2
    first, last = max(start - _CONTEXT, 0), min(end, start + 2 * _CONTEXT) + _CONTEXT
    # Whole lines where they are near, since half a formula cannot be drawn.
    first = text.find("\n", first, start) + 1 or first if first else 0
    shown = marked_up(text[first:last], (start - first, end - first), raw=raw)
    return Markup("{}{}{}").format("…" * (first > 0), shown, "…" * (last < len(text)))
