from __future__ import annotations

import functools
from pathlib import Path
from typing import Any

import click

from ...common.errors import InputError
from ...engines.base import EngineConfig
from ..options.engine import engine_options
from ..options.score import average_option, parser_option, reading_options
from ..options.sections import Sectioned
from ..options.verdict import conclude, fraction_option, verdict_options
from ..output import emit, format_option
from .generate import resumable


@click.command(
    "gate",
    cls=Sectioned,
    sections={
        "--baseline": "The verdict",
        "--model": "Model and engine",
        "--parser": "Scoring",
        "--format": "General",
    },
)
@click.option("--baseline", required=True, metavar="RUN", help="The run that the build is held to.")
@fraction_option("--tolerance", "How far accuracy and CR may fall, such as 0.01.", required=True)
@click.option("--out", metavar="RUN", help="The build's folder, to start or carry on.")
@click.option(
    "--replay",
    "stored",
    multiple=True,
    metavar="PATH",
    help="Generate nothing: take the builds' responses from here. Repeatable.",
)
@click.option("--budget", type=click.IntRange(min=1), metavar="ROWS", help="The most rows to use.")
@verdict_options
@functools.partial(engine_options, required=False)
@click.option("--ray", metavar="ADDRESS|local", help="Run engine replicas on a Ray cluster.")
@click.option("--replicas", type=click.IntRange(min=1), metavar="N", help="For --ray.")
@parser_option
@average_option
@reading_options
@format_option
def command(
    baseline: str,
    out: str | None,
    stored: tuple[str, ...],
    engine_config: EngineConfig | None,
    junit: Path | None,
    output_format: str,
    **options: Any,
) -> None:
    """Say whether a build may ship, from as few rows as it takes.

    Asks --model what the baseline was asked, on growing samples, until the verdict is safe. Exits as
    `steady check` does. If it stops for any reason, the same command carries on.
    """
    from ...gate import gate, replay
    from ..tables.gate import gate_records, gate_tables

    to_generate = {name: options.pop(name) for name in ("engine", "ray", "replicas")}
    to_choose = {name: options.pop(name) for name in ("baseline_run", "runs")}
    if stored and not (engine_config or out):
        result = replay(baseline, stored, **to_choose, **options)
    elif stored or not (engine_config and out):
        raise InputError("Give --model and --out to test a build, or else --replay for a stored run.")
    elif any(to_choose.values()):
        raise InputError("--run and --baseline-run are for --replay. Give --baseline one run's folder.")
    else:
        with resumable():
            result = gate(baseline, engine_config, out, **to_generate, **options)
    emit(output_format, document=result.to_dict(), records=gate_records(result), tables=gate_tables(result))
    conclude(result, junit)
