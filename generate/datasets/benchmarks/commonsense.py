"""HellaSwag, WinoGrande and BoolQ. Their test answers are secret, so the validation split is evaluated."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from ..benchmark import Benchmark, Question, Row, mentions, named_after, with_passage

_WINOGRANDE_SIZES = tuple(f"winogrande_{size}" for size in ("xs", "s", "m", "l", "xl", "debiased"))


def _without_tags(text: str) -> str:
    """The texts from wikiHow mark their parts: `[header] How to fish [title] Find a lake`."""
    sentences = re.sub(r"(?<=\w) \[title\]", ".", text)
    return " ".join(re.sub(r"\[\w+\]", "", sentences).split())


def _read_hellaswag(row: Row) -> Iterator[Question]:
    endings = [_without_tags(ending) for ending in row.texts("endings")]
    cut = row.optional("ctx_b") or ""
    start = _without_tags(f"{row.text('activity_label')}: {row.text('ctx_a')} {cut[:1].upper()}{cut[1:]}")
    yield Question(
        f"{start}\n\nHow does this text go on?", row.gold_letter(row.text("label"), endings), endings
    )


HELLASWAG = Benchmark(
    "hellaswag",
    "mcq",
    hub=(("Rowan/hellaswag", None),),
    columns=("activity_label", "ctx_a", "ctx_b", "endings", "label"),
    read=_read_hellaswag,
    test_split="validation",
    dev_split="train",
)


def _read_winogrande(row: Row) -> Iterator[Question]:
    options = [row.text("option1"), row.text("option2")]
    gold = row.named_answer(row.text("answer"), {"1": "A", "2": "B"})
    yield Question(f"{row.text('sentence')}\n\nWhat belongs in the blank?", gold, options)


WINOGRANDE = Benchmark(
    "winogrande",
    "mcq",
    hub=(("allenai/winogrande", "winogrande_xl"),),
    columns=("sentence", "option1", "option2", "answer"),
    read=_read_winogrande,
    test_split="validation",
    dev_split="train",
    # The authors' release has training sets of several sizes, of which the largest holds the others.
    choose_files=lambda paths: [
        path
        for path in named_after(paths, "winogrande_xl", _WINOGRANDE_SIZES)
        if not path.name.startswith("train_") or mentions(path.name, "xl")
    ],
)


def _read_boolq(row: Row) -> Iterator[Question]:
    gold = row.named_answer(row.text("label", "answer"), {"1": "A", "true": "A", "0": "B", "false": "B"})
    passage, question = row.text("passage"), row.text("question").rstrip("?")
    text = with_passage(passage, f"{question[:1].upper()}{question[1:]}?")
    yield Question(text, gold, ("yes", "no"), passage=passage)


BOOLQ = Benchmark(
    "boolq",
    "mcq",
    hub=(("aps/super_glue", "boolq"),),
    columns=("passage", "question", "label", "answer"),
    read=_read_boolq,
    test_split="validation",
    dev_split="train",
    choose_files=partial(named_after, name="boolq"),
)
