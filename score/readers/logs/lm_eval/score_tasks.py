"""lm-eval's SCORE tasks, whose `doc` holds each question as one variant showed it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ...base import Notes, Row
from ..records import convert_each
from ..values import Record, letter_at, letter_in, option_texts, optional_text, required_text, verdict_in
from .tasks import TaskLog, responses

# These metrics are logged as tuples. By arm: each metric's name, and where its tuple holds the answer.
_CHOICE_ANSWERS = {
    "prompt": {"consistency_rate": 2},
    "order": {"options_consistency_rate": 2},
    "seed": {"non_greedy_accuracy": 1, "non_greedy_macro_accuracy": 1},
}
_MATH_ANSWERS = {"prompt": {"consistency_rate": 1}, "seed": {"non_greedy_accuracy": 1}}


def score_rows(log: TaskLog, notes: Notes) -> Iterator[Row]:
    return convert_each(log.records(notes), partial(_row, log), log.source, notes)


def _row(log: TaskLog, line: int, record: Record) -> Row:
    doc = record["doc"]
    row = _choice_row(log, line, record) if "options" in doc else _math_row(log, line, record)
    row.response = responses(record)[0]
    if log.arm != "seed":
        key = "prompt_id" if log.arm == "prompt" else "always_same_option"
        row.variant = required_text(doc[key], key)
    return row


def _choice_row(log: TaskLog, line: int, record: Record) -> Row:
    doc = record["doc"]
    row = log.asked(line, record, "mcq", letter_at(doc["answer_index"]))
    row.options = option_texts(doc["options"])
    order = list(range(len(row.options)))
    if log.arm == "order":
        # The two are equal where the item lacks the slot, and so was asked again unswapped.
        shown, original = doc["answer_index"], doc["original_answer_index"]
        order[shown], order[original] = order[original], order[shown]
    row.option_order = order
    logged = _logged_answer(record, _CHOICE_ANSWERS[log.arm])
    # Failing its pattern, lm-eval logs the whole response, and compares that with the gold letter as it is.
    row.logged_answer = logged if logged == letter_in(logged) else None
    row.logged_correct = logged == row.gold
    return row


def _math_row(log: TaskLog, line: int, record: Record) -> Row:
    doc = record["doc"]
    row = log.asked(line, record, "math", required_text(doc["answer"], "answer"))
    row.logged_answer = _logged_answer(record, _MATH_ANSWERS[log.arm])
    if accuracy := record.get(f"{doc.get('prompt_id')}_accuracy"):  # the seed arm logs no verdicts
        row.logged_correct = verdict_in(accuracy[1])
    return row


def _logged_answer(record: Record, places: dict[str, int]) -> str | None:
    return next((optional_text(record[key][place]) for key, place in places.items() if key in record), None)
