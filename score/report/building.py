"""From what `steady report` was given to what its file may say."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...common.errors import InputError
from ..decide import paired
from ..decide.verdict import Limits
from ..session import Session
from . import privacy
from .content import Evidence, Summary, gather_evidence, summarise
from .decision import decide, keep_only, two_runs
from .files import folder_remover


def build(
    paths: Sequence[str],
    warn: Callable[[Iterable[str]], None],
    *,
    with_evidence: bool,
    no_text: bool,
    all_items: bool,
    baseline: str | None,
    baseline_run: str | None,
    runs: Sequence[str],
    datasets: Sequence[str],
    arms: Sequence[str],
    tolerance: float | None,
    max_changed: float | None,
    average: str | None,
    reference_ece: float | None,
    **reading: Any,
) -> tuple[Summary, Evidence | None]:
    """`warn` gets the warnings in full, before folders and text are taken out of them."""
    limits = Limits(tolerance or 0, max_changed)
    with _open(paths, baseline, baseline_run, reading) as session:
        pairs = _pairs(session, baseline, baseline_run, runs)
        if not pairs and (datasets or arms or tolerance is not None or max_changed is not None):
            raise InputError(
                "--tolerance, --max-changed, --dataset and --arm are for a verdict, which needs two runs "
                "that share their questions. Name the one to hold the others to with --baseline."
            )
        chosen = list(dict.fromkeys(itertools.chain(*pairs))) or session.known_runs(runs)
        keep_only(session, chosen)
        decisions, doubts = [], list(limits.warnings)
        if pairs:
            doubts += _assumptions(pairs[0][0], baseline is not None or baseline_run is not None, tolerance)
            paired.narrow(session, pairs[0][0], datasets, arms)
            decisions = list(decide(session, pairs, limits, average, not no_text))
            doubts += [text for pair in pairs for text in paired.unverified(session, *pair)]
        summary = summarise(
            session, average=average, reference_ece=reference_ece, all_items=all_items, runs=chosen
        )
        summary = replace(summary, decisions=decisions, warnings=[*summary.warnings, *dict.fromkeys(doubts)])
        warn([*summary.exclusions, *summary.warnings])
        evidence = None
        if with_evidence:
            evidence = gather_evidence(session, summary, average=average, with_text=not no_text)
        if no_text:
            summary, evidence = privacy.without_text(session, summary, evidence)
    remove = folder_remover([*paths, *filter(None, [baseline])])
    decisions = [replace(each, verdict=privacy.rewritten(each.verdict, remove)) for each in summary.decisions]
    return replace(summary, decisions=decisions, warnings=list(map(remove, summary.warnings))), evidence


def _assumptions(baseline: str, is_named: bool, tolerance: float | None) -> Iterator[str]:
    """What a verdict rests on that the user did not choose."""
    if not is_named:
        yield f"The verdict takes {baseline} as the baseline, since it came first. `--baseline-run` sets it."
    if tolerance is None:
        yield (
            "No tolerance was given, so the verdict allows no fall at all, and only a run that is clearly "
            "better passes. `--tolerance 0.01` allows one point."
        )


def _open(
    paths: Sequence[str], baseline: str | None, baseline_run: str | None, reading: Mapping[str, Any]
) -> Session:
    if baseline is None:
        return Session(paths, **reading)
    paired.require_responses(baseline, "A report")
    return paired.open_with_baseline(baseline, paths, baseline_run, reading)


def _pairs(
    session: Session, baseline: str | None, baseline_run: str | None, runs: Sequence[str]
) -> list[tuple[str, str]]:
    """The baseline, with each run that is held to it. Without either flag, the first of two runs is it."""
    if baseline is not None or baseline_run is not None:
        return paired.choose_pairs(session, baseline or "The input", baseline_run, runs)
    return [(two[0], two[1])] if (two := two_runs(session, runs)) else []
