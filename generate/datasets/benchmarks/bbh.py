"""BIG-Bench Hard. Its tasks differ in kind, so it loads as bbh_mcq, bbh_math and bbh_qa."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ....common.labels import LETTERS, option_letter
from ..benchmark import Benchmark, Question, Row, preferring, slug
from ..items import Kind

_OPEN: dict[str, Kind] = {
    "multistep_arithmetic_two": "math",
    "object_counting": "math",
    "dyck_languages": "qa",
    "word_sorting": "qa",
}
_SIZED = ("logical_deduction", "tracking_shuffled_objects")
TASKS = tuple(sorted([
    *_OPEN, *(f"{task}_{size}_objects" for task in _SIZED for size in ("three", "five", "seven")),
    "boolean_expressions", "causal_judgement", "date_understanding", "disambiguation_qa", "formal_fallacies",
    "geometric_shapes", "hyperbaton", "movie_recommendation", "navigate", "penguins_in_a_table",
    "reasoning_about_colored_objects", "ruin_names", "salient_translation_error_detection", "snarks",
    "sports_understanding", "temporal_sequences", "web_of_lies",
]))  # fmt: skip
_UNLISTED = {
    "boolean_expressions": ["True", "False"],
    "sports_understanding": ["yes", "no"],
    "web_of_lies": ["Yes", "No"],
}


def _read(row: Row) -> Iterator[Question]:
    text, target = row.text("input"), row.text("target").strip()
    task = next(
        (name for name in (slug(row.optional("task") or ""), *row.origin[::-1]) if name in TASKS), None
    )
    if task is None:
        raise row.error("expected a file or folder named after its task, such as navigate.json. Rename it.")
    if task in _OPEN:
        yield Question(text, target, category=task, kind=_OPEN[task])
        return
    question, _, listed = text.partition("\nOptions:\n")
    options = [each.strip() for each in re.split(r"(?m)^(?:\([A-Z]\)|-) ", listed)[1:]] or _UNLISTED.get(
        task, []
    )
    gold = LETTERS[options.index(target)] if target in options else option_letter(target)
    if len(options) < 2 or gold is None or gold not in LETTERS[: len(options)]:
        yield Question(text, None, category=task, caveat="the source's options are broken, so left out.")
    else:
        yield Question(question, gold, options, category=task)


BBH = Benchmark(
    "bbh",
    "mcq",
    hub=tuple(("SaylorTwift/bbh", task) for task in TASKS),
    columns=("input", "target"),
    read=_read,
    subsets=TASKS,
    ids_restart=True,
    more_kinds=("math", "qa"),
    choose_files=lambda paths: (
        [p for p in preferring(paths, "bbh") if "outputs" not in str(p.parent)] or paths
    ),
)
