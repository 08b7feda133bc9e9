"""Labels: what a reader says that each response chose. `steady audit --sample` writes the rows to label."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from ...common import files
from ...common.errors import InputError
from ...common.labels import LETTERS, option_letter
from ...common.spreadsheets import DECIMAL_COMMA
from ...common.tables import as_text, read_records
from ...common.text import counted
from ...sql import catalog as sql
from .session import AuditSession, Record

NO_ANSWER = "no answer"

KEY = ("run", "dataset", "item", "arm", "variant", "seed")
_OTHER_NAMES = {"run": "model", "item": "question_id", "label": "expected"}
_COLUMNS = ("sample_id", *KEY, "label", *_OTHER_NAMES.values())
_NOTHING = ("none", "null", "n/a", "na", "-")
_MONTH = "(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*"
_DATE = re.compile(
    rf"\d\d?[-. ]+{_MONTH}(?:[-. ]+\d+)?|{_MONTH}[-. ]+\d\d"
    r"|\d\d?([/.])\d\d?\1\d{2,4}|\d{4}-\d\d-\d\d(?:[ T][\d:]+)?",
    re.IGNORECASE,
)
# Wider than ERROR_CELL, which must spare short answers such as #FF0000: these labels are math.
_SPOILT = re.compile(r"#[A-Z/0]+[!?]?|Err:\d+|-?\d[.,]\d+E\+\d\d|\d+:\d\d:00(?: [AP]M)?")


@dataclass(frozen=True)
class _Label:
    line: int
    key: dict[str, str | None]
    text: str


def load_labels(session: AuditSession, path: Path) -> None:
    """Fill `audit_labelled`. Labels that are blank or fit no row are counted in the session's notes."""
    written = list(_read(path))
    labels = [label for label in written if label.text]
    if not labels:
        raise InputError(f"{path}: no label is filled in. Write each response's answer, or {NO_ANSWER!r}.")
    keys = orjson.dumps([{"position": position, **label.key} for position, label in enumerate(labels)])
    fits = session.catalog.records(sql.text("audit_label_rows.query"), [keys.decode()])
    rows_of = {
        position: list(rows) for position, rows in itertools.groupby(fits, lambda row: row["position"])
    }
    if strays := [label for position, label in enumerate(labels) if position not in rows_of]:
        message = _strays(path, strays, len(labels))
        if not rows_of:
            raise InputError(f"{message} Give the files that were labelled.")
        session.notes.append(message)
    if blank := len(written) - len(labels):
        session.notes.append(
            f"{path}: left out {counted(blank, 'row')} not yet labelled. "
            f"Where a response gives no answer, write {NO_ANSWER!r}."
        )
    by_row: dict[int, Record] = {}
    for position, rows in rows_of.items():
        label = labels[position]
        place = f"{path}, line {label.line}"
        row = _only(rows, place)
        meant = meaning(label.text, row, place, from_sheet=files.data_suffix(path) in (".csv", ".tsv"))
        first = by_row.setdefault(
            row["row_id"], {"row_id": row["row_id"], "line": label.line, "label": meant}
        )
        if first["label"] != meant:
            raise InputError(f"{place}: line {first['line']} labels the same response otherwise. Keep one.")
    session.catalog.require("audit_labelled")
    session.catalog.execute(
        "insert into audit_labelled select unnest(from_json($1, "
        """'[{"row_id": "bigint", "line": "bigint", "label": "varchar"}]'), recursive := true)""",
        [orjson.dumps(list(by_row.values())).decode()],
    )


