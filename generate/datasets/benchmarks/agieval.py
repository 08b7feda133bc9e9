"""AGIEval's seven English multiple-choice subsets, worded as lm-eval's SCORE tasks word them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ....common.labels import LETTERS
from ....common.tables import as_list
from ..benchmark import Benchmark, Question, Row, mentions, slug

SUBSETS = ("aqua_rat", "logiqa_en", "lsat_ar", "lsat_lr", "lsat_rc", "sat_en", "sat_math")

_BRACKETED = re.compile(r"\(([A-E])\)")
_BARE = re.compile(r"([A-E])\?? ")


def _read(row: Row) -> Iterator[Question]:
    if "query" in row.record:
        text = row.text("query").partition(" Answer Choices:")[0]
        passage, answers = text.rpartition("Q: ")[0], row.texts("gold")
    else:
        passage = row.optional("passage") or ""
        text = f"{passage}Q: {row.text('question')}"
        answers = as_list(row.record.get("label")) or [row.text("label")]
    if len(answers) != 1:
        raise row.error(f"expected one right option, and found {len(answers)}. Mend it.")
    labels, options = _split_labels(row.options())
    # Some LogiQA items list (A), (C), (B), (D). Their answer names the label, not the place.
    named = row.gold_letter(answers[0], options)
    gold = LETTERS[labels.index(named)] if sorted(labels) == list(LETTERS[: len(labels)]) else named
    yield Question(
        text.removeprefix("Q: "),
        gold,
        options,
        category=row.optional("subset", "category") or _subset_in(row.origin),
        passage=passage,
        caveat=None if gold == named else "the options are listed out of order, and gold follows its label.",
    )


def _split_labels(options: Sequence[str]) -> tuple[list[str], list[str]]:
    """Each option's letter and its text. A bare `A ` is a label only in its own place: it is also a word."""
    labels, texts = [], []
    for letter, option in zip(LETTERS, options, strict=False):
        match = _BRACKETED.match(option) or (_BARE.match(option) if option.startswith(letter) else None)
        labels.append(match[1] if match else letter)
        texts.append(option[match.end() :] if match else option)
    return labels, texts


def _subset_in(names: Iterable[str]) -> str | None:
    """The subset that the innermost of these files and folders is named after."""
    for name in reversed(list(names)):
        for subset in SUBSETS:
            if mentions(name, subset):
                return "sat_en_without_passage" if "without_passage" in slug(name) else subset
    return None


def _english_subsets(paths: list[Path]) -> list[Path]:
    subsets = {path: _subset_in(path.absolute().parts) for path in paths}
    named = [path for subset in SUBSETS for path in paths if subsets[path] == subset]
    return named or paths


AGIEVAL = Benchmark(
    "agieval",
    "mcq",
    hub=tuple((f"hails/agieval-{subset.replace('_', '-')}", None) for subset in SUBSETS),
    columns=("query", "choices", "gold", "passage", "question", "options", "label"),
    read=_read,
    subsets=SUBSETS,
    ids_restart=True,
    choose_files=_english_subsets,
)
