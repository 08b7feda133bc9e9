"""The tables that Python creates for the SQL: those that need other code, or that most inputs can skip."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from ..common.errors import InputError
from ..sql import catalog as sql
from .grading.parsers import Parser, build_parsed
from .readers.archive import prompt_records
from .readers.staging import Stage


def parsed(catalog: sql.Catalog, parser: Parser) -> None:
    if parser.name == "logged" and (silent := catalog.records(sql.text("unlogged_runs.query"))):
        raise InputError(
            f"{silent[0]['run']}, {silent[0]['dataset']}: its source logged no answers or verdicts for "
            "--parser logged to use. In plain rows, name them with --map logged_answer=… or "
            "logged_correct=…."
        )
    build_parsed(catalog, parser)


def math_verdicts(catalog: sql.Catalog) -> None:
    catalog.execute("drop table if exists math_verdicts")
    if catalog.records("select 1 from parsed where kind = 'math' limit 1"):
        from .grading.maths import build_math_verdicts

        build_math_verdicts(catalog)
    else:
        catalog.execute("create table math_verdicts (a varchar, b varchar, verdict varchar)")


def qa_grades(catalog: sql.Catalog) -> None:
    if catalog.records("select 1 from parsed where kind = 'qa' limit 1"):
        catalog.execute(sql.text("qa_grades"))
    else:
        catalog.execute(
            "create or replace table qa_grades (row_id bigint, normal varchar, exact boolean, f1 double)"
        )


def staged_prompts(stage: Stage, archives: Mapping[str, Path]) -> None:
    stage.catalog.execute("create table staged_prompts (run varchar, prompt_id varchar, prompt varchar)")
    for run, folder in archives.items():
        stage.insert("staged_prompts", prompt_records(stage, folder, run))
