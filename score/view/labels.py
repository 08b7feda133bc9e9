"""The file that the page's labels go into, which `steady audit --labels` reads."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import orjson

from ...archive.folder import is_archive
from ...common.errors import InputError
from ...common.outputs import replacing
from ...common.spreadsheets import write_csv
from ...common.tables import as_text, read_records
from ..audit.labels import KEY, meaning


class LabelFile:
    """It is read again for each label, so that edits made meanwhile, and rows of other runs, are kept."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if path.suffix.lower() not in (".csv", ".jsonl"):
            raise InputError(f"{path}: labels are kept in a .csv or .jsonl file. End the name with one.")
        self._records()

    def labels(self) -> dict[str, str]:
        """By sample_id."""
        return {_id(record): _text(record["label"]) for record in self._records() if record.get("label")}

    def put(self, row: Mapping[str, Any], label: str) -> str:
        """Returns the label as it is kept, once it is on disk. An empty one takes the row's label away."""
        if run := next(filter(is_archive, self.path.resolve().parents), None):
            raise InputError(
                f"Not saved: {self.path} lies in the run {run}. Give --labels a file outside it."
            )
        label = label.strip()
        if label and (meant := meaning(label, row, "Not saved", from_sheet=False)):
            # Dollar signs keep a spreadsheet from making a date of 1/2.
            label = f"${meant.strip('$')}$" if row["kind"] == "math" else meant
        records = self._records()
        known = [record for record in records if _id(record) == row["sample_id"]]
        for record in known:
            record["label"] = label
        if label and not known:
            records.append({"sample_id": row["sample_id"], "label": label, **{key: row[key] for key in KEY}})
        self._write(records)
        return label

    def _records(self) -> list[dict[str, Any]]:
        if not self.path.exists() or not self.path.stat().st_size:
            return []
        records = [record for _, record in read_records(self.path, known_columns=("sample_id", "label"))]
        if not all(map(_id, records)):
            raise InputError(
                f"{self.path}: not every row has a sample_id, so labels cannot be added to it. "
                "Give another --labels: a new file, or one from steady audit --sample."
            )
        return records

    def _write(self, records: list[dict[str, Any]]) -> None:
        is_csv = self.path.suffix.lower() == ".csv"
        with (
            replacing(self.path.resolve()) as partial,
            partial.open("w", encoding="utf-8-sig" if is_csv else "utf-8", newline="") as stream,
        ):
            if is_csv:
                columns = dict.fromkeys(["sample_id", "label", *(key for row in records for key in row)])
                write_csv(stream, columns, ([row.get(key) for key in columns] for row in records))
            else:
                stream.writelines(orjson.dumps(record).decode() + "\n" for record in records)
            stream.flush()
            os.fsync(stream.fileno())


def _id(record: Mapping[str, Any]) -> str:
    return _text(record.get("sample_id")).lower()


def _text(value: Any) -> str:
    return (as_text(value) or "").strip().removeprefix("'")