def _read(path: Path) -> Iterator[_Label]:
    if not path.exists():
        raise InputError(f"{path}: there is no such labels file.")
    records = list(read_records(path, known_columns=_COLUMNS))
    columns = {column for _, record in records for column in record}
    names = {ours: ours if ours in columns else _OTHER_NAMES.get(ours, ours) for ours in _COLUMNS}
    if names["label"] not in columns or columns.isdisjoint({"sample_id", names["item"]}):
        raise InputError(
            f"{path}: labels need the columns label, and sample_id or item. "
            f"It has {', '.join(sorted(columns)[:20]) or 'no rows'}."
        )
    for line, record in records:
        cells = {ours: (as_text(record.get(theirs)) or "").strip() for ours, theirs in names.items()}
        # A blank label that passed through pandas is null too, so null means no answer only in `expected`.
        is_null = names["label"] == "expected" and record.get("expected", "") is None
        text = NO_ANSWER if is_null else cells["label"].removeprefix("'").strip()
        if text and not (cells["sample_id"] or cells["item"]):
            raise InputError(f"{path}, line {line}: it has a label, but no sample_id or item.")
        cells["sample_id"] = cells["sample_id"].lower()
        yield _Label(line, {name: cells[name] or None for name in ("sample_id", *KEY)}, text)


def _strays(path: Path, strays: list[_Label], total: int) -> str:
    key = strays[0].key
    named = ["sample_id"] if key["sample_id"] else [name for name in KEY if key[name]]
    lines = ", ".join(str(label.line) for label in strays[:5]) + ", …" * (len(strays) > 5)
    return (
        f"{path}: no response fits {len(strays):,} of {counted(total, 'label')} (line {lines}). "
        f"The first has {', '.join(f'{name} {key[name]!r}' for name in named)}."
    )


def _only(rows: list[Record], place: str) -> Record:
    if differing := [name for name in KEY if len({row[name] for row in rows}) > 1]:
        raise InputError(
            f"{place}: this label fits {len(rows)} responses. Say which, with a column for "
            f"{' and '.join(differing)}."
        )
    return rows[0]


def meaning(text: str, row: Mapping[str, Any], place: str, *, from_sheet: bool) -> str | None:
    """The letter or the answer that a label names; None for no answer."""
    lowered = " ".join(text.lower().replace("_", " ").split()).strip("*.()") or text
    if lowered == NO_ANSWER or (row["kind"] == "mcq" and lowered in _NOTHING):
        return None
    if row["kind"] == "mcq":
        letters = LETTERS[: row["n_options"]]
        if (letter := option_letter(text)) is None or letter not in letters:
            raise InputError(
                f"{place}: the label {text[:40]!r} is not a letter from A to {letters[-1]}, or {NO_ANSWER!r}."
            )
        return letter
    if row["kind"] == "math":
        if lowered in _NOTHING:
            raise InputError(f"{place}: the label {text!r} is unclear. Write {NO_ANSWER!r}, or ${text}$.")
        if from_sheet:
            _refuse_spoilt_math(text, place)
    elif from_sheet and _looks_respelled(text) and text.lower() not in (row["response"] or "").lower():
        raise _changed_by_a_spreadsheet(text, place)
    return text


def _looks_respelled(text: str) -> bool:
    """A short answer may well be a date, but `14-Dec-72` is a spreadsheet's spelling of one."""
    return bool(_SPOILT.fullmatch(text) or (_DATE.fullmatch(text) and not re.search(r"\w \w", text)))


def _refuse_spoilt_math(text: str, place: str) -> None:
    if _DATE.fullmatch(text):
        raise InputError(
            f"{place}: the label {text!r} looks like a date that a spreadsheet made of a fraction. "
            "Write it between dollar signs, as in $1/2$."
        )
    if _SPOILT.fullmatch(text):
        raise _changed_by_a_spreadsheet(text, place)
    if DECIMAL_COMMA.fullmatch(text):
        raise InputError(
            f"{place}: the label {text!r} may be a decimal or a list. "
            f"Write ${text.replace(',', '.')}$ or ${text.replace(',', ', ')}$."
        )


def _changed_by_a_spreadsheet(text: str, place: str) -> InputError:
    return InputError(
        f"{place}: a spreadsheet seems to have changed this label to {text!r}. "
        "Write it again between dollar signs."
    )
