"""Requests into the engine, results into the archive, one at a time as they finish."""

from __future__ import annotations

import shlex
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any

from ...archive.columns import SERVED_BY
from ...common.errors import SteadyError
from ...engines.base import AnyRequest, Completion, Engine, Result
from ..arms.base import Preparing, Workbench
from ..datasets.items import Item
from ..reporter import Reporter
from .earlier import Earlier
from .plan import Cell, Work
from .prices import Prices
from .rows import RowWriter, Written, is_empty

_MOST_CHANGES_TOLD = 3
# A dataset draws a warning as soon as so many of its responses, and so large a share, have one fault.
_LEAST_FAULTS, _LEAST_SHARE = 20, 0.1
_FAULTS = {
    "cut": "were cut at the token limit, and may lack an answer. To keep those that ended, stop the run and "
    "repeat the command with --from {out}, a larger --max-tokens and a new --out.",
    "empty": "are empty. Look at a prompt with --dry-run: a base model needs --no-chat-template, and a "
    "server may have returned only thinking.",
}


def ask_engine(engine: Engine, work: Work, reporter: Reporter) -> Generator[tuple[str, Result], None, None]:
    """Each request id of `work` with its result, as it finishes."""
    for method, pending in ((engine.generate, work.generations), (engine.loglikelihood, work.likelihoods)):
        for request_id, result in _results(method, pending):
            yield request_id, result
            tokens = result.completion_tokens if isinstance(result, Completion) else None
            reporter.advance(tokens or 0, failed=result.finish_reason == "error")


def preparing(work: Work) -> list[tuple[Preparing, dict[Item, list[Cell]]]]:
    """Each condition that has yet to prepare, with the cells that wait, by item."""
    groups: dict[int, tuple[Preparing, dict[Item, list[Cell]]]] = {}
    for cell in work.unprepared:
        assert isinstance(cell.condition, Preparing)
        _, waiting = groups.setdefault(id(cell.condition), (cell.condition, {}))
        waiting.setdefault(cell.item, []).append(cell)
    return list(groups.values())


@dataclass
class Recorder:
    """Writes results as rows, and counts them."""

    writer: RowWriter
    reporter: Reporter
    served_by: set[tuple[str, str]]  # as in `Written`
    prices: Prices | None = None
    earlier: Earlier | None = None
    rows: Counter[str] = field(default_factory=Counter)  # by finish reason
    first_error: str | None = None
    spared: int = 0  # requests that were counted on, but proved needless once prepared
    copied: int = 0  # rows from the earlier run
    _responses: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # by dataset

    def store(self, work: Work, written: Written, results: Iterable[tuple[str, Result]]) -> None:
        for request_id, cells in work.copies.items():
            self.writer.copy(written.row(request_id), cells)
        if self.earlier:
            self.earlier.copy_rows(work, self.writer, self._watch_server)
            self.copied += work.rows_taken
            results = self.earlier.watch(work, results)
        for request_id, result in results:
            cells = work.generations.get(request_id) or work.likelihoods[request_id]
            if result.finish_reason == "error":
                self._fail(cells, result.error or "The engine gave no reason.")
            else:
                if isinstance(result, Completion):
                    result = self._priced(result)
                    self._watch_responses(cells[0].item.dataset, result)
                self.writer.add(request_id, cells, result)
                self.rows[result.finish_reason] += len(cells)
                self._watch_server({name: getattr(result, name, None) for name in SERVED_BY})

    def prepare_and_store(self, work: Work, written: Written, bench: Workbench) -> None:
        """A few items at a time, so that a kill loses little preparation."""
        for condition, waiting in preparing(work):
            pending = list(waiting)
            for start in range(0, len(pending), condition.chunk):
                items, ready = pending[start : start + condition.chunk], Work()
                for item, prepared in zip(items, condition.prepare(items, bench), strict=True):
                    if isinstance(prepared, str):
                        self._fail(waiting[item], prepared)
                    else:
                        ready.add(
                            (cell._replace(prepared=prepared) for cell in waiting[item]), written.requests
                        )
                if self.earlier:
                    self.earlier.spare(ready)
                with closing(ask_engine(bench.engine, ready, bench.reporter)) as results:
                    self.store(ready, written, results)
                spared = sum(len(waiting[item]) for item in items) - ready.requests
                self.spared += spared
                for _ in range(spared):
                    bench.reporter.advance(0)

    def _priced(self, result: Completion) -> Completion:
        """A server's own account stands."""
        if self.prices is None or result.cost is not None:
            return result
        cost = self.prices.cost(result.prompt_tokens, result.completion_tokens, result.cached_tokens)
        return replace(result, cost=cost)

    def _watch_responses(self, dataset: str, result: Completion) -> None:
        seen = self._responses[dataset]
        seen["all"] += 1
        if result.finish_reason == "length" or is_empty(result.text, result.finish_reason):
            fault = "cut" if result.finish_reason == "length" else "empty"
            seen[fault] += 1
            if seen[fault] >= max(_LEAST_FAULTS, _LEAST_SHARE * seen["all"]) and not seen[f"told {fault}"]:
                seen[f"told {fault}"] = 1
                advice = _FAULTS[fault].format(out=shlex.quote(str(self.writer.out)))
                self.reporter.advise(
                    f"{dataset}: {seen[fault]:,} of the first {seen['all']:,} responses {advice}"
                )

    def _watch_server(self, reply: Mapping[str, Any]) -> None:
        for name in SERVED_BY:
            if (value := reply.get(name)) and (name, value) not in self.served_by:
                earlier = sorted(other for column, other in self.served_by if column == name)
                self.served_by.add((name, value))
                if 0 < len(earlier) <= _MOST_CHANGES_TOLD:
                    self.reporter.warn(
                        f"The {name.replace('_', ' ')} changed within the run, from {' and '.join(earlier)} "
                        f"to {value}, so answers may differ for that reason alone. Each row records its own. "
                        "On a router, pin one provider with --engine-option extra_body."
                    )

    def _fail(self, cells: Sequence[Cell], error: str) -> None:
        self.writer.fail(cells, error)
        self.first_error = self.first_error or error
        self.rows["error"] += len(cells)


def _results(
    method: Callable[[Iterable[Any]], Iterator[Result]], pending: Mapping[str, Sequence[Cell]]
) -> Iterator[tuple[str, Result]]:
    """Exactly one result for each request id, whatever the engine does."""
    if not pending:
        return
    waiting = dict(enumerate(pending))
    handed_over: dict[int, float] = {}

    def requests() -> Iterator[AnyRequest]:
        for place, cells in enumerate(pending.values()):
            handed_over[place] = time.monotonic()
            yield replace(cells[0].ask().request, id=place)

    for result in method(requests()):
        if result.id not in handed_over:
            raise SteadyError(
                "The engine answered a request twice, or one that was never made. "
                "Test it with `steady engine check`."
            )
        seconds = round(time.monotonic() - handed_over.pop(result.id), 3)
        if isinstance(result, Completion) and result.seconds is None:
            result = replace(result, seconds=seconds)
        yield waiting.pop(result.id), result
    for place, request_id in waiting.items():
        yield request_id, Completion(place, None, "error", error="The engine returned no result.")
