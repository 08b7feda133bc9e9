"""Two runs side by side: whether they differ, where, and why they might. docs/comparing.md explains it."""

from __future__ import annotations

import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ...common.errors import InputError
from ...common.text import counted
from ...sql import catalog as sql
from ..readers import frames
from ..session import PathLike, Session, Table
from .changes import Changes, Place, read_changes
from .manifests import SettingDifference, setting_differences
from .pairing import Difference, Exclusion, Gap, read_differences, read_moved

if TYPE_CHECKING:
    from ..crs.results import ReliabilityGap


@dataclass(frozen=True)
class ConditionGap:
    variant: str
    seed: int
    accuracy: Gap


@dataclass(frozen=True)
class ArmComparison:
    """One dataset and arm. Every difference is B minus A."""

    dataset: str
    arm: str
    accuracy: Gap | None
    cr: Gap | None
    gained: int  # items that B gets right more often than A does
    lost: int
    winner_changes: bool | None  # A is ahead in one condition and B in another; None with one condition
    conditions: list[ConditionGap]
    gained_items: list[str]  # the largest change first
    lost_items: list[str]
    changes: Changes = dataclasses.field(default_factory=Changes)


@dataclass(frozen=True)
class Comparison:
    run_a: str
    run_b: str
    comparable: bool  # False if questions, golds, options or the settings of the task differ
    results: list[ArmComparison]
    overall: Difference | None
    reliability: list[ReliabilityGap]  # empty unless rows have confidences or perturbations
    exclusions: list[Exclusion]
    settings: list[SettingDifference] | None  # None unless both runs record their settings
    warnings: list[str]
    changes: Changes = dataclasses.field(default_factory=Changes)  # overall

    def to_dict(self) -> dict[str, Any]:
        """What `steady compare --format json` prints."""
        return dataclasses.asdict(self)


def compare(
    a: PathLike | Table,
    b: PathLike | Table | None = None,
    *,
    run_a: str | None = None,
    run_b: str | None = None,
    average: str | None = None,
    **reading: Any,
) -> Comparison:
    """What `steady compare` computes. `run_a` and `run_b` choose among runs; without `b`, both are in `a`.

    `reading` takes the options of a Session, such as `parser` and `profile`.
    """
    paths = [a] if b is None else [a, b]
    names = list(map(frames.shown, paths))
    with Session(paths, apart=True, **reading) as session:
        return _compare(session, _choose(names, session.runs_by_path, run_a, run_b), average)


def _choose(
    paths: Sequence[str], held: Sequence[Sequence[str]], run_a: str | None, run_b: str | None
) -> tuple[str, str]:
    if len(paths) == 2:
        return one_run(paths[0], held[0], run_a, "--run-a"), one_run(paths[1], held[1], run_b, "--run-b")
    [path], [runs] = paths, held
    if len(runs) == 1:
        raise InputError(f"{path} holds one run, {runs[0]}. Give a second path to compare it with.")
    if len(runs) == 2 and run_a is None:
        run_a = next(run for run in runs if run != run_b)
    first = one_run(path, runs, run_a, "--run-a")
    if run_b == first:
        raise InputError(f"--run-a and --run-b both name {first}. Choose two runs.")
    return first, one_run(path, [run for run in runs if run != first], run_b, "--run-b")


def one_run(path: PathLike, runs: Sequence[str], name: str | None, flag: str) -> str:
    if name is None:
        matches = list(runs)
    elif name in runs:
        matches = [name]
    else:  # a run is numbered when the other path holds one of the same name
        matches = [run for run in runs if re.sub(r" \(\d+\)$", "", run) == name]
    if len(matches) == 1:
        return matches[0]
    fault = f"holds {len(runs)} runs to choose from" if name is None else f"holds no run called {name!r}"
    raise InputError(f"{path} {fault}. Name one with {flag}:" + "".join(f"\n  {run}" for run in runs))


