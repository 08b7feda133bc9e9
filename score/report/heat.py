"""Heat maps. They are tables, so that their figures can be read, copied and sorted."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from matplotlib import colormaps
from matplotlib.colors import to_hex

from .content import Record, Summary
from .wording import NAMED_ARMS, condition

SHADES = 20
_MOST_CELLS = 8000  # in a section
_MOST_ROWS = 100

# By figure (accuracy or CR) and arm or run, the rate in each row.
Columns = dict[tuple[str, str], dict[str | None, float | None]]


@dataclass(frozen=True)
class HeatMap:
    title: str
    side: str  # what the rows are
    columns: Columns
    items: dict[str | None, int | None]  # by row, where they are counted

    @property
    def rows(self) -> list[str | None]:
        """Those that are shown: of very many, the largest."""
        if len(self.items) <= _MOST_ROWS:
            return list(self.items)
        return sorted(self.items, key=lambda row: -(self.items[row] or 0))[:_MOST_ROWS]

    @property
    def figures(self) -> Counter[str]:
        """Each figure, and how many columns it spans."""
        return Counter(figure for figure, _ in self.columns)


@dataclass(frozen=True)
class HeatMaps:
    shown: list[HeatMap]
    omitted: int


def palette() -> Iterator[tuple[str, str]]:
    """A class name and a colour for each shade, all light enough for dark text."""
    for figure, scale in (("accuracy", "Blues"), ("CR", "Greens")):
        for shade in range(SHADES + 1):
            yield shade_of(shade / SHADES, figure), to_hex(colormaps[scale](0.02 + 0.6 * shade / SHADES))


def shade_of(rate: float, figure: str) -> str:
    return f"{figure[0].lower()}{round(rate * SHADES)}"


def category_maps(summary: Summary, categories: Sequence[Record]) -> HeatMaps:
    """Category by arm for each run, or category by run where a dataset has only one arm."""
    cells = defaultdict(list)
    for cell in categories:
        cells[cell["run"], cell["dataset"], cell["arm"]].append(cell)
    grouped: defaultdict[str, dict[str, list[Record]]] = defaultdict(dict)
    several = len(summary.runs) > 1
    for result in summary.results:
        one_arm = all(other.arm == result.arm for other in summary.results if other.dataset == result.dataset)
        title = f"{result.run} / {result.dataset}" if several and not one_arm else result.dataset
        if column := cells[result.run, result.dataset, result.arm]:
            grouped[title][result.run if several and one_arm else result.arm] = column
    maps = (_category_map(title, columns) for title, columns in grouped.items())
    return _within_budget(each for each in maps if len(each.rows) > 1 and each.columns)


def condition_maps(summary: Summary, *, named: bool) -> HeatMaps:
    """Condition by run, for the arms whose variants have names, or for the others."""
    grouped: defaultdict[str, Columns] = defaultdict(dict)
    for result in summary.results:
        if (result.arm in NAMED_ARMS) == named and (named or len(result.variants) > 1):
            grouped[f"{result.dataset} / {result.arm}"]["accuracy", result.run] = {
                condition(each.variant, each.seed): each.accuracy for each in result.variants
            }
    return _within_budget(
        HeatMap(title, "Condition", columns, dict.fromkeys(itertools.chain(*columns.values())))
        for title, columns in grouped.items()
    )


def _category_map(title: str, cells: dict[str, list[Record]]) -> HeatMap:
    columns = {
        (figure, name): {cell["category"]: cell[figure.lower()] for cell in column}
        for figure in ("accuracy", "CR")
        for name, column in cells.items()
        if any(cell[figure.lower()] is not None for cell in column)
    }
    items: dict[str | None, int | None] = {}
    for cell in itertools.chain(*cells.values()):
        items[cell["category"]] = max(cell["items"], items.get(cell["category"]) or 0)
    return HeatMap(title, "Category", columns, items)


def _within_budget(maps: Iterable[HeatMap]) -> HeatMaps:
    every = list(maps)
    totals = itertools.accumulate(len(each.rows) * (len(each.columns) + 2) for each in every)
    shown = [each for each, total in zip(every, totals, strict=True) if total <= _MOST_CELLS]
    return HeatMaps(shown, len(every) - len(shown))
