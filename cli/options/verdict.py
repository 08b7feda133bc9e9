"""What `check` and `gate` share: their options, and how they end."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...common.errors import SteadyError
from ...common.outputs import require_writable
from ..output import F, note, warn

if TYPE_CHECKING:
    from ...score.decide.outcomes import Verdict

UNDECIDED = 3


def _fraction(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    try:
        return None if text is None else float(text)
    except ValueError:
        raise click.BadParameter(
            f"write a fraction from 0 to 1, such as 0.85 for 85%, not {text!r}."
        ) from None


def fraction_option(flag: str, description: str, **attributes: Any) -> Callable[[F], F]:
    return click.option(flag, metavar="FRACTION", callback=_fraction, help=description, **attributes)


def _writable(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    if path is not None:
        require_writable(path := path.expanduser(), "--junit", make_folder=True)
    return path


def verdict_options(function: F) -> F:
    junit = click.option(
        "--junit",
        type=click.Path(dir_okay=False, path_type=Path),
        metavar="FILE",
        callback=_writable,
        help="Also write the verdict as JUnit XML.",
    )
    return pairing_options(junit(function))


def pairing_options(function: F) -> F:
    """What is held to the baseline."""
    for option in (
        click.option("--arm", "arms", metavar="NAME", multiple=True, help="Only this arm. Repeatable."),
        click.option(
            "--dataset", "datasets", metavar="NAME", multiple=True, help="Only this dataset. Repeatable."
        ),
        click.option("--run", "runs", metavar="NAME", multiple=True, help="Only this run. Repeatable."),
        click.option("--baseline-run", metavar="NAME", help="Which run, where the baseline holds several."),
        fraction_option("--max-changed", "The largest share of answers that may differ from the baseline's."),
    ):
        function = option(function)
    return function


def conclude(verdict: Verdict, junit: Path | None) -> None:
    """After the results are printed: the warnings, the reasons and the exit status."""
    if junit is not None:
        from ..junit import write_junit

        write_junit(verdict, junit)
    warn(verdict.warnings)
    reasons = "".join(
        dict.fromkeys(
            f"\n  {f'{run.run}: ' if run.baseline and len(verdict.verdicts) > 1 else ''}{each.failure}"
            for run in verdict.verdicts
            for each in run.criteria
            if not each.passed
        )
    )
    if verdict.outcome == "fail":
        raise SteadyError(f"The check failed:{reasons}")
    if verdict.outcome == "undecided":
        note(f"The check is undecided:{reasons}")
        raise click.exceptions.Exit(UNDECIDED)
