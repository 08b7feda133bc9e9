"""The generations of one item or of a filter, with their prompts and every parser's reading."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping

from ...common.errors import InputError
from ...sql import catalog as sql
from ..grading.explain import explain
from ..scope import set_aside
from .listing import Filter, check_filter, matching
from .session import AuditSession, Record

_STATUSES = "select row_id, status from listed_rows where row_id in (select unnest($1::bigint[]))"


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
    return list(_read(session, explained).values())


def listed_generations(
    session: AuditSession, wanted: Filter, count: int, explained: bool = False
) -> tuple[int, list[Record]]:
    """How many rows pass the filter, as the first parser reads them, and the first `count` of those."""
    session.use_parser(session.parsers[0])
    check_filter(session.catalog, wanted)
    total, row_ids = matching(session.catalog, wanted, count)
    if not row_ids:
        return total, []
    statuses = {row["row_id"]: row["status"] for row in session.catalog.records(_STATUSES, [row_ids])}
    set_aside(session.catalog, f"rowid not in ({', '.join(map(str, row_ids))})")
    rows = _read(session, explained)
    for row_id, row in rows.items():  # only all the rows tell whether a source gave verdicts alone
        for reading in row["readings"]:
            if reading["parser"] == session.parsers[0]:
                reading["status"] = statuses[row_id]
    return total, [rows[row_id] for row_id in row_ids]


def _read(session: AuditSession, explained: bool) -> dict[int, Record]:
    for parser in session.parsers:
        session.read_with(parser)
    rows = {row.pop("row_id"): row for row in session.catalog.records(sql.text("audit_item.query"))}
    if explained:
        for row_id, explanation in explain(session.catalog, rows).items():
            rows[row_id].update(dataclasses.asdict(explanation))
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
