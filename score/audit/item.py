"""One item's generations, with their prompts and every parser's reading."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping

from ...common.errors import InputError
from ...sql import catalog as sql
from ..grading.explain import explain
from ..scope import set_aside
from .session import AuditSession, Record


def item_generations(
    session: AuditSession, item: str, filters: Mapping[str, str | int | None], explained: bool = False
) -> list[Record]:
    """`filters` narrows the other parts of the key. All other rows are set aside, unparsed."""
    catalog = session.catalog
    if not catalog.records("select 1 from usable_rows where item = $1 limit 1", [item]):
        raise _no_such_item(session, item)
    set_aside(catalog, f"item <> {sql.literal(item)}", ["staged_rows", "staged_items"])
    for column, wanted in filters.items():
        if wanted is None:
            continue
        present = [
            row[column] for row in catalog.records(f"select distinct {column} from usable_rows order by 1")
        ]
        if wanted not in present:
            raise InputError(
                f"Item {item} has no {column} {wanted!r} here. Use one of: {', '.join(map(str, present))}."
            )
        set_aside(catalog, f"{column} <> {sql.literal(wanted)}")
    for parser in session.parsers:
        session.read_with(parser)
    rows = catalog.records(sql.text("audit_item.query"))
    row_ids = [row.pop("row_id") for row in rows]
    if explained:
        for row, explanation in zip(rows, explain(catalog, row_ids).values(), strict=True):
            row.update(dataclasses.asdict(explanation))
    return rows


def _no_such_item(session: AuditSession, item: str) -> InputError:
    records = session.catalog.records
    if faults := records(
        "select fault from audit_bad_golds where item = $1 order by row_id, fault limit 1", [item]
    ):
        return InputError(f"Item {item} cannot be graded: {faults[0]['fault']}.")
    if records("select 1 from staged_items where item = $1 limit 1", [item]):
        return InputError(f"Item {item} is in the run, but has no generations yet.")
    near = ", ".join(row["item"] for row in records(sql.text("audit_near_items.query"), [item]))
    return InputError(f"There is no item {item!r}." + (f" The nearest are: {near}." if near else ""))
