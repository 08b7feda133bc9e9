"""A user's questions without options: their kind, where that is safe to infer, and their answers."""

from __future__ import annotations

import re
import shlex
from collections import Counter
from collections.abc import Sequence

from ...common.errors import InputError
from ...common.labels import LETTERS, option_letter
from ...common.tables import as_list
from .benchmark import Row, accepted_answers
from .benchmarks.maths import after_hashes, boxes
from .items import Kind
from .own_answers import integer, loosely
from .own_columns import Layout, map_flag
from .own_options import Answers, is_yes_or_no

_MATHS = re.compile(r"[-+−]?[$€£]?\.?\d[\d,./]*%?|.*(\\[a-zA-Z]{2,}|####).*", re.DOTALL)
_WORDS = re.compile(r"[^\W\d]{2}[^=+*/^\\<>]*")
_LIKE_OPTIONS = re.compile(r"option|choice|candidate|alternative|incorrect|wrong|distractor")


def open_kinds(rows: Sequence[Row], layout: Layout, source: str, *, beside_options: bool) -> list[Kind]:
    """Numbers among words may be years in a quiz, so are math only where kinds are mixed anyway."""
    answers = [layout.stripped(row, "answer") for row in rows]
    if beside_options:
        for row, answer in zip(rows, answers, strict=True):
            if option_letter(answer):
                raise row.error(
                    f"a question needs options if its answer is {answer!r}, and found none. Fill them in, "
                    "or write math or qa in a column named kind."
                )
    else:
        _refuse_unseen_options(rows, answers, layout, source)
    is_listed = any(row.optional("aliases") for row in rows) or all(
        isinstance(row.record.get(layout.fields["answer"]), list) for row in rows
    )
    is_maths = [_MATHS.fullmatch(answer) is not None for answer in answers]
    is_clear = all(_MATHS.fullmatch(answer) or _WORDS.fullmatch(answer) for answer in answers)
    if is_listed or (is_clear and (beside_options or len({*is_maths}) == 1)):
        return ["math" if each and not is_listed else "qa" for each in is_maths]
    hints = filter(None, (choices_hint(rows, layout), layout.unread_hint()))
    raise InputError(
        f"{source}: {'some' if beside_options else 'the'} questions have no options. Give --kind math to "
        "grade answers by their value, or --kind qa to grade them as text. To set it row by row, write "
        f"math or qa in a column named kind. {' '.join(hints)}".rstrip()
    )


def choices_hint(rows: Sequence[Row], layout: Layout) -> str:
    """Empty unless a few labels repeat down the answer column."""
    answers = [layout.stripped(row, "answer") for row in rows]
    counts = Counter(map(loosely, answers))
    if len(counts) > 2 and all(map(is_yes_or_no, counts)):
        return "The answers say yes or no. To offer those as options, give --choices yes,no."
    if not 2 <= len(counts) <= min(len(LETTERS), len(answers) * 2 / 3) or not all(
        label and "," not in label and not _MATHS.fullmatch(label) and as_list(label) is None
        for label in counts
    ):
        return ""
    if sum(count for count in counts.values() if count > 1) < 0.75 * len(answers):
        return ""
    spelled = {loosely(answer): answer for answer in reversed(answers)}
    labels = shlex.quote(",".join(spelled[label] for label in sorted(counts)))
    hint = f"{len(counts)} labels repeat as answers. To offer them as options, give --choices {labels}."
    lone = [row for row, answer in zip(rows, answers, strict=True) if counts[loosely(answer)] == 1]
    return hint + "".join(
        f" First check {layout.stripped(row, 'answer')!r}, which is only at {row.place}." for row in lone[:1]
    )


def _refuse_unseen_options(rows: Sequence[Row], answers: Sequence[str], layout: Layout, source: str) -> None:
    suspects = [column for column in layout.others if _may_hold_options(column, rows, answers)]
    if suspects or all(option_letter(answer) or answer in tuple("012345") for answer in answers):
        clue = f"though {suspects[0]!r} may hold some" if suspects else "though the answers seem to name some"
        labels = choices_hint(rows, layout) if suspects else ""
        stems = tuple(re.sub(r"(\d+|(?<=_)[a-z])$", "", column) or column for column in suspects)
        if all(integer(answer) is not None for answer in answers):
            labels = (
                "If the numbers stand for labels, name those in order with --choices, and give --answer-base."
            )
        named = [column for column in layout.others if column.startswith(stems)] or ["FIRST", "SECOND"]
        aliases = f", and {map_flag('aliases', named)} for other right answers" * bool(suspects)
        raise InputError(
            f"{source}: found no options, {clue}. Give {map_flag('wrong', named)} for wrong answers, or "
            f"{map_flag('options', named)} for all the options. "
            + "A list of them takes --map options=COLUMN. " * (not suspects)
            + f"For open questions, give --kind math or --kind qa{aliases}. {labels}".rstrip()
        )


def _may_hold_options(column: str, rows: Sequence[Row], answers: Sequence[str]) -> bool:
    if _LIKE_OPTIONS.search(column) or all(len(as_list(row.record.get(column)) or ()) > 1 for row in rows):
        return True
    repeats = [a for row, a in zip(rows, answers, strict=True) if a and row.optional(column) == a]
    return any(not answer.isdigit() for answer in repeats) and len(repeats) < len(rows)


def math_answer(row: Row, layout: Layout) -> Answers:
    """The answer, which may stand at the end of a worked solution."""
    answer = layout.required(row, "answer")
    written = row.record[layout.fields["answer"]]
    # A list of texts lists answers, whereas [0, 1] is an interval.
    is_list = re.match(r"""\[\s*['"]""", answer) or (isinstance(written, list) and len(written) < 2)
    if is_list and (listed := as_list(written)) is not None:
        if len(listed) != 1 or not listed[0].strip():
            raise row.error(
                f"{answer[:60]} is not one answer. Give one, which is graded by its value, "
                "or --kind qa to accept any of several texts."
            )
        answer = listed[0].strip()
    return Answers(next(reversed(boxes(answer)), None) or after_hashes(answer) or answer)


def short_answers(row: Row, layout: Layout) -> Answers:
    """An empty list says that the question has no answer. A blank cell is more likely a slip."""
    written = row.record.get(layout.fields["answer"])
    answers = as_list(written.get("text") if isinstance(written, dict) else written)
    if answers is None:
        is_meant = written == "" and layout.stripped(row, "kind").lower() == "qa"
        answers = [""] if is_meant else [layout.required(row, "answer")]
    elif isinstance(written, dict):
        answers += as_list(written.get("aliases")) or ()
    gold, aliases = accepted_answers([*answers, *layout.texts(row, "aliases")])
    return Answers(gold, (), aliases)
