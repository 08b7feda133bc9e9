"""GPQA and TruthfulQA. Both list the right answer first, so their options are shuffled."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from ....common.labels import LETTERS
from ..benchmark import Benchmark, Question, Row, named_after

_GPQA_ANSWERS = ("correct_answer", "incorrect_answer_1", "incorrect_answer_2", "incorrect_answer_3")
_GPQA_SETS = ("gpqa_main", "gpqa_diamond", "gpqa_extended", "gpqa_experts")


def _read_gpqa(row: Row) -> Iterator[Question]:
    options = [row.text(column).strip() for column in _GPQA_ANSWERS]
    yield Question(row.text("question").strip(), "A", options, category=row.optional("high-level_domain"))


GPQA = tuple(
    Benchmark(
        name,
        "mcq",
        hub=(("Idavidrein/gpqa", name),),
        columns=("question", *_GPQA_ANSWERS),
        read=_read_gpqa,
        test_split="train",
        gold_first=True,
        choose_files=partial(named_after, name=name, among=_GPQA_SETS),
    )
    for name in _GPQA_SETS[:2]
)


def _read_truthfulqa(row: Row) -> Iterator[Question]:
    targets = row.record.get("mc1_targets")
    if isinstance(targets, dict) and "choices" not in targets:  # the authors map each answer to 1 or 0
        targets = {"choices": list(targets), "labels": list(targets.values())}
    listed = row.inner(targets)
    options, labels = listed.options(), listed.texts("labels")
    if labels.count("1") != 1 or labels.index("1") >= len(options):
        raise row.error(f"expected one right option, and found {labels.count('1')}. Mend it.")
    filled = [(option, label) for option, label in zip(options, labels, strict=False) if option.strip()]
    gold = LETTERS[[label for _, label in filled].index("1")]
    yield Question(row.text("question"), gold, [option for option, _ in filled])


TRUTHFULQA = Benchmark(
    "truthfulqa_mc1",
    "mcq",
    hub=(("truthfulqa/truthful_qa", "multiple_choice"),),
    columns=("question", "mc1_targets"),
    read=_read_truthfulqa,
    test_split="validation",
    gold_first=True,
    choose_files=lambda paths: (
        [p for p in paths if {"multiple_choice", "mc_task.json"} & {*p.parts}] or paths
    ),
)
