"""The figures of a classification, which sql/labels computes. docs/datasets.md defines them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...sql.catalog import Catalog
from .columns import column, count, estimate

_LEAST_EXCESS = 0.2  # of the commonest label's share over an even one, for it to dominate
_LEAST_ITEMS = 10


@dataclass(frozen=True)
class Label:
    label: str
    items: int = column("items that have this label.", "items", count)
    accuracy: float | None = column("accuracy on those items, or recall.", "accuracy", estimate)
    accuracy_low: float | None = column("the low end of its 95% interval.")
    accuracy_high: float | None = column("the high end.")
    precision: float | None = column("the share of answers with this label that are right.", "precision")
    f1: float = column("the harmonic mean of the two.", "F1")


@dataclass(frozen=True)
class Confusion:
    label: str
    answered: str | None  # None: no answer
    items: float  # each item counts once, shared among its conditions


@dataclass(frozen=True)
class Classification:
    """One run, dataset and arm whose items all offer the same options."""

    run: str
    dataset: str
    arm: str
    items: int
    macro_f1: float
    commonest: str
    commonest_share: float  # the accuracy of always giving that label
    labels: list[Label]
    confusion: list[Confusion]


def read_classifications(catalog: Catalog) -> list[Classification]:
    if not catalog.records("select 1 from label_arms limit 1"):
        return []
    found = []
    for row in catalog.records("select * from label_results"):
        row["labels"] = [Label(**label) for label in row["labels"]]
        row["confusion"] = [Confusion(**cell) for cell in row["confusion"]]
        found.append(Classification(**row))
    return found


def dominant_labels(classifications: Sequence[Classification]) -> Iterator[str]:
    """One warning for each run and dataset."""
    for each in {(each.run, each.dataset): each for each in reversed(classifications)}.values():
        even = 1 / sum(label.items > 0 for label in each.labels)
        if each.items >= _LEAST_ITEMS and each.commonest_share >= even + _LEAST_EXCESS - 1e-9:
            yield (
                f"{each.run}, {each.dataset}: accuracy flatters here, since always answering "
                f"{each.commonest[:40]!r} would score {each.commonest_share:.1%}. Read macro-F1 beside it."
            )
