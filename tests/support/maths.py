"""Runs the math parsers and the comparison on their own."""

import gzip
import json

import duckdb

from steady_eval.score.grading.maths import build_math_verdicts
from steady_eval.sql import catalog as sql


def read_lines(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _catalog_with(table, columns, rows):
    catalog = sql.Catalog(duckdb.connect())
    catalog.provide(table, lambda: None)
    catalog.connection.execute(
        f"create table {table} as select unnest(from_json(?, '{json.dumps([columns])}'), recursive := true)",
        [json.dumps([dict(zip(columns, row, strict=True)) for row in rows])],
    )
    return catalog


def parse(responses, parser="default", finish_reason=None, question=None):
    """Each response's row from a parser, or None where it has none."""
    columns = {"row_id": "bigint", "response": "varchar", "finish_reason": "varchar", "question": "varchar"}
    rows = [(number, response, finish_reason, question) for number, response in enumerate(responses)]
    found = _catalog_with("responses", columns, rows).records(sql.text(f"{parser}.math"))
    by_id = {row["row_id"]: row for row in found}
    assert len(by_id) == len(found)
    return [by_id.get(number) for number in range(len(responses))]


def golds(texts):
    catalog = _catalog_with("texts", {"place": "bigint", "gold": "varchar"}, enumerate(texts))
    return [
        row["gold"] for row in catalog.records("select math_gold(gold) as gold from texts order by place")
    ]


def pairs_catalog(pairs):
    return _catalog_with(
        "math_pairs", {"a": "varchar", "b": "varchar"}, {tuple(sorted(pair)) for pair in pairs}
    )


def verdicts(pairs):
    catalog = pairs_catalog(pairs)
    build_math_verdicts(catalog)
    rows = catalog.connection.execute("select a, b, verdict from math_verdicts").fetchall()
    found = {(a, b): verdict for a, b, verdict in rows}
    assert len(found) == len(rows)
    return [found[tuple(sorted(pair))] for pair in pairs]
