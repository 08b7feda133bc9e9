"""Archives and logs in, metrics out. docs/scoring.md shows how to use this.

Names load on first use, so that a math worker, which lives in this package, starts without DuckDB.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

_MODULES = {
    "api": ("score",),
    "decide.comparison": ("Comparison", "compare"),
    "decide.check": ("check",),
    "decide.outcomes": ("RunVerdict", "Verdict"),
    "decide.pairing": ("Difference", "Exclusion", "Gap"),
    "metrics.results": ("Overall", "Result", "Scores", "Variant"),
    "session": ("Session",),
    "metrics.stability": ("Stability",),
}

if TYPE_CHECKING:
    from .api import score
    from .decide.check import check
    from .decide.comparison import Comparison, compare
    from .decide.outcomes import RunVerdict, Verdict
    from .decide.pairing import Difference, Exclusion, Gap
    from .metrics.results import Overall, Result, Scores, Variant
    from .metrics.stability import Stability
    from .session import Session
else:

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(importlib.import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "Comparison",
    "Difference",
    "Exclusion",
    "Gap",
    "Overall",
    "Result",
    "RunVerdict",
    "Scores",
    "Session",
    "Stability",
    "Variant",
    "Verdict",
    "check",
    "compare",
    "score",
]
