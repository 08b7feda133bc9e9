"""Decides which math answers are equal.

SQL settles identical text and plain numbers. The rest comes from the cache, or from worker processes,
which alone import sympy: `notation` tidies an answer, `reading` finds its structure, `plain` or else
`library` (Math-Verify) parses its formulas, `expressions` compares those, and `equality` holds the rules.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import orjson

from .cache import VerdictCache
from .pool import compare_pairs

if TYPE_CHECKING:  # a worker imports this package, and has no use for DuckDB
    from ....sql.catalog import Catalog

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
    unsettled = catalog.records("select a, b from math_settled where verdict is null")
    pairs = [(row["a"], row["b"]) for row in unsettled]
    cache = VerdictCache()
    verdicts = cache.load(pairs)
    known = len(verdicts)
    try:
        compare_pairs([pair for pair in pairs if pair not in verdicts], verdicts.__setitem__)
    finally:
        cache.save(list(verdicts.items())[known:])
    rows = [{"a": a, "b": b, "verdict": verdict} for (a, b), verdict in verdicts.items()]
    catalog.execute(_VERDICTS, [orjson.dumps(rows).decode()])
