"""`steady demo`."""

from __future__ import annotations

import contextlib
import io
from pathlib import Path

import click

from ..output import note
from .generate import require_complete, resumable

_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_MAX_TOKENS = 32


@click.command("demo")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    default="steady-demo",
    show_default=True,
    metavar="DIR",
    help="Where to keep the run.",
)
@click.pass_context
def command(ctx: click.Context, out: Path) -> None:
    """Run all three arms with a small model on a few questions, score them and write a report."""
    from importlib.resources import as_file, files

    from ...generate import generate
    from . import report, score

    out = out.expanduser()
    with as_file(files("steady_eval.generate") / "demo.jsonl") as questions, resumable():
        summary = generate(_MODEL, f"demo={questions}", out, engine="transformers", max_tokens=_MAX_TOKENS)
    require_complete(summary)
    note(f"The run is in {out}. Its scores:\n")
    ctx.invoke(score.command, paths=(out,), details=True)
    with contextlib.redirect_stderr(io.StringIO()):  # its warnings are those just printed
        ctx.invoke(report.command, paths=(out,), out=out / "report.html")
    note(f"\nOpen {out / 'report.html'} in a browser for the report.")
