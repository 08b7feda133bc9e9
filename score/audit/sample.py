"""The rows most worth labelling, laid out for a spreadsheet."""

from __future__ import annotations

from ...common.labels import LETTERS
from ...sql import catalog as sql
from .labels import KEY
from .session import AuditSession

COLUMNS = ("sample_id", "label", "response", "options", "question", *KEY)

_CELL_CHARACTERS = 30_000  # Excel holds 32,767


def rows_to_label(session: AuditSession, size: int) -> list[list[object]]:
    """A labeller is shown neither gold nor any parser's reading, which would sway the label."""
    for parser in dict.fromkeys([*session.parsers, "default"]):
        session.read_with(parser)
    return [
        [
            row["sample_id"],
            "",
            _cell(row["response"]),
            _cell(_listed(row["options"] or [], row["option_labels"] or [])),
            _cell(row["question"] or ""),
            *(row[name] for name in KEY),
        ]
        for row in session.catalog.records(sql.text("audit_sample.query"), [size])
    ]


def _listed(options: list[str], shown_as: list[str]) -> str:
    lines = [f"{letter}. {option}" for letter, option in zip(LETTERS, options, strict=False)]
    if len(shown_as) == len(lines):
        lines = [f"{line} [shown as {label}]" for line, label in zip(lines, shown_as, strict=True)]
    return "\n".join(lines)


def _cell(text: str) -> str:
    text, half = text.replace("\r\n", "\n").strip(), _CELL_CHARACTERS // 2
    if len(text) <= _CELL_CHARACTERS:
        return text
    return f"{text[:half]}\n[{len(text) - 2 * half:,} characters left out]\n{text[-half:]}"
