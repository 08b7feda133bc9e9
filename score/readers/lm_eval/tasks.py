"""One task's samples, and the fields that every kind of task shares."""

from __future__ import annotations

import ast
import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ....common.labels import strip_labels
from ....common.tables import option_cells
from ..base import Row
from ..records import Record, first_text, mapping, optional_text, required_text, response_text
from ..runs import Origin
from .benchmarks import Benchmark
from .results import Results

# Datasets whose items go by their own ids, and the key that holds them.
_ID_KEYS = {"mmlu_pro": "question_id", "triviaqa": "question_id", "arc_easy": "id", "arc_challenge": "id"}
_QUESTION_KEYS = ("question", "problem", "query", "Question", "Problem", "sent1", "sentence", "input", "goal")


@dataclass(frozen=True)
class TaskLog:
    """A `samples` file."""

    path: Path
    task: str
    benchmark: Benchmark
    arm: str
    seed: int
    results: Results
    origin: Origin

    @property
    def config(self) -> Record:
        return mapping(self.results.section("configs").get(self.task))

    def row(self, line: int, record: Record, kind: str, gold: str) -> Row:
        """A row with its key and its question, still without a response."""
        doc, dataset, subset = record["doc"], self.benchmark.dataset, self.benchmark.subset
        question, passage = _question_and_passage(dataset, doc)
        category = first_text(doc, "category") if dataset == "mmlu_pro" else subset
        return Row(
            source=str(self.path),
            line=line,
            run=self.origin.run,
            dataset=dataset,
            item=self._item(record),
            kind=kind,
            gold=gold,
            response=None,
            arm=self.arm,
            seed=self.seed,
            question=question,
            category=category or first_text(doc, "category", "subject", "type"),
            cluster=_cluster(passage),
            prompt=optional_text(requests(record)[0][0]),
        )

    def _item(self, record: Record) -> str:
        doc, subset = record["doc"], self.benchmark.subset
        if own := first_text(doc, _ID_KEYS.get(self.benchmark.dataset, "")):
            return own
        # In SCORE's tasks `doc_id` counts rows after each question was repeated for its variants.
        place = required_text(doc["question_id"] if self.benchmark.score_arm else record["doc_id"], "the id")
        return f"{subset}/{place}" if subset else place


def requests(record: Record) -> list[tuple[Any, Any]]:
    """(context, continuation or generation settings) of each request."""
    arguments = record["arguments"]
    if isinstance(arguments, dict):
        return [(request["arg_0"], request.get("arg_1")) for request in arguments.values()]
    return [(request[0], request[1] if len(request) > 1 else None) for request in arguments]


def responses(record: Record) -> list[str | None]:
    """The texts generated for a record's one request: several under `repeats`."""
    texts = record["resps"][0]
    if not isinstance(texts, list):
        raise ValueError("`resps` must hold a list for each request")
    return [response_text(text) for text in texts]


def targets(record: Record) -> list[str]:
    """The accepted answers. Later versions log a list of them as its Python text."""
    target = record["target"]
    if isinstance(target, str) and target.startswith("[") and target.endswith("]"):
        try:
            target = ast.literal_eval(target)
        except (SyntaxError, ValueError, MemoryError, RecursionError):
            return [target]
    return [str(answer) for answer in target] if isinstance(target, list) else [str(target)]


def doc_options(doc: Record) -> list[str] | None:
    """The options among a dataset's own columns, if they stand under a usual name."""
    options = option_cells({key.lower(): value for key, value in doc.items()})
    return strip_labels(options) if options else None


def _cluster(passage: str | None) -> str | None:
    text = " ".join((passage or "").split())
    return hashlib.sha256(text.encode()).hexdigest()[:12] if text else None


def _question_and_passage(dataset: str, doc: Record) -> tuple[str | None, str | None]:
    question = first_text(doc, *_QUESTION_KEYS)
    if dataset == "agieval" and question:
        question = question.partition(" Answer Choices:")[0]
        return question.removeprefix("Q: "), question.rpartition("Q: ")[0]
    context = first_text(doc, "passage", "context", "article")
    return (f"{context}\n\n{question}" if context and question else question), context
