"""Users' rules, which add to the `default` parser, and the macros that join its kinds."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import duckdb

from ...common import files
from ...common.errors import InputError
from ...sql import catalog as sql

Rules = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

_EXAMPLE = r"'Choice\[([A-J])\]'"
_NO_CANDIDATES = (
    "select 0::bigint as row_id, 0::bigint as start, 0::bigint as stop, '' as rule, '' as answer, '' as veto"
)


def read_rules(rules: Rules) -> tuple[str, ...]:
    """The patterns, each given as itself or in a file of one a line, where `# ` opens a comment."""
    patterns: list[str] = []
    for rule in [rules] if isinstance(rules, str | os.PathLike) else rules:
        if os.path.isfile(rule):  # noqa: PTH113  Path.is_file fails on a long pattern
            with files.open_text(Path(rule)) as stream:
                lines = [(number, line.strip()) for number, line in enumerate(stream, 1)]
            written = [(number, line) for number, line in lines if line.partition(" ")[0] not in ("", "#")]
            if not written:
                raise InputError(f"{rule}: it holds no rule. Write one pattern a line, such as {_EXAMPLE}.")
            patterns += [checked(line, f"{rule}, line {number}: the rule") for number, line in written]
        elif isinstance(rule, str):
            patterns.append(checked(rule, "There is no file of this name, and the rule"))
        else:
            raise InputError(f"{rule}: there is no such file of rules.")
    return tuple(dict.fromkeys(patterns))


def checked(pattern: str, subject: str = "The rule") -> str:
    """`pattern`, if RE2 takes it, it has one group, and it cannot match nothing."""
    pattern = pattern.encode(errors="replace").decode()
    with duckdb.connect() as connection:

        def has_group(number: int) -> bool:
            try:
                connection.execute("select regexp_extract_all('', '(?:' || ? || ')|', ?)", [pattern, number])
            except duckdb.InvalidInputException:
                return False
            return True

        try:
            [(is_empty,)] = connection.execute(
                "select regexp_matches('', $1) or list_contains(regexp_extract_all('a 1', $1), '')", [pattern]
            ).fetchall()
        except duckdb.Error as error:
            fault = f"is not an RE2 pattern: {str(error).partition(': ')[2].splitlines()[0]}."
        else:
            if not has_group(1):
                fault = f"needs parentheses around the answer, as in {_EXAMPLE}."
            elif has_group(2):
                fault = "has several groups. Keep the one around the answer, and write the others (?:…)."
            elif is_empty:
                fault = "matches where there is no text. Make it ask for at least one character."
            else:
                return pattern
    raise InputError(f"{subject} {pattern} {fault}")


def create_added_candidates(catalog: sql.Catalog, patterns: Iterable[str]) -> None:
    calls = [f"from rule_candidates(source, {sql.literal(f'rule:{p}')}, {sql.literal(p)})" for p in patterns]
    body = " union all ".join(calls) or f"{_NO_CANDIDATES} where false"
    catalog.execute(f"create or replace macro added_candidates(source) as table {body}")


def provide_macros(catalog: sql.Catalog) -> None:
    """Only the kinds that are present are joined, since each takes a moment to compile."""

    def for_kinds(start: str, template: str) -> None:
        kinds = [row["kind"] for row in catalog.records("from usable_kinds order by kind")] or ["mcq"]
        catalog.execute(f"{start} {' union all by name '.join(template.format(kind) for kind in kinds)}")

    def added() -> None:
        create_added_candidates(catalog, [row["pattern"] for row in catalog.records("from added_rules")])

    builders = {
        "own_candidates": (
            "create or replace macro own_candidates(source) as table",
            "(with {0}_rows as (from query_table(source) where kind = '{0}') "
            "select *, '{0}' as kind from {0}_candidates({0}_rows))",
        ),
        "own_rules": (
            "create or replace view own_rules as",
            "select '{0}' as kind, name as rule, strength from {0}_rules",
        ),
        "own_vetoes": (
            "create or replace view own_vetoes as",
            "select '{0}' as kind, name as veto, meaning from "
            "(from shared_vetoes union all select name, meaning from {0}_vetoes where meaning is not null)",
        ),
    }
    for name, parts in builders.items():
        catalog.provide(name, functools.partial(for_kinds, *parts))
    catalog.provide("added_candidates", added)
