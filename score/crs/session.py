"""A session for `steady crs --dataset`: other datasets are neither checked, parsed nor warned about."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from ...common.errors import InputError
from ...sql.catalog import literal
from ..scope import set_aside
from ..session import PathLike, Session


class DatasetSession(Session):
    """Counts only `datasets`, or all of them if none is named."""

    def __init__(self, paths: Sequence[PathLike], datasets: Sequence[str], **reading: Any) -> None:
        self._datasets = list(datasets)
        super().__init__(paths, **reading)

    def _load(self, paths: Sequence[PathLike | list[PathLike]], apart: bool) -> list[list[str]]:
        runs = super()._load(paths, apart)
        if self._datasets:
            held = "select dataset from staged_rows union select dataset from staged_conditions"
            require_datasets(self._datasets, [row["dataset"] for row in self.catalog.records(held)])
            others = f"dataset not in ({', '.join(map(literal, self._datasets))})"
            set_aside(self.catalog, others, ["staged_rows", "staged_items", "staged_conditions"])
        return runs


def require_datasets(wanted: Collection[str], known: Collection[str]) -> None:
    if unknown := set(wanted) - set(known):
        raise InputError(f"--dataset {min(unknown)}: no run has it. They have {', '.join(sorted(known))}.")
