"""An audit as tables for people, within 80 columns."""

from __future__ import annotations

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ...common.text import counted
from ...score.audit.listing import condition
from ...score.metrics.columns import percent
from ..output import Table, clipped

Record = Mapping[str, Any]

_SECTIONS = ("results", "rules", "coverage", "endings", "comparisons", "examples")
_FAULTS = {
    "gold_out_of_range": "gold out of range",
    "gold_unparseable": "gold unparseable",
    "duplicate_options": "duplicate options",
    "order_dependent_option": "a swap changes\nan option",
    "consensus_against_gold": "answers agree\nagainst gold",
}
_CHECKED = "Checked: golds, options where known, and agreement on items with five answers or more."
_LABELS = (
    "precision: of its answers, the percentage that the label confirms. recall: of labelled answers, "
    "the percentage it found. invented: an answer where the label says there is none. These hold for "
    "the labelled rows, and --sample picks hard ones."
)
_SUPPORT = (
    "No support in the text: the default parser does not read that answer, and the response nowhere cites "
    "its letter as an option, as in (B), or quotes its text. Any mention counts, so the figure is a floor."
)


def audit_tables(document: Mapping[str, Any], examples: int) -> Iterator[Table]:
    if document["ranking"]:
        yield _ranking(document["ranking"], document["parsers"])
    groups: dict[tuple[str, str], dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for section in _SECTIONS:
        for record in document[section]:
            groups[record["run"], record["dataset"]][section].append(record)
    for (run, dataset), found in groups.items():
        yield _results(f"{run} / {dataset}", found["results"])
        details = (
            _rules(found["rules"]),
            _coverage(found["coverage"]),
            _endings(found["endings"]),
            _comparisons(found["comparisons"], found["coverage"]),
            *_examples(found["examples"]),
        )
        yield from (table for table in details if table.rows)
    yield from map(_proposal, document["proposals"])
    if document["labels"]:
        yield from (table for table in _labels(document["labels"], document["label_errors"]) if table.rows)
    yield from _faults(document["faults"], examples)
    if len(document["parsers"]) > 1 or any(row["unsupported"] for row in document["coverage"]):
        yield Table(notes=[_SUPPORT])


def _picked(records: Iterable[Record], *keys: str) -> list[list[Any]]:
    return [[record[key] for key in keys] for record in records]


def _grouped(rows: Iterable[Record], key: str) -> dict[str, list[Record]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[key]].append(row)
    return groups


def _ranking(records: Sequence[Record], parsers: Sequence[str]) -> Table:
    rows = [
        [run, *(cell for row in found for cell in (row["accuracy"], _rank(row)))]
        for run, found in _grouped(records, "run").items()
    ]
    notes = []
    for parser, found in list(_grouped(records, "parser").items())[1:]:
        if moves := [row["moved"] for row in found if row["moved"] is not None]:
            moved = sum(map(bool, moves))
            change = f"moves {moved} of {len(moves)} runs" if moved else "keeps the order"
            notes.append(f"Beside {parsers[0]}, {parser} {change}.")
    groups = [list(_grouped(found, "run")) for found in _grouped(records, "group").values()]
    if len(groups) > 1:
        sets = "; ".join(", ".join(runs) for runs in groups)
        notes.append(f"Only runs that share items are ranked together: {sets}.")
    headings = [clipped(parser.rpartition("/")[2] if ".py:" in parser else parser, 28) for parser in parsers]
    if len(set(headings)) < len(headings):
        headings = list(parsers)
    return Table(
        title="Runs by parser: overall accuracy in percent, and rank",
        columns=("run", *(text for name in headings for text in (name.replace(":", ":\n", 1), "rank"))),
        rows=rows,
        notes=[*notes, "A small gap may be noise: `steady report` says which runs are tied."],
    )


def _rank(row: Record) -> str:
    moved = row["moved"] or 0
    return f"{row['rank'] or '-'}" + (f" {'↑' if moved > 0 else '↓'}{abs(moved)}" if moved else "")


def _proposal(row: Record) -> Table:
    changed = counted(row["changes"], "answer") if row["changes"] else "no answer"
    notes = [
        f"It would read {row['reads']:,} of the {counted(row['unparsed'], 'response')} that default leaves "
        f"unparsed, and change {changed}.",
        f"For item {row['item']} of {row['run']} it reads {clipped(row['answer'], 40)} in: {row['excerpt']}",
        "If that is what the model meant, add this to the command:",
        f"  --rule {shlex.quote(row['rule'])}",
    ]
    return Table(title="A rule to try", notes=notes)


def _results(title: str, results: Sequence[Record]) -> Table:
    return Table(
        title=f"{title}: figures by parser, in percent",
        columns=("arm", "parser", "accuracy", "range", "noise", "CR", "unparsed"),
        rows=_picked(results, "arm", "parser", "accuracy", "accuracy_range", "noise_range", "cr", "unparsed"),
        notes=[_swing(arm, rows) for arm, rows in _grouped(results, "arm").items() if len(rows) > 1],
        grouped=True,
    )


def _swing(arm: str, results: Sequence[Record]) -> str:
    moves = []
    for key, name in (("accuracy", "accuracy"), ("accuracy_range", "the range"), ("cr", "CR")):
        if len(values := [row[key] for row in results if row[key] is not None]) > 1:
            moves.append(f"{name} by {percent(max(values) - min(values))}")
    place = "The" if arm == "default" else f"{arm}: the"
    return f"{place} parser moves {', '.join(moves)} points." if moves else ""


def _rules(rules: Sequence[Record]) -> Table:
    rows = [(row["parser"], row["rule"] or "(unnamed)", row["answers"], row["correct"]) for row in rules]
    return Table(("parser", "rule", "answers", "correct"), rows, "Rules that fired", grouped=True)


def _coverage(coverage: Sequence[Record]) -> Table:
    keys = ("parser", "unparsed", "truncated", "empty", "refused", "unknown")
    notes = [
        f"{row['parser']}: {counted(row['conflicts'], 'response')} made differing commitments."
        for row in coverage
        if row["conflicts"]
    ]
    if coverage and (first := coverage[0])["unknown_mid_sentence"]:
        notes.append(
            f"{first['parser']}: {first['unknown_mid_sentence']:,} of the unknown stop mid-sentence "
            "with no finish reason logged, and may have been truncated."
        )
    title = f"Unparsed, of {counted(coverage[0]['generations'], 'response')}" if coverage else ""
    return Table(keys, _picked(coverage, *keys), title, notes)


def _endings(endings: Sequence[Record]) -> Table:
    rows = _picked(endings, "parser", "responses", "ending", "item")
    title = "Commonest endings of unparsed responses (# is a number)"
    return Table(("parser", "rows", "ending", "such as item"), rows, title, grouped=True)


def _comparisons(comparisons: Sequence[Record], coverage: Sequence[Record]) -> Table:
    keys = ("only_first", "only_second", "different_answers", "different_verdicts", "gains", "losses")
    counts = ("only first\nanswers", "only second\nanswers", "answers\ndiffer", "verdicts\ndiffer")
    return Table(
        title="From the first parser to the second",
        columns=("first", "second", *counts, "gains", "losses"),
        rows=_picked(comparisons, "first", "second", *keys),
        notes=[line for row in coverage if row["unsupported"] for line in _unsupported(row, comparisons)],
        grouped=True,
    )


def _unsupported(coverage: Record, comparisons: Sequence[Record]) -> Iterator[str]:
    """Set against the last of the other parsers: in the usual set, the source's own pattern."""
    parser = coverage["parser"]
    for row in reversed(comparisons):
        own, other = ("first", "second") if row["first"] == parser else ("second", "first")
        if row[own] == parser and row[f"only_{own}_unsupported"]:
            yield (
                f"{parser} gives {counted(row[f'only_{own}'], 'answer')} where {row[other]} finds none, "
                f"{row[f'only_{own}_unsupported']:,} of them with no support in the text."
            )
            break
    yield (
        f"In all, {parser} gives {counted(coverage['unsupported'], 'answer')} with no support, "
        f"and gets credit for {coverage['unsupported_correct']:,}."
    )


def _examples(examples: Sequence[Record]) -> Iterator[Table]:
    for difference, rows in _grouped(examples, "difference").items():
        first, second = rows[0]["parser"], rows[1]["parser"]
        what = {
            "only_first": f"{first} finds an answer and {second} none",
            "only_second": f"{second} finds an answer and {first} none",
            "answer": f"{first} and {second} find different answers",
            "verdict": f"{first} and {second} differ in the verdict alone",
        }[difference]
        cells = []
        for one, other in zip(rows[::2], rows[1::2], strict=True):
            excerpts = [row["excerpt"] for row in (one, other) if row["matched"]] or [one["excerpt"]]
            readings = [f"gold {clipped(one['gold'], 16)}", _reading(one), _reading(other)]
            cells.append([_place(one), "\n".join(readings), "\n".join(dict.fromkeys(excerpts))])
        yield Table(("item", "readings", "text, with the »match« marked"), cells, title=f"Where {what}")


def _reading(row: Record) -> str:
    remarks = ["right"] * row["correct"] + ["no support"] * (row["supported"] is False)
    answer = clipped(row["answer"] or "none", 16)
    return f"{clipped(row['parser'], 24)}: {answer}" + (f" ({', '.join(remarks)})" if remarks else "")


def _place(row: Record) -> str:
    return f"{row['item']}\n{condition(row)}".strip()


def _labels(scores: Sequence[Record], errors: Sequence[Record]) -> Iterator[Table]:
    keys = ("parser", "labels", "precision", "recall", "agreement", "missed", "misread", "invented")
    yield Table(keys, _picked(scores, *keys), "Against the labels", [_LABELS])
    rows = [
        (parser, str(line), clipped(label or "none", 16), clipped(answer or "none", 16), text)
        for parser, line, label, answer, text in _picked(
            errors, "parser", "line", "label", "answer", "excerpt"
        )
    ]
    columns = ("parser", "line", "label", "read", "text")
    yield Table(columns, rows, "Where a parser contradicts a label", grouped=True)


def _faults(faults: Sequence[Record], examples: int) -> Iterator[Table]:
    if not faults:
        yield Table(notes=[f"No dataset faults found. {_CHECKED}"])
    for dataset, of_dataset in _grouped(faults, "dataset").items():
        by_fault = _grouped(of_dataset, "fault")
        rows = []
        for fault, name in _FAULTS.items():
            if found := by_fault.get(fault):
                shown = (f"{row['item']}: {' '.join(row['detail'].split())}" for row in found[:examples])
                rows.append((name, len(found), "\n".join(shown)))
        notes = [f"{_CHECKED} --format json or csv lists every item."]
        if "consensus_against_gold" in by_fault:
            notes.append("Agreement against gold is a lead to check: models share mistakes too.")
        yield Table(("fault", "items", "such as"), rows, title=f"Faults in {dataset}", notes=notes)