def require_shared(session: Session, runs: tuple[str, str]) -> list[Exclusion]:
    """`keep_shared`, with an error if that leaves nothing."""
    exclusions = session.keep_shared(runs)
    if not session.catalog.records("select 1 from counted_rows limit 1"):
        raise InputError(
            f"{runs[0]} and {runs[1]} share nothing to compare. Their datasets and arms are:\n"
            + "".join(f"  {run}: {_arms_of(session, run)}\n" for run in runs)
            + "\n".join(map(str, exclusions))
        )
    return exclusions


def _compare(session: Session, runs: tuple[str, str], average: str | None) -> Comparison:
    from ..crs.differences import reliability_gaps

    exclusions = require_shared(session, runs)
    with session.grouped(average=average):
        differences = read_differences(session.catalog, [runs])
        changes = read_changes(session.catalog)
        results = list(_arm_comparisons(session.catalog, differences, changes))
    manifests = [session.provenance.get(run) for run in runs]
    settings = None
    if manifests[0] and manifests[1]:
        settings = setting_differences(manifests[0], manifests[1], {result.dataset for result in results})
    doubts = list(_doubts(session.catalog, exclusions, settings or []))
    return Comparison(
        *runs,
        comparable=not doubts,
        results=results,
        overall=next((difference for difference in differences if difference.dataset is None), None),
        reliability=reliability_gaps(session, *runs),
        exclusions=exclusions,
        settings=settings,
        warnings=[*session.warnings(), *map(str, exclusions), *doubts],
        changes=changes[None, None],
    )


def _arms_of(session: Session, run: str) -> str:
    query = f"select distinct dataset, arm from usable_rows where run = {sql.literal(run)} order by all"
    return ", ".join(f"{row['dataset']}/{row['arm']}" for row in session.catalog.records(query)) or "no rows"


def _arm_comparisons(
    catalog: sql.Catalog, differences: Sequence[Difference], changes: Mapping[Place, Changes]
) -> Iterator[ArmComparison]:
    conditions = defaultdict(list)
    for row in catalog.records(
        "select * exclude (pair_id, condition_id) from paired_conditions order by condition_id"
    ):
        place = row.pop("dataset"), row.pop("arm")
        conditions[place].append(ConditionGap(row.pop("variant"), row.pop("seed"), Gap(**row)))
    moved = read_moved(catalog)
    for difference in differences:
        if difference.dataset is None or difference.arm is None:
            continue
        place = difference.dataset, difference.arm
        lost, gained = moved[place]
        leads = [condition.accuracy.difference for condition in conditions[place]]
        yield ArmComparison(
            *place,
            accuracy=difference.accuracy,
            cr=difference.cr,
            gained=len(gained),
            lost=len(lost),
            winner_changes=min(leads) < 0 < max(leads) if len(leads) > 1 else None,
            conditions=conditions[place],
            gained_items=gained,
            lost_items=lost,
            changes=changes[place],
        )


def _doubts(
    catalog: sql.Catalog, exclusions: Sequence[Exclusion], settings: Sequence[SettingDifference]
) -> Iterator[str]:
    """Reasons to think that the runs were not set the same task."""
    for dataset in dict.fromkeys(each.dataset for each in exclusions if each.reason in ("question", "gold")):
        yield (
            f"{dataset}: not fully comparable, since one item id holds a different question or gold in each "
            "run. They probably used different versions of the dataset. Those items are left out."
        )
    for row in catalog.records(sql.text("other_options.query")):
        yield (
            f"{row['dataset']}: not fully comparable, since the options differ in "
            f"{counted(row['items'], 'item')} with the same question and gold, such as {row['example']}. "
            "Those items are still compared."
        )
    if names := list(dict.fromkeys(each.setting for each in settings if each.changes_task)):
        yield (
            f"The runs are not fully comparable: they differ in {', '.join(names)}. "
            "A difference may come from that, and not from the model."
        )
