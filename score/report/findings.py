"""The few sentences at the top of a report. Each says no more than a test or an interval supports."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from statistics import fmean

from ...common.text import counted
from ..metrics.caveats import UNPARSED_LIMIT
from ..metrics.columns import capitalised, p_value, percent
from ..metrics.results import Result
from ..metrics.stability import Stability
from .content import Summary
from .decision import Decision
from .ranking import Board
from .wording import listed, signed

_NOTABLE = 0.05  # a smaller share is left to its section


def findings(summary: Summary, details: Sequence[Stability]) -> list[str]:
    several = len(summary.runs) > 1
    if len(summary.decisions) == 1:
        found = [*_where(summary.decisions[0]), *_changes(summary.decisions[0])]
    else:
        found = [_leader(board) for board in summary.boards if board.is_ranked]
    alone = [board.standings[0].run for board in summary.boards if not board.is_ranked]
    if several and alone:
        found.append(
            f"Not ranked, for want of items and conditions in common with other runs: {listed(alone)}."
        )
    return [
        *found,
        *_cuts(summary),
        *_spreads(summary, several),
        *_steadiness(summary, details, several),
        *_lean(summary, details, several),
        *_unparsed(summary),
    ]


def _where(decision: Decision) -> Iterator[str]:
    """The rows that the plot marks, unless the only one repeats the verdict."""
    parts = decision.parts if len(decision.verdict.parts) > 1 else []
    for figure, mark in itertools.product(("accuracy", "CR"), ("fell", "rose")):
        lines = [
            line for line in [*parts, *decision.categories] if (line.figure, line.mark) == (figure, mark)
        ]
        lines.sort(key=lambda line: -abs(line.gap.difference))
        if lines:
            names = listed(f"{line.name} ({signed(line.gap.difference)} points)" for line in lines)
            yield f"{capitalised(figure)} clearly {mark} in {names}."


def _changes(decision: Decision) -> Iterator[str]:
    changes = decision.verdict.changes
    if changes is None or (share := changes.changed or changes.flipped) is None:
        return
    what = "answers" if changes.changed else "verdicts"
    counts = {move: each.total for move, each in decision.moves.items()}
    if not counts:
        yield f"No {what} changed."
        return
    neither = f" and {counts['changed']:,} no better or worse" if "changed" in counts else ""
    yield (
        f"{percent(share.value)}% of {what} changed. Of the questions, "
        f"{sum(counts.values()):,} changed: {counts.get('lost', 0):,} lost, "
        f"{counts.get('gained', 0):,} gained{neither}."
    )
    # Only the seed arm is held to the rate between seeds: other arms may not have sampled at all.
    name = "changed" if changes.changed else "flipped"
    seeded = [
        (ours.value, usual.value)
        for part in decision.verdict.parts
        if (ours := getattr(part.changes, name)) and (usual := getattr(part.changes, f"seed_{name}"))
    ]
    if seeded:
        between_runs, between_seeds = map(fmean, zip(*seeded, strict=True))
        yield (
            f"In the seed arm, {percent(between_runs)}% of {what} changed, against "
            f"{percent(between_seeds)}% between the baseline's own seeds."
        )


def _cuts(summary: Summary) -> Iterator[str]:
    """Where one run costs the others a notable share of their items."""
    if not (whole := summary.whole):
        return
    for board in (board for board in summary.boards if board.is_ranked):
        sizes = {row.run: whole.of_run(row.run, board.parts) for row in board.standings}
        shortest, most, kept = (
            min(sizes, key=lambda run: sizes[run]),
            max(sizes.values()),
            board.items.values(),
        )
        if summary.all_items:
            yield (
                f"Each run is ranked on all its own items, from {sizes[shortest]:,} for {shortest} to "
                f"{most:,}, so part of a difference may come from the questions."
            )
        elif sum(kept) <= (1 - _NOTABLE) * most:
            cause = f", and {shortest} only {sizes[shortest]:,}" * (sizes[shortest] < most)
            yield (
                f"The figures rest on the {counted(sum(kept), 'item')} that the runs share. The longest has "
                f"{most:,}{cause}. `--all-items` ranks each run on all of its own."
            )


def _place(of: Result | Stability, several: bool) -> str:
    return f"{f'{of.run} on ' if several else ''}{of.dataset} / {of.arm}"


def _leader(board: Board) -> str:
    first, second = board.standings[:2]
    lead = first.lead
    if first.tied_with or lead is None:
        return (
            f"No clear leader: {first.run} scores {percent(first.overall.accuracy)}%, and these items cannot "
            f"tell it from {listed(first.tied_with)}."
        )
    return (
        f"{first.run} leads with {percent(first.overall.accuracy)}%, {percent(lead.difference)} points "
        f"ahead of {second.run} (95% interval {signed(lead.low)} to {signed(lead.high)})."
    )


def _spreads(summary: Summary, several: bool) -> Iterator[str]:
    varied = [result for result in summary.results if result.accuracy_range is not None]
    if not varied:
        if all(len(result.variants) == 1 for result in summary.results):
            yield "The figures rest on one answer to each item, so there is no range or consistency rate."
        return
    firm = list(filter(summary.is_real, varied))
    widest = max(firm or varied, key=lambda result: result.accuracy_range or 0)
    span = (
        f"{_place(widest, several)}, from {percent(widest.accuracy_min)}% to {percent(widest.accuracy_max)}%"
    )
    if firm:
        yield (
            f"Accuracy moves by more than chance in {len(firm)} of {counted(len(varied), 'result')}. "
            f"The widest clear case is {span} ({p_value(widest.variant_effect_p or 0)})."
        )
    elif widest.accuracy_range and several:
        yield "No run's accuracy is shown to move between conditions by more than chance."
    elif widest.accuracy_range:
        yield (
            f"No arm's accuracy is shown to move by more than chance. The widest range is for {span}, where "
            f"chance alone gives about {percent(widest.noise_range)} points."
        )
    else:
        yield "Within each arm, every condition has the same accuracy."


def _lean(summary: Summary, details: Sequence[Stability], several: bool) -> Iterator[str]:
    """Only where the order arm's test finds that the slot matters."""
    real = {(r.run, r.dataset, r.arm) for r in summary.results if r.arm == "order" and summary.is_real(r)}
    picks = [
        ((slot.pick_share or 0) - slot.gold_share, slot, each)
        for each in details
        if each.position_bias and (each.run, each.dataset, each.arm) in real
        for slot in each.position_bias[0].slots
    ]
    if picks:
        excess, slot, each = max(picks, key=lambda pick: pick[0])
        if excess >= _NOTABLE:
            yield (
                f"Answers lean to the letter {slot.letter}. For {_place(each, several)} it gets "
                f"{percent(slot.pick_share)}% of picks, and is gold {percent(slot.gold_share)}% of the time."
            )


