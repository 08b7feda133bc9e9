"""`steady status`."""

from __future__ import annotations

import time
from dataclasses import asdict
from pathlib import Path

import click

from ..options.generate import prices_option
from ..output import emit, format_option


@click.command("status")
@click.argument("run", type=click.Path(path_type=Path), metavar="RUN")
@prices_option
@format_option
def command(run: Path, prices: tuple[str, ...] | None, output_format: str) -> None:
    """Show how far a run has come, what failed, and the time left.

    It only reads the folder. The exit status is 0 once the run is complete, and 1 until then.
    """
    from ...generate.run.prices import Prices
    from ...generate.run.status import USAGE, read_status
    from ..tables.status import status_tables

    status = read_status(run.expanduser(), time.time(), Prices.parse(prices))
    arms = [
        {"dataset": dataset, "arm": arm, **asdict(tally)} for (dataset, arm), tally in status.arms.items()
    ]
    document = {
        "run": str(run),
        "complete": status.complete,
        **asdict(status.total),
        "seconds_left": status.seconds_left,
        **{name: status.usage.get(name) for name in USAGE},
        "requests_without_cost": status.unpriced,
        "arms": arms,
        "shards": [{"shard": str(shard), **asdict(each)} for shard, each in status.shards.items()],
        "failures": list(map(asdict, status.failures)),
    }
    emit(output_format, document=document, records=arms, tables=status_tables(run, status))
    click.get_current_context().exit(0 if status.complete else 1)
