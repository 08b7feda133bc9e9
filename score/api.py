"""Scoring in one call."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .grading.rules import Rules
from .metrics.results import Scores
from .session import PathLike, Session


def score(
    paths: PathLike | Sequence[PathLike],
    *,
    parser: str | None = None,
    profile: str | None = None,
    by_category: bool = False,
    average: str | None = None,
    columns: Mapping[str, str] | None = None,
    repeats_as_seeds: bool = False,
    skip_bad_rows: bool = False,
    encoding: str | None = None,
    rules: Rules = (),
) -> Scores:
    """What `steady score` computes, as plain records."""
    with Session(
        paths,
        parser=parser,
        profile=profile,
        columns=columns,
        repeats_as_seeds=repeats_as_seeds,
        skip_bad_rows=skip_bad_rows,
        encoding=encoding,
        rules=rules,
    ) as session:
        return session.scores(by_category=by_category, average=average)
