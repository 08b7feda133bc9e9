"""What a gate would have decided and spent, from runs that are stored already."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..score.decide import paired
from ..score.decide.pairing import read_exclusions
from ..score.decide.verdict import Limits
from ..score.session import PathLike, Session, Table
from .looks import GateResult, GateVerdict, Rule
from .sample import read_pools, read_values


def replay(
    baseline: PathLike | Table,
    paths: paired.Sources,
    *,
    tolerance: float,
    max_changed: float | None = None,
    budget: int | None = None,
    baseline_run: str | None = None,
    runs: Sequence[str] = (),
    datasets: Sequence[str] = (),
    arms: Sequence[str] = (),
    average: str | None = None,
    **reading: Any,
) -> GateResult:
    """What `steady gate --replay` decides, for each run in `paths`. `reading` takes a Session's options."""
    limits = Limits(tolerance, max_changed)
    paired.require_responses(baseline, "steady gate")
    with paired.open_with_baseline(baseline, paths, baseline_run, reading) as session:
        pairs = paired.choose_pairs(session, baseline, baseline_run, runs)
        paired.narrow(session, pairs[0][0], datasets, arms)
        pools, warnings = read_pools(session, pairs[0][0])
        rule, verdicts = Rule(pools, limits, budget, average), []
        for old, new in pairs:
            verdicts.append(_replay(session, old, new, rule))
            warnings += [*session.warnings(), *map(str, read_exclusions(session.catalog))]
            warnings += paired.unverified(session, old, new)
    return GateResult.of(verdicts, [*warnings, *limits.warnings])


def _replay(session: Session, baseline: str, run: str, rule: Rule) -> GateVerdict:
    others = [
        *paired.damage_in(session),
        *paired.gaps_in(session, run),
        *paired.pair_up(session, baseline, run),
    ]
    values = read_values(session, baseline, run, rule.pools)
    verdict = rule.decide(baseline, run, lambda _: (values, others), lambda _: None)
    return replace(verdict, settings=paired.settings_of(session, baseline, run))
