"""Decides which math answers are equal.

SQL settles identical text and plain numbers. The rest comes from the cache, or from worker processes,
which alone import sympy: `notation` tidies an answer, `reading` finds its structure, `plain` or else
`library` (Math-Verify) parses its formulas, `expressions` compares those, and `equality` holds the rules.
Only answers that share one of their `fingerprints` are compared.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING

import orjson

from .cache import FAILURES, Request, VerdictCache
from .pool import Pool

if TYPE_CHECKING:  # a worker imports this package, and has no use for DuckDB
    from ....sql.catalog import Catalog

_FINGERPRINTS = """
create or replace table math_fingerprints as
select unnest(from_json($1, '[{"text": "varchar", "fingerprints": ["varchar"]}]'), max_depth := 2)
"""
_VERDICTS = """
create table math_verdicts as
select a, b, verdict from math_settled where verdict is not null
union all
select unnest(from_json($1, '[{"a": "varchar", "b": "varchar", "verdict": "varchar"}]'), recursive := true)
"""


def build_math_verdicts(catalog: Catalog) -> None:
    """Create `math_verdicts(a, b, verdict)`, with a row for each row of `math_pairs(a, b)`.

    A verdict is `equal`, `different`, `timeout` or `error`.
    """
    with closing(Pool()) as pool:
        # The workers that take fingerprints stay for the pairs, since they are slow to start.
        catalog.provide("math_fingerprints", lambda: _build_fingerprints(catalog, pool))
        unsettled = catalog.records("select a, b from math_settled where verdict is null")
        verdicts = _replies([(row["a"], row["b"]) for row in unsettled], pool)
    rows = [{"a": a, "b": b, "verdict": verdict} for (a, b), verdict in verdicts.items()]
    catalog.execute(_VERDICTS, [orjson.dumps(rows).decode()])


def _build_fingerprints(catalog: Catalog, pool: Pool) -> None:
    """Create `math_fingerprints(text, fingerprints)`. They are null for a text that cannot be read."""
    texts = catalog.records("select distinct text from math_texts where in_doubt")
    rows = [
        {"text": text, "fingerprints": None if reply in FAILURES else reply.split()}
        for (text,), reply in _replies([(row["text"],) for row in texts], pool).items()
    ]
    catalog.execute(_FINGERPRINTS, [orjson.dumps(rows).decode()])


def _replies(requests: Sequence[Request], pool: Pool) -> dict[Request, str]:
    cache = VerdictCache()
    replies = cache.load(requests)
    known = len(replies)
    try:
        pool.answer([request for request in requests if request not in replies], replies.__setitem__)
    finally:
        cache.save(list(replies.items())[known:])
    return replies
