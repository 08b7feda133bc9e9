"""Rows from a sheet of an Excel workbook, through openpyxl. Every cell becomes text, as in CSV."""

from __future__ import annotations

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence, Set
from fractions import Fraction
from itertools import chain, islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils import column_index_from_string
from openpyxl.utils.escape import unescape

from . import files, limits
from .cells import is_option_column
from .columns import Reject, column_key
from .errors import InputError, NoSuchSheetError
from .json_text import valid_text

Rows = Iterator[tuple[int, list[str]]]
Merges = dict[int, list[tuple[int, int, int]]]  # by top row: first and last place in a row, and bottom row

_HEADER_WITHIN_ROWS = 50
_LAST_ROW = 2**20  # Excel's own limit
_FORMAT_LITERALS = re.compile(r'"[^"]*"|\\.|\[[^]]*\]')
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell\s+ref="([A-Z]{1,3})(\d{1,7}):([A-Z]{1,3})(\d{1,7})"')


class _Uncomputed(str):
    """A formula that no spreadsheet program has worked out yet."""


def sheet_rows(path: Path, sheet: str | None, known: Set[str], reject: Reject) -> Rows:
    """The header, then every row that is not blank, each as wide as the header."""
    book = _Book(path)
    sheet = _chosen_sheet(book, sheet, known)
    rows, merges = book.rows(sheet), book.merges(sheet)
    head = list(islice(rows, _HEADER_WITHIN_ROWS))
    start = max(range(len(head)), key=lambda index: _likeness(head[index][1], known), default=0)
    header_line, header = head[start] if head else (1, [])
    width = max((len(cells) for _, cells in head[start:]), default=0)
    header = header + [""] * (width - len(header))
    for first, last, _ in merges.get(header_line, ()):  # such a heading names each column under it
        header[first : last + 1] = header[first : first + 1] * len(header[first : last + 1])
    yield header_line, header
    keys = [column_key(name) for name in header]
    for line, cells in _filled_down(chain(head[start + 1 :], rows), merges, width):
        unknown = [key for key, cell in zip(keys, cells, strict=True) if isinstance(cell, _Uncomputed)]
        if needed := [key for key in unknown if key in known or not known or is_option_column(key)]:
            reject(
                line,
                f"{needed[0]} is a formula with no saved value. Save the workbook from a spreadsheet "
                "program, or, if the cell is text that starts with =, write the table as CSV.",
            )
        elif cells != header and any(map(str.strip, cells)):
            yield line, list(map(str, cells))


def _filled_down(rows: Rows, merges: Merges, width: int) -> Rows:
    """A cell that is merged down several rows, as a passage beside its questions, belongs to each."""
    held: dict[int, tuple[int, str]] = {}
    for line, cells in rows:
        cells = (cells + [""] * width)[:width]
        held = {place: cell for place, cell in held.items() if cell[0] >= line}
        for place, (_, text) in held.items():
            cells[place] = text
        held |= {first: (bottom, cells[first]) for first, _, bottom in merges.get(line, ()) if first < width}
        yield line, cells


def _likeness(cells: Sequence[str], known: Set[str]) -> tuple[int, bool]:
    """To a header, which is the first row to name known columns, or else the first with several cells."""
    names = {column_key(cell) for cell in cells} - {""}
    hits = len(names & known)
    return 2 if hits > 1 else 0, len(names) > 1


def _chosen_sheet(book: _Book, sheet: str | None, known: Set[str]) -> str:
    if sheet is not None:
        named = [name for name in book.sheets if name.strip().lower() == sheet.strip().lower()]
        if not named:
            raise NoSuchSheetError(
                f"{book.path}: it has no sheet {sheet!r}, only {_listed(list(book.sheets))}."
            )
        return named[0]
    likeness = {
        name: max(
            (_likeness(cells, known) for _, cells in islice(book.rows(name), _HEADER_WITHIN_ROWS)),
            default=(-1, False),
        )
        for name, is_visible in book.sheets.items()
        if is_visible
    }
    best = [name for name in likeness if likeness[name] == max(likeness.values())]
    if not best or (len(best) > 1 and likeness[best[0]][0] >= 0):
        raise InputError(
            f"{book.path}: leave only the sheet to read visible or, in a workbook of rows, golds or "
            f"questions, name it with --sheet: {_listed(best or list(book.sheets))}."
        )
    return best[0]


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names[:20]))


