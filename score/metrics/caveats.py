"""Warnings about the figures: whatever could make a number mean less than it seems to."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...common.spreadsheets import ERROR_CELL
from ...common.text import counted
from ...sql import catalog as sql
from ...sql.catalog import Catalog, literal
from ..readers.base import LoggedFigure
from .results import Result

TRUNCATED_LIMIT = 0.05
UNPARSED_LIMIT = 0.20
LOGGED_GAP_LIMIT = 0.02
CONFLICT_LIMIT = 0.01
_LOGGED_PRECISION = 1e-4
_GOLD_DOUBTS = {
    "missing": "a gold that may mark a missing value, as item {item} has {gold!r}. If so, fill those golds "
    "in, or remove their rows.",
    "continental": "a gold that they equal if a comma marks decimals and a point thousands. If so, rewrite "
    "the numbers in such golds: in item {item}, {number!r} as {meant!r}.",
}


def caveats(catalog: Catalog, parser: str) -> Iterator[str]:
    arms_by_caveat = defaultdict(list)
    for arm in catalog.records("select * from arm_health"):
        for text in _arm_caveats(catalog, arm, parser):
            arms_by_caveat[arm["run"], arm["dataset"], text].append(arm["arm"])
    for (run, dataset, text), arms in arms_by_caveat.items():
        yield f"{run}, {dataset}, {' and '.join(filter(None, [', '.join(arms[:-1]), arms[-1]]))}: {text}"
    for row in catalog.records(sql.text("guessed_orders.query")):
        yield (
            f"{_place(row)}: the original order of {counted(row['items'], 'item')}, such as "
            f"{row['example']}, cannot be told from the rows, so the first variant stands in for the slots "
            "that they lack. Rows of another arm, in the original order, would settle it."
        )
    for row in catalog.records("select * from identical_seeds order by all"):
        variant = "" if row["variant"] == "default" else f" of variant {row['variant']}"
        yield (
            f"{_place(row)}: seeds {', '.join(map(str, row['seeds']))}{variant} gave identical responses "
            "to every item that has all its rows, so sampling probably did not happen and CR is inflated. "
            "Try `steady engine check`."
        )
    if catalog.records("select 1 from usable_kinds where kind <> 'mcq' limit 1"):
        for row in catalog.records(sql.text("doubtful_golds.query"), [ERROR_CELL.pattern]):
            yield (
                f"{row['run']}, {row['dataset']}: {counted(row['responses'], 'response')} counted as wrong "
                f"against {_GOLD_DOUBTS[row['doubt']].format(**row['example'])}"
            )
    if catalog.records("from qa_grades limit 1"):
        for row in catalog.records(sql.text("qa_sentences.query")):
            yield (
                f"{row['run']}, {row['dataset']}: {row['share']:.1%} of short answers give an accepted one "
                "within a sentence, which accuracy, an exact match, counts as wrong. Read the figure "
                "`contains` instead. --parser contains makes it the accuracy."
            )
    for row in catalog.records(
        "select verdict, count(*) as pairs, min((a, b)) as example from math_verdicts "
        "where verdict in ('timeout', 'error') group by verdict order by verdict"
    ):
        a, b = (text[:60] for text in row["example"])
        yield (
            f"{counted(row['pairs'], 'math comparison')} ended in {row['verdict']} and counted as unequal, "
            f"such as {a!r} with {b!r}. With --rows, such answers have the status {row['verdict']}."
        )


def parser_caveats(catalog: Catalog, parser: str) -> Iterator[str]:
    """Where another reading of the responses would give another accuracy: each run's worst case."""
    for worst, *others in _by_run(
        catalog,
        f"select * from logged_scores where round(abs(ours - logged), 12) > {LOGGED_GAP_LIMIT} "
        "order by run, round(abs(ours - logged), 12) desc, dataset, arm",
    ):
        rows = f"on the {counted(worst['logged_rows'], 'row')} with a logged verdict, " * (not worst["whole"])
        also = _also("They are over two points apart", others)
        yield (
            f"{_place(worst)}: {rows}accuracy is {worst['ours']:.1%} by the parser {parser}, and "
            f"{worst['logged']:.1%} by the source's own verdicts.{also} "
            "`steady audit` shows the responses behind the gap."
        )
    for worst, *others in _by_run(
        catalog,
        f"select * from conflict_reach where reach > {CONFLICT_LIMIT} "
        "order by run, category is not null, reach desc, dataset, arm, category",
    ):
        yield (
            f"{worst['run']}, {_part(worst)}: the parser {parser} found conflicting answers in "
            f"{counted(worst['conflicts'], 'response')}, such as for item {worst['example']}. Accuracy is "
            f"{worst['accuracy']:.1%}, and other readings could put it anywhere from {worst['low']:.1%} to "
            f"{worst['high']:.1%}.{_also('It could move by over a point', others)} `steady audit` compares "
            "parsers, and `steady show --item ID` prints a response."
        )


