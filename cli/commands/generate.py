"""`steady generate`."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...common.errors import SteadyError
from ...common.text import counted, printable
from ..options.generate import SECTIONS, generate_options, planned
from ..options.sections import Sectioned
from ..output import Table, emit

if TYPE_CHECKING:
    from ...generate import Summary
    from ...generate.run.precision import Precision
    from ...generate.run.preview import Estimate
    from ...generate.run.prices import Prices

_WIDE = 0.03  # a margin that a dry run remarks on: about 1,000 items or fewer


@click.command("generate", cls=Sectioned, sections=SECTIONS)
@generate_options
def command(
    out: Path | None,
    dry_run: bool,
    prices: tuple[str, ...] | None,
    shard: str,
    output_format: str,
    **flags: Any,
) -> None:
    """Ask a model each question in many ways, and archive its responses.

    If it stops for any reason, the same command carries on.
    """
    from ...generate.datasets.selection import Shard
    from ...generate.reporter import Reporter
    from ...generate.run.precision import precision
    from ...generate.run.preview import preview
    from ...generate.run.prices import Prices
    from ...generate.run.session import write_run

    if out is None and not dry_run:
        raise click.MissingParameter(param_hint="'--out'", param_type="option")
    out = out and out.expanduser()
    part, reporter = Shard.parse(shard), Reporter(sys.stderr)
    charges = Prices.parse(prices)
    plan, model, earlier = planned(reporter, out=out, **flags)
    if dry_run or out is None:
        estimates = preview(plan, model, out, part, reporter, earlier)
        _print_preview(estimates, precision(plan), charges, reporter.warnings, output_format)
        return
    with resumable():
        summary = write_run(plan, model, out, part, reporter, earlier, charges)
    _print_summary(summary, output_format)
    require_complete(summary)


@contextmanager
def resumable() -> Iterator[None]:
    """Treat SIGTERM like Ctrl-C: close the engine and the files, and say how to go on."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler) if in_main_thread else None
    try:
        yield
    except KeyboardInterrupt:
        raise SteadyError("Stopped. Finished rows are saved, and the same command carries on.") from None
    finally:
        if previous is not None:
            signal.signal(signal.SIGTERM, previous)


def require_complete(summary: Summary) -> None:
    if summary.failed:
        raise SteadyError(f"The run lacks {counted(summary.failed, 'row')}. The same command retries them.")


def _print_summary(summary: Summary, output_format: str) -> None:
    counts = {name: value for name, value in asdict(summary).items() if isinstance(value, int)}
    table = Table(["run", *counts], [[str(summary.out), *(f"{count:,}" for count in counts.values())]])
    records = [{"out": str(summary.out), **counts}]
    emit(output_format, document=asdict(summary), records=records, tables=[table])


def _print_preview(
    estimates: Sequence[Estimate],
    intervals: Sequence[Precision],
    prices: Prices | None,
    warnings: Sequence[str],
    output_format: str,
) -> None:
    from ...generate.run.precision import advice

    records = [asdict(estimate) for estimate in estimates]
    summed = ("rows", "requests", "prompt_tokens", "max_completion_tokens")
    totals = {name: sum(record[name] for record in records) for name in summed}
    rows = [[r["dataset"], r["arm"], *(f"{r[name]:,}" for name in ("items", *summed))] for r in records]
    rows.append(["total", "", "", *(f"{total:,}" for total in totals.values())])
    columns = ["dataset", "arm", "items", "rows", "requests", "tokens in, about", "out, at most"]
    cost = prices and prices.cost(totals["prompt_tokens"], totals["max_completion_tokens"])
    notes = [] if cost is None else [f"If every response reaches its limit, this costs about {cost:,.2f}."]
    table = Table(columns, rows, notes=notes + [advice(each) for each in intervals if each.margin > _WIDE])
    document = {
        **totals,
        "max_cost": cost,
        "results": records,
        "intervals": list(map(asdict, intervals)),
        "warnings": warnings,
    }
    emit(output_format, document=document, records=records, tables=[table])
    for estimate in estimates if output_format == "table" else ():
        if estimate.sample_prompt is not None:
            heading = f"--- A prompt from {estimate.dataset}, {estimate.arm} arm ---"
            click.echo(printable(f"\n{heading}\n{estimate.sample_prompt}"))
