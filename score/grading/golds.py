"""Refuses a score where most golds cannot be read, since every answer would count as wrong."""

from __future__ import annotations

from ...common.errors import InputError
from ...sql import catalog as sql

_REMEDIES = {
    "lists or objects": "Name the answer within them, as in --map gold=FIELD.KEY or --map 'gold=FIELD[0]'",
    "labelled options": "Give the rows their options, or write each gold as its letter",
    **dict.fromkeys(("words", "marks"), "If they are short answers, pass --map kind=const:qa"),
}
_OTHERWISE = "Name the field that holds the bare answer with --map gold=FIELD, or take them from --gold"


def insist_on_readable(catalog: sql.Catalog) -> None:
    if not catalog.records("select 1 from usable_kinds where kind <> 'mcq' limit 1"):
        return
    if not catalog.records("select 1 from odd_golds limit 1"):
        return
    for row in catalog.records(sql.text("unreadable_golds.query")):
        raise InputError(
            f"{row['run']}, {row['dataset']}: most golds cannot be read, so there is no score. They are "
            f"{row['looks_like']}, such as {row['example'][:80]!r}. "
            f"{_REMEDIES.get(row['looks_like'], _OTHERWISE)}."
        )
