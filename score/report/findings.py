"""The few sentences at the top of a report. Each says no more than a test or an interval supports."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...common.text import counted
from ..metrics.columns import is_real, p_value, percent
from ..metrics.results import Result
from ..metrics.stability import Stability
from .content import Summary
from .ranking import Board
from .wording import listed, signed

_NOTABLE = 0.05  # a smaller share is left to its section


def findings(summary: Summary, details: Sequence[Stability]) -> list[str]:
    several = len(summary.runs) > 1
    found = [_leader(board) for board in summary.boards if board.is_ranked]
    alone = [board.standings[0].run for board in summary.boards if not board.is_ranked]
    if several and alone:
        found.append(
            f"Not ranked, for want of items and conditions in common with other runs: {listed(alone)}."
        )
    return [
        *found,
        *_spreads(summary.results, several),
        *_lean(summary.results, details, several),
        *_flipping(details, several),
        *_unparsed(summary),
    ]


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


def _firm(results: Sequence[Result]) -> list[Result]:
    """A finding picks the worst of many results, so its p-value gets Bonferroni's correction."""
    return [
        r for r in results if r.variant_effect_p is not None and is_real(r.variant_effect_p * len(results))
    ]


def _spreads(results: Sequence[Result], several: bool) -> Iterator[str]:
    varied = [result for result in results if result.accuracy_range is not None]
    if not varied:
        if all(len(result.variants) == 1 for result in results):
            yield "The figures rest on one answer to each item, so there is no range or consistency rate."
        return
    real = sum(is_real(result.variant_effect_p) for result in varied)
    firm = _firm(varied)
    widest = max(firm or varied, key=lambda result: result.accuracy_range or 0)
    span = (
        f"{_place(widest, several)}, from {percent(widest.accuracy_min)}% to {percent(widest.accuracy_max)}%"
    )
    if firm:
        yield (
            f"Accuracy moves by more than chance in {real} of {counted(len(varied), 'result')}. "
            f"The widest clear case is {span} ({p_value(widest.variant_effect_p or 0)})."
        )
    elif real:
        yield (
            f"The range tests as real in {real} of {len(varied)} results, but none holds up once the number "
            "of tests is allowed for."
        )
    elif widest.accuracy_range:
        yield (
            f"No arm's accuracy is shown to move by more than chance. The widest range is for {span}, where "
            f"chance alone gives about {percent(widest.noise_range)} points."
        )
    else:
        yield "Within each arm, every condition has the same accuracy."


def _lean(results: Sequence[Result], details: Sequence[Stability], several: bool) -> Iterator[str]:
    """Only where the order arm's test finds that the slot matters."""
    real = {(r.run, r.dataset, r.arm) for r in _firm([r for r in results if r.arm == "order"])}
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


def _flipping(details: Sequence[Stability], several: bool) -> Iterator[str]:
    worst = max(details, key=lambda each: each.flipping or 0, default=None)
    if worst and worst.flipping:
        yield (
            f"Up to {percent(worst.flipping)}% of items flip between right and wrong. That is for "
            f"{_place(worst, several)}, where {percent(worst.worst_case)}% are right every time."
        )


def _unparsed(summary: Summary) -> Iterator[str]:
    worst = max(summary.results, key=lambda result: result.unparsed or 0)
    if (worst.unparsed or 0) >= _NOTABLE:
        yield (
            f"Up to {percent(worst.unparsed)}% of responses hold no answer that the parser can read "
            f"({_place(worst, len(summary.runs) > 1)}). They count as wrong."
        )
