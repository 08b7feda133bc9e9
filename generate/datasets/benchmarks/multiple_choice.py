"""MMLU-Pro, MMLU, ARC and MedQA."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ....common.delimited import headless_rows
from ....common.errors import InputError
from ....common.files import data_suffix
from ....common.labels import LETTERS
from ....common.tables import column_key
from ..benchmark import Benchmark, Question, Row, mentions, preferring, slug


def _read_mmlu_pro(row: Row) -> Iterator[Question]:
    options = row.options()
    while options[-1] == "N/A" and len(options) > 2:  # the validation split pads to ten
        options.pop()
    gold = row.gold_letter(row.text("answer", "answer_index"), options)
    agree = row.optional("answer_index") in (None, str(LETTERS.index(gold)))
    yield Question(
        row.text("question"),
        gold,
        options,
        category=row.optional("category"),
        id=row.optional("question_id"),
        caveat=None if agree else "answer and answer_index disagree, and gold is the answer.",
    )


MMLU_PRO = Benchmark(
    "mmlu_pro",
    "mcq",
    hub=(("TIGER-Lab/MMLU-Pro", None),),
    columns=("question_id", "question", "options", "answer", "answer_index", "category"),
    read=_read_mmlu_pro,
    dev_split="validation",
)


def _read_mmlu(row: Row) -> Iterator[Question]:
    options = row.options()
    # The subject is in the name of anatomy_test.csv, or of the folder of anatomy/test-00000-of-00001.parquet.
    names = (re.sub(r"(^|_)(test|dev|val|validation|train)(_\d.*)?$", "", name) for name in row.origin[::-1])
    subject = row.optional("subject") or next(filter(None, names), None)
    yield Question(
        row.text("question"), row.gold_letter(row.text("answer"), options), options, category=subject
    )


def _native_mmlu_rows(path: Path) -> Iterator[tuple[int, dict[str, Any]]] | None:
    """The original CSV files have no header."""

    def reject(line: int, problem: str) -> None:
        raise InputError(f"{path}, line {line}: {problem}")

    if data_suffix(path) != ".csv":
        return None
    rows = list(headless_rows(path, reject))
    if rows and {"question", "answer"} <= set(map(column_key, rows[0][1])):
        return None
    for line, cells in rows:
        if len(cells) != 6:
            reject(line, f"expected a question, four options and a letter, and found {len(cells)} cells.")
    return ((line, {"question": cells[0], "options": cells[1:5], "answer": cells[5]}) for line, cells in rows)


MMLU = Benchmark(
    "mmlu",
    "mcq",
    hub=(("cais/mmlu", "all"),),
    columns=("question", "choices", "answer", "subject"),
    read=_read_mmlu,
    dev_split="dev",
    ids_restart=True,
    choose_files=partial(preferring, folder="all"),
    file_rows=_native_mmlu_rows,
)


def _read_arc(row: Row, other: str) -> Iterator[Question]:
    if any(mentions(name, other) for name in row.origin[-1:]):
        raise row.error(f"this file is named after {other}. Load it under that name.")
    if isinstance(row.record.get("question"), dict):
        question = row.inner(row.record["question"])
        choices = question.inner_rows("choices")
        text, labels = question.text("stem"), [choice.text("label") for choice in choices]
        options = question.options()
    else:
        text, options = row.text("question"), row.options()
        labels = row.inner(row.record.get("choices")).texts("label")
    key = row.text("answerkey")
    if key not in labels[: len(options)]:  # some items are labelled 1 to 4
        raise row.error(f"the answer {key!r} is none of the labels {', '.join(labels)}. Mend it.")
    yield Question(text, LETTERS[labels.index(key)], options, id=row.optional("id"))


def _arc(config: str, other: str) -> Benchmark:
    def choose(paths: list[Path]) -> list[Path]:
        # The original release has each split as CSV too, with the options run into the question.
        return [p for p in paths if not mentions("/".join(p.parts[-2:]), other) and data_suffix(p) != ".csv"]

    return Benchmark(
        slug(config),
        "mcq",
        hub=(("allenai/ai2_arc", config),),
        columns=("id", "question", "choices", "answerkey"),
        read=partial(_read_arc, other=other),
        dev_split="validation",
        choose_files=choose,
    )


ARC_EASY = _arc("ARC-Easy", other="arc_challenge")
ARC_CHALLENGE = _arc("ARC-Challenge", other="arc_easy")


def _read_medqa(row: Row) -> Iterator[Question]:
    options = row.options()
    yield Question(
        row.text("sent1", "question"), row.gold_letter(row.text("answer_idx", "label"), options), options
    )


MEDQA = Benchmark(
    "medqa",
    "mcq",
    hub=(("GBaker/MedQA-USMLE-4-options-hf", None),),
    columns=("sent1", "label", "question", "options", "answer_idx"),
    read=_read_medqa,
    dev_split="validation",
    choose_files=lambda paths: preferring(preferring(paths, "US"), "4_options"),
)
