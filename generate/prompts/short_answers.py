"""Short-answer prompts mention a passage, or "unanswerable", only where the dataset has them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ..datasets.items import Item
from .toml import read_toml

_NO_ANSWER = ' If the question has no answer, reply "unanswerable".'


def abstaining_instructions() -> dict[str, list[str]]:
    return read_toml(Path(__file__).with_name("abstaining.toml"))


def abstaining_style(items: Sequence[Item]) -> str | None:
    """A key of `abstaining_instructions`, or None if every question has an answer."""
    unanswerable = [item for item in items if item.gold.lower() in ("", "unanswerable")]
    if not unanswerable:
        return None
    has_passages = all(item.cluster and "\n\n" in item.question for item in unanswerable)
    return "with_passages" if has_passages else "without_passages"


def abstention(items: Sequence[Item]) -> str | None:
    """What the arms with a wording of their own add to every instruction.

    None stands for their usual rule, which speaks of the passage to each item that is in a cluster.
    """
    style = abstaining_style(items)
    if style is None:
        return "" if any(item.cluster for item in items) else None
    return None if style == "with_passages" else _NO_ANSWER
