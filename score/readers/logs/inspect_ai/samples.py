"""An Inspect task's samples, as rows."""

from __future__ import annotations

import re
from functools import partial
from typing import Any

from .....common.text import counted
from ...base import Notes, Row
from ..golds import verdicts_alone
from ..kinds import kind_of
from ..records import UngradableError, convert_each
from ..runs import Log
from ..values import (
    Record,
    first_text,
    letter_at,
    letter_in,
    mapping,
    option_texts,
    optional_text,
    required_text,
    verdict_in,
)

_TEXT_SCORERS = {"exact", "f1", "match"}  # they compare the response with the target as short texts
_GRADES = {"C": True, "I": False, "N": False}
_FINISH_REASONS = {"max_tokens": "length", "model_length": "length", "unknown": None}
_SHUFFLED = re.compile(r"Choices were shuffled[^\n]*\n\n(.*)\nShuffled answer:", re.DOTALL)


def sample_rows(log: Log, scorers: list[str], samples: list[tuple[int, Record]], notes: Notes) -> list[Row]:
    """Samples that ended in an error have no answer to grade, and are left out with a count."""
    finished = [(place, sample) for place, sample in samples if not sample.get("error")]
    if not finished:
        raise UngradableError("it holds no finished samples")
    try:
        kind = _kind(log.dataset, scorers, [sample for _, sample in finished])
    except UngradableError as reason:
        judged = convert_each(finished, partial(_row, log, ""), log.source, notes)
        rows = verdicts_alone(list(judged), notes, str(reason))
    else:
        rows = list(convert_each(finished, partial(_row, log, kind), log.source, notes))
    if failed := len(samples) - len(finished):
        notes.cut_short(f"{log.path}: left out {counted(failed, 'sample')} that ended in an error.")
    return rows


def _targets(sample: Record) -> list[str]:
    target = sample.get("target")
    listed = target if isinstance(target, list) else [target]
    return [text.strip() for answer in listed if (text := optional_text(answer))]


def _kind(dataset: str, scorers: list[str], samples: list[Record]) -> str:
    targets = [answers for sample in samples if (answers := _targets(sample))]
    if not targets:
        raise UngradableError("its samples have no targets")
    has_options = any(sample.get("choices") for sample in samples)
    kind = kind_of(dataset, [answers[0] for answers in targets], has_options=has_options)
    if kind in ("mcq", "math") and any(len(answers) > 1 for answers in targets):
        raise UngradableError("its samples have several targets")
    scorers = scorers or [name for sample in samples for name in mapping(sample.get("scores"))]
    if kind is None and not has_options and _TEXT_SCORERS.intersection(scorers):
        return "qa"
    if kind is None:
        raise UngradableError("its targets are not single letters, math, or short answers to be matched")
    return kind


def _row(log: Log, kind: str, place: int, sample: Record) -> Row:
    """With no `kind`, only its verdict will count."""
    if not (targets := _targets(sample) if kind else [""]):
        raise KeyError("target")
    score = mapping(next(iter(mapping(sample.get("scores")).values()), None))
    completion = _first_choice(sample["output"])
    stop_reason = optional_text(completion.get("stop_reason")) or "unknown"
    value, epoch = score.get("value"), int(required_text(sample["epoch"], "epoch"))
    row = log.row(place, required_text(sample["id"], "id"), kind, targets[0])
    row.aliases = targets[1:] or None
    row.response = _text(sample, completion["message"]["content"]) if completion else None
    row.seed = epoch if log.arm == "seed" else epoch - 1
    row.question = _question(sample)
    row.category = first_text(mapping(sample.get("metadata")), "category", "subject", "subdomain")
    row.finish_reason = _FINISH_REASONS.get(stop_reason, stop_reason)
    row.prompt = _prompt(sample)
    row.logged_answer = first_text(score, "answer")
    row.logged_correct = _GRADES.get(value) if isinstance(value, str) else verdict_in(value)
    if kind == "mcq":
        row.gold, row.logged_answer = letter_in(row.gold) or row.gold, letter_in(row.logged_answer)
        row.options = option_texts(sample["choices"]) if sample.get("choices") else None
        if shuffled := _SHUFFLED.match(optional_text(score.get("explanation")) or ""):
            _show_as_shuffled(row, sample, shuffled[1])
    return row


def _show_as_shuffled(row: Row, sample: Record, listing: str) -> None:
    """`multiple_choice(shuffle=True)` rewrites the prompt and the response as if it had not shuffled.

    The order survives in the score's explanation, and the model's own words in the transcript.
    """
    options = list(row.options or ())
    order = _shown_order(options, listing)
    calls = [event for event in sample.get("events") or () if event.get("event") == "model"]
    spoken = _text(sample, _first_choice(calls[-1]["output"])["message"]["content"]) if calls else None
    as_shown = {letter_at(original): letter_at(shown) for shown, original in enumerate(order)}
    row.options, row.option_order = [options[original] for original in order], order
    answer = as_shown.get(row.logged_answer or "")
    if spoken is None or (spoken == row.response and answer != row.logged_answer):
        raise UngradableError(
            "its choices were shuffled, and the log does not keep the model's own responses"
        )
    row.gold, row.logged_answer, row.response = as_shown[row.gold or ""], answer, spoken
    unshuffled = "\n".join(f"{letter_at(place)}) {option}" for place, option in enumerate(options))
    row.prompt = row.prompt.replace(unshuffled, listing) if row.prompt else None


def _shown_order(options: list[str], listing: str) -> list[int]:
    """Each shown option's original place. An option may span lines, and may begin with another."""
    order: list[int] = []
    rest = f"{listing}\n"
    for shown in range(len(options)):
        entries = {place: f"{letter_at(shown)}) {option}\n" for place, option in enumerate(options)}
        fitting = [place for place, entry in entries.items() if place not in order and rest.startswith(entry)]
        if not fitting:
            raise ValueError("the shuffled choices are not the sample's")
        order.append(max(fitting, key=lambda place: len(options[place])))
        rest = rest.removeprefix(entries[order[-1]])
    return order


def _first_choice(output: Record) -> Record:
    return mapping(output["choices"][0]) if output.get("choices") else {}


def _text(sample: Record, content: Any) -> str:
    """A message's text parts, without reasoning or images. Long texts may be stored apart, by hash."""
    parts = [content] if isinstance(content, str) else [p["text"] for p in content if p["type"] == "text"]
    attachments = mapping(sample.get("attachments"))
    return "\n".join(
        attachments[part.removeprefix("attachment://")] if re.fullmatch(r"attachment://\w+", part) else part
        for part in parts
    )


def _question(sample: Record) -> str | None:
    asked = sample["input"]
    if isinstance(asked, str):
        return _text(sample, asked)
    return next((_text(sample, turn["content"]) for turn in reversed(asked) if turn["role"] == "user"), None)


def _prompt(sample: Record) -> str | None:
    """The conversation before the last response."""
    turns = sample.get("messages") or []
    asked = turns[:-1] if turns and turns[-1]["role"] == "assistant" else turns
    return "\n\n".join(_text(sample, turn["content"]) for turn in asked) or None
