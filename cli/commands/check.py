from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

from ...common.errors import SteadyError
from ..options.score import paths_argument, reading_options, scoring_options
from ..output import F, emit, format_option, warn


def _fraction(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    try:
        return None if text is None else float(text)
    except ValueError:
        raise click.BadParameter(
            f"write a fraction from 0 to 1, such as 0.85 for 85%, not {text!r}."
        ) from None


def _fraction_option(flag: str, description: str) -> Callable[[F], F]:
    return click.option(flag, metavar="FRACTION", callback=_fraction, help=description)


@click.command("check")
@paths_argument
@_fraction_option("--min-accuracy", "The lowest accuracy that passes, such as 0.85.")
@_fraction_option("--min-cr", "The lowest consistency rate that passes.")
@_fraction_option("--max-range", "The widest range of accuracy over an arm's conditions that passes.")
@click.option("--baseline", metavar="FILE", help="What `steady score --format json` printed for another run.")
@_fraction_option("--tolerance", "How far accuracy and CR may fall below the baseline.  [default: 0]")
@click.option("--run", "runs", metavar="NAME", multiple=True, help="Check only this run. Repeatable.")
@click.option("--dataset", "datasets", metavar="NAME", multiple=True, help="Only this dataset. Repeatable.")
@click.option("--arm", "arms", metavar="NAME", multiple=True, help="Only this arm. Repeatable.")
@scoring_options
@reading_options
@format_option
def command(paths: tuple[str, ...], output_format: str, **options: Any) -> None:
    """Pass or fail a run, for CI.

    Every dataset and arm must meet every criterion. Exits with 1 if one falls short, if the run is
    incomplete or if a figure cannot be computed, and with 2 if the baseline measured something else.
    """
    from ...score import check
    from ..tables.check import check_tables

    verdict = check(paths, **options)
    document = verdict.to_dict()
    emit(output_format, document=document, records=document["criteria"], tables=check_tables(verdict))
    warn(verdict.warnings)
    if not verdict.passed:
        failures = "".join(f"\n  {each.failure}" for each in verdict.criteria if not each.passed)
        raise SteadyError(f"The check failed:{failures}")
