"""A run held to a baseline run, item by item: which runs those are, and whether they can be compared."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...common import files, remote
from ...common.errors import InputError
from ...common.text import counted
from ...sql import catalog as sql
from .. import scope
from ..readers import frames
from ..session import PathLike, Session, Table
from .changes import read_changes
from .comparison import one_run, require_shared
from .manifests import SettingDifference, setting_differences, show_sampling
from .outcomes import ArmChange, CategoryChange, Criterion, RunVerdict, shortfall
from .pairing import Difference, Gap, read_differences, read_moved
from .verdict import Evidence, Limits, judge

Sources = PathLike | Table | Sequence[PathLike | Table]

_NOT_TEXT = (".parquet", ".xlsx", ".zip", ".eval")
_OPENING = 1 << 20  # bytes of a file in which a stored result shows what it is
_WHAT_IT_IS = "A baseline is a run. `steady check` also takes what `steady score RUN --format json` printed."
_LACKING = {
    "arm": "it lacks {place}, which the baseline has. --dataset and --arm choose what to check.",
    "condition": "it lacks prompts, slots or seeds that the baseline has for {items} of {place}, such as "
    "{example}. Generate it with the baseline's settings, as `steady gate` does.",
    "item": "it lacks {items} that the baseline has in {place}, such as {example}. Finish the run, or "
    "take those items out of the baseline.",
    "prompt": "its prompt or options differ for {items} of {place}, such as {example}. "
    "`steady compare` measures runs that were asked different things.",
}


def stored_result(baseline: PathLike | Table) -> Path | None:
    """Its file, if `steady score --format json` printed it. A pipe can be read only once, and is taken so."""
    if not isinstance(baseline, str | os.PathLike):
        return None
    path, *others = remote.fetch(baseline) if remote.is_url(baseline) else [Path(baseline).expanduser()]
    if others or path.is_dir() or not path.exists():
        return None
    if not path.is_file():
        return path
    if files.data_suffix(path) in _NOT_TEXT:
        return None
    with files.open_utf8(path) as stream:
        return path if b'"item_fingerprint":' in stream.read(_OPENING).replace(b" ", b"") else None


def require_responses(baseline: PathLike | Table | None, needer: str) -> None:
    if baseline is None or stored_result(baseline):
        raise InputError(
            f"{needer} needs the baseline's responses. Give --baseline a run, and not its scores."
        )


def open_with_baseline(
    baseline: PathLike | Table, paths: Sources, baseline_run: str | None, reading: Mapping[str, Any]
) -> Session:
    """The baseline's runs come first in `runs_by_path`, and the others last."""
    listed = frames.as_list(paths)
    is_one_source = baseline_run and list(map(_identity, listed)) == [_identity(baseline)]
    try:
        return Session([baseline] if is_one_source else [baseline, listed], apart=True, **reading)
    except InputError as error:
        if frames.shown(baseline) not in str(error):
            raise
        raise InputError(f"{error}\n{_WHAT_IT_IS}") from error


def _identity(source: PathLike | Table) -> object:
    return Path(source).expanduser().resolve() if isinstance(source, str | os.PathLike) else id(source)


def choose_pairs(
    session: Session, baseline: PathLike | Table, baseline_run: str | None, runs: Sequence[str]
) -> list[tuple[str, str]]:
    """The baseline, with each run to hold to it."""
    theirs, ours = session.runs_by_path[0], session.runs_by_path[-1]
    old = one_run(frames.shown(baseline), theirs, baseline_run, "--baseline-run")
    if old in runs and theirs is ours:
        raise InputError(f"--run and --baseline-run both name {old}. Choose two runs.")
    ours = [run for run in ours if run != old]
    if not ours:
        raise InputError(f"{frames.shown(baseline)} holds only {old}, so there is no run to hold to it.")
    return [
        (old, new) for new in dict.fromkeys(one_run("The input", ours, run, "--run") for run in runs) or ours
    ]


def narrow(session: Session, run: str, datasets: Sequence[str], arms: Sequence[str]) -> None:
    """Count only these datasets and arms, which `run` must have."""
    query = "select distinct dataset, arm from usable_rows where run = $1 order by all"
    held = session.catalog.records(query, [run])
    for column, names in (("dataset", datasets), ("arm", arms)):
        if unknown := [name for name in names if all(row[column] != name for row in held)]:
            places = ", ".join(f"{row['dataset']}/{row['arm']}" for row in held)
            raise InputError(
                f"{run} has nothing to check for --{column} {unknown[0]}. Its datasets and arms: {places}."
            )
        if names:
            held = [row for row in held if row[column] in names]
            outside = f"{column} not in ({', '.join(map(sql.literal, names))})"
            scope.set_aside(session.catalog, outside, ["staged_rows", "staged_conditions"])