def _by_run(catalog: Catalog, query: str) -> Iterator[list[dict[str, Any]]]:
    return (list(rows) for _, rows in itertools.groupby(catalog.records(query), lambda row: row["run"]))


def _part(row: Mapping[str, Any]) -> str:
    category = "" if row.get("category") is None else f", category {row['category']}"
    return f"{row['dataset']}, {row['arm']}{category}"


def _also(claim: str, others: Sequence[Mapping[str, Any]]) -> str:
    return f" {claim} in {len(others):,} more, such as {_part(others[0])}." if others else ""


def differences_from_logs(results: Sequence[Result], logged: Sequence[LoggedFigure]) -> Iterator[str]:
    totals = {(f.run, f.dataset, f.arm): f.value for f in logged if f.name == "logged_accuracy"}
    for result in results:
        total = totals.get((result.run, result.dataset, result.arm))
        if total is not None and result.accuracy is not None and abs(result.accuracy - total) > 0.02:
            yield (
                f"{_place(vars(result))}: accuracy is {result.accuracy:.1%} here, and its tool reported "
                f"{total:.1%} and no verdicts. `steady audit` shows how the responses were read."
            )
    rates = {
        (figure.run, figure.dataset, figure.arm): figure.value for figure in logged if figure.name == "cr"
    }
    differing = []
    for result in results:
        theirs = rates.get((result.run, result.dataset, result.arm))
        if theirs is not None and result.cr is not None and abs(result.cr - theirs) > _LOGGED_PRECISION:
            differing.append((abs(result.cr - theirs), result, theirs))
    if differing:
        _, widest, theirs = max(differing, key=lambda each: each[0])
        others = f" That is the widest gap of {len(differing)}." if len(differing) > 1 else ""
        yield (
            f"{_place(vars(widest))}: CR is {widest.cr:.4f} here, and lm-eval logged {theirs:.4f}.{others} "
            "docs/metrics.md says why they differ; --profile lm-eval gives its multiple-choice figures."
        )


def _place(row: Mapping[str, Any]) -> str:
    return f"{row['run']}, {row['dataset']}, {row['arm']}"


def _arm_caveats(catalog: Catalog, arm: Mapping[str, Any], parser: str) -> Iterator[str]:
    if arm["missing"]:
        same_arm = " and ".join(f"{key} = {literal(arm[key])}" for key in ("run", "dataset", "arm"))
        [gap] = catalog.records(f"select * from missing_rows where {same_arm} order by all limit 1")
        basis = (
            f"Accuracy rests on the {arm['complete_items']:,} of {counted(arm['items'], 'item')} "
            "with every condition."
            if arm["complete_items"]
            else "No item has every condition, so there is no accuracy."
        )
        yield (
            f"incomplete, with {counted(arm['missing'], 'row')} missing, such as item {gap['item']}, variant "
            f"{gap['variant']}, seed {gap['seed']}. {basis}"
        )
    if arm["truncated"] > TRUNCATED_LIMIT * arm["with_finish_reason"]:
        yield (
            f"{arm['truncated'] / arm['with_finish_reason']:.1%} of responses were truncated at the token "
            "limit. Generate a new run with a higher --max-tokens."
        )
    if arm["too_long"]:
        yield f"{counted(arm['too_long'], 'prompt')} did not fit the model, and counted as no answer."
    if arm["incomparable"]:
        yield (
            f"CR leaves out {counted(arm['incomparable'], 'item')} whose rows differ in gold or in their "
            f"set of options, such as {arm['incomparable_item']}. Where options were reordered, give each "
            "row its options."
        )
    if arm["unparsed"] is None and arm["generations"]:
        yield f"the parser {parser} gave verdicts but no answers, so there is no CR."
    elif (arm["unparsed"] or 0) > UNPARSED_LIMIT * arm["generations"]:
        yield (
            f"{arm['unparsed'] / arm['generations']:.1%} of responses hold no answer that the parser "
            f"{parser} can read. They count as wrong and as inconsistent; `steady audit` shows why."
        )
