"""Which rows count. Nothing staged is ever deleted: the views in sql/scope leave out what is listed here."""

from __future__ import annotations

from collections.abc import Iterable

from ..sql import catalog as sql


def set_aside(catalog: sql.Catalog, condition: str, tables: Iterable[str] = ("staged_rows",)) -> None:
    """Stop counting, for the whole session, the rows of `tables` that meet the SQL `condition`."""
    catalog.require("set_aside")
    for table in tables:
        catalog.execute(f"insert into set_aside select '{table}', rowid from {table} where {condition}")
    catalog.outdate_dependents("set_aside")


def share(
    catalog: sql.Catalog,
    runs: Iterable[str],
    *,
    every_run: bool = False,
    kept_whole: Iterable[tuple[str, str, str]] = (),
) -> None:
    """Count only what `runs` share, in place of any earlier choice. With no runs, count all again."""
    catalog.fill("chosen_runs", [(run, every_run) for run in sorted(set(runs))])
    catalog.fill("kept_whole", kept_whole)


def build_out_of_scope(catalog: sql.Catalog) -> None:
    catalog.execute(sql.text("out_of_scope"))
    if catalog.records("from chosen_runs"):
        catalog.execute(sql.text("unshared.insert"))