def paired_verdict(
    session: Session,
    baseline: str,
    run: str,
    limits: Limits,
    *,
    average: str | None = None,
    others: Sequence[Criterion] = (),
) -> RunVerdict:
    """Of two runs in a session, which afterwards counts only what they share."""
    others = [*others, *gaps_in(session, run), *pair_up(session, baseline, run)]
    with session.grouped(average=average):
        differences = read_differences(session.catalog, [(baseline, run)])
        changes, moved = read_changes(session.catalog), read_moved(session.catalog)
        categories = [
            CategoryChange(row.pop("dataset"), row.pop("category"), Gap(**row))
            for row in session.catalog.records("select * exclude (pair_id) from category_gaps order by 1, 2")
        ]
        [count] = session.catalog.records("select count(distinct (dataset, item)) as items from paired_items")
    parts = [
        ArmChange(*place, each.accuracy, each.cr, changes[place], *moved[place])
        for each in differences
        if each.dataset is not None and each.arm is not None
        for place in [(each.dataset, each.arm)]
    ]
    nothing = Difference(baseline, run, None, None, None, None)
    overall = next((each for each in differences if each.dataset is None), nothing)
    verdict = judge(Evidence(overall, parts, changes[None, None], count["items"], categories), limits, others)
    return replace(verdict, settings=settings_of(session, baseline, run))


def settings_of(session: Session, baseline: str, run: str) -> list[SettingDifference] | None:
    """Those that differ, in the datasets and arms that count now."""
    theirs, ours = session.provenance.get(baseline), session.provenance.get(run)
    if not (theirs and ours):
        return None
    rows = session.catalog.records("select distinct dataset, arm from counted_rows")
    arms = tuple(f"{row['dataset']}/{row['arm']}/" for row in rows)
    return [
        each
        for each in setting_differences(theirs, ours, {row["dataset"] for row in rows})
        if each.setting != "datasets.items"
        if each.setting.startswith("datasets.")
        or not each.places
        or any(f"{place}/".startswith(arms) for place in each.places)
    ]


def gaps_in(session: Session, run: str) -> list[Criterion]:
    """A run that is incomplete fails, since its missing rows may be the ones that went wrong."""
    scope.share(session.catalog, [])
    query = (
        "select dataset, arm, sum(missing) as count from arm_items where run = $1 group by all order by all"
    )
    return [
        shortfall(
            run,
            "missing",
            row["count"],
            f"{row['dataset']}, {row['arm']} is incomplete, with {counted(row['count'], 'row')} missing.",
            place=(row["dataset"], row["arm"]),
        )
        for row in session.catalog.records(query, [run])
        if row["count"]
    ]


def damage_in(session: Session) -> list[Criterion]:
    """Signs that some file is incomplete, whichever run it belongs to."""
    skipped, signs = session.skipped_rows, session.unfinished_sources
    failures = {
        (
            "skipped_rows",
            skipped,
        ): f"{counted(skipped, 'bad row')} could not be read, so the run is incomplete.",
        ("unfinished", len(signs)): f"The input is incomplete. {' '.join(signs)}",
    }
    return [shortfall(None, figure, count, text) for (figure, count), text in failures.items() if count]


def pair_up(session: Session, baseline: str, run: str) -> list[Criterion]:
    """Have the session count only what the two share. Returns whatever must keep `run` from passing."""
    exclusions = require_shared(session, (baseline, run))
    found = list(_lacking(session, baseline, run))
    doubts = [
        f"{counted(each.count, 'item')} of {each.dataset}, {each.arm} had another {each.reason}, such as "
        f"{each.examples[0]}. Both runs need the same version of the dataset."
        for each in exclusions
        if each.reason in ("question", "gold")
    ]
    names = dict.fromkeys(
        each.setting
        for each in settings_of(session, baseline, run) or ()
        if each.changes_task and not each.setting.startswith("datasets.")  # the items show those
    )
    if names:
        doubts.append(
            f"its prompts or sampling differ, in {', '.join(names)}. `steady compare` shows how, and "
            "`steady gate` generates with the baseline's settings."
        )
    unsampled = [tuple(row.values()) for row in session.catalog.records("from unsampled_arms order by all")]
    doubts += [
        f"its seeds all gave the same responses in {dataset}, {arm}, so sampling probably did not happen. "
        "Try `steady engine check`."
        for name, dataset, arm in unsampled
        if name == run and (baseline, dataset, arm) not in unsampled
    ]
    return [*(shortfall(run, "comparable", None, doubt, "undecided") for doubt in doubts), *found]


def unverified(session: Session, baseline: str, run: str) -> list[str]:
    if show_sampling(session.provenance.get(baseline, {}), session.provenance.get(run, {})):
        return []
    return ["These sources do not show that the runs sampled alike, so the verdict takes that on trust."]


def _lacking(session: Session, baseline: str, run: str) -> Iterator[Criterion]:
    for row in session.catalog.records(sql.text("lacking_rows.query"), {"a": baseline, "b": run}):
        place = row["dataset"], row["arm"]
        if row["reason"] == "arm":
            failure = _LACKING["arm"].format(place=", ".join(place))
            yield shortfall(run, "missing", None, failure, place=place)
        elif row["reason"] != "item" or not _has_one_source(session, (baseline, run), row["dataset"]):
            failure = _LACKING[row["reason"]].format(
                items=counted(row["items"], "item"), place=", ".join(place), example=row["example"]
            )
            yield shortfall(run, "comparable", None, failure, "undecided", place)


def _has_one_source(session: Session, runs: Sequence[str], dataset: str) -> bool:
    """If so, the run with fewer items is a fair sample, which `--limit` or a gate drew."""
    if not all(run in session.archives for run in runs):
        return False
    one, other = (session.provenance[run]["datasets"].get(dataset, {}).get("fingerprint") for run in runs)
    return one is not None and bool(one == other)
