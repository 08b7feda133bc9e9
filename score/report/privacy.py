"""A report without text. Quotes are never read for one; this clears the other places where text can stand."""

from __future__ import annotations

import dataclasses
import functools
import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

from ...common.text import counted
from ...sql import catalog as sql
from ..metrics.labels import Classification
from ..session import Session
from .content import Summary
from .decision import Decision

T = TypeVar("T")

LEFT_OUT = "(left out)"
# Only these settings keep a value that is text. Any other could hold a message, a template or a question.
_NAMING = re.compile(
    r"^environments\.|(^|\.)(model|adapter|revision|weights|tokenizer|engine|name|version|backend|dtype"
    r"|kv_cache_dtype|quantization|kind|source|fingerprint|dataset|arm|variant|method|reasoning_effort)$"
)
_FREE_FORM = re.compile(r"extra_body|kwargs")
_QUOTED = re.compile(r"""(?<=\s)('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")


def without_text(session: Session, summary: Summary, evidence: T) -> tuple[Summary, T]:
    reading = set(session.reading_warnings)
    warnings = [_QUOTED.sub(LEFT_OUT, text) for text in summary.warnings if text not in reading]
    if reading:
        skipped = f" {counted(session.skipped_rows, 'bad row')} could not be read." * bool(
            session.skipped_rows
        )
        warnings.append(
            f"The command printed {counted(len(reading), 'warning')} about reading the input. Those can "
            f"quote it, so they are left out.{skipped}"
        )
    cleared = dataclasses.replace(
        summary,
        warnings=warnings,
        provenance={run: _setting("", manifest) for run, manifest in summary.provenance.items()},
        decisions=list(map(_decision, summary.decisions)),
        classifications=_numbered(summary.classifications),
    )
    return _without_prose_names(session, (cleared, evidence))


def _without_prose_names(session: Session, content: T) -> T:
    """Where an item's id is its question, or a variant's name is its message, that gets a number."""
    rows = session.catalog.records(sql.text("prose_names.query"))
    numbers = {row["name"]: f"(text {number})" for number, row in enumerate(rows, 1)}
    # A verdict's sentence stops at the first full stop, even one within an id.
    openings = {
        f"such as {name.partition('. ')[0].removesuffix('.')}": f"such as {n}" for name, n in numbers.items()
    }
    longest_first = [
        each for found in (numbers, openings) for each in sorted(found.items(), key=lambda e: -len(e[0]))
    ]

    @functools.cache
    def renamed(text: str) -> str:
        if text in numbers:
            return numbers[text]
        for name, number in longest_first:
            if name in text:
                text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", number, text)
        return text

    return cast(T, rewritten(content, renamed)) if numbers else content


def rewritten(value: Any, rewrite: Callable[[str], str]) -> Any:
    """The same records, with every text in them rewritten."""
    if isinstance(value, str):
        return rewrite(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = {
            each.name: rewritten(getattr(value, each.name), rewrite) for each in dataclasses.fields(value)
        }
        return dataclasses.replace(value, **fields)
    if isinstance(value, Mapping):
        return {rewritten(key, rewrite): rewritten(each, rewrite) for key, each in value.items()}
    return (
        type(value)(rewritten(each, rewrite) for each in value) if isinstance(value, list | tuple) else value
    )


def _setting(path: str, value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _setting(f"{path}.{key}".lstrip("."), each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_setting(path, each) for each in value]
    is_name = _NAMING.search(path) and not _FREE_FORM.search(path)
    return LEFT_OUT if isinstance(value, str) and not is_name else value


def _decision(decision: Decision) -> Decision:
    verdict = decision.verdict
    settings = verdict.settings and [
        dataclasses.replace(each, a=_setting(each.setting, each.a), b=_setting(each.setting, each.b))
        for each in verdict.settings
    ]
    criteria = [
        dataclasses.replace(each, failure="The input is incomplete.") if each.figure == "unfinished" else each
        for each in verdict.criteria
    ]
    return dataclasses.replace(
        decision, verdict=dataclasses.replace(verdict, settings=settings, criteria=criteria)
    )


def _numbered(classifications: list[Classification]) -> list[Classification]:
    """Labels are the options of a question."""
    numbers: dict[str, str] = {}

    def number(label: str) -> str:
        return numbers.setdefault(label, f"label {len(numbers) + 1}")

    return [
        dataclasses.replace(
            each,
            **{name: rewritten(getattr(each, name), number) for name in ("labels", "confusion", "commonest")},
        )
        for each in classifications
    ]
