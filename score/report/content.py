"""Everything that a report says, gathered from a session."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...common.errors import InputError
from ...common.text import counted
from ...sql import catalog as sql
from ..crs import Reliability, reliability
from ..decide.manifests import setting_differences
from ..metrics.caveats import CONFLICT_LIMIT
from ..metrics.columns import is_real
from ..metrics.decoding import arms_that_sampled
from ..metrics.labels import Classification
from ..metrics.results import ArmCalibration, Result
from ..metrics.stability import Stability
from ..session import Session
from .decision import Decision
from .examples import Example, Prompt, Unparsed, read_examples, read_prompts, read_unparsed
from .ranking import Board, Standing, group_runs, rank
from .sharing import RunPart, Whole, measure_whole, narrow, share_items
from .wording import listed

Record = dict[str, Any]
Place = tuple[str, str, str]  # run, dataset and arm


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
    whole: Whole | None  # None unless some run has items that another lacks
    all_items: bool  # each run keeps those
    classifications: list[Classification]
    inflated: list[Place]  # where seeds gave identical responses
    floors: dict[Place, float]  # for an arm that sampled, the seed arm's CR
    reaches: dict[Place, tuple[float, float]]  # how far other readings of conflicts could move accuracy
    decisions: list[Decision] = field(default_factory=list)

    @functools.cached_property
    def standings(self) -> dict[str, Standing]:
        return {standing.run: standing for board in self.boards for standing in board.standings}

    @functools.cached_property
    def runs(self) -> list[str]:
        return list(self.standings)

    @functools.cached_property
    def tests(self) -> int:
        return sum(result.variant_effect_p is not None for result in self.results)

    def is_real(self, result: Result) -> bool:
        """A reader picks the worst of many ranges, so each p-value gets Bonferroni's correction."""
        return result.variant_effect_p is not None and is_real(result.variant_effect_p * self.tests)

    def widest_real(self, results: Sequence[Result]) -> Result | None:
        return max(filter(self.is_real, results), key=lambda r: r.accuracy_range or 0, default=None)


@dataclass(frozen=True)
class Evidence:
    """What the page adds."""

    details: list[Stability]
    categories: list[Record]
    health: list[Record]
    examples: list[Example]
    unparsed: list[Unparsed]
    prompts: list[Prompt]
    more_prompts: int
    with_text: bool


def summarise(
    session: Session,
    *,
    average: str | None = None,
    reference_ece: float | None = None,
    all_items: bool = False,
    runs: Sequence[str] | None = None,
) -> Summary:
    """On the items that the runs share, unless each keeps `all_items`. The session is left as it was."""
    with session.catalog.temporarily():
        return _summarise(session, sorted(set(session.known_runs(runs))), average, reference_ece, all_items)


def _summarise(
    session: Session, runs: list[str], average: str | None, reference_ece: float | None, all_items: bool
) -> Summary:
    parts, exclusions = share_items(session, runs)
    groups = group_runs(session, runs, parts)
    all_items = all_items and bool(exclusions)
    whole = None
    if any(each.reason not in ("arm", "condition") for each in exclusions):
        whole = measure_whole(session, average)
    if all_items:
        narrow(session, [])
    results = session.results(average=average)
    if not results:
        raise InputError(f"There is nothing to report: {listed(runs)} cannot be scored on any item.")
    boards = rank(session, groups, results, average, paired=not all_items)
    place = {row.run: n for n, row in enumerate(row for board in boards for row in board.standings)}
    results.sort(key=lambda result: place[result.run])
    found = None
    if reference_ece is not None or session.catalog.records(sql.text("any_crs_rows.query")):
        found = reliability(session, reference_ece=reference_ece)
    pillars = [p for row in (found.results if found else ()) for p in (row.robustness, row.uncertainty)]
    warnings = [
        *(f"{run}: it has no generations, and is left out." for run in runs if run not in place),
        *_doubts(session, boards, parts),
        *session.warnings(average=average),
        *(f"Calibration and CRS: {text}" for text in (found.warnings if found else ())),
    ]
    left_out = [] if all_items else [*map(str, exclusions), *_smallest(parts)]
    identical = session.catalog.records("select distinct run, dataset, arm from identical_seeds order by all")
    with session.grouped(average=average):
        reaches = session.catalog.records(
            "from conflict_reach where category is null and reach > $1", [CONFLICT_LIMIT]
        )
    return Summary(
        boards=boards,
        results=results,
        exclusions=[*left_out, *_unranked(parts, boards, results)],
        calibration=sorted(session.calibration(), key=lambda row: place[row.run]),
        reliability=found,
        has_crs=reference_ece is not None or any(pillar is not None for pillar in pillars),
        provenance={run: session.provenance[run] for run in runs if run in session.provenance},
        warnings=list(dict.fromkeys(warnings)),
        parts=parts,
        whole=whole,
        all_items=all_items,
        classifications=sorted(session.classifications(), key=lambda each: place[each.run]),
        inflated=list(map(_place, identical)),
        floors=_floors(session, results),
        reaches={_place(row): (row["low"], row["high"]) for row in reaches},
    )


def gather_evidence(
    session: Session, summary: Summary, *, average: str | None = None, with_text: bool = True
) -> Evidence:
    place, catalog = {run: n for n, run in enumerate(summary.runs)}, session.catalog
    rates = {run: row.steadiness.cr or 0 for run, row in summary.standings.items() if row.steadiness}
    with catalog.temporarily():
        narrow(session, [] if summary.all_items else summary.parts)
        details = sorted(session.stability(average=average), key=lambda each: place[each.run])
        health = catalog.records("select * from parser_health")
        prompts, more_prompts = read_prompts(catalog) if with_text else ([], 0)
        return Evidence(
            details,
            catalog.records("select * from category_results"),
            sorted(health, key=lambda row: (place[row["run"]], row["dataset"])),
            read_examples(catalog, sorted(details, key=lambda each: rates.get(each.run, 1)), with_text),
            read_unparsed(catalog) if with_text else [],
            prompts,
            more_prompts,
            with_text,
        )


def _place(row: Record) -> Place:
    return row["run"], row["dataset"], row["arm"]


def _floors(session: Session, results: Sequence[Result]) -> dict[Place, float]:
    seeded = {(r.run, r.dataset): r.cr for r in results if r.arm == "seed" and r.cr is not None}
    sampled = arms_that_sampled(session.provenance)
    return {(*key, arm): floor for key, floor in seeded.items() for arm in sorted(sampled.get(key, ()))}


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
