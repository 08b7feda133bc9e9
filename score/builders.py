"""The tables that Python creates for the SQL: those that need other code, or that most inputs can skip."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from ..common.errors import InputError
from ..sql import catalog as sql
from .grading.golds import insist_on_readable
from .grading.parsers import Parser, build_parsed
from .readers.archive import prompt_records
from .readers.staging import Stage

_ALL_ROWS = "select rowid as row_id, * from staged_rows"
_MATH, _QA = "usable_kinds where kind = 'math'", "usable_kinds where kind = 'qa'"

# By name: the rows that call for its file, and the plainer view that does where there are none. Even a join
# with an empty table reads its keys, and a filter that drops nothing misleads the planner about sizes.
SHORTCUTS = {
    "usable_rows": ("set_aside", _ALL_ROWS),
    "counted_rows": ("out_of_scope", _ALL_ROWS),
    "generations": ("staged_items", sql.text("generations.unlisted")),
    "math_golds": (_MATH, "select '' as gold, '' as answer where false"),
    "math_verdicts": (_MATH, "select '' as a, '' as b, '' as verdict where false"),
    "qa_grades": (
        _QA,
        "select 0::bigint as row_id, '' as normal, false as exact, 0::double as f1, "
        "false as contained where false",
    ),
}


def unless_needless(catalog: sql.Catalog, name: str) -> None:
    needed_by, shortcut = SHORTCUTS[name]
    if not catalog.records(f"select 1 from {needed_by} limit 1"):
        # The rows that called for a table may have been set aside since, and a view cannot replace one.
        if catalog.records("from duckdb_tables() where table_name = $1", [name]):
            catalog.execute(f"drop table {name}")
        catalog.execute(f"create or replace view {name} as\n{shortcut}")
    elif name == "math_verdicts":
        from .grading.maths import build_math_verdicts

        catalog.execute("drop table if exists math_verdicts")
        build_math_verdicts(catalog)
    else:
        catalog.execute(sql.text(name))


def parsed(catalog: sql.Catalog, parser: Parser) -> None:
    if parser.name == "logged" and (silent := catalog.records(sql.text("unlogged_runs.query"))):
        raise InputError(
            f"{silent[0]['run']}, {silent[0]['dataset']}: its source logged no answers or verdicts for "
            "--parser logged to use. In plain rows, name them with --map logged_answer=… or "
            "logged_correct=…."
        )
    if parser.name != "logged" and (unread := catalog.records(sql.text("verdicts_alone.query"))):
        raise InputError(
            f"{unread[0]['run']}, {unread[0]['dataset']}: it has verdicts but no {unread[0]['lacks']}, so "
            f"the parser {parser.name} cannot grade it. Pass --parser logged to count the verdicts."
        )
    build_parsed(catalog, parser)


def graded(stage: Stage) -> None:
    stage.catalog.execute(sql.text("graded"))
    if not stage.notes.keep_bad_golds:
        insist_on_readable(stage.catalog)


def staged_prompts(stage: Stage, archives: Mapping[str, Path]) -> None:
    stage.catalog.execute("create table staged_prompts (run varchar, prompt_id varchar, prompt varchar)")
    for run, folder in archives.items():
        stage.insert("staged_prompts", prompt_records(stage, folder, run))
