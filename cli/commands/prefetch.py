"""`steady prefetch`."""

from __future__ import annotations

import sys
from typing import Any

import click

from ..options.generate import generate_options, planned
from ..output import Table, emit


class _Prefetch(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """`steady generate --help` lists them."""


@click.command("prefetch", cls=_Prefetch)
@generate_options
def command(
    output_format: str, dry_run: bool, shard: str, prices: tuple[str, ...] | None, **flags: Any
) -> None:
    """Download the model, datasets and helper models of a run.

    Takes the options of `steady generate`, whose job can then run with HF_HUB_OFFLINE=1.
    """
    from ...generate.reporter import Reporter
    from ...generate.run.prefetch import prefetch

    if dry_run:
        raise click.UsageError("--dry-run is for `steady generate`.")
    reporter = Reporter(sys.stderr)
    plan, model, _ = planned(reporter, **flags)
    found = prefetch(plan, model, reporter.warn)
    records = [each._asdict() for each in found]
    lines = [f"{each.kind} {each.name}@{each.revision}" for each in found if each.revision]
    table = Table(notes=lines or ["This run takes nothing from the hub."])
    emit(output_format, document={"fetched": records}, records=records, tables=[table])