def _steadiness(summary: Summary, details: Sequence[Stability], several: bool) -> Iterator[str]:
    """The least steady run is that of the lowest CR, here as on the leaderboard. Flips serve without one."""
    rated = [board for board in summary.boards if board.least_steady]
    for board in rated if len(summary.decisions) != 1 else ():  # a verdict has the paired difference
        least, *near = board.least_steady
        assert least.steadiness
        others = f", though its interval overlaps with {listed(row.run for row in near)}" * bool(near)
        yield f"{least.run} is the least steady, with a CR of {percent(least.steadiness.cr)}%{others}."
    worst = max(details, key=lambda each: each.flipping or 0, default=None)
    if worst and worst.flipping and not rated:
        yield (
            f"Up to {percent(worst.flipping)}% of items flip between right and wrong. That is for "
            f"{_place(worst, several)}, where {percent(worst.worst_case)}% are right every time."
        )


def _unparsed(summary: Summary) -> Iterator[str]:
    """A share too small for a warning."""
    worst = max(summary.results, key=lambda result: result.unparsed or 0)
    if _NOTABLE <= (worst.unparsed or 0) <= UNPARSED_LIMIT:
        yield (
            f"Up to {percent(worst.unparsed)}% of responses hold no answer that the parser can read "
            f"({_place(worst, len(summary.runs) > 1)}). They count as wrong."
        )
