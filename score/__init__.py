"""Archives and logs in, metrics out. docs/scoring.md shows how to use this.

Names load on first use, so that a math worker, which lives in this package, starts without DuckDB.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

_MODULES = {
    "api": ("score",),
    "comparison": ("Comparison", "compare"),
    "gate": ("Verdict", "check"),
    "pairing": ("Difference", "Exclusion", "Gap"),
    "results": ("Overall", "Result", "Scores", "Variant"),
    "session": ("Session",),
    "stability": ("Stability",),
}

if TYPE_CHECKING:
    from .api import score
    from .comparison import Comparison, compare
    from .gate import Verdict, check
    from .pairing import Difference, Exclusion, Gap
    from .results import Overall, Result, Scores, Variant
    from .session import Session
    from .stability import Stability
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
    "Scores",
    "Session",
    "Stability",
    "Variant",
    "Verdict",
    "check",
    "compare",
    "score",
]
