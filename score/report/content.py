"""Everything that a report says, gathered from a session."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...common.errors import InputError
from ...common.text import counted
from ...sql import catalog as sql
from ..crs import Reliability, reliability
from ..decide.manifests import setting_differences
from ..metrics.results import ArmCalibration, Result
from ..metrics.stability import Stability
from ..session import Session
from .examples import Example, read_examples
from .ranking import Board, group_runs, rank
from .sharing import RunPart, narrow, share_items
from .wording import listed

Record = dict[str, Any]


@dataclass(frozen=True)
class Summary:
    """What a model card needs. Runs stand in the order of the leaderboards."""

    boards: list[Board]
    results: list[Result]
    exclusions: list[str]
    calibration: list[ArmCalibration]
    reliability: Reliability | None  # None unless rows have confidences or perturbations
    has_crs: bool  # confidences alone do not call for a table of missing pillars
    provenance: Mapping[str, Mapping[str, Any]]
    warnings: list[str]
    parts: list[RunPart]

    @property
    def runs(self) -> list[str]:
        return [standing.run for board in self.boards for standing in board.standings]


@dataclass(frozen=True)
class Evidence:
    """What the page adds."""

    details: list[Stability]
    categories: list[Record]
    health: list[Record]
    examples: list[Example]


def summarise(session: Session, *, average: str | None = None, reference_ece: float | None = None) -> Summary:
    """On the items that all the session's runs share. The session is left as it was."""
    with session.catalog.temporarily():
        return _summarise(session, average, reference_ece)


def _summarise(session: Session, average: str | None, reference_ece: float | None) -> Summary:
    runs = sorted({run for group in session.runs_by_path for run in group})
    parts, exclusions = share_items(session, runs)
    groups = group_runs(session, runs, parts)
    results = session.results(average=average)
    if not results:
        raise InputError(f"There is nothing to report: {listed(runs)} cannot be scored on any item.")
    boards = rank(session, groups, results, average)
    place = {row.run: n for n, row in enumerate(row for board in boards for row in board.standings)}
    results.sort(key=lambda result: place[result.run])
    found = None
    if reference_ece is not None or session.catalog.records(sql.text("any_crs_rows.query")):
        found = reliability(session, reference_ece=reference_ece)
    pillars = [p for row in (found.results if found else ()) for p in (row.robustness, row.uncertainty)]
    warnings = [
        *(f"{run} has no generations, and is left out." for run in runs if run not in place),
        *_doubts(session, boards, parts),
        *session.warnings(average=average),
        *(f"Calibration and CRS: {text}" for text in (found.warnings if found else ())),
    ]
    return Summary(
        boards,
        results,
        [*map(str, exclusions), *_smallest(parts), *_unranked(parts, boards, results)],
        sorted(session.calibration(), key=lambda row: place[row.run]),
        found,
        reference_ece is not None or any(pillar is not None for pillar in pillars),
        session.provenance,
        warnings,
        parts,
    )


def gather_evidence(session: Session, summary: Summary, *, average: str | None = None) -> Evidence:
    runs = summary.runs
    with session.catalog.temporarily():
        narrow(session, summary.parts)
        details = sorted(session.stability(average=average), key=lambda each: runs.index(each.run))
        health = session.catalog.records("select * from parser_health")
        return Evidence(
            details,
            session.catalog.records("select * from category_results"),
            sorted(health, key=lambda row: (runs.index(row["run"]), row["dataset"])),
            read_examples(session.catalog, details),
        )


def _smallest(parts: Sequence[RunPart]) -> Iterator[str]:
    """Names the run that costs the others the most items."""
    sizes: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for part in parts:
        if part.comparable:
            sizes[part.dataset][part.run] = max(part.items, sizes[part.dataset].get(part.run, 0))
    for dataset, by_run in sizes.items():
        fewest, most = min(by_run.values()), max(by_run.values())
        if fewest < most:
            runs = listed(run for run, items in by_run.items() if items == fewest)
            yield f"{dataset}: the fewest items are the {fewest:,} of {runs}. Other runs have up to {most:,}."


def _unranked(parts: Sequence[RunPart], boards: Sequence[Board], results: Sequence[Result]) -> Iterator[str]:
    for board in boards:
        if board.is_ranked and board.left_out:
            names = listed((f"{part.dataset} / {part.arm}" for part in board.left_out), 8)
            yield (
                f"Shown, but not counted in the ranking: {names}. An arm counts if every run has it, and the "
                "prompt, order and seed arms, or else a clean arm, come before others."
            )
    apart = defaultdict(list)
    for part in parts:
        if part.holders > 1 and not part.comparable:
            apart[part.dataset, part.arm].append(part.run)
    for (dataset, arm), runs in apart.items():
        yield (
            f"{dataset}, {arm}: {listed(runs)} cannot be compared with the others, since the items, golds or "
            "conditions differ. Each is shown on its own items."
        )
    # Once runs are narrowed, an item that an archive never answered no longer counts as missing.
    measured = {(result.run, result.dataset, result.arm): result for result in results}
    for part in parts:
        result = measured.get((part.run, part.dataset, part.arm))
        if not part.comparable and result and result.items < part.items:
            yield (
                f"{part.run}, {part.dataset}, {part.arm}: incomplete, so accuracy rests on "
                f"{result.items:,} of {counted(part.items, 'item')}."
            )


def _doubts(session: Session, boards: Sequence[Board], parts: Sequence[RunPart]) -> Iterator[str]:
    """Reasons to think that ranked runs were not set the same task."""
    for board in boards:
        known = [row.run for row in board.standings if session.provenance.get(row.run)]
        by_settings = defaultdict(list)
        for run in known[1:]:
            found = setting_differences(session.provenance[known[0]], session.provenance[run], board.items)
            by_settings[listed(sorted({each.setting for each in found if each.changes_task}))].append(run)
        for settings, runs in by_settings.items():
            if settings:
                yield (
                    f"Not fully comparable: {listed([known[0], *runs])} differ in {settings}. "
                    "A difference may come from that, and not from the model."
                )
    apart = {part.dataset for part in parts if part.holders > 1 and not part.comparable}
    if any(board.is_ranked for board in boards):
        for row in session.catalog.records(sql.text("other_options.query")):
            if row["dataset"] not in apart:
                yield (
                    f"{row['dataset']}: the runs offer different options in "
                    f"{counted(row['items'], 'item')} with the same question and gold, such as "
                    f"{row['example']}. Those items are still ranked."
                )
