"""The readers of other tools' logs: every file or folder here that has `claim` and `read`.

Each is imported whenever files are scored, so one that is large leaves its imports to `read`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Protocol, runtime_checkable

from ..base import Notes, Row

# Offered files before the rest. MMLU-Pro's are known by keys alone, which these tools' logs may hold too.
_FIRST = ("lm_eval", "inspect_ai", "nemo_skills", "mmlu_pro")


@runtime_checkable
class LogReader(Protocol):
    """One tool's format."""

    def claim(self, files: Sequence[Path]) -> list[Path]:
        """Which of the files belong to this format, its side files included. Cheap, and never raises."""

    def read(self, files: Sequence[Path], notes: Notes) -> Iterator[Row]:
        """The rows of the claimed files, which all came from one PATH and may hold several runs."""


def log_readers() -> list[LogReader]:
    """In the order in which they are offered files."""
    names = dict.fromkeys([*_FIRST, *(file.name for file in iter_modules(__path__))])
    modules = (import_module(f".{name}", __name__) for name in names)
    return [module for module in modules if isinstance(module, LogReader)]
