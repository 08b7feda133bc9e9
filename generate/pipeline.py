"""Requests into the engine, results into the archive, one at a time as they finish."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from ..common.errors import SteadyError
from ..engines.base import Completion, Engine
from .archive.rows import Result, RowWriter
from .plan import Cell, Work
from .reporter import Reporter


@dataclass
class Tally:
    rows: Counter[str] = field(default_factory=Counter)  # by finish reason
    first_error: str | None = None


def ask_engine(engine: Engine, work: Work, reporter: Reporter) -> Generator[tuple[str, Result], None, None]:
    """Each request id of `work` with its result, as it finishes."""
    reporter.start(work.requests)
    try:
        for request_id, result in chain(
            _results(engine.generate, work.generations), _results(engine.loglikelihood, work.likelihoods)
        ):
            yield request_id, result
            reporter.advance((result.completion_tokens or 0) if isinstance(result, Completion) else 0)
    finally:
        reporter.end_line()


def store(results: Iterable[tuple[str, Result]], work: Work, writer: RowWriter) -> Tally:
    tally = Tally()
    for request_id, result in results:
        cells = work.generations.get(request_id) or work.likelihoods[request_id]
        if result.finish_reason == "error":
            error = result.error or "The engine gave no reason."
            writer.fail(cells, error)
            tally.first_error = tally.first_error or error
        else:
            writer.add(request_id, cells, result)
        tally.rows[result.finish_reason] += len(cells)
    return tally


def _results(
    method: Callable[[Iterable[Any]], Iterator[Result]], pending: Mapping[str, Sequence[Cell]]
) -> Iterator[tuple[str, Result]]:
    """Exactly one result for each request id, whatever the engine does."""
    if not pending:
        return
    waiting = dict(enumerate(pending))
    requests = (replace(cells[0].ask().request, id=place) for place, cells in enumerate(pending.values()))
    for result in method(requests):
        if result.id not in waiting:
            raise SteadyError(
                "The engine answered a request twice, or one that was never made. "
                "Test it with `steady engine check`."
            )
        yield waiting.pop(result.id), result
    for place, request_id in waiting.items():
        yield request_id, Completion(place, None, "error", error="The engine returned no result.")
