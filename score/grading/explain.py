"""Why the `default` parser read a response as it did, and what one more rule would change."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import duckdb

from ...common.errors import InputError
from ...common.labels import LETTERS
from ...sql import catalog as sql
from .rules import Rules, checked, create_added_candidates, provide_macros, read_rules

_WON = {
    "firm": "It is the last firm commitment that stands.",
    "weak": "It is the last commitment that stands.",
    "fallback": "Nothing plainer was found.",
}


@dataclass(frozen=True)
class Candidate:
    """A rule's match, which is `response[start:stop]`. `veto` is None for the one that `won`."""

    start: int
    stop: int
    matched: str
    rule: str
    answer: str | None
    won: bool
    veto: str | None
    why: str


@dataclass(frozen=True)
class Explanation:
    candidates: list[Candidate] = field(default_factory=list)  # in the order of the response
    thinking: list[tuple[int, int]] = field(default_factory=list)  # start and stop


@dataclass(frozen=True)
class Change:
    """A row that a rule would read otherwise. `answer_before` is None if it is unparsed without the rule."""

    row_id: int
    run: str
    dataset: str
    item: str
    arm: str
    variant: str
    seed: int
    gold: str
    answer_before: str | None
    answer: str
    matched: str


def explain(catalog: sql.Catalog, row_ids: Iterable[int]) -> dict[int, Explanation]:
    """By `row_id`. A row that has no response, or does not exist, has an empty explanation."""
    found = {int(row_id): Explanation() for row_id in row_ids}
    chosen = "with chosen as materialized (from generations where row_id in (select unnest($1::bigint[])))"
    for row in catalog.records(f"{chosen} {sql.text('reasons.query')}", [list(found)]):
        row_id, strength, meaning = row.pop("row_id"), row.pop("strength"), row.pop("meaning")
        found[row_id].candidates.append(Candidate(**row, why=meaning or _WON[strength or "firm"]))
    for row in catalog.records(f"{chosen} from thinking_spans(chosen) order by all", [list(found)]):
        found[row["row_id"]].thinking.append((row["start"], row["stop"]))
    return found


def try_rule(catalog: sql.Catalog, pattern: str) -> list[Change]:
    """The rows where `pattern`, added to `default`, gives another answer than the current parser."""
    patterns = [row["pattern"] for row in catalog.records("from added_rules")]
    catalog.require("added_candidates")
    # Only the macro is swapped, behind the catalog's back, so that no table is made again.
    try:
        create_added_candidates(catalog, dict.fromkeys([*patterns, checked(pattern)]))
        catalog.execute(f"create or replace temp table tried as {sql.text('added_readings.query')}")
    finally:
        create_added_candidates(catalog, patterns)
    return [Change(**row) for row in catalog.records(sql.text("tried_changes.query"))]


def explain_text(
    response: str,
    *,
    kind: str = "mcq",
    options: Sequence[str] = (),
    question: str | None = None,
    finish_reason: str | None = None,
    rules: Rules = (),
) -> Explanation:
    """For a response that is in no file."""
    if len(options) > len(LETTERS):
        raise InputError(f"A question has at most {len(LETTERS)} options.")
    texts = [
        text and text.encode(errors="replace").decode()
        for text in (response, question, finish_reason, *options)
    ]
    with duckdb.connect() as connection:
        connection.execute(sql.text("pasted.query"), [kind, *texts[:3], texts[3:] or None])
        catalog = sql.Catalog(connection)
        catalog.provide("generations", lambda: None)
        catalog.provide(
            "usable_kinds", lambda: connection.execute("create view usable_kinds as from generations")
        )
        catalog.fill("added_rules", [(rule,) for rule in read_rules(rules)])
        provide_macros(catalog)
        return explain(catalog, [0])[0]
