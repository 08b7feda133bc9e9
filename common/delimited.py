"""Rows and records from CSV and TSV. Every cell stays text."""

from __future__ import annotations

import csv
import io
from collections import deque
from collections.abc import Iterable, Iterator, Set
from itertools import chain, islice
from pathlib import Path

from . import files, limits
from .columns import Reject, column_key, row_too_long
from .errors import InputError
from .json_text import NOT_UTF8, valid_text
from .text import counted

Rows = Iterator[tuple[int, list[str]]]

_HEADER_WITHIN_LINES = 50
# Python 3.10's csv module refuses NUL. Text that has passed `valid_text` never holds this stand-in.
_NUL = "\ud800"


def headed_rows(path: Path, known: Set[str], reject: Reject) -> Rows:
    """The header, then every row that is not blank, each as wide as the header."""
    lines = _lines(path)
    head = list(islice(lines, _HEADER_WITHIN_LINES))
    delimiter, start, is_padded = _find_header(head, known, path)
    rows = _rows(chain(head[start - 1 :], lines), delimiter, reject, start, is_padded)
    header_line, header = next(rows, (1, []))
    yield header_line, header
    width = len(header)
    named = max((index + 1 for index, name in enumerate(header) if name.strip()), default=0)
    for line, cells in rows:
        if cells == header:  # files joined with `cat`
            continue
        if len(cells) < named or any(cell.strip() for cell in cells[named:]):
            reject(
                line,
                f"this row has {counted(len(cells), 'cell')} and the header on line {header_line} "
                f"names {named}. Give it every cell, and quote those that hold {delimiter!r} or newlines.",
            )
        else:
            yield line, cells if len(cells) == width else (cells + [""] * width)[:width]


def plain_header(path: Path, known: Set[str]) -> tuple[str, list[str]] | None:
    """The delimiter and the names, if the header is the first line and its cells are not padded."""
    head = list(islice(_lines(path), _HEADER_WITHIN_LINES))
    delimiter, start, is_padded = _find_header(head, known, path)
    rows = _rows(head[:1], delimiter, lambda line, problem: None) if start == 1 and not is_padded else ()
    return next(((delimiter, names) for _, names in rows), None)


def headless_rows(path: Path, reject: Reject) -> Rows:
    """The rows of a comma-separated file that has no header."""
    return _rows(_lines(path), ",", reject)


def _lines(path: Path) -> Iterator[str]:
    with files.open_utf8(path) as stream:
        text = io.TextIOWrapper(stream, encoding="utf-8", errors="surrogateescape")
        lines = iter(lambda: text.readline(limits.MAX_ROW_BYTES + 1), "")
        for number, line in enumerate(lines, 1):
            if len(line) > limits.MAX_ROW_BYTES:
                raise InputError(f"{path}, line {number}: {row_too_long()}")
            if not line.isascii():
                try:
                    line = line.encode(errors="surrogateescape").decode(errors="surrogatepass")
                except UnicodeDecodeError as error:
                    raise InputError(f"{path}, line {number}: {NOT_UTF8}") from error
            yield valid_text(line)


def _find_header(head: list[str], known: Set[str], path: Path) -> tuple[str, int, bool]:
    """The delimiter, the header's line, and whether cells are padded.

    The header is the first row to name known columns, or else the first full row.
    """
    candidates, delimiters = [], "\t,;" if files.data_suffix(path) == ".tsv" else ",;\t"
    for preference, delimiter in enumerate(delimiters):
        rows = list(_rows(head, delimiter, lambda line, problem: None, is_padded=True))
        widths = [len(cells) for _, cells in rows]
        for index, (line, cells) in enumerate(rows):
            names = {column_key(cell) for cell in cells} - {""}
            hits = len(names & known)
            is_full = len(names) > 1 and widths[index + 1 : index + 2] in ([], [len(cells)])
            likeness = 3 if hits > 1 else is_full * (1 + hits)
            candidates.append(((likeness, -line, len(names), -preference), delimiter, line))
    _, delimiter, line = max(candidates, default=((), delimiters[0], 1))
    # A space after the delimiter is padding only in a file whose header is written that way too.
    return delimiter, line, f"{delimiter} " in "".join(head[line - 1 : line])


def _rows(
    lines: Iterable[str], delimiter: str, reject: Reject, number: int = 1, is_padded: bool = False
) -> Rows:
    """Rows that are not blank. After a broken quote, reading starts again on the row's second line."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_ROW_BYTES))
    feed = _Feed(lines)
    reader = csv.reader(feed, delimiter=delimiter, strict=True, skipinitialspace=is_padded)
    while True:
        feed.start_row()
        try:
            cells = next(reader)
            if delimiter == "\t" and _are_rows_themselves(feed.taken, len(cells)):
                raise csv.Error
        except StopIteration:
            return
        except csv.Error:
            feed.keep_first_line()
            # Many programs write TSV with no quoting at all.
            cells = feed.taken[0].removesuffix("\n").split("\t") if delimiter == "\t" else []
            if not cells:
                reject(
                    number,
                    row_too_long()
                    if feed.size > limits.MAX_ROW_BYTES
                    else 'a quote is not closed, or text follows it. Inside a quoted cell, write " as "".',
                )
        if any(map(str.strip, cells)):
            yield number, [cell.replace(_NUL, "\0") for cell in cells] if feed.has_nul else cells
        number += len(feed.taken)


def _are_rows_themselves(lines: list[str], width: int) -> bool:
    """In unquoted TSV, a cell that starts with a quote takes in every row up to one that ends so."""
    return len(lines) > 1 and width > 1 and all(line.count("\t") == width - 1 for line in lines)


class _Feed:
    """Lines for the csv module, which remembers those of the current row and can give them again."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = iter(lines)
        self._returned: deque[str] = deque()
        self.start_row()

    def start_row(self) -> None:
        self.taken: list[str] = []
        self.size = 0
        self.has_nul = False

    def keep_first_line(self) -> None:
        self._returned.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]

    def __iter__(self) -> _Feed:
        return self

    def __next__(self) -> str:
        line = self._returned.popleft() if self._returned else next(self._lines)
        if not self.taken:  # files joined with `cat` have a byte order mark at each seam
            line = line.removeprefix("\ufeff")
        self.taken.append(line)
        self.size += len(line)
        if self.size > limits.MAX_ROW_BYTES:
            raise csv.Error
        if "\0" not in line:
            return line
        self.has_nul = True
        return line.replace("\0", _NUL)
