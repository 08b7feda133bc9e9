"""lm-eval's `multiple_choice` tasks, which rank options by log-likelihood and generate nothing."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ...base import Notes, Row
from ..golds import verdicts_alone, with_golds
from ..rankings import OWN_SCORING, likeliest, logprobs_in, ranked_options
from ..records import UngradableError, convert_each
from ..values import Record, doc_options, letter_at, option_texts, verdict_in
from .tasks import TaskLog, requests, targets

VARIANTS = ("acc", "acc_norm")


def likelihood_rows(log: TaskLog, notes: Notes) -> Iterator[Row]:
    """A row for each logged metric, provided that ranking the options gives back all its verdicts."""
    records = list(log.records(notes))
    try:
        return _ranked(log, records, notes)
    except UngradableError as reason:  # such as LAMBADA, which scores one continuation
        judged = convert_each(records, partial(_judged, log), log.source, notes)
        return iter(verdicts_alone(list(judged), notes, str(reason)))


def _judged(log: TaskLog, line: int, record: Record) -> Row:
    row = log.asked(line, record, "", None)
    return replace(row, variant="acc", logged_correct=verdict_in(record.get("acc")))


def _ranked(log: TaskLog, records: list[tuple[int, Record]], notes: Notes) -> Iterator[Row]:
    rows = _task_rows(log, records, notes, by_text=False)
    if _unmatched(rows):  # the options may be numbers, and the target one of them
        rows = min(
            rows,
            _task_rows(log, records, Notes(skip_bad_rows=True), by_text=True),
            key=lambda each: len(_unmatched(each)),
        )
    rows = with_golds(rows, notes)
    unmatched = _unmatched(rows)
    if unmatched and unmatched == {row.variant for row in rows}:
        raise UngradableError(OWN_SCORING)
    notes.warnings += [
        f"Skipped {variant} of {log.task} ({log.path}): {OWN_SCORING}." for variant in unmatched
    ]
    return (row for row in rows if row.variant not in unmatched)


def _task_rows(log: TaskLog, records: list[tuple[int, Record]], notes: Notes, *, by_text: bool) -> list[Row]:
    return [
        row for rows in convert_each(records, partial(_rows, log, by_text), log.source, notes) for row in rows
    ]


def _unmatched(rows: list[Row]) -> set[str]:
    return {row.variant for row in rows if row.logged_correct != (row.logged_answer == row.gold)}


def _rows(log: TaskLog, by_text: bool, line: int, record: Record) -> list[Row]:
    asked = requests(record)
    if "acc_mutual_info" in record:
        asked = asked[: len(asked) // 2]  # the rest ask again without the question
    variants = [variant for variant in VARIANTS if variant in record]
    if not variants or not 1 < len(asked) <= 26:
        raise UngradableError("it does not score a choice among 2 to 26 options by acc or acc_norm")
    logprobs = logprobs_in(answer[0][0] for answer in record["resps"][: len(asked)])
    if len(logprobs) != len(asked):
        raise ValueError("each option needs a log-likelihood")
    contexts = [context for context, _ in asked]
    if len(set(contexts)) == 1:
        choices = _without_delimiter(log, [continuation for _, continuation in asked])
        gold = _gold_index(record, choices, by_text)
    else:
        choices, gold = _differing_ends(contexts), _gold_context(record["doc"])
    rows = []
    for variant in variants:
        row = log.asked(line, record, "mcq", None if gold is None else letter_at(gold))
        row.variant, row.option_logprobs = variant, logprobs
        row.options = ranked_options(option_texts(choices), doc_options(record["doc"]), row.question)
        row.option_lengths = [len(choice) for choice in choices] if variant == "acc_norm" else None
        row.logged_answer, row.logged_correct = likeliest(row), verdict_in(record[variant])
        rows.append(row)
    return rows


def _without_delimiter(log: TaskLog, continuations: list[str]) -> list[str]:
    """Under a chat template lm-eval leaves the delimiter out."""
    delimiter = log.config.get("target_delimiter", " ")
    if all(continuation.startswith(delimiter) for continuation in continuations):
        return [continuation.removeprefix(delimiter) for continuation in continuations]
    return continuations


def _gold_index(record: Record, choices: list[str], by_text: bool) -> int | None:
    """The target is an option's index or its text."""
    target = str(record["target"])
    if target in choices and (by_text or not target.isdecimal()):
        return choices.index(target)
    golds = targets(record)
    if len(golds) == 1 and golds[0].isdecimal() and int(golds[0]) < len(choices):
        return int(golds[0])
    if len(golds) == 1 and golds[0] in choices:
        return choices.index(golds[0])
    return None


def _differing_ends(contexts: list[str]) -> list[str]:
    """In Winograd tasks the options end the contexts, and the continuation is shared."""
    shared = os.path.commonprefix(contexts)  # noqa: RUF071 (characters, not a path)
    start = max(shared.rfind(" "), shared.rfind("\n")) + 1
    return [context[start:] for context in contexts]


def _gold_context(doc: Record) -> int:
    """There the target is the continuation, and only the dataset's own columns hold the gold option."""
    if "option1" in doc and str(doc.get("answer")) in ("1", "2"):
        return int(doc["answer"]) - 1
    if isinstance(doc.get("label"), int):
        return int(doc["label"])
    raise UngradableError("its log does not say which option is right")
