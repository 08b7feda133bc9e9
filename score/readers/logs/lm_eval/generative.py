"""lm-eval's other `generate_until` tasks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from ...base import Notes, Row
from ..golds import final_answer, last_box, settled, verdicts_alone
from ..kinds import is_short_answer_task
from ..records import UngradableError, convert_each
from ..values import (
    Record,
    doc_options,
    first_text,
    mapping,
    optional_text,
    required_text,
    texts_in,
    verdict_in,
)
from .filters import filtered_records
from .tasks import TaskLog, responses, targets

# Metrics that compare one answer with the target, in order of preference; then those of tests and rules.
VERDICT_METRICS = ("exact_match", "math_verify", "em", "acc", "accuracy")
_OWN_VERDICTS = ("pass@1", "pass_at_1", "prompt_level_strict_acc")
_NO_COMPARISON = "its metrics do not compare one answer with a gold one"


def generative_rows(log: TaskLog, notes: Notes) -> Iterator[Row]:
    records = filtered_records(log, notes)
    metric = _metric([record for _, record in records])
    if metric is None:
        raise UngradableError(_NO_COMPARISON)
    by_record = convert_each(records, partial(_rows, log, metric), log.source, notes)
    rows = [
        row
        for rows in (_repeats_apart(by_record) if log.dataset == "triviaqa" else by_record)
        for row in rows
    ]
    if metric in _OWN_VERDICTS:
        yield from verdicts_alone(rows, notes, _NO_COMPARISON)
        return
    # A task that processes its own results may compare with something other than the target.
    is_exact = metric == "exact_match" and not log.config.get("process_results")
    for row in settled(log.task, rows, notes, by_exact_match=is_exact):
        # A task with no filter extracts inside its metric, and logs nothing of it.
        yield (
            replace(row, logged_answer=None)
            if row.kind == "math" and row.logged_answer == row.response
            else row
        )


def _metric(records: list[Record]) -> str | None:
    """One that is known, or else one of the task's own that only ever gives 0 or 1."""
    known = (name for name in (*VERDICT_METRICS, *_OWN_VERDICTS) if any(name in each for each in records))
    listed = texts_in(records[0].get("metrics")) if records else []
    own = (name for name in listed if all(verdict_in(each.get(name)) is not None for each in records))
    return next(known, None) or next(own, None)


def _repeats_apart(by_record: Iterable[list[Row]]) -> Iterator[list[Row]]:
    """TriviaQA lists most questions twice under one id, and lm-eval counts both. The second is `ID/2`."""
    times_seen = Counter[str]()
    for rows in by_record:
        question = rows[0].item
        times_seen[question] += 1
        item = question if times_seen[question] == 1 else f"{question}/{times_seen[question]}"
        yield [replace(row, item=item, cluster=question) for row in rows]


def _golds(log: TaskLog, record: Record) -> list[str]:
    """The accepted answers. Of a worked solution, that is the answer that it ends in."""
    target = record["target"]
    if is_short_answer_task(log.task):
        # TriviaQA's target is its aliases, in no useful order, and `value` is the answer itself.
        value = first_text(mapping(record["doc"].get("answer")), "value")
        return list(dict.fromkeys([value, *targets(record)] if value else targets(record)))
    if log.dataset in ("math", "math_hard", "math500"):
        # lm-eval's own gold is normalised for its grader, down to `\le(` for `\left(`.
        return [last_box(first_text(record["doc"], "solution") or "") or required_text(target, "target")]
    is_list = isinstance(target, list) or str(target).startswith(("['", '["'))
    return [
        final_answer(required_text(gold, "target")) for gold in (targets(record) if is_list else [target])
    ]


def _rows(log: TaskLog, metric: str, line: int, record: Record) -> list[Row]:
    gold, *aliases = [""] if metric in _OWN_VERDICTS else _golds(log, record)
    row = log.asked(line, record, "", gold)
    row.aliases, row.options = aliases, doc_options(record["doc"])
    texts = responses(record)
    if len(texts) > 1:
        # With `repeats`, the logged answer and verdict stand for all the responses together.
        first = log.seed * len(texts)
        return [replace(row, seed=seed, response=text) for seed, text in enumerate(texts, first)]
    answer = optional_text(record["filtered_resps"][0])
    row.response, row.logged_answer = texts[0], None if answer == "[invalid]" else answer
    row.logged_correct = verdict_in(record.get(metric))
    return [row]
