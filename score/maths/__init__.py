"""Decides which math answers are equal."""

from __future__ import annotations

from ...sql.catalog import Catalog


def build_math_verdicts(catalog: Catalog) -> None:
    """Create `math_verdicts(a, b, verdict)`, with a row for each row of `math_pairs(a, b)`."""
    catalog.execute(
        "create table math_verdicts as select a, b, "
        "if(replace(a, ' ', '') = replace(b, ' ', ''), 'equal', 'different') as verdict from math_pairs"
    )
