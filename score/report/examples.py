"""What a report quotes: responses, the questions that they answer, and prompts."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...sql import catalog as sql
from ..audit.excerpts import CLOSE, OPEN, excerpt
from ..metrics.stability import Stability, UnstableItem
from .wording import condition, shortened

# These bound the size of the page.
_MOST_ITEMS = 48
_MOST_IN_AN_ARM = 5
_MOST_RESPONSES = 10
_MOST_OF_A_CAUSE = 12
_MOST_PROMPTS = 80
_CONTEXT = 160
_LONGEST_QUESTION = 900
_LONGEST_ANSWER = 120
_LONGEST_PROMPT = 4000


@dataclass(frozen=True)
class Quote:
    """One response. All that it says of the question and the answer is in the fields after `status`."""

    run: str
    dataset: str
    item: str
    arm: str
    variant: str
    seed: int
    status: str
    question: str = ""
    options: tuple[tuple[str, str], ...] = ()  # letters and texts, as this row showed them
    gold: str = ""  # a letter, if there are options
    answer: str = ""  # the same
    text: tuple[str, ...] = ()  # before the parser's match, the match, and after it

    @property
    def condition(self) -> str:
        """With its arm, such as `order: B` or `seed 2`."""
        name = shortened(condition(self.variant, self.seed), 60)
        return (
            self.arm
            if name == "default"
            else name
            if name.startswith(f"{self.arm} ")
            else f"{self.arm}: {name}"
        )

    def spelled(self, answer: str) -> str:
        """A letter, with its option."""
        return f"{answer} {dict(self.options).get(answer, '')}".strip()


@dataclass(frozen=True)
class Example:
    item: UnstableItem
    generations: int
    responses: list[Quote]


@dataclass(frozen=True)
class Unparsed:
    cause: str
    total: int
    responses: list[tuple[Quote, bool]]  # each with whether no response to its item was parsed


@dataclass(frozen=True)
class Prompt:
    dataset: str
    arm: str
    variant: str
    item: str
    text: str
    runs: list[str]


def read_quotes(catalog: sql.Catalog, row_ids: Iterable[int], with_text: bool) -> dict[int, Quote]:
    wanted = list(row_ids)
    rows = catalog.records(sql.text("quoted_rows.query"), [wanted]) if wanted else []
    names = ("run", "dataset", "item", "arm", "variant", "seed", "status")
    return {
        row["row_id"]: Quote(*(row[name] for name in names), **(_texts(row) if with_text else {}))
        for row in rows
    }


def read_examples(catalog: sql.Catalog, details: Sequence[Stability], with_text: bool) -> list[Example]:
    """Every arm's least stable item gets a place before any arm's second."""
    chosen = [
        (each, each.unstable_items[turn])
        for turn in range(_MOST_IN_AN_ARM)
        for each in details
        if turn < len(each.unstable_items)
    ][:_MOST_ITEMS]
    items = [
        {"example": number, "run": of.run, "dataset": of.dataset, "arm": of.arm, "item": item.item}
        for number, (of, item) in enumerate(chosen)
    ]
    if not items:
        return []
    rows = catalog.records(sql.text("unstable_rows.query"), {"items": items, "most": _MOST_RESPONSES})
    quotes = read_quotes(catalog, (row["row_id"] for row in rows), with_text)
    return [
        Example(chosen[number][1], generations, [quotes[row["row_id"]] for row in group])
        for (number, generations), group in itertools.groupby(
            rows, lambda r: (r["example"], r["generations"])
        )
    ]


def read_unparsed(catalog: sql.Catalog) -> list[Unparsed]:
    """The commonest cause first."""
    rows = catalog.records(sql.text("unread_examples.query"), [_MOST_OF_A_CAUSE])
    quotes = read_quotes(catalog, (row["row_id"] for row in rows), with_text=True)
    return [
        Unparsed(cause, total, [(quotes[row["row_id"]], row["never_parsed"]) for row in group])
        for (cause, total), group in itertools.groupby(rows, lambda row: (row["cause"], row["total"]))
    ]


def read_prompts(catalog: sql.Catalog) -> tuple[list[Prompt], int]:
    """Those that are shown, and how many more there are."""
    rows = catalog.records(sql.text("example_prompts.query"))
    prompts = [Prompt(**row) for row in rows[:_MOST_PROMPTS]]
    shown = [replace(each, text=shortened(each.text, _LONGEST_PROMPT)) for each in prompts]
    return shown, len(rows) - len(shown)


def _texts(row: dict[str, Any]) -> dict[str, Any]:
    matched = (row["matched"] or "").strip() if row["answer"] else ""
    before, found, after = excerpt(row["response"], matched, _CONTEXT).partition(f"{OPEN}{matched}{CLOSE}")
    options = (shortened(option or "", _LONGEST_ANSWER) for option in row["options"] or ())
    return {
        "question": shortened(row["question"] or "", _LONGEST_QUESTION),
        "options": tuple((chr(ord("A") + place), option) for place, option in enumerate(options)),
        "gold": shortened(row["gold" if row["kind"] == "mcq" else "gold_choice"] or "", _LONGEST_ANSWER),
        "answer": shortened(row["answer"] or "", _LONGEST_ANSWER),
        "text": (before, matched if found else "", after),
    }
