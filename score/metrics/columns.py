"""How a record declares its columns, and the formats that their figures take in any table."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from dataclasses import MISSING, dataclass
from typing import Any

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Cell:
    text: str = "-"
    order: float | None = None  # what a page sorts it by; None where there is no figure
    interval: str = ""
    remark: str = ""

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.text, self.interval and f"({self.interval})", self.remark]))


Format = Callable[[Any, str], Cell]  # of a record, and the key of a figure that it has


@dataclass(frozen=True)
class Column:
    key: str
    help: str  # reads on from its name, so it starts in lower case
    label: str  # its heading. Without one, it is only in JSON and CSV, or a part of another's cell
    format: Format
    legend: str | None = None  # what a table says of it: `help` if None, and nothing if empty
    under: str = ""  # the key whose cell it shares on a terminal, where width is short
    detail: bool = False  # a summary, such as a model card, goes without it

    @property
    def heading(self) -> str:
        return capitalised(self.label)

    def cell(self, record: Any) -> Cell:
        return Cell() if getattr(record, self.key) is None else self.format(record, self.key)


def column(
    help: str, label: str = "", format: Format | None = None, *, default: Any = MISSING, **layout: Any
) -> Any:
    """Declares a dataclass's field as a `Column`, whose key is the field's name.

    One with a default is given by name, so it can stand anywhere and the others keep their places.
    """
    metadata = {"help": help, "label": label, "format": format or rate, **layout}
    return dataclasses.field(default=default, kw_only=default is not MISSING, metadata=metadata)


def columns_of(record: type) -> list[Column]:
    return [Column(field.name, **field.metadata) for field in dataclasses.fields(record) if field.metadata]


def filled(columns: Iterable[Column], records: Sequence[Any]) -> list[Column]:
    """The columns in which some record has a figure."""
    return [each for each in columns if any(each.cell(record).order is not None for record in records)]


def legend(columns: Iterable[Column]) -> list[str]:
    return [f"{each.label}: {each.legend or each.help}" for each in columns if each.legend != ""]


def legend_in_prose(columns: Iterable[Column]) -> str:
    return " ".join(map(capitalised, legend(columns)))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def percent(rate: float | None) -> str:
    """A rate in percentage points, or a dash where it could not be computed."""
    return "-" if rate is None else f"{100 * rate:.1f}"


def decimal(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def is_real(p: float | None) -> bool:
    return p is not None and p < SIGNIFICANCE


def p_value(p: float) -> str:
    return "p<0.001" if p < 0.001 else f"p={p:.3f}"


def _plain(write: Callable[[Any], str]) -> Format:
    return lambda record, key: Cell(write(getattr(record, key)), getattr(record, key))


count, rate, number = _plain("{:,}".format), _plain(percent), _plain(decimal)


def estimate(record: Any, key: str) -> Cell:
    """A rate, with the interval from KEY_low to KEY_high."""
    value, low, high = (getattr(record, key + end) for end in ("", "_low", "_high"))
    return Cell(percent(value), value, "" if value is None else f"{percent(low)}-{percent(high)}")


def number_estimate(record: Any, key: str) -> Cell:
    """A score from 0 to 1, with its interval if it has one."""
    value, low, high = (getattr(record, key + end) for end in ("", "_low", "_high"))
    return Cell(decimal(value), value, "" if low is None else f"{low:.2f}-{high:.2f}")


def extremes(record: Any, key: str) -> Cell:
    """From NAME_min to NAME_max, where NAME_range says that there were conditions to compare."""
    low, high, width = (getattr(record, key.replace("_min", end)) for end in ("_min", "_max", "_range"))
    return Cell() if width is None else Cell(f"{percent(low)}-{percent(high)}", low)


def significance(record: Any, key: str) -> Cell:
    p = getattr(record, key)
    return Cell() if p is None else Cell("real" if is_real(p) else "unproven", -p, remark=p_value(p))
