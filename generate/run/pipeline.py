"""Requests into the engine, results into the archive, one at a time as they finish."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from ...common.errors import SteadyError
from ...engines.base import Completion, Engine
from ..arms.base import Preparing, Workbench
from ..datasets.items import Item
from ..reporter import Reporter
from .plan import Cell, Work
from .rows import Result, RowWriter, Written


@dataclass
class Tally:
    rows: Counter[str] = field(default_factory=Counter)  # by finish reason
    first_error: str | None = None
    spared: int = 0  # requests that were counted on, but proved needless once prepared


def ask_engine(engine: Engine, work: Work, reporter: Reporter) -> Generator[tuple[str, Result], None, None]:
    """Each request id of `work` with its result, as it finishes."""
    for request_id, result in chain(
        _results(engine.generate, work.generations), _results(engine.loglikelihood, work.likelihoods)
    ):
        yield request_id, result
        reporter.advance((result.completion_tokens or 0) if isinstance(result, Completion) else 0)


def copy(work: Work, written: Written, writer: RowWriter) -> None:
    for request_id, cells in work.copies.items():
        writer.copy(written.row(request_id), cells)


def store(results: Iterable[tuple[str, Result]], work: Work, writer: RowWriter, tally: Tally) -> None:
    for request_id, result in results:
        cells = work.generations.get(request_id) or work.likelihoods[request_id]
        if result.finish_reason == "error":
            _fail(cells, result.error or "The engine gave no reason.", writer, tally)
        else:
            writer.add(request_id, cells, result)
            tally.rows[result.finish_reason] += len(cells)


def preparing(work: Work) -> list[tuple[Preparing, dict[Item, list[Cell]]]]:
    """Each condition that has yet to prepare, with the cells that wait, by item."""
    groups: dict[int, tuple[Preparing, dict[Item, list[Cell]]]] = {}
    for cell in work.unprepared:
        assert isinstance(cell.condition, Preparing)
        _, waiting = groups.setdefault(id(cell.condition), (cell.condition, {}))
        waiting.setdefault(cell.item, []).append(cell)
    return list(groups.values())


def prepare_and_store(
    work: Work, bench: Workbench, written: Written, writer: RowWriter, tally: Tally
) -> None:
    """A few items at a time, so that a kill loses little preparation."""
    for condition, waiting in preparing(work):
        pending = list(waiting)
        for start in range(0, len(pending), condition.chunk):
            items, ready = pending[start : start + condition.chunk], Work()
            for item, prepared in zip(items, condition.prepare(items, bench), strict=True):
                if isinstance(prepared, str):
                    _fail(waiting[item], prepared, writer, tally)
                else:
                    ready.add((cell._replace(prepared=prepared) for cell in waiting[item]), written.requests)
            copy(ready, written, writer)
            with closing(ask_engine(bench.engine, ready, bench.reporter)) as results:
                store(results, ready, writer, tally)
            spared = sum(len(waiting[item]) for item in items) - ready.requests
            tally.spared += spared
            for _ in range(spared):
                bench.reporter.advance(0)


def _fail(cells: Sequence[Cell], error: str, writer: RowWriter, tally: Tally) -> None:
    writer.fail(cells, error)
    tally.first_error = tally.first_error or error
    tally.rows["error"] += len(cells)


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
