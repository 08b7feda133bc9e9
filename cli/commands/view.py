from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from ...common.errors import InputError
from ..options.score import paths_argument, reading_options, scoring_options
from ..output import note


@click.command("view")
@paths_argument
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="The port, on 127.0.0.1.  [default: a free one]"
)
@click.option(
    "--labels",
    type=click.Path(dir_okay=False, path_type=Path),
    default="labels.csv",
    show_default=True,
    help="The .csv or .jsonl file that your labels go into, for steady audit --labels.",
)
@click.option("--open", "opens", is_flag=True, help="Also open the page in your browser.")
@scoring_options
@reading_options
def command(
    paths: tuple[str, ...], port: int, labels: Path, opens: bool, average: str | None, **reading: Any
) -> None:
    """Browse figures and the responses behind them, on a local page."""
    from ...score import Session

    try:
        from ...score.view.app import create_app
        from ...score.view.server import listen, serve
    except ModuleNotFoundError as error:
        raise InputError(
            f"steady view needs {error.name}. Install the extra: pip install '.[view]'"
        ) from error

    def announce(address: str) -> None:
        click.echo(address)
        note("Open that address in a browser. Ctrl-C stops it.")
        if opens:
            click.launch(address)

    with listen(port) as listener, Session(paths, **reading) as session:
        serve(create_app(session, labels.expanduser(), average=average), listener, announce)
