"""How far a run has come, from its files alone. It takes no lock, and writes nothing."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...archive.disk import read_lines
from ...archive.folder import ERRORS, GENERATIONS, LOCKS, MANIFEST, WRITERS, parts
from ...common.errors import InputError
from ...common.files import read_json
from ..datasets.selection import Shard
from .plan import Key
from .prices import Prices
from .resume import Run, require_plain
from .rows import files_of, is_empty, key_of

USAGE = ("prompt_tokens", "cached_tokens", "completion_tokens", "reasoning_tokens", "cost")
_NUMBERS = (*USAGE, "finished_at")
_FINAL_FAILURES = {
    "prompt_too_long": "The prompt is too long for the model.",
    "content_filter": "The server's content filter blocked it.",
}
# Counts and ids within a message, which would make each failure a cause of its own. A status code stays.
_PARTICULARS = re.compile(r"(?<![\w-])(?!(?<=HTTP )[45]\d\d\b)(?:[\d.,]*\d|(?=[\w-]{0,60}\d)[\w-]{16,})")
_FAULT = "this is not a whole row. Delete the line, and `steady generate` will make it again."


@dataclass
class Tally:
    """Rows. `written` includes the last two, and `failed` are among those still missing."""

    expected: int = 0
    written: int = 0
    failed: int = 0
    truncated: int = 0
    empty: int = 0


@dataclass
class ShardStatus(Tally):
    """The pace is that of the shard's latest writer, from its first request to its last row."""

    rows_per_second: float | None = None
    tokens_per_second: float | None = None
    seconds_left: float | None = None
    seconds_since_last_row: float | None = None


@dataclass(frozen=True)
class Failure:
    cause: str  # the first such message
    rows: int
    retried: bool  # by the same command. The others are final, and count as wrong


@dataclass
class Status:
    total: Tally = field(default_factory=Tally)
    arms: dict[tuple[str, str], Tally] = field(default_factory=lambda: defaultdict(Tally))  # with the dataset
    shards: dict[Shard, ShardStatus] = field(default_factory=dict)  # as the latest writer split the run
    failures: list[Failure] = field(default_factory=list)
    # Each summed once for each request, and absent if no row has it.
    usage: dict[str, float] = field(default_factory=dict)
    unpriced: int = 0  # answered requests that the cost leaves out

    @property
    def complete(self) -> bool:
        return 0 < self.total.expected == self.total.written

    @property
    def seconds_left(self) -> float | None:
        """If all shards run at once. One that has not begun is taken to have the others' mean pace."""
        paces = [each.rows_per_second for each in self.shards.values() if each.rows_per_second]
        if self.complete or not paces:
            return 0.0 if self.complete else None
        usual = sum(paces) / len(paces)
        return max((s.expected - s.written) / (s.rows_per_second or usual) for s in self.shards.values())


@dataclass
class _Writer:
    started: float | None  # None for the first release, which stored no times
    last: float = 0.0
    rows: int = 0
    tokens: float | None = None  # if no row has a count


