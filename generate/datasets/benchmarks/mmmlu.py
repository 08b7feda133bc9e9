"""MMMLU: MMLU's test split in 14 languages, each a benchmark with the ids of `mmlu`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from ..benchmark import Benchmark, Question, Row, named_after

_LOCALES = "ar_xy bn_bd de_de es_la fr_fr hi_in id_id it_it ja_jp ko_kr pt_br sw_ke yo_ng zh_cn".split()  # noqa: SIM905


def _read(row: Row) -> Iterator[Question]:
    subject = re.sub(r"_test\b.*", "", row.text("subject"))  # some copies give the name of its file
    if "d" not in row.record:
        raise row.missing("A to D")
    question, *options = (row.optional(column) or "" for column in ("question", *"abcd"))
    if question and all(options):
        yield Question(question, row.gold_letter(row.text("answer"), options), options, category=subject)
    else:
        yield Question(question, None, category=subject, caveat="a cell is blank in the source, so left out.")


MMMLU = tuple(
    Benchmark(
        f"mmmlu_{locale[:2]}",
        "mcq",
        hub=(("openai/MMMLU", locale.upper()),),
        columns=("question", *"abcd", "answer", "subject"),
        read=_read,
        ids_restart=True,
        choose_files=partial(named_after, name=locale, among=_LOCALES),
    )
    for locale in _LOCALES
)
