"""Settles kinds and golds of the staged rows, then refuses or sets aside those that cannot be graded."""

from __future__ import annotations

from ...common.errors import InputError
from ...common.text import counted, listing
from ...sql import catalog as sql
from ..scope import set_aside
from .repeats import settle_repeats
from .staging import Stage


def validate(stage: Stage, *, repeats_as_seeds: bool) -> None:
    _settle_kinds_and_golds(stage)
    _set_aside_faults(stage)
    settle_repeats(stage, repeats_as_seeds)
    stage.notes.warnings += [
        f"The {row['things']} {listing(map(repr, row['spellings']))} are scored apart, though they differ "
        "only in letter case, a full stop or how accents are encoded. If they are one, spell it one way."
        for row in stage.catalog.records(sql.text("respelled_names.query"))
    ]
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
    if any(row["kind"] == "math" for row in inferred):
        for row in stage.catalog.records(sql.text("numbered_choices.query")):
            raise InputError(
                f"{row['run']}, {row['dataset']}: the golds are numbers, but the responses pick letters. "
                "If the golds count options from 0, pass --map gold=from0:FIELD; if from 1, from1:FIELD."
            )
    if inferred:
        stage.catalog.execute(sql.text("kinds.update"))
    stage.notes.warnings += [
        f"{row['run']}, {row['dataset']}: the golds are texts, but most responses pick a letter, which "
        "counts as wrong. Give the rows their options with --map options=FIELD, and no kind."
        for row in stage.catalog.records(sql.text("lettered_responses.query"))
    ]
    stage.catalog.execute(sql.text("choice_golds.update"))
    stage.catalog.execute(sql.text("final_golds.update"))


def _set_aside_faults(stage: Stage) -> None:
    [fault] = stage.catalog.records(
        "select min(row_id) as row_id, arg_min(fault, row_id) as fault, count(*) as total from row_faults "
        "where row_id not in (select row_id from set_aside where staged = 'staged_rows')"
    )
    if fault["total"]:
        for row in stage.catalog.records(sql.text("faulty_golds.query")):
            raise InputError(
                f"Most golds of {row['run']}, {row['dataset']} cannot be read, so there is no score. "
                f"The first: {_place(stage, row['row_id'])}: {row['fault']}."
            )
        stage.notes.bad_row(f"{_place(stage, fault['row_id'])}: {fault['fault']}.", fault["total"])
        set_aside(stage.catalog, "rowid in (select row_id from row_faults)")


def _place(stage: Stage, row_id: int) -> str:
    """A row's fault may lie in what --gold gave it."""
    place = stage.locate(row_id)
    if stage.catalog.records("select 1 from staged_golds limit 1"):
        joined = f"select gold_row from joined_golds where row_id = {row_id} and gold_row is not null"
        for row in stage.catalog.records(joined):
            return f"{place}, joined to {stage.locate(row['gold_row'], 'staged_golds')}"
    return place
