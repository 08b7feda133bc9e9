"""`steady demo`."""

from __future__ import annotations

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
    from ...score import Session
    from ...score.report.content import gather_evidence, summarise
    from ...score.report.files import write_whole
    from ...score.report.findings import findings
    from ...score.report.page import render
    from . import score

    out = out.expanduser()
    with as_file(files("steady_eval.generate") / "demo.jsonl") as questions, resumable():
        summary = generate(_MODEL, f"demo={questions}", out, engine="transformers", max_tokens=_MAX_TOKENS)
    require_complete(summary)
    note(f"The run is in {out}. Its scores:\n")
    ctx.invoke(score.command, paths=(out,), details=True)
    with Session(out) as session:
        content = summarise(session)
        evidence = gather_evidence(session, content)
    write_whole(out / "report.html", render(content, evidence))
    for sentence in findings(content, evidence.details):
        click.echo(f"\n{click.wrap_text(sentence)}")
    note(f"\nOpen {out / 'report.html'} in a browser for the report.")
