"""What readers hand over: rows, and what they learn beside them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ...common.errors import InputError


@dataclass(slots=True)
class Row:
    """One generation, as a source logged it. The fields are the columns of plain rows."""

    source: str  # the file, for messages
    line: int  # the line, or the record's position in a JSON document, from 1
    run: str
    dataset: str
    item: str
    kind: str  # mcq, math or qa; any other is allowed where there is no gold
    gold: str | None  # mcq: the letter as this row showed it. None needs `logged_correct`
    response: str | None
    arm: str = "default"
    variant: str = "default"
    seed: int = 0
    options: Sequence[str] | None = None  # as this row showed them, without labels
    option_order: Sequence[int] | None = None  # each shown option's place in the original order, from 0
    option_labels: Sequence[str] | None = None  # the prompt's own, if they were not letters
    aliases: Sequence[str] | None = None
    question: str | None = None
    category: str | None = None
    cluster: str | None = None
    finish_reason: str | None = None  # `length` means truncated
    prompt: str | None = None
    option_logprobs: Sequence[float] | None = None  # one for each shown option
    option_lengths: Sequence[float] | None = None  # if given, options rank by log-probability over length
    logged_answer: str | None = None  # the source's own reading of the response
    logged_correct: bool | None = None  # the source's own verdict


@dataclass(frozen=True)
class LoggedFigure:
    """A figure that the source itself reported for one arm."""

    run: str
    dataset: str
    arm: str
    name: str  # a key of a result, such as `cr`
    value: float


@dataclass
class Notes:
    """What readers learn beside the rows."""

    skip_bad_rows: bool = False
    warnings: list[str] = field(default_factory=list)
    bad_rows: list[str] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)  # the warnings that show a writer did not finish
    provenance: dict[str, dict[str, Any]] = field(default_factory=dict)  # by run: model and settings
    logged: list[LoggedFigure] = field(default_factory=list)
    keep_bad_golds: bool = False  # an audit reports an archive's items whose gold is no option
    log_filter: str | None = None  # which of lm-eval's filters gives the logged answers
    filters_read: set[str | None] = field(default_factory=set)
    verdicts_suffice: bool = False  # the parser is `logged`, so a task needs no gold

    def bad_row(self, message: str, count: int = 1) -> None:
        """Stop at a damaged row, or count it if the user asked to go on. `message` names file and line."""
        if not self.skip_bad_rows:
            raise InputError(f"{message} To go on without it, pass --skip-bad-rows.")
        self.bad_rows += [message] * count

    def cut_short(self, message: str) -> None:
        """Warn that a source lacks rows which it cannot name. A release gate fails on this."""
        self.warnings.append(message)
        self.unfinished.append(message)
