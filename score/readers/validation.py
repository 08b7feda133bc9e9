"""Settles kinds and golds of the staged rows, then refuses or sets aside those that cannot be graded."""

from __future__ import annotations

from ...common.columns import Record
from ...common.errors import InputError
from ...common.text import counted
from ...sql import catalog as sql
from ..scope import set_aside
from .staging import Stage


def validate(stage: Stage, *, repeats_as_seeds: bool) -> None:
    _settle_kinds_and_golds(stage)
    _set_aside_faults(stage)
    _settle_repeats(stage, repeats_as_seeds)
    if bad_rows := stage.notes.bad_rows:
        if not stage.catalog.records("select 1 from usable_rows limit 1"):
            raise InputError(f"Every row is bad, so there is nothing to score. The first: {bad_rows[0]}")
        stage.notes.warnings.append(f"Skipped {counted(len(bad_rows), 'bad row')}. The first: {bad_rows[0]}")


def set_aside_bad_golds(stage: Stage) -> None:
    """Before `validate`: set aside the rows whose gold it would refuse, which `audit_bad_golds` lists."""
    _settle_kinds_and_golds(stage)
    set_aside(stage.catalog, "rowid in (select row_id from audit_bad_golds)")
    same_item = "(run, dataset, item) in (select (run, dataset, item) from audit_bad_golds)"
    set_aside(stage.catalog, same_item, ["staged_items"])


def _settle_kinds_and_golds(stage: Stage) -> None:
    if stage.catalog.records(
        "select 1 from staged_rows where logged_correct is not null and coalesce(gold, '') = '' limit 1"
    ):
        stage.catalog.execute(sql.text("goldless.update"))
    inferred = stage.catalog.records("from inferred_kinds order by run, dataset")
    for row in inferred:
        stage.notes.warnings.append(
            f"{row['run']}, {row['dataset']}: kind inferred as {row['kind']}, since {row['reason']}. "
            "A kind column (mcq, math or qa) overrides that."
        )
    if inferred:
        stage.catalog.execute(sql.text("kinds.update"))
    stage.catalog.execute(sql.text("choice_golds.update"))


def _set_aside_faults(stage: Stage) -> None:
    [fault] = stage.catalog.records(
        "select min(row_id) as row_id, arg_min(fault, row_id) as fault, count(*) as total from row_faults "
        "where row_id not in (select row_id from set_aside where staged = 'staged_rows')"
    )
    if fault["total"]:
        stage.notes.bad_row(f"{stage.locate(fault['row_id'])}: {fault['fault']}.", fault["total"])
        set_aside(stage.catalog, "rowid in (select row_id from row_faults)")


def _settle_repeats(stage: Stage, repeats_as_seeds: bool) -> None:
    """An archive may hold a row twice; elsewhere a repeated key means that a column is missing."""
    catalog = stage.catalog
    if not catalog.records("select 1 from repeated_rows limit 1"):
        return
    archived = [source_id for source_id, source in enumerate(stage.sources) if source.is_archive]
    if repeats_as_seeds:
        catalog.execute(sql.text("repeats_as_seeds.update"), [archived])
        catalog.outdate("repeated_rows")
    clashes = catalog.records(
        "select * from repeated_rows where not (identical and list_contains($1::integer[], source_id)) "
        "order by row_id limit 1",
        [archived],
    )
    if clashes:
        raise InputError(_clash(stage, clashes[0], clashes[0]["source_id"] in archived))
    set_aside(catalog, "rowid in (select row_id from repeated_rows)")


def _clash(stage: Stage, row: Record, in_archive: bool) -> str:
    key = ", ".join(f"{name} {row[name]!r}" for name in ("dataset", "item", "arm", "variant", "seed"))
    places = f"{stage.locate(row['first_row_id'])} and {stage.locate(row['row_id'])}"
    if in_archive:
        return f"{places} hold different rows for one key ({key}). Delete the one that is wrong."
    return (
        f"{places} have the same key ({key}). If a column tells them apart, name it with --map seed=COLUMN "
        "(or variant=, or dataset= where ids restart). If they are repeated samples, pass --repeats-as-seeds."
    )
