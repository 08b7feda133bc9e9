"""The kind of questions that come without options, where that is safe to infer."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...common.errors import InputError
from ...common.labels import option_letter
from ...common.tables import as_list
from .benchmark import Row
from .items import Kind
from .own_columns import Layout

_MATHS = re.compile(r"[-+−]?[$€£]?\.?\d[\d,./]*%?|.*(\\[a-zA-Z]{2,}|####).*", re.DOTALL)
_WORDS = re.compile(r"[^\W\d]{2}[^=+*/^\\<>]*")
_LIKE_OPTIONS = re.compile(r"option|choice|candidate|alternative|incorrect|wrong|distractor")


def open_kind(rows: Sequence[Row], layout: Layout, source: str) -> Kind:
    answers = [(layout.optional(row, "answer") or "").strip() for row in rows]
    suspects = [column for column in layout.others if _may_hold_options(column, rows, answers)]
    if suspects or all(option_letter(answer) or answer in tuple("012345") for answer in answers):
        clue = f"though {suspects[0]!r} may hold some" if suspects else "though the answers seem to name some"
        raise InputError(
            f"{source}: found no options, {clue}. Name them with --map options=COLUMN or "
            "--map options=FIRST,SECOND,THIRD, or give --kind math or --kind qa for open questions."
        )
    is_listed = "aliases" in layout.fields or all(
        isinstance(row.record.get(layout.fields["answer"]), list) for row in rows
    )
    is_maths = [_MATHS.fullmatch(answer) is not None for answer in answers]
    if is_listed or (not any(is_maths) and all(_WORDS.fullmatch(answer) for answer in answers)):
        return "qa"
    if all(is_maths):
        return "math"
    raise InputError(
        f"{source}: the questions have no options. Give --kind math to grade answers by their value, "
        "or --kind qa to grade them as text. To set it for this file alone, add a column named kind."
    )


def _may_hold_options(column: str, rows: Sequence[Row], answers: Sequence[str]) -> bool:
    if _LIKE_OPTIONS.search(column) or all(len(as_list(row.record.get(column)) or ()) > 1 for row in rows):
        return True
    repeats = [a for row, a in zip(rows, answers, strict=True) if a and row.optional(column) == a]
    return any(not answer.isdigit() for answer in repeats) and len(repeats) < len(rows)
