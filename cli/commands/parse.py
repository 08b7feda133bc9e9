from __future__ import annotations

import dataclasses
import sys

import click

from ..options.score import rule_option
from ..output import emit, format_option, warn


@click.command("parse")
@click.argument("text")
@click.option(
    "--kind",
    type=click.Choice(["mcq", "math", "qa"]),
    default="mcq",
    show_default=True,
    help="The kind of question that it answers.",
)
@click.option(
    "--option", "options", multiple=True, metavar="TEXT", help="An option's text; repeat it, in order."
)
@click.option("--question", metavar="TEXT", help="The question.")
@click.option(
    "--finish-reason", metavar="REASON", help="Such as length, if the token limit cut the response."
)
@rule_option
@format_option
def command(
    text: str,
    kind: str,
    options: tuple[str, ...],
    question: str | None,
    finish_reason: str | None,
    rules: tuple[str, ...],
    output_format: str,
) -> None:
    """Show how the default parser reads one response. With - for TEXT, read it from standard input."""
    from ...score.grading.explain import explain_text
    from ..tables.show import parse_tables

    if options and kind != "mcq":
        raise click.UsageError("--option is for --kind mcq.")
    if text == "-":
        text = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
    explanation = explain_text(
        text, kind=kind, options=options, question=question, finish_reason=finish_reason, rules=rules
    )
    winner = next((candidate for candidate in explanation.candidates if candidate.won), None)
    document = {
        "answer": winner and winner.answer,
        "rule": winner and winner.rule,
        **dataclasses.asdict(explanation),
    }
    records = map(dataclasses.asdict, explanation.candidates)
    emit(output_format, document=document, records=records, tables=parse_tables(text, document))
    if winner is None and kind == "mcq" and not options:
        warn(["This was read as multiple choice, by letter alone. See --option and --kind."])
