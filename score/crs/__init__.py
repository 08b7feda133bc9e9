"""The Composite Reliability Score (arXiv 2512.24058). docs/crs.md shows how to use this."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ...common import files
from ...common.errors import InputError
from ...sql import catalog as sql
from ..session import Session
from . import advice
from .composite import Ranking
from .measures import read_items, read_measures
from .pillars import PILLARS, read_weights
from .results import Reliability
from .samples import sample_figures
from .scope import Scope
from .session import require_datasets

__all__ = ["Reliability", "reliability"]

MOST_BINS = 1000
MOST_RESAMPLES = 100_000


def reliability(
    session: Session,
    *,
    weights: str | Sequence[float] = "balanced",
    reference_ece: float | None = None,
    ensembles: Sequence[Sequence[str]] = (),
    datasets: Sequence[str] = (),
    bins: int = 15,
    resamples: int = 1000,
    seed: int = 0,
) -> Reliability:
    """What `steady crs` computes for the session's runs. A missing pillar is None, with the reason.

    The warnings are those of this score; `session.warnings()` has the rest.
    """
    shares = read_weights(weights)
    _check(reference_ece, bins, resamples, seed)
    catalog = session.catalog
    coverage = {(row["run"], row["dataset"]): row for row in catalog.records(sql.text("crs_coverage.query"))}
    known = {dataset for _, dataset in coverage}
    require_datasets(datasets, known)
    _set_ensembles(session, ensembles, sorted({run for run, _ in coverage}))
    items = read_items(catalog, bins, seed)
    measures = read_measures(catalog, [key for key in coverage if key[1] in (datasets or known)], items, bins)
    scope = Scope.of(measures)
    ranking = Ranking(scope, sample_figures(catalog, scope, items, resamples, seed), shares, reference_ece)
    missing = {
        run: [advice.why_missing(pillar, run, scope, session) for pillar in ranking.lacking(run)]
        for run in scope.by_run
    }
    return Reliability(
        results=ranking.results(missing),
        weights=dict(zip(PILLARS, shares, strict=True)),
        reference=ranking.reference(),
        bins=bins,
        resamples=resamples,
        seed=seed,
        presets=ranking.presets(),
        leave_one_out=ranking.leave_one_out(),
        measures=measures,
        warnings=[
            *advice.absent_runs(scope, session),
            *advice.cautions(scope, coverage),
            *advice.unchanged(scope, catalog),
        ],
    )


def _check(reference_ece: float | None, bins: int, resamples: int, seed: int) -> None:
    if reference_ece is not None and not 0 < reference_ece <= 1:
        raise InputError(
            f"--reference-ece {reference_ece:g}: it must be above 0 and at most 1, such as 0.25."
        )
    if not 1 <= bins <= MOST_BINS:
        raise InputError(f"--bins {bins}: it must be from 1 to {MOST_BINS:,}.")
    if resamples and not 100 <= resamples <= MOST_RESAMPLES:
        raise InputError(f"--resamples {resamples}: give 100 to {MOST_RESAMPLES:,}, or 0 for no intervals.")
    if seed < 0:
        raise InputError(f"--seed {seed}: it must not be negative.")


def _set_ensembles(session: Session, ensembles: Sequence[Sequence[str]], runs: Sequence[str]) -> None:
    groups = [[_find_run(session, name, runs) for name in ensemble] for ensemble in ensembles]
    members = [run for group in groups for run in group]
    if any(len(group) < 2 for group in groups) or len(set(members)) < len(members):
        raise InputError("--ensemble takes two runs or more, such as a,b,c, and each run only once.")
    session.catalog.fill(
        "ensemble_members", [(run, member) for group in groups for run in group for member in group]
    )


def _find_run(session: Session, name: str, runs: Sequence[str]) -> str:
    """By its name, or by the folder or file that it came from."""
    path = Path(name)
    candidates = [
        name,
        *(run for run, folder in session.archives.items() if folder.resolve() == path.resolve()),
    ]
    if path.is_file():
        candidates.append(files.data_stem(path))
    if found := [candidate for candidate in candidates if candidate in runs]:
        return found[0]
    raise InputError(
        f"--ensemble: {name!r} is not among the runs ({', '.join(runs)}). Give it as a PATH too."
    )
