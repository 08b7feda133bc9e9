"""MMLU-Pro's `eval_results`: JSON lists of the benchmark's records with the model's text added."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from ....common.errors import InputError
from ....common.files import data_stem
from ..base import Notes, Row
from .records import HEAD_BYTES, convert_each, head, keys_in, records_in, records_of, with_side_files
from .runs import Log, name_runs
from .values import Record, first_text, letter_in, option_texts, required_text, response_text
from .zips import open_zip

_RESPONSE_KEYS = ("model_outputs", "generated_text", "response")
# Plain rows may have kept the benchmark's columns beside these.
_PLAIN_KEYS = ("item", "gold", "run", "arm", "variant", "seed")
_PUBLISHED_NAME = re.compile(r"model_outputs_(.+?)(?:_(\d+)-?shots?)?")
# The benchmark's own scripts write one file for each category.
_CATEGORY_FILE = re.compile(
    r"(biology|business|chemistry|computer[ _]science|economics|engineering|health|history|law|math|other"
    r"|philosophy|physics|psychology)(_result)?"
)


def claim(files: Sequence[Path]) -> list[Path]:
    return with_side_files(list(filter(_holds_outputs, files)), files, _is_summary)


def read(files: Sequence[Path], notes: Notes) -> Iterator[Row]:
    logs = [
        _log(path, member)
        for path in files
        if not _is_summary(path)
        for member in (_members(path) if _is_zip(path) else [""])
    ]
    name_runs(logs, notes)
    for log in logs:
        if log.member:
            with open_zip(log.path) as archive:
                records = records_in(archive.document(log.member), log.source, notes)
        else:
            records = records_of(log.path, notes)
        yield from convert_each(records, partial(_row, log), log.source, notes)


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def _is_summary(path: Path) -> bool:
    return data_stem(path).endswith("_summary") and {"corr", "wrong"} <= keys_in(head(path))


def _has_layout(start: str) -> bool:
    keys = keys_in(start)
    return (
        {"question_id", "options", "answer"} <= keys
        and not keys.isdisjoint(_RESPONSE_KEYS)
        and ("pred" in keys or ("answer_index" in keys and "response" not in keys))
        and keys.isdisjoint(_PLAIN_KEYS)
    )


def _members(path: Path) -> list[str]:
    with open_zip(path) as archive:
        return [name for name in archive.names if _has_layout(archive.head(name, HEAD_BYTES))]


def _holds_outputs(path: Path) -> bool:
    if not _is_zip(path):
        return _has_layout(head(path))
    try:
        return bool(_members(path))
    except InputError:
        # Claimed, so that reading it reports the fault and no run goes missing in silence.
        return path.name.startswith("model_outputs_") or not os.access(path, os.R_OK)


def _log(path: Path, member: str) -> Log:
    """The records do not name the model, so a file's name or its folder's stands for it."""
    folder = path.resolve().parent
    name = data_stem(Path(member) if member else path)
    if category := _CATEGORY_FILE.fullmatch(name):
        folder = folder / data_stem(path) / Path(member).parent if member else folder
        # evaluate_from_local.py writes to MODEL/CoT/SUBJECTS/.
        name = folder.parents[1].name if folder.parent.name == "CoT" else folder.name
    published = _PUBLISHED_NAME.fullmatch(name)
    return Log(
        path=path,
        member=member,
        model=published[1] if published else name,
        dataset="mmlu_pro",
        subset=category[1] if category else None,
        place=folder.parts if category else (*folder.parts, path.name, *Path(member).parts[:-1]),
        settings={"fewshot": int(published[2])} if published and published[2] else {},
    )


def _row(log: Log, line: int, record: Record) -> Row:
    gold, logged = letter_in(record["answer"]), letter_in(record.get("pred"))
    if gold is None:
        raise ValueError("`answer` must be a letter")
    response_key = next((key for key in _RESPONSE_KEYS if key in record), _RESPONSE_KEYS[0])
    item = required_text(record["question_id"], "question_id")
    row = log.row(line, item, "mcq", gold, response_text(record[response_key]))
    row.options = option_texts(record["options"])
    row.question = first_text(record, "question")
    row.category = first_text(record, "category")
    row.logged_answer = logged
    row.logged_correct = logged == gold if "pred" in record else None
    return row
