"""The rows of a user's own questions, from files or from the hub."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...common.files import data_stem
from ...common.tables import UNTYPED_SUFFIXES, format_of, read_records
from .benchmark import Row, Split
from .folders import source_name, split_files
from .hub import Address, class_names, from_disk, rows_of


@dataclass(frozen=True)
class Sheet:
    rows: Sequence[Row]
    place: str  # for messages
    source: str  # for the manifest
    warnings: Sequence[str] = ()
    class_names: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by column


def read_sheet(path: Path, split: Split, known_columns: Collection[str], tab: str | None) -> Sheet:
    """`tab` names the sheet of a workbook. Where there are several files, each is a category."""
    files, warnings = split_files(path, split)
    rows: list[Row] = []
    names: dict[str, list[str]] = {}
    for file in files:
        origin = (data_stem(file),) if len(files) > 1 else ()
        if file.is_dir():
            records = from_disk(file)
            rows += rows_of(records, str(file), origin)
            names |= class_names(records)
            continue
        suffix = format_of(file)
        unit, is_untyped = "row" if suffix == ".xlsx" else "line", suffix in UNTYPED_SUFFIXES
        numbered = read_records(file, known_columns=known_columns, sheet=tab, every_column=True)
        rows += (Row(record, f"{file}, {unit} {line}", origin, is_untyped) for line, record in numbered)
    return Sheet(rows, str(path), source_name(path), warnings, names)


def hub_sheet(address: Address, split: Split) -> Sheet:
    records, source = address.load(split)
    guessed = [f"No split was named, so steady reads {source}."] * (address.split is None and split == "test")
    return Sheet(rows_of(records, source), source, source, guessed, class_names(records))
