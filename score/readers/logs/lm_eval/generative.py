"""lm-eval's other `generate_until` tasks."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from ...base import Notes, Row
from ..kinds import kind_of
from ..records import UngradableError, convert_each, records_of
from ..values import Record, first_text, letter_in, mapping, optional_text, required_text, verdict_in
from .tasks import TaskLog, doc_options, responses, targets

# Metrics that compare one answer with the target, in order of preference.
VERDICT_METRICS = ("exact_match", "math_verify", "em", "acc", "accuracy")
_BOX_OR_BRACE = re.compile(r"\\(?:boxed|fbox)\s*\{|\\.|[{}]")


def generative_rows(log: TaskLog, notes: Notes) -> Iterator[Row]:
    records = _first_filter(log, notes)
    if not any(metric in record for _, record in records for metric in VERDICT_METRICS):
        raise UngradableError("its metrics do not compare one answer with a gold one")
    golds = convert_each(records, lambda _, record: _gold(log, record), log.source, Notes(skip_bad_rows=True))
    has_options = any(_has_options(record.get("doc")) for _, record in records)
    kind = kind_of(log.task, list(golds), has_options=has_options)
    if kind is None:
        raise UngradableError("its targets are not letters or math, nor is it a known short-answer task")
    by_record = convert_each(records, partial(_rows, log, kind), log.source, notes)
    for rows in _repeats_apart(by_record) if log.dataset == "triviaqa" else by_record:
        yield from rows


def _repeats_apart(by_record: Iterable[list[Row]]) -> Iterator[list[Row]]:
    """TriviaQA lists most questions twice under one id, and lm-eval counts both. The second is `ID/2`."""
    times_seen = Counter[str]()
    for rows in by_record:
        question = rows[0].item
        times_seen[question] += 1
        item = question if times_seen[question] == 1 else f"{question}/{times_seen[question]}"
        yield [replace(row, item=item, cluster=question) for row in rows]


def _has_options(doc: Any) -> bool:
    return isinstance(doc, dict) and bool(doc.get("options") or doc.get("choices"))


def _first_filter(log: TaskLog, notes: Notes) -> list[tuple[int, Record]]:
    """Each filter logs every response again. Older versions do not name it, but start the ids over."""
    kept: list[tuple[int, Record]] = []
    filters: dict[str | None, None] = {}
    seen = set()
    for line, record in records_of(log.path, notes):
        name, doc_id = optional_text(record.get("filter")), str(record.get("doc_id"))
        filters[name] = None
        if name == next(iter(filters)) and (name or doc_id not in seen):
            kept.append((line, record))
            seen.add(doc_id)
    if len(filters) > 1:
        names = [str(name) for name in filters]
        notes.warnings.append(
            f"{log.path}: logged answers are those of filter {names[0]}, not {', '.join(names[1:])}."
        )
    return kept


def _gold(log: TaskLog, record: Record) -> str:
    """The target, or the answer that it ends in where it is a worked solution."""
    target = record["target"]
    target = required_text(target[0] if isinstance(target, list) else target, "target")
    if log.dataset in ("math", "math_hard", "math500"):
        # lm-eval's own gold is normalised for its grader, down to `\le(` for `\left(`.
        return _last_box(first_text(record["doc"], "solution") or "") or target
    if "####" in target:
        return target.rpartition("####")[2].strip()
    return _last_box(target) or target.strip()


def _last_box(solution: str) -> str | None:
    boxed, start, depth = None, 0, 0
    for token in _BOX_OR_BRACE.finditer(solution):
        opens_box = token[0].endswith("{") and len(token[0]) > 2
        if opens_box and depth == 0:
            start, depth = token.end(), 1
        elif depth and (opens_box or token[0] in "{}"):
            depth += -1 if token[0] == "}" else 1
            boxed = boxed if depth else solution[start : token.start()]
    return boxed


def _rows(log: TaskLog, kind: str, line: int, record: Record) -> list[Row]:
    row = log.asked(line, record, kind, _gold(log, record))
    if kind == "mcq":
        row.gold, row.options = letter_in(row.gold) or row.gold, doc_options(record["doc"])
    elif kind == "qa":
        # TriviaQA's target is its aliases, in no useful order, and `value` is the answer itself.
        value = first_text(mapping(record["doc"].get("answer")), "value")
        row.gold, *row.aliases = dict.fromkeys([value, *targets(record)] if value else targets(record))
    texts = responses(record)
    if len(texts) > 1:
        # With `repeats`, the logged answer and verdict stand for all the responses together.
        first = log.seed * len(texts)
        return [replace(row, seed=seed, response=text) for seed, text in enumerate(texts, first)]
    row.response = texts[0]
    row.logged_answer = _filtered_answer(record, row)
    row.logged_correct = next((verdict_in(record[key]) for key in VERDICT_METRICS if key in record), None)
    return [row]


def _filtered_answer(record: Record, row: Row) -> str | None:
    """What a filter extracted. A task with no filter extracts inside its metric, and logs nothing of it."""
    answer = optional_text(record["filtered_resps"][0])
    if row.kind == "mcq":
        return letter_in(answer)
    return None if answer == "[invalid]" or (answer == row.response and row.kind == "math") else answer
