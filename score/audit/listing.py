"""The graded rows that pass a filter, with their texts: what `steady show` lists and `steady view` pages."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...common.errors import InputError
from ...common.labels import STATUSES
from ...sql import catalog as sql

Record = dict[str, Any]


@dataclass(frozen=True)
class Filter:
    """What is None lets every row pass."""

    run: str | None = None
    dataset: str | None = None
    arm: str | None = None
    variant: str | None = None
    seed: int | None = None
    item: str | None = None
    category: str | None = None
    status: str | None = None
    rule: str | None = None
    text: str | None = None  # in the response or the question, in either case
    unstable: bool = False
    changed: bool = False


def condition(row: Mapping[str, Any]) -> str:
    """An arm, variant and seed, less the parts that are defaults."""
    parts = [row[name] for name in ("arm", "variant") if row[name] != "default"]
    if row["seed"]:
        parts.append(str(row["seed"]) if parts == ["seed"] else f"seed {row['seed']}")
    return " ".join(parts)


def filter_values(catalog: sql.Catalog) -> dict[str, list[str]]:
    [found] = catalog.records(sql.text("filter_values.query"))
    values = {name: [value for value in listed if value is not None] for name, listed in found.items()}
    return {**values, "status": list(STATUSES)}


def check_filter(catalog: sql.Catalog, wanted: Filter) -> None:
    """A mistyped name would otherwise look like a run with no such rows."""
    values = filter_values(catalog)
    for name, known in values.items():
        if (value := getattr(wanted, name)) not in (None, *known):
            choices = f"Use one of: {', '.join(known)}." if known else "These rows have none."
            raise InputError(f"There is no {name} {value!r}. {choices}")
    if wanted.changed and len(values["run"]) < 2:
        raise InputError("--changed lists the rows that two runs answered differently. Give a second run.")


def matching(catalog: sql.Catalog, wanted: Filter, count: int, skip: int = 0) -> tuple[int, list[int]]:
    """How many rows pass, and the ids of `count` of them after the first `skip`."""
    parameters = {**dataclasses.asdict(wanted), "count": skip + count}
    [found] = catalog.records(sql.text("matching_rows.query"), parameters)
    return found["total"], found["row_ids"][skip:]


def with_texts(catalog: sql.Catalog, row_ids: Sequence[int]) -> list[Record]:
    return catalog.records(sql.text("row_texts.query"), [list(row_ids)])
