"""One task's samples, and the fields that every kind of task shares."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .....archive.encoding import cluster_of
from ...base import Notes, Row
from ..prompts import prompt_text
from ..records import records_in, records_of
from ..runs import Log
from ..values import Record, first_text, mapping, required_text, response_text
from .results import Results

# Datasets whose items go by their own ids, and the key that holds them.
_ID_KEYS = {"mmlu_pro": "question_id", "triviaqa": "question_id", "arc_easy": "id", "arc_challenge": "id"}
_QUESTION_KEYS = ("question", "problem", "query", "Question", "Problem", "sent1", "sentence", "input", "goal")


@dataclass(eq=False, kw_only=True)
class TaskLog(Log):
    """A `samples` file, or as `member` one task's samples within a `results` file."""

    task: str
    is_score: bool  # one of SCORE's tasks
    results: Results
    filter: str | None = None  # the one whose records were read

    @property
    def config(self) -> Record:
        return mapping(self.results.section("configs").get(self.task))

    def records(self, notes: Notes) -> Iterator[tuple[int, Record]]:
        if self.member:
            return records_in(self.results.samples[self.member], self.source, notes)
        return records_of(self.path, notes)

    def asked(self, line: int, record: Record, kind: str, gold: str | None) -> Row:
        """A row with its key and its question, still without a response."""
        doc = record["doc"]
        question, passage = _question_and_passage(self.dataset, doc)
        category = first_text(doc, "category") if self.dataset == "mmlu_pro" else self.subset
        row = self.row(line, self._item(record), kind, gold)
        row.question, row.cluster = question, cluster_of(passage)
        row.category = category or first_text(doc, "category", "subject", "type")
        row.prompt = prompt_text(requests(record)[0][0])
        return row

    def _item(self, record: Record) -> str:
        doc = record["doc"]
        if own := first_text(doc, _ID_KEYS.get(self.dataset, "")):
            return own
        # In SCORE's tasks `doc_id` counts rows after each question was repeated for its variants.
        place = required_text(doc["question_id"] if self.is_score else record["doc_id"], "the id")
        return f"{self.subset}/{place}" if self.subset else place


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


def _question_and_passage(dataset: str, doc: Record) -> tuple[str | None, str | None]:
    question = first_text(doc, *_QUESTION_KEYS)
    if dataset == "agieval" and question:
        question = question.partition(" Answer Choices:")[0]
        return question.removeprefix("Q: "), question.rpartition("Q: ")[0]
    context = first_text(doc, "passage", "context", "article")
    return (f"{context}\n\n{question}" if context and question else question), context
