"""One item's generations as tables for people."""

from __future__ import annotations

import difflib
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import itemgetter

from ...common.labels import LETTERS
from ...common.text import counted
from ...score.audit.excerpts import CLOSE, OPEN, excerpt
from ...score.audit.listing import Record, condition
from ..output import Table, clipped

_CONTEXT = 100
_AROUND = 20
_LONGEST_PROMPT = 1500


def show_tables(generations: Sequence[Record], full: bool) -> Iterator[Table]:
    """A question or a prompt is printed once, however many runs and conditions share it."""
    asked: list[object] = []
    names: dict[str, str] = {}
    for (run, dataset), grouped in itertools.groupby(generations, lambda row: (row["run"], row["dataset"])):
        rows = list(grouped)
        first = rows[0]
        if (question := [first[key] for key in ("dataset", "question", "options", "gold")]) not in asked:
            asked.append(question)
            yield _question(first, full)
        new = [text for text in dict.fromkeys(row["prompt"] for row in rows) if text and text not in names]
        if new:
            yield _prompts(new, names, full)
        yield _responses(f"{run} / {dataset}", rows, names, full)
        yield from _explanations(rows)
    legend = "»Marks« show what a parser matched." + ("" if full else " --full prints every text whole.")
    yield Table(notes=[legend])


def listing_tables(rows: Sequence[Record], total: int, full: bool) -> Iterator[Table]:
    """Rows of any items. Above them stands the question, with the options and the gold as they had them."""
    for _, grouped in itertools.groupby(rows, itemgetter("dataset", "item", "question", "options", "gold")):
        group = list(grouped)
        yield _question(group[0], full)
        cells = [
            [f"{row['run']}\n{condition(row)}".strip(), _response(row, full), _readings(row)] for row in group
        ]
        yield Table(("run", "response", "readings"), cells)
        yield from _explanations(group)
    more = " --limit lists more." if len(rows) < total else ""
    yield Table(
        notes=[f"{len(rows):,} of {counted(total, 'row')}.{more} »Marks« show what a parser matched."]
    )


def parse_tables(response: str, reading: Record) -> Iterator[Table]:
    yield _candidates("", response, reading)
    answer = f"Answer: {reading['answer']}, by the rule {reading['rule']}."
    yield Table(notes=[answer if reading["rule"] else "No answer."])


def _explanations(rows: Sequence[Record]) -> Iterator[Table]:
    for row in rows:
        if "candidates" in row and row["response"]:
            title = " / ".join(filter(None, (row["run"], row["dataset"], condition(row))))
            yield _candidates(f"Candidates of default in {title}", row["response"], row)


def _candidates(title: str, response: str, explanation: Record) -> Table:
    rows = []
    for found in explanation["candidates"]:
        start, stop = found["start"], found["stop"]
        before, after = response[max(start - _AROUND, 0) : start], response[stop : stop + _AROUND]
        text = " ".join(f"{before}{OPEN}{clipped(found['matched'], _CONTEXT)}{CLOSE}{after}".split())
        outcome = f"{found['veto'] or 'won'}: {found['why']}"
        answer = found["answer"] and clipped(found["answer"], 20)
        rows.append([f"{start}-{stop}", text, clipped(found["rule"], 20), answer, outcome])
    notes = [f"Characters {start}-{stop} are thinking." for start, stop in explanation["thinking"]]
    if not rows:
        return Table(title=title, notes=[*notes, "No rule matches. Add your own with --rule."])
    return Table(("place", "text", "rule", "answer", "outcome"), rows, title, notes)


def _shortened(text: str, full: bool) -> str:
    if full or len(text) <= _LONGEST_PROMPT:
        return text
    return f"{text[: _LONGEST_PROMPT // 3]}\n[…]\n{text[-2 * _LONGEST_PROMPT // 3 :]}"


