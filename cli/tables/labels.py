"""What `steady score` adds for a classification."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from ...score.metrics.columns import columns_of
from ...score.metrics.labels import Classification, Label
from ..output import Table, Value, clipped

_IN_A_ROW = 10


def label_tables(classifications: Sequence[Classification]) -> Iterator[Table]:
    """Labels and confusion in each dataset's first arm, and macro-F1 in all. JSON has everything."""
    columns = [each for each in columns_of(Label) if each.label]
    for (run, dataset), grouped in itertools.groupby(classifications, lambda each: (each.run, each.dataset)):
        first, *_ = arms = list(grouped)
        title = f"{run} / {dataset} / {first.arm}"
        rows = [
            [label.label, *(str(each.cell(label)).replace("\n", " ") for each in columns)]
            for label in first.labels
        ]
        by_arm = ", ".join(f"{each.arm} {100 * each.macro_f1:.1f}" for each in arms)
        yield Table(
            ("label", *(each.label for each in columns)), rows, f"{title}: labels", [f"Macro-F1: {by_arm}."]
        )
        yield from _confusion(first, title)


def _confusion(result: Classification, title: str) -> Iterator[Table]:
    """Columns go by name where that fits the terminal, and otherwise by the number of their row."""
    cells = {(cell.label, cell.answered): cell.items for cell in result.confusion}
    names = [label.label for label in result.labels]
    by_name = sum(max(len(name), 5) + 1 for name in names) + max(map(len, names)) <= 68
    headings: dict[str | None, str] = {name: name if by_name else f"#{n}" for n, name in enumerate(names, 1)}
    answers = [*(headings | {None: "none"}).items()]
    for start in range(0, len(answers), _IN_A_ROW):
        shown = answers[start : start + _IN_A_ROW]
        rows: list[list[Value]] = [
            [
                label.label if by_name else f"{headings[label.label]} {clipped(label.label, 14)}",
                *(cells.get((label.label, answer), 0) / label.items for answer, _ in shown),
            ]
            for label in result.labels
            if label.items
        ]
        heading = "" if start else f"{title}: what the items of each label were answered"
        yield Table(("label", *(name for _, name in shown)), rows, heading)
