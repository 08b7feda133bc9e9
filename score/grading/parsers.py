"""Finds a parser by name, and runs it over the generations."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb

from ...common import files
from ...common.errors import InputError
from ...sql import catalog as sql
from .functions.extractor import Extractor

KINDS = ("mcq", "math", "qa")

ParserLike = str | Callable[..., object]

_VERSION = re.compile(r"^-- version: *(\S+)", re.MULTILINE)
_BY_LETTER = re.compile(r"^-- grades: by letter", re.MULTILINE)
_FUNCTION = re.compile(r"(.+\.py)(?::+([\w.]*)(?:\(\))?)?", re.IGNORECASE)
_PARSED = (
    "create or replace table parsed (row_id bigint, kind enum('mcq', 'math', 'qa'), answer varchar, "
    "rule varchar, matched varchar, conflict boolean, correct boolean, by_letter boolean default false)"
)
_OPTIONAL_COLUMNS = "select null as rule, null as matched, null as conflict, null as correct where false"


@dataclass(frozen=True)
class Query:
    """One parser's SQL for one kind of question."""

    name: str
    version: str
    text: str
    trusted: bool = True  # known to give at most one row for each response


@dataclass(frozen=True)
class Parser:
    name: str
    queries: Mapping[str, Query]  # by kind
    pattern: str | None = None
    has_rules: bool = False
    extractor: Extractor | None = None

    @property
    def warnings(self) -> list[str]:
        return self.extractor.warnings if self.extractor else []

    def query(self, kind: str) -> Query:
        """A parser made for one kind of question leaves the others to `default`."""
        return self.queries.get(kind) or _built_in("default")[kind]


def parser_names() -> list[str]:
    stems = (stem for stem, path in sql.files().items() if path.parent.name == "parsers")
    return sorted({stem.split(".")[0] for stem in stems} - {"regex"})


def find_parser(name: ParserLike, rules: Sequence[str] = ()) -> Parser:
    """`rules` add to `default` alone, and enter its version."""
    if callable(name):
        return _from_function(Extractor.from_callable(name))
    if name == "default" and rules:
        mark = _digest("\n".join(sorted(rules)))
        queries = {kind: replace(q, version=f"{q.version}.{mark}") for kind, q in _built_in(name).items()}
        return Parser(name, queries, has_rules=True)
    if name.startswith("regex:"):
        pattern = name.removeprefix("regex:")
        query = Query(name, _digest(pattern), sql.text("regex.any"))
        return Parser(name, dict.fromkeys(KINDS, query), pattern)
    if function := _FUNCTION.fullmatch(name):
        return _from_function(Extractor.from_file(*function.groups()))
    if name.lower().endswith(".sql"):
        return _from_file(Path(name))
    if name not in parser_names():
        raise InputError(
            f"There is no parser {name!r}. Use {', '.join(parser_names())}, regex:PATTERN, "
            "FILE.py:FUNCTION or FILE.sql."
        )
    return Parser(name, _built_in(name))


def build_parsed(catalog: sql.Catalog, parser: Parser) -> None:
    """Create `parsed`: at most one row for each generation, with what the parser read in it."""
    catalog.execute(_PARSED)
    for row in catalog.records("from usable_kinds order by kind"):
        query = parser.query(row["kind"])
        if parser.extractor:
            parser.extractor.read(catalog, row["kind"])
        try:
            if parser.pattern is not None:
                _set_pattern(catalog, parser.pattern)
            _parse(catalog, query, row["kind"])
        except (duckdb.ProgrammingError, duckdb.DataError) as error:
            raise InputError(f"The parser {query.name} failed: {str(error).splitlines()[0]}") from error
    if parser.has_rules:
        catalog.execute(
            f"merge into parsed using ({sql.text('added_readings.query')}) using (row_id) "
            "when matched then update by name "
            "when not matched then insert by name"
        )
    if parser.name != "logged":
        catalog.execute(f"insert into parsed by name {sql.text('likelihood.query')}")


def _parse(catalog: sql.Catalog, query: Query, kind: str) -> None:
    responses = f"select * from generations where kind = '{kind}'"
    if query.name != "logged":
        responses += " and (response is not null or option_logprobs is null)"
    body = f"(with responses as not materialized ({responses}) from (\n{query.text}\n))"
    if not query.trusted:
        columns = {row["column_name"].lower() for row in catalog.records(f"describe from {body}")}
        if not {"row_id", "answer"} <= columns:
            raise InputError(f"The parser {query.name} must select row_id and answer from responses.")
    by_letter = bool(_BY_LETTER.search(query.text))
    catalog.execute(
        f"insert into parsed select row_id, '{kind}', answer, rule, matched, conflict, correct, {by_letter} "
        f"from (from {body} union all by name {_OPTIONAL_COLUMNS})"
    )
    if not query.trusted and catalog.records(
        "select 1 from parsed group by row_id having count(*) > 1 limit 1"
    ):
        raise InputError(f"The parser {query.name} must give at most one row for each row_id of responses.")


def _set_pattern(catalog: sql.Catalog, pattern: str) -> None:
    catalog.execute(f"set variable pattern = {sql.literal(pattern)}")
    catalog.execute("select regexp_matches('', getvariable('pattern'))")
    try:
        catalog.execute("select regexp_extract_all('', '(?:' || getvariable('pattern') || ')|', 1)")
        group = 1
    except duckdb.InvalidInputException:
        group = 0
    catalog.execute(f"set variable pattern_group = {group}")


def _built_in(name: str) -> dict[str, Query]:
    queries = {}
    for kind in KINDS:
        for stem in (f"{name}.any", f"{name}.{kind}"):
            if stem in sql.files():
                text = sql.text(stem)
                queries[kind] = Query(name, _VERSION.findall(text)[0], text)
    return queries


def _from_file(path: Path) -> Parser:
    """`mine.mcq.sql` serves one kind, and `mine.sql` all. Its version is a hash, so any edit shows."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such parser file.")
    with files.open_text(path) as stream:
        text = stream.read()
    try:
        statements = duckdb.extract_statements(text)
    except duckdb.Error as error:
        raise InputError(f"{path}: {error}") from error
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        raise InputError(f"{path}: a parser is one query that selects row_id and answer from responses.")
    body = re.sub(r";(?:\s|--[^\n]*)*$", "", text)
    query = Query(path.name, _digest(text), body, trusted=False)
    kind = Path(path.stem).suffix.lstrip(".")
    return Parser(path.name, dict.fromkeys([kind] if kind in KINDS else KINDS, query))


def _from_function(extractor: Extractor) -> Parser:
    query = Query(extractor.name, _digest(extractor.code), sql.text("function_readings.query"))
    return Parser(extractor.name, dict.fromkeys(KINDS, query), extractor=extractor)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
