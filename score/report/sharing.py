"""Puts the runs on the items that they share, and keeps whole whatever cannot be compared."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..decide.pairing import Exclusion
from ..session import Session

_STAGED = ("staged_rows", "staged_conditions")
_RANKED = "join (from run_parts where comparable) using (run, dataset, arm)"


@dataclass(frozen=True)
class RunPart:
    """One run, dataset and arm, as its source has it."""

    run: str
    dataset: str
    arm: str
    items: int
    holders: int  # how many runs have rows in this dataset and arm
    comparable: bool  # it has items in common with other runs, and is measured on those alone


def share_items(session: Session, runs: Sequence[str]) -> tuple[list[RunPart], list[Exclusion]]:
    catalog = session.catalog
    catalog.execute("create table chosen_runs as select unnest($1::varchar[]) as run", [list(runs)])
    catalog.execute("set variable every_run = false")
    parts = [RunPart(**row) for row in catalog.records("select * from run_parts")]
    if not any(part.comparable for part in parts):
        return parts, []
    if all(part.comparable for part in parts):
        return parts, session.keep_shared(every_run=False)
    # Straight on the connection, since the catalog would rebuild run_parts from what is left.
    execute = catalog.connection.execute
    for table in _STAGED:
        execute(f"create table {table}_aside as from {table} anti {_RANKED}")
        execute(f"delete from {table} where rowid in (select own.rowid from {table} as own anti {_RANKED})")
        catalog.outdate_dependents(table)
    exclusions = session.keep_shared(every_run=False)
    for table in _STAGED:
        execute(f"insert into {table} from {table}_aside; drop table {table}_aside")
        catalog.outdate_dependents(table)
    return parts, exclusions
