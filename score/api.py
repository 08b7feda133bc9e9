"""Scoring in one call."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .grading.parsers import ParserLike
from .grading.rules import Rules
from .metrics.results import Scores
from .session import PathLike, Session, Table


def score(
    paths: PathLike | Table | Sequence[PathLike | Table],
    *,
    parser: ParserLike | None = None,
    profile: str | None = None,
    by_category: bool = False,
    average: str | None = None,
    columns: Mapping[str, str] | None = None,
    repeats_as_seeds: bool = False,
    skip_bad_rows: bool = False,
    encoding: str | None = None,
    log_filter: str | None = None,
    gold: PathLike | Table | None = None,
    sheet: str | None = None,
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
        log_filter=log_filter,
        gold=gold,
        sheet=sheet,
        rules=rules,
    ) as session:
        return session.scores(by_category=by_category, average=average)
