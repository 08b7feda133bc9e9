"""Heat maps. They are tables, so that their figures can be read, copied and sorted."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..metrics.results import Result
from .content import Record, Summary
from .wording import NAMED_ARMS, condition, listed

_ASKING_ARMS = ("wording", "system", "language")
_MOST_CELLS = 8000  # in a section
_MOST_ROWS = 100
_NOTICED = 0.95  # a row that keeps less of its items than this says so

# By figure (accuracy or CR) and arm or run, the rate in each row.
Columns = dict[tuple[str, str], dict[str | None, float | None]]


@dataclass(frozen=True)
class HeatMap:
    title: str
    side: str  # what the rows are
    columns: Columns
    items: dict[str | None, int | None]  # by row, where they are counted
    cuts: dict[str | None, str] = field(default_factory=dict)  # by row, how a short run affects it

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


def category_maps(summary: Summary, categories: Sequence[Record]) -> HeatMaps:
    """Category by arm for each run, or category by run where a dataset has only one arm."""
    cells = defaultdict(list)
    for cell in categories:
        cells[cell["run"], cell["dataset"], cell["arm"]].append(cell)
    grouped: defaultdict[str, dict[str, list[Record]]] = defaultdict(dict)
    several = len(summary.runs) > 1
    arms = Counter(dataset for dataset, _ in {(result.dataset, result.arm) for result in summary.results})
    for result in summary.results:
        one_arm = arms[result.dataset] == 1
        title = f"{result.run} / {result.dataset}" if several and not one_arm else result.dataset
        if column := cells[result.run, result.dataset, result.arm]:
            grouped[title][result.run if several and one_arm else result.arm] = column
    maps = (_category_map(summary, title, columns) for title, columns in grouped.items())
    return _within_budget(each for each in maps if len(each.rows) > 1 and each.columns)


def condition_maps(summary: Summary, section: str) -> HeatMaps:
    """Condition by run, for the arms of one section: asking, protocol or ranges."""
    grouped: defaultdict[str, Columns] = defaultdict(dict)
    for result in summary.results:
        home = (
            "asking" if result.arm in _ASKING_ARMS else "protocol" if result.arm in NAMED_ARMS else "ranges"
        )
        if home == section and (home != "ranges" or len(result.variants) > 1):
            names = _variant_names(summary, result)
            grouped[f"{result.dataset} / {result.arm}"]["accuracy", result.run] = {
                condition(names.get(each.variant, each.variant), each.seed): each.accuracy
                for each in result.variants
            }
    return _within_budget(
        HeatMap(title, "Condition", columns, dict.fromkeys(itertools.chain(*columns.values())))
        for title, columns in grouped.items()
    )


def _variant_names(summary: Summary, result: Result) -> dict[str, str]:
    """For numbered wordings and system messages, something that a reader can tell them by."""
    manifest = summary.provenance.get(result.run, {})
    names = {}
    for each in manifest["conditions"] if "format_version" in manifest else ():
        variant = each["variant"]
        if each["arm"] == result.arm == "system":
            names[variant] = f"{variant}: {each['settings'].get('system') or 'no message'}"
        elif each["arm"] == result.arm == "wording":
            names[variant] = "original" if variant == "0" else f"paraphrase {variant}"
    return names


def _category_map(summary: Summary, title: str, cells: dict[str, list[Record]]) -> HeatMap:
    columns = {
        (figure, name): {cell["category"]: cell[figure.lower()] for cell in column}
        for figure in ("accuracy", "CR")
        for name, column in cells.items()
        if any(cell[figure.lower()] is not None for cell in column)
    }
    rows = defaultdict(list)
    for cell in itertools.chain(*cells.values()):
        rows[cell["category"]].append(cell)
    items: dict[str | None, int | None] = {name: max(c["items"] for c in row) for name, row in rows.items()}
    cuts: dict[str | None, str] = {}
    if whole := summary.whole:
        places = {(cell["dataset"], cell["arm"]) for column in cells.values() for cell in column}
        for dataset, arm, category in (key for key in whole.categories if key[:2] in places):
            most, short = whole.of_category(dataset, arm, category)
            kept = min((cell["items"] for cell in rows[category] if cell["arm"] == arm), default=0)
            items.setdefault(category, 0)
            if kept < _NOTICED * most:
                cause = f", cut by {listed(short, 2)}" if short else ""
                cuts[category] = (
                    f"fewer items in {listed(short, 2)}"
                    if summary.all_items
                    else f"{kept:,} of {most:,} items{cause}"
                )
    return HeatMap(title, "Category", columns, items, cuts)


def _within_budget(maps: Iterable[HeatMap]) -> HeatMaps:
    every = list(maps)
    totals = itertools.accumulate(len(each.rows) * (len(each.columns) + 2) for each in every)
    shown = [each for each, total in zip(every, totals, strict=True) if total <= _MOST_CELLS]
    return HeatMaps(shown, len(every) - len(shown))
