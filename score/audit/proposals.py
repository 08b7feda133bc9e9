"""Rules to propose, where many responses that `default` cannot read end in the same words around an answer.

Gold plays no part: a rule is right if it reads what the model meant.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...sql import catalog as sql
from ..grading.explain import Change, explain
from .excerpts import excerpt
from .session import AuditSession, Record

FEWEST_ROWS = 5
SMALLEST_SHARE = 0.05  # of the responses that are unparsed for no known cause
ALWAYS_ENOUGH = 30  # so that many other runs cannot hide one run's format
_MOST_CHANGED = 0.25  # answers, for each one gained: a rule that often contradicts `default` is suspect
_MOST_TRIED = 3  # each costs a scan
_MOST_WORDS = 3  # on either side of the answer

_LETTER = re.compile(r"(?<![A-Za-z0-9°'’\\_^])[A-Z](?![A-Za-z0-9'’])")
_NUMBER = r"-?\d(?:[\d,./]*\d)?"
_ANY = ".+?"
_ENCLOSED = re.compile(r"""(?<=[(\[{>"'])[^()\[\]{}<>"'\n]+(?=(?:["']?[)\]}]+|</\w+>)[\W_]*$)""")
_WORD = re.compile(r"[^\s。，]+")
_REJECTS = re.compile(
    r"(?i)n['’]t\b|\b(?:not?|never|nor|or|and|out|wrong|false|incorrect|eliminat\w*|step)\b"
)


class Ending(NamedTuple):
    before: str
    answer: str  # a pattern
    after: str

    @property
    def rule(self) -> str:
        """Unless something closes the answer, only the end of the response shows that it is one."""
        start = r"\b" if re.match(r"\w", self.before or "A", re.ASCII) else ""
        end = "" if re.search(r"[)\]}>]", self.after) else r"\W*$"
        return f"{start}{_literal(self.before)}({self.answer}){_literal(self.after)}{end}"


def propose_rules(session: AuditSession) -> Iterator[Record]:
    """`default` is the session's current parser. Each count is of that rule alone, as `--rule` applies it."""
    tails = session.catalog.records(sql.text("audit_tails.query"))
    share = SMALLEST_SHARE * sum(row["responses"] for row in tails)
    enough = min(max(share, FEWEST_ROWS), ALWAYS_ENOUGH)
    [total] = session.catalog.records("select count(cause) as n from audit_readings where parser = 'default'")
    taken: set[int] = set()
    for ending in _commonest(tails, enough):
        changes = session.try_rule(ending.rule)
        read = {change.row_id: change for change in changes if change.answer_before is None}
        if len(read.keys() - taken) < enough or len(changes) - len(read) > _MOST_CHANGED * len(read):
            continue
        if _were_vetoed(session, list(read.values())):
            continue
        taken |= read.keys()
        first = next(iter(read.values()))
        [text] = session.catalog.records("select response from generations where row_id = $1", [first.row_id])
        yield {
            "rule": ending.rule,
            "unparsed": total["n"],
            "reads": len(read),
            "changes": len(changes) - len(read),
            "run": first.run,
            "dataset": first.dataset,
            "item": first.item,
            "answer": first.answer,
            "excerpt": " ".join(excerpt(text["response"], first.matched, 20).split()),
        }


def _were_vetoed(session: AuditSession, read: list[Change]) -> bool:
    """Whether `default` saw most of these answers and set them aside, as it does hedges."""
    sample = read[:: 1 + len(read) // 50]
    found = explain(session.catalog, [change.row_id for change in sample])
    vetoed = sum(
        any(each.answer == change.answer for each in found[change.row_id].candidates) for change in sample
    )
    return 2 * vetoed >= len(sample)


def _commonest(tails: list[Record], enough: float) -> Iterator[Ending]:
    """Of endings that cover nearly as many rows, the one with the most words is the safest."""
    last_letter = chr(64 + min(26, max([10, *(row["n_options"] for row in tails)])))
    left = [(dict(_endings(row, f"[A-{last_letter}]")), row["responses"]) for row in tails]
    for _ in range(_MOST_TRIED):
        rows: Counter[Ending] = Counter()
        answers = defaultdict(set)
        for endings, responses in left:
            for ending, answer in endings.items():
                rows[ending] += responses
                answers[ending].add(answer)
        # What never varies, as in "vitamin C", is no answer.
        common = [ending for ending, count in rows.items() if count >= enough and len(answers[ending]) > 1]
        if not common:
            return
        most = max(rows[ending] for ending in common)
        best = max(
            (ending for ending in common if rows[ending] >= 0.95 * most),
            key=lambda ending: (ending.answer != _ANY, len(ending.before + ending.after), ending),
        )
        yield best
        left = [each for each in left if best not in each[0]]


def _endings(row: Record, letters: str) -> Iterator[tuple[Ending, str]]:
    """Each way to see the text as a cue around an answer, with that answer."""
    tail = row["tail"]
    if row["kind"] == "mcq":
        slots = [(letters, match) for match in _LETTER.finditer(tail) if re.match(letters, match[0])][-1:]
    else:
        slots = [(_NUMBER, match) for match in re.finditer(_NUMBER, tail)][-1:]
    if enclosed := _ENCLOSED.search(tail):
        slots.append((_ANY, enclosed))
    for pattern, slot in slots:
        before, after = tail[: slot.start()], re.sub(r"[\s.!*]+$", "", tail[slot.end() :])
        starts = [word.start() for word in _WORD.finditer(before)][-_MOST_WORDS:]
        if len(after.split()) > _MOST_WORDS + 1 or _REJECTS.search(before[min(starts, default=0) :] + after):
            continue
        for start in [*starts, len(before)]:
            cue = Ending(re.sub(r"\s+", " ", before[start:]), pattern, re.sub(r"\s+", " ", after))
            if _is_a_cue(cue):
                yield cue, slot[0]


def _is_a_cue(ending: Ending) -> bool:
    """A word or a run of marks. A number, or what brackets hold, needs it in front."""
    words = ending.before + " " + ending.after * ending.answer.startswith("[A-")
    return bool(re.search(r"[^\W\d_]{2}|[^\w\s.,*$\\]{2}", words))


def _literal(text: str) -> str:
    """For RE2, with nothing that a shell's single quotes or a terminal would change."""
    escaped = re.sub(r"[\\.^$|?*+()\[\]{}]", r"\\\g<0>", text)
    escaped = re.sub("['’]", r"\\W", escaped).replace(" ", r"\s+")
    return "".join(each if each.isprintable() else f"\\x{{{ord(each):x}}}" for each in escaped)