def _question(row: Record, full: bool) -> Table:
    lines = [_shortened(row["question"], full)] if row["question"] else []
    lines += [f"{letter}. {option}" for letter, option in zip(LETTERS, row["options"] or (), strict=False)]
    if row["gold"] is not None:
        lines.append(f"Gold: {_shortened(row['gold'], full)}")
    return Table(title=f"Item {row['item']} of {row['dataset']}", notes=lines)


def _prompts(new: Sequence[str], names: dict[str, str], full: bool) -> Table:
    """Adds the new prompts to `names`. Each is shown by how it differs from the earlier one most like it."""
    rows = []
    for text in new:
        earlier = () if full else (_against(text, other, name) for other, name in names.items())
        shown = min((text, *earlier), key=len)
        names[text] = f"P{len(names) + 1}"
        rows.append([names[text], _shortened(shown, full)])
    return Table(("prompt", "text"), rows)


def _against(text: str, other: str, name: str) -> str:
    lines, shown = text.split("\n"), []
    matcher = difflib.SequenceMatcher(None, other.split("\n"), lines, autojunk=False)
    for tag, other_start, other_end, start, end in matcher.get_opcodes():
        same = f"[{counted(end - start, 'line')} as in {name}]"
        if tag == "equal" and (end - start > 1 or len(lines[start]) > len(same)):
            shown.append(same)
        elif tag == "delete":
            shown.append(f"[without {counted(other_end - other_start, 'line')} of {name}]")
        else:
            shown += lines[start:end]
    return "\n".join(shown)


def _responses(title: str, rows: Sequence[Record], names: dict[str, str], full: bool) -> Table:
    cells = []
    for row in rows:
        place = [condition(row), names.get(row["prompt"], "")]
        place += [f"gold {clipped(row['gold'], 12)}"] * (row["gold"] != rows[0]["gold"])
        place += [f"({row['finish_reason']})"] * (row["finish_reason"] not in (None, "stop"))
        cells.append(["\n".join(filter(None, place)), _response(row, full), _readings(row)])
    columns = ("condition", "response", "readings")
    start = 0 if any(place for place, *_ in cells) else 1
    return Table(columns[start:], [row[start:] for row in cells], title=title)


def _response(row: Record, full: bool) -> str:
    if row["response"] is None and row["option_logprobs"]:
        scores = zip(LETTERS, row["option_logprobs"], strict=False)
        return "log-probabilities: " + ", ".join(f"{letter} {score:.2f}" for letter, score in scores)
    # One excerpt for each different answer that was matched in the text.
    matches = {r["answer"]: r["matched"] for r in reversed(row["readings"]) if r["matched"]}
    marked = list(reversed(matches.values())) or [None]
    if full:
        return excerpt(row["response"], marked[0], None) or "(empty)"
    excerpts = (" ".join(excerpt(row["response"], matched, _CONTEXT).split()) for matched in marked)
    return "\n".join(dict.fromkeys(excerpts)) or "(empty)"


def _said(row: Record, reading: Record) -> str:
    """Where options move, the option's text follows its letter."""
    answer = reading["answer"]
    if answer and row["options"] and row["arm"] == "order":
        answer += "".join(
            f" {text}" for key, text in zip(LETTERS, row["options"], strict=False) if key == answer
        )
    verdict = "none" if reading["status"] == "unparsed" else reading["status"]
    return f"{clipped(answer, 20)}, {verdict}" if answer else verdict


def _readings(row: Record) -> str:
    """Parsers that agree share a line."""
    parsers = defaultdict(list)
    for reading in row["readings"]:
        parsers[_said(row, reading)].append(
            clipped(reading["parser"], 20) + " (conflict)" * reading["conflict"]
        )
    if len(parsers) == 1 and len(row["readings"]) > 1 and not any(r["conflict"] for r in row["readings"]):
        return f"{next(iter(parsers))}: all"
    return "\n".join(f"{said}: {', '.join(names)}" for said, names in parsers.items())
