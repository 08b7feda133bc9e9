"""ZeroEval: `result_dirs/TASK/MODEL.json`, a list of the benchmark's records with the model's texts added.

It logs no verdicts, so the logged answer and verdict are those of its own scripts' rules.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from ....common.files import data_stem
from ..base import Notes, Row
from .golds import last_box, settled
from .prompts import prompt_text
from .records import convert_each, first_record, head, keys_in, records_of, skipping_ungradable
from .runs import Log, name_runs, sampling_settings
from .values import Record, first_text, letter_at, mapping, option_texts, required_text, response_text

_SHARD = re.compile(r"(.*?)(?:\.(\d+-\d+))?", re.DOTALL)
_ANSWER_KEY = re.compile(r'"answer"\s*:\s*(?:"([^"]*)"|([^,\s]*))|answer\s*:\s*([^,\s]*)')
_LETTER = re.compile(r"\s*\(?([A-Z])(?:\)|\s*$)")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_FRACTION = re.compile(r"(-?\d+(?:\.\d+)?)\s*/\s*([1-9]\d*)")


def claim(files: Sequence[Path]) -> list[Path]:
    outputs = [path for path in files if _is_output(path)]
    roots = {path.parent.parent for path in outputs}
    return outputs + [path for path in files if path.parent in roots and _is_summary(path)]


def read(files: Sequence[Path], notes: Notes) -> Iterator[Row]:
    logs = [_log(path, first_record(path)) for path in files if _is_output(path)]
    name_runs(logs, notes)
    for log in logs:
        with skipping_ungradable(f"{log.dataset} ({log.path})", notes):
            by_record = convert_each(records_of(log.path, notes), partial(_rows, log), log.source, notes)
            yield from settled(log.dataset, [row for rows in by_record for row in rows], notes)


def _is_output(path: Path) -> bool:
    start = head(path)
    return start.startswith("[") and {"session_id", "chat_history", "output", "generator"} <= keys_in(start)


def _is_summary(path: Path) -> bool:
    return "summary" in path.name and not _is_output(path)


def _log(path: Path, first: Record) -> Log:
    folder, shard = path.resolve().parent, _SHARD.fullmatch(data_stem(path))
    assert shard is not None  # the pattern takes any text
    outputs = first.get("output")
    return Log(
        path=path,
        model=first_text(first, "generator") or shard[1],
        dataset=first_text(first, "dataset") or folder.name,
        subset=shard[2],
        arm="seed" if isinstance(outputs, list) and len(outputs) > 1 else "default",
        place=(*folder.parts, shard[1]),
        settings=sampling_settings(mapping(first.get("configs"))),
    )


def _rows(log: Log, line: int, record: Record) -> list[Row]:
    row = log.row(line, required_text(record["session_id"], "session_id"), "", "")
    row.question, row.prompt = first_text(record, "question", "problem"), prompt_text(record["chat_history"])
    if "choices" in record:
        row.options = option_texts(record["choices"])
        row.gold = letter_at(record["choices"].index(record["correct_answer"]))
        row.category = first_text(record, "category", "config")
    else:
        row.gold = (first_text(record, "answer") or "").lstrip("# ")
    outputs = record["output"] if isinstance(record["output"], list) else [record["output"]]
    texts = enumerate(map(response_text, outputs or [None]))
    return [_judged(replace(row, seed=seed, response=text)) for seed, text in texts]


def _judged(row: Row) -> Row:
    """By the answer's letter, its first number, or for CRUX its text."""
    answer, gold = _answer(row.response or "", may_box="Llama-3.1" in row.run), row.gold or ""
    if not gold:
        return row
    if row.options:
        letter = _LETTER.match(answer)
        row.logged_answer = letter[1] if letter else None
        row.logged_correct = row.logged_answer == gold
    elif row.dataset == "crux" or not _first_number(gold):
        row.logged_answer, row.logged_correct = answer or None, answer.strip("'\"") == gold.strip("'\"")
    else:
        number = row.logged_answer = _first_number(answer)
        row.logged_correct = number is not None and float(number) == float(_first_number(gold) or "nan")
    return row


def _answer(response: str, *, may_box: bool) -> str:
    """The `answer` of the response's JSON, even of broken JSON. One family of models may box it instead."""
    with suppress(ValueError, KeyError, RecursionError):
        document, _ = json.JSONDecoder(strict=False).raw_decode(response, response.index("{"))
        return str(document["answer"])
    if found := sorted(_ANSWER_KEY.finditer(response), key=lambda match: match.lastindex or 0):
        return found[0][found[0].lastindex or 0]
    return (last_box(response) or "") if may_box and "boxed" in response[-30:] else ""


def _first_number(text: str) -> str | None:
    text = text.replace("$", "").replace(",", "").strip()
    if fraction := _FRACTION.fullmatch(text):
        return repr(float(fraction[1]) / float(fraction[2]))
    number = _NUMBER.search(text)
    return number[0] if number else None