class _Book:
    def __init__(self, path: Path) -> None:
        self.path = path
        warnings.filterwarnings("ignore", module="openpyxl")  # of styles and extensions, which hold no data
        with files.open_bytes(path) as stream:
            self._data = stream.read(limits.MAX_DOCUMENT_BYTES + 1)
        try:
            size = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(self._data)).infolist())
        except zipfile.BadZipFile as error:
            raise self._damaged() from error
        if max(size, len(self._data)) > limits.MAX_DOCUMENT_BYTES:
            raise InputError(
                f"{path}: a workbook may unpack to at most {limits.MAX_DOCUMENT_BYTES:,} bytes. "
                "Save the sheet as CSV."
            )
        self._written = self._open(data_only=False)
        self.sheets: dict[str, bool] = {
            sheet.title: sheet.sheet_state == "visible" for sheet in self._written.worksheets
        }

    def rows(self, sheet: str) -> Rows:
        """Those that are not blank. openpyxl gives formulas or values, so formulas take a second pass."""
        computed = None
        for line, cells in self._cells(self._written, sheet):
            texts = [_shown(cell) for cell in cells]
            if formulas := [place for place, cell in enumerate(cells) if cell.data_type == "f"]:
                computed = computed or self._cells(self._open(data_only=True), sheet)
                values = next(values for number, values in computed if number == line)
                for place in formulas:
                    is_saved = values[place].value is not None or values[place].data_type == "str"
                    texts[place] = _shown(values[place]) if is_saved else _Uncomputed(texts[place])
            if any(map(str.strip, texts)):
                yield line, texts

    def merges(self, sheet: str) -> Merges:
        """openpyxl lists them only when it holds every cell in memory."""
        found: Merges = {}
        try:
            with self._written[sheet]._get_source() as source:
                ranges = _MERGED.findall(source.read())
        except Exception as error:
            raise self._damaged() from error
        for left, top, right, bottom in ranges:
            first, last = (column_index_from_string(letters.decode()) - 1 for letters in (left, right))
            found.setdefault(int(top), []).append((first, last, int(bottom)))
        return found

    def _open(self, *, data_only: bool) -> Any:
        try:
            return openpyxl.load_workbook(io.BytesIO(self._data), read_only=True, data_only=data_only)
        except Exception as error:  # openpyxl has no error of its own for a damaged file
            raise self._damaged() from error

    def _cells(self, book: Any, sheet: str) -> Iterator[tuple[int, Sequence[Any]]]:
        book[sheet].reset_dimensions()  # some programs state too small a size
        try:
            yield from enumerate(islice(book[sheet].iter_rows(), _LAST_ROW), 1)
        except Exception as error:
            raise self._damaged() from error

    def _damaged(self) -> InputError:
        return InputError(
            f"{self.path}: it is not an .xlsx workbook, or is damaged or has a password. "
            "Save it again as .xlsx or CSV."
        )


def _shown(cell: Any) -> str:
    """What was typed, as nearly as the cell tells: 25% is stored as 0.25, and 007 as 7."""
    value = cell.value
    if value is None or isinstance(value, str):
        return re.sub(r"\r\n?", "\n", valid_text(unescape(value or "")))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if not isinstance(value, int | float):
        return str(value)
    style = _FORMAT_LITERALS.sub("", cell.number_format or "")
    if "%" in style:
        return f"{value * 100:.15g}%"
    if "?/" in style:
        return str(Fraction(value).limit_denominator(10_000))
    text = str(value) if isinstance(value, int) else f"{value:.15g}"  # Excel shows 15 digits
    return text.zfill(len(style)) if set(style) == {"0"} else text
