"""Warnings about how a run's responses came to be."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ...common.text import counted
from ...sql import catalog as sql
from .results import Result


def arms_that_sampled(manifests: Mapping[str, Mapping[str, Any]]) -> Mapping[tuple[str, str], set[str]]:
    """By run and dataset, those other than the seed arm."""
    sampled: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for run, manifest in manifests.items():
        for condition in manifest["conditions"] if "format_version" in manifest else ():
            # A null temperature is the server's own, which is never 0.
            if condition["arm"] != "seed" and condition["settings"].get("temperature", 0) != 0:
                sampled[run, condition["dataset"]].add(condition["arm"])
    return sampled


def sampled_arms(
    manifests: Mapping[str, Mapping[str, Any]], results: Callable[[], Sequence[Result]]
) -> Iterator[str]:
    """Set the CR of each arm that sampled beside the seed arm's, in which nothing but chance varies."""
    found = functools.cache(results)
    for (run, dataset), arms in arms_that_sampled(manifests).items():
        rates = {r.arm: r.cr for r in found() if (r.run, r.dataset) == (run, dataset) and r.cr is not None}
        if shown := ", ".join(f"{arm} {rate:.1%}" for arm, rate in rates.items() if arm in arms):
            floor = (
                f"Chance alone gives the seed arm's {rates['seed']:.1%}. That is the floor: only a CR "
                "clearly below it shows that the arm's change matters."
                if "seed" in rates
                else "Generate the seed arm too, whose CR is the floor that chance alone gives."
            )
            yield f"{run}, {dataset}: these arms sampled, so chance lowers their CR too: {shown}. {floor}"


def filtered_rows(catalog: sql.Catalog) -> Iterator[str]:
    for row in catalog.records(sql.text("filtered_rows.query")):
        yield (
            f"{row['run']}, {row['dataset']}: the server's content filter blocked "
            f"{counted(row['blocked'], 'row')} of {counted(row['items'], 'item')}, such as {row['example']}. "
            "They count as no answer, which is not the model's doing."
        )
