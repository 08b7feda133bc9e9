"""A gate that generates: the model loads once, and answers only as much as the verdict needs."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..archive.folder import MANIFEST
from ..archive.manifest import read_manifest
from ..common import remote
from ..common.errors import InputError, SteadyError
from ..common.text import counted
from ..engines.base import AnyRequest, Engine, EngineConfig
from ..generate.api import model_of
from ..generate.datasets.selection import Shard, by_passage
from ..generate.reporter import Reporter
from ..generate.run.again import Choice, plan_like, prompted_alike
from ..generate.run.model import Model, NamedModel
from ..generate.run.plan import Part, Plan
from ..generate.run.resume import Run, check_folder
from ..generate.run.rows import read_written
from ..generate.run.session import prepare, write_run
from ..score import scope
from ..score.decide import paired
from ..score.decide.manifests import SettingDifference
from ..score.decide.outcomes import Criterion
from ..score.decide.verdict import Limits
from ..score.session import PathLike, Session
from ..sql.catalog import literal
from .looks import GateResult, Rule, Sizes
from .sample import Pool, Values, read_pools, read_values


def gate(
    baseline: PathLike,
    model: PathLike | EngineConfig | Engine,
    out: PathLike,
    *,
    tolerance: float,
    max_changed: float | None = None,
    budget: int | None = None,
    datasets: Sequence[str] = (),
    arms: Sequence[str] = (),
    average: str | None = None,
    engine: str = "auto",
    ray: str | None = None,
    replicas: int | None = None,
    progress: bool = True,
    **reading: Any,
) -> GateResult:
    """What `steady gate` does. `model` is as in `generate`, and `reading` takes a Session's options.

    Raises InputError for bad input, and SteadyError if a request fails. The same call then carries on.
    """
    limits, reporter = Limits(tolerance, max_changed), _Deferring(sys.stderr if progress else None)
    old, new = _folders(baseline, out)
    with Session(old, **reading) as session:
        [[name]] = session.runs_by_path
        paired.narrow(session, name, datasets, arms)
        pools, warnings = read_pools(session, name)
    rule, manifest = Rule(pools, limits, budget, average), read_manifest(old)
    source = prompted_alike(model_of(model, engine, ray, replicas), manifest)
    try:
        plan = plan_like(
            old, manifest, [Choice(p.name, p.arms, p.items) for p in pools], source, reporter.warn
        )
    except InputError as error:
        raise InputError(
            f"{error}\nLeave that arm out with --arm, or make the run with `steady generate` and use "
            "`steady check` or `steady compare`."
        ) from error
    with ExitStack() as stack:
        if isinstance(source, NamedModel):
            source = _Kept(**vars(source), stack=stack, examples=_examples(plan))
        prepare(plan, source, Run(new))  # rows that another model wrote must not decide
        if present := len(read_written(new, Shard(), repair=False).keys):
            # A server's weights can change under one name, and nothing here would show it.
            reporter.note(f"{new} holds {counted(present, 'row')} already, which count as this build's.")
        build = _Build(old, new, plan, source, pools, reporter, reading)
        verdict = rule.decide(name, new.resolve().name, build.measure, reporter.note)
    warnings += [*build.warnings, *reporter.warnings, *limits.warnings]
    return GateResult.of([replace(verdict, settings=build.settings)], warnings)


def _folders(baseline: PathLike, out: PathLike) -> tuple[Path, Path]:
    if remote.is_url(out):
        raise InputError(
            f"--out {remote.shown(out)}: a run is written to a local folder. Give one, and afterwards send "
            "it there with `steady pack`."
        )
    old, new = remote.local(baseline), Path(out).expanduser()
    if not old.exists():
        raise InputError(f"{old}: there is no such file or folder.")
    if not (old / MANIFEST).is_file():
        raise InputError(
            f"{remote.shown(baseline)} is not a folder that `steady generate` wrote, so it cannot say how to "
            "ask the questions. For two runs that are stored already, use --replay or `steady check`."
        )
    if new.resolve().is_relative_to(old.resolve()):
        raise InputError(f"--out {new} is the baseline, or lies in it. Give a new folder.")
    check_folder(new)
    return old, new


class _Deferring(Reporter):
    """Leaves the warnings to the end, where each is given once."""

    def warn(self, message: str) -> None:
        self.warnings.append(message)

    def advise(self, message: str) -> None:
        """The baseline fixes those flags."""


@dataclass(frozen=True, kw_only=True)
class _Kept(NamedModel):
    """Loaded by the first look that needs it, ready for every sort of request, and closed with `stack`."""

    stack: ExitStack
    examples: tuple[AnyRequest, ...]
    loaded: list[Engine] = field(default_factory=list)

    def expecting(self, requests: tuple[AnyRequest, ...]) -> NamedModel:
        return super().expecting(self.examples)

    def open(self, reporter: Reporter) -> AbstractContextManager[Engine]:
        if not self.loaded:
            self.loaded.append(self.stack.enter_context(super().open(reporter)))
        return nullcontext(self.loaded[0])


def _examples(plan: Plan) -> tuple[AnyRequest, ...]:
    sorts = [
        (part, {(len(item.options), len(item.wordings)): item for item in part.items}) for part in plan.parts
    ]
    return tuple(
        cell.ask().request for part, items in sorts for item in items.values() for cell in part.cells(item)
    )


@dataclass
class _Build:
    """The run under test. The last two fields are as of the latest look."""

    baseline: Path
    out: Path
    plan: Plan
    model: Model
    pools: Sequence[Pool]
    reporter: Reporter
    reading: Mapping[str, Any]
    warnings: list[str] = field(default_factory=list)
    settings: list[SettingDifference] | None = None

    def measure(self, sizes: Sizes) -> tuple[list[Values], list[Criterion]]:
        parts = zip(self.plan.parts, sizes, strict=True)
        plan = replace(
            self.plan, parts=[replace(part, items=by_passage(part.items[:size])) for part, size in parts]
        )
        self._generate(plan)
        with Session([self.baseline, self.out], apart=True, **self.reading) as session:
            [baseline], [run] = session.runs_by_path
            # A gate that was killed, or `generate`, may have left more than this look takes.
            scope.set_aside(session.catalog, f"not ({' or '.join(map(_among, plan.parts))})")
            others = [*paired.damage_in(session), *paired.pair_up(session, baseline, run)]
            self.warnings, self.settings = session.warnings(), paired.settings_of(session, baseline, run)
            return read_values(session, baseline, run, self.pools), others

    def _generate(self, plan: Plan) -> None:
        present = read_written(self.out, Shard(), repair=False).keys
        if all(
            cell.key in present for part in plan.parts for item in part.items for cell in part.cells(item)
        ):
            return
        if failed := write_run(plan, self.model, self.out, Shard(), self.reporter).failed:
            raise SteadyError(
                f"There is no verdict, since the run lacks {counted(failed, 'row')}. "
                f"{self.reporter.warnings[-1]} The same command retries them."
            )


def _among(part: Part) -> str:
    arms = ", ".join(literal(arm) for arm in {condition.arm for condition in part.conditions})
    items = ", ".join(literal(item.item) for item in part.items)
    return (
        f"(dataset = {literal(part.dataset.name)} and arm in ({arms}) and item in (select unnest([{items}])))"
    )
