"""What `steady status` shows."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path

from ...common.text import counted, listing
from ...generate.reporter import duration
from ...generate.run.status import Status
from ..output import Table, Value

_COUNTS = ("rows", "written", "failed", "cut", "empty")
_MOST_CAUSES = 10
_QUIET_SECONDS = 600


def status_tables(run: Path, status: Status) -> Iterator[Table]:
    if not status.total.expected:
        yield Table(notes=[f"{run} has no rows yet. Its model is loading, or failed to: see the job's log."])
        return
    arms: list[list[Value]] = [[*names, *astuple(tally)] for names, tally in status.arms.items()]
    yield Table(["dataset", "arm", *_COUNTS], arms, title=_headline(status), grouped=True)
    shards: list[list[Value]] = [
        [
            str(shard),
            *astuple(each)[:3],
            None if each.tokens_per_second is None else round(each.tokens_per_second),
            *(None if time is None else duration(time) for time in astuple(each)[-2:]),
        ]
        for shard, each in status.shards.items()
    ]
    yield Table(["shard", *_COUNTS[:3], "tokens/s", "time left", "since last row"], shards)
    if failures := sorted(status.failures, key=lambda each: -each.rows):
        rows: list[list[Value]] = [[f.rows, "yes" if f.retried else "no", f.cause] for f in failures]
        rest = sum(each.rows for each in failures[_MOST_CAUSES:])
        notes = [f"Other causes: {counted(rest, 'row')}. --format json lists them."] if rest else []
        yield Table(["rows", "to retry", "cause"], rows[:_MOST_CAUSES], notes=notes)
    if notes := list(_notes(run, status)):
        yield Table(notes=notes)


def _headline(status: Status) -> str:
    total, left = status.total, status.seconds_left
    if status.complete:
        return f"The run is complete, with {counted(total.written, 'row')}."
    outlook = "" if left is None else f" About {duration(left)} of work is left."
    share = 100 * total.written // total.expected
    return f"The run has {total.written:,} of {counted(total.expected, 'row')} ({share}%).{outlook}"


def _notes(run: Path, status: Status) -> Iterator[str]:
    usage = status.usage
    sides = [
        f"{usage[whole]:,} {side}"
        + (f" ({usage[f'{part}_tokens']:,} {part})" if usage.get(f"{part}_tokens") else "")
        for whole, side, part in (
            ("prompt_tokens", "in", "cached"),
            ("completion_tokens", "out", "reasoning"),
        )
        if whole in usage
    ]
    if sides:
        yield f"Tokens: {', '.join(sides)}."
    if "cost" in usage:
        lacking = (
            f", without {counted(status.unpriced, 'request')} of unknown cost" if status.unpriced else ""
        )
        yield f"Cost: {usage['cost']:,.4f}{lacking}."
    quiet = [
        str(shard)
        for shard, each in status.shards.items()
        if each.written < each.expected
        and (each.seconds_since_last_row is None or each.seconds_since_last_row > _QUIET_SECONDS)
    ]
    if quiet:
        yield f"No recent rows from shard {listing(quiet)}. If its job has ended, run the same command again."
    if status.total.truncated:
        again = f"steady generate --from {shlex.quote(str(run))} --max-tokens MORE --out NEW"
        yield f"To give the cut responses more room: {again}"