def read_status(folder: Path, now: float, prices: Prices | None = None) -> Status:
    if not (folder / MANIFEST).is_file():
        if (folder / LOCKS).is_dir():
            return Status()  # the model is loading, or failed to
        raise InputError(f"{folder} is not a run: it has no {MANIFEST}. A job that waits has made none yet.")
    require_plain(folder, "`steady status`")
    # Listed before the manifest is read, since a live writer adds to that before it writes a row.
    files, writers = files_of(folder, GENERATIONS, Shard()), _writers(folder)
    run, status = Run(folder), Status()
    count = Shard.of_file(f"{next(reversed(writers), '')}.").count
    shards = [Shard(index, count) for index in range(min(count, 100_000))]
    status.shards = {shard: ShardStatus() for shard in shards}
    places = {key: shards[Shard.index_of(item, len(shards))] for key, item in run.items.items()}

    def tallies(key: Key) -> tuple[Tally, ...]:
        return status.total, status.arms[key[0], key[2]], status.shards[places[key[:2]]]

    missing = set(run.expected(Shard()))
    for each in run.manifest.conditions:
        status.arms[each["dataset"], each["arm"]] = Tally()
    for key in missing:
        for tally in tallies(key):
            tally.expected += 1
    requests: set[Any] = set()
    final: Counter[str] = Counter()
    for path in files:
        for _, (key, row) in read_lines(path, _checked, _FAULT):
            if key not in missing:
                continue
            missing.remove(key)
            reason, empty = row.get("finish_reason"), is_empty(row.get("response"), row.get("finish_reason"))
            for tally in tallies(key):
                tally.written += 1
                tally.truncated += reason == "length"
                tally.empty += empty
            if reason in _FINAL_FAILURES:
                final[_FINAL_FAILURES[reason]] += 1
            if is_new := (request := row.get("request_id") or key) not in requests:
                requests.add(request)
                _add_usage(status, row, prices)
            writer, finished = writers.get(path.stem), row.get("finished_at")
            if writer and writer.started and finished and finished >= writer.started:  # else it is a copy
                writer.last, writer.rows = max(writer.last, finished), writer.rows + 1
                if (tokens := row.get("completion_tokens")) is not None:
                    writer.tokens = (writer.tokens or 0) + is_new * tokens
    errors = {key: error for key, error in _errors(folder) if key in missing}
    for key in errors:
        for tally in tallies(key):
            tally.failed += 1
    status.failures = [*_by_cause(errors), *(Failure(cause, rows, False) for cause, rows in final.items())]
    for name, writer in writers.items():
        if writer.rows and (shard := status.shards.get(Shard.of_file(f"{name}."))):
            _set_pace(shard, writer, now)
    return status


def _writers(folder: Path) -> dict[str, _Writer]:
    """By name, from the first to the latest."""
    found = {}
    for path in parts(folder, WRITERS, (".json",)):
        started = document.get("started_at") if isinstance(document := read_json(path), dict) else None
        found[path.stem] = _Writer(started if isinstance(started, int | float) else None)
    return dict(sorted(found.items(), key=lambda pair: (pair[1].started or 0, pair[0].partition(".")[2])))


def _checked(row: dict[str, Any]) -> tuple[Key, dict[str, Any]]:
    for names, kinds in ((_NUMBERS, (int, float)), (("response", "finish_reason", "request_id"), str)):
        if not all(row.get(name) is None or isinstance(row[name], kinds) for name in names):
            raise TypeError
    return key_of(row), row


def _add_usage(status: Status, row: Mapping[str, Any], prices: Prices | None) -> None:
    amounts = {name: row.get(name) for name in USAGE}
    if prices:
        counts = (amounts[name] for name in ("prompt_tokens", "completion_tokens", "cached_tokens"))
        amounts["cost"] = prices.cost(*counts)
    status.unpriced += amounts["cost"] is None and row.get("finish_reason") not in _FINAL_FAILURES
    for name, amount in amounts.items():
        if amount is not None:
            status.usage[name] = status.usage.get(name, 0) + amount


def _errors(folder: Path) -> Iterator[tuple[Key, str]]:
    """Oldest first."""
    for path in sorted(files_of(folder, ERRORS, Shard()), key=lambda path: path.name.partition(".")[2]):
        fault = "this line is damaged. Delete it: the file is only a log."
        yield from (pair for _, pair in read_lines(path, lambda row: (key_of(row), str(row["error"])), fault))


def _by_cause(errors: Mapping[Key, str]) -> list[Failure]:
    first: dict[str, str] = {}
    rows: Counter[str] = Counter()
    for error, count in Counter(error.strip().partition("\n")[0][:300] for error in errors.values()).items():
        rows[first.setdefault(_PARTICULARS.sub("", error), error)] += count
    return [Failure(cause, count, True) for cause, count in rows.most_common()]


def _set_pace(shard: ShardStatus, writer: _Writer, now: float) -> None:
    seconds = max(writer.last - (writer.started or 0), 0.001)
    shard.rows_per_second = writer.rows / seconds
    shard.tokens_per_second = None if writer.tokens is None else writer.tokens / seconds
    shard.seconds_left = (shard.expected - shard.written) / shard.rows_per_second
    shard.seconds_since_last_row = max(now - writer.last, 0.0)
