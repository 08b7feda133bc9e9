"""lm-eval's `multiple_choice` tasks, which rank options by log-likelihood and generate nothing."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from functools import partial

from .....common.labels import strip_labels
from ...base import Notes, Row
from ..records import UngradableError, convert_each, records_of
from ..values import Record, letter_at, letter_in, option_texts, verdict_in
from .tasks import TaskLog, doc_options, requests, targets

VARIANTS = ("acc", "acc_norm")


def likelihood_rows(log: TaskLog, notes: Notes) -> Iterator[Row]:
    """A row for each logged metric, provided that ranking the options gives back all its verdicts."""
    converted = convert_each(records_of(log.path, notes), partial(_rows, log), log.source, notes)
    rows = [row for rows in converted for row in rows]
    unmatched = {row.variant for row in rows if row.logged_correct != (row.logged_answer == row.gold)}
    reason = "the likeliest option does not give the logged verdicts, so the task scores in its own way"
    if unmatched and unmatched == {row.variant for row in rows}:
        raise UngradableError(reason)
    notes.warnings += [f"Skipped {variant} of {log.task} ({log.path}): {reason}." for variant in unmatched]
    return (row for row in rows if row.variant not in unmatched)


def _rows(log: TaskLog, line: int, record: Record) -> list[Row]:
    asked = requests(record)
    if "acc_mutual_info" in record:
        asked = asked[: len(asked) // 2]  # the rest ask again without the question
    variants = [variant for variant in VARIANTS if variant in record]
    if not variants or not 1 < len(asked) <= 26:
        raise UngradableError("it does not score a choice among 2 to 26 options by acc or acc_norm")
    logprobs = [float(answer[0][0]) for answer in record["resps"][: len(asked)]]
    if len(logprobs) != len(asked) or any(map(math.isnan, logprobs)):
        raise ValueError("each option needs a log-likelihood")
    contexts = [context for context, _ in asked]
    if len(set(contexts)) == 1:
        choices = _without_delimiter(log, [continuation for _, continuation in asked])
        gold = _gold_index(record, choices)
    else:
        choices, gold = _differing_ends(contexts), _gold_context(record["doc"])
    rows = []
    for variant in variants:
        row = log.asked(line, record, "mcq", letter_at(gold))
        row.variant, row.options, row.option_logprobs = variant, _options(record["doc"], choices), logprobs
        row.option_lengths = [len(choice) for choice in choices] if variant == "acc_norm" else None
        row.logged_answer, row.logged_correct = _likeliest(row), verdict_in(record[variant])
        rows.append(row)
    return rows


def _without_delimiter(log: TaskLog, continuations: list[str]) -> list[str]:
    """Under a chat template lm-eval leaves the delimiter out."""
    delimiter = log.config.get("target_delimiter", " ")
    if all(continuation.startswith(delimiter) for continuation in continuations):
        return [continuation.removeprefix(delimiter) for continuation in continuations]
    return continuations


def _gold_index(record: Record, choices: list[str]) -> int:
    """The target is an option's index or its text."""
    if record["target"] in choices and not str(record["target"]).isdecimal():
        return choices.index(record["target"])
    golds = targets(record)
    if len(golds) == 1 and golds[0].isdecimal() and int(golds[0]) < len(choices):
        return int(golds[0])
    if len(golds) == 1 and golds[0] in choices:
        return choices.index(golds[0])
    raise UngradableError("its target is not one of the options")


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


def _options(doc: Record, choices: list[str]) -> list[str]:
    """Where the model ranked bare letters, the options' texts are among the dataset's columns."""
    if all(letter_in(choice) == letter_at(place) for place, choice in enumerate(choices)):
        listed = doc_options(doc)
        return listed if listed and len(listed) == len(choices) else choices
    return strip_labels(option_texts(choices))


def _likeliest(row: Row) -> str:
    """The first of the best, as numpy's argmax has it."""
    scores = list(row.option_logprobs or ())
    if row.option_lengths:
        pairs = zip(scores, row.option_lengths, strict=True)
        scores = [score / length if length else -math.inf for score, length in pairs]
    return letter_at(scores.index(max(scores)))
