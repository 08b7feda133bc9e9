"""Rows that repeat a key: a copy, another sample, or a sign that the id is no id."""

from __future__ import annotations

import shlex
from collections.abc import Sequence

from ...common.columns import Record
from ...common.errors import InputError
from ...common.text import listing
from ...sql import catalog as sql
from ..scope import set_aside
from . import guesses
from .mapping import ROW_NUMBER
from .staging import Stage


def settle_repeats(stage: Stage, repeats_as_seeds: bool) -> None:
    """An archive may hold a row twice; elsewhere a repeated key means that a column is missing."""
    catalog = stage.catalog
    if not catalog.records("select 1 from repeated_rows limit 1"):
        return
    archived = [source_id for source_id, source in enumerate(stage.sources) if source.is_archive]
    if repeats := catalog.records(sql.text("telling_repeat.query"), [archived]):
        _insist_on_samples(stage, repeats[0], repeats_as_seeds)
        catalog.execute(sql.text("repeats_as_seeds.update"), [archived])
        catalog.outdate("repeated_rows")
    for row in catalog.records("select * from repeated_rows where not identical order by row_id limit 1"):
        raise InputError(
            f"{_places(stage, row)} hold different rows for one key ({_key(row)}). "
            "Delete the one that is wrong."
        )
    set_aside(catalog, "rowid in (select row_id from repeated_rows)")


def _insist_on_samples(stage: Stage, row: Record, repeats_as_seeds: bool) -> None:
    """Numbering different questions as samples of one would drop most of them as incomplete."""
    differing = _differing_fields(stage, row)
    questions = guesses.named(differing, guesses.QUESTIONS) or ["question"] * row["has_other_question"]
    clash = f"{_places(stage, row)} have the same key ({_key(row)})"
    flags = [
        f"--map {shlex.quote(f'{ours}={paths[0]}')}"
        for ours, names in guesses.TELL_APART.items()
        if (paths := guesses.named(differing, names))
    ]
    if row["has_other_gold"] or row["ids_are_golds"] or (questions and row["has_few_ids"]):
        restart = next((flag for flag in flags if "dataset=" in flag), "--map dataset=COLUMN")
        problem = "the ids are the golds" if row["ids_are_golds"] else "they are not one question"
        raise InputError(
            f"{clash}, but {problem}. If the rows have no id, number them with --map item={ROW_NUMBER}. "
            f"If ids restart, name the column that says where, with {restart}. If they are one question "
            "reworded or reordered, name the column that says how, with --map variant=COLUMN."
        )
    telling = [*questions, *guesses.named(differing, guesses.TELL_APART["run"])]
    if repeats_as_seeds:
        if telling:
            stage.notes.warnings.append(
                f"{_places(stage, row)} were counted as samples, though they differ in {listing(telling)}."
            )
        return
    remedy = f"name it with {' '.join(flags) or '--map seed=COLUMN (or variant=, run= or dataset=)'}."
    if not telling:
        remedy += " If they are repeated samples, pass --repeats-as-seeds."
    differ = f", and differ in {listing(differing, 8)}" if differing else ""
    raise InputError(f"{clash}{differ}. If a column tells them apart, {remedy}")


def _differing_fields(stage: Stage, row: Record) -> dict[str, Sequence[object]]:
    """In the two records as they were written, where steady may not have read them all."""
    first, second = (guesses.fields_of([stage.written(row[key])]) for key in ("first_row_id", "row_id"))
    return {path: values for path, values in first.items() if second.get(path, values) != values}


def _places(stage: Stage, row: Record) -> str:
    return f"{stage.locate(row['first_row_id'])} and {stage.locate(row['row_id'])}"


def _key(row: Record) -> str:
    return ", ".join(f"{name} {row[name]!r:.60}" for name in ("dataset", "item", "arm", "variant", "seed"))
