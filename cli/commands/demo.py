"""`steady demo`."""

from __future__ import annotations

import shlex
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...score.metrics.columns import percent
from ..output import Table, emit, note
from .generate import require_complete, resumable

if TYPE_CHECKING:
    from ...generate import Summary
    from ...score import Session
    from ...score.metrics.results import Result

_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_MAX_TOKENS = 16
_FIRST_MAX_TOKENS = 32  # which tells the first release's demo, with its other questions and prompts
_TEMPERATURE = 0.4  # at SCORE's 0.7, so small a model often rambles and gives no answer
_CHANGES = {"prompt": "10 wordings", "order": "4 orders of the options", "seed": "5 random seeds"}


@click.command("demo")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    default="steady-demo",
    show_default=True,
    metavar="DIR",
    help="Where to keep the run.",
)
def command(out: Path) -> None:
    """Run all three arms with a small model on a few questions, score them and write a report."""
    from ...score import Session
    from ...score.report.content import gather_evidence, summarise
    from ...score.report.files import write_whole
    from ...score.report.findings import findings
    from ...score.report.page import render

    out = out.expanduser()
    with resumable():
        require_complete(_carry_on(out) or _ask(out))
    with Session(out) as session:
        example = _least_steady(session)
        content = summarise(session)
        evidence = gather_evidence(session, content)
    write_whole(out / "report.html", render(content, evidence))
    note("")
    found = [click.wrap_text(sentence) for sentence in (example, *findings(content, evidence.details))]
    tables = [
        _scores(content.results),
        *(Table((), (), notes=[text]) for text in found[:3]),
        _next_steps(out),
    ]
    emit("table", document=None, records=(), tables=tables)


def _ask(out: Path) -> Summary:
    note("Asking a small model 10 easy questions, each in 19 ways that should not matter.")
    note("The first run downloads the model (270 MB).\n")

    from importlib.resources import as_file, files

    from ...generate import generate

    with (
        as_file(files("steady_eval.generate.datasets") / "demo.jsonl") as questions,
        as_file(files("steady_eval.generate.prompts") / "demo.toml") as prompts,
    ):
        return generate(
            _MODEL, f"demo={questions}", out,
            engine="transformers", prompts=prompts, max_tokens=_MAX_TOKENS, temperature=_TEMPERATURE,
        )  # fmt: skip


def _carry_on(out: Path) -> Summary | None:
    """Finish the first release's demo as it began, if `out` holds that."""
    from ...generate.api import model_of
    from ...generate.datasets.selection import Shard
    from ...generate.reporter import Reporter
    from ...generate.run.begun import manifest_in
    from ...generate.run.earlier import Earlier
    from ...generate.run.resume import check_folder
    from ...generate.run.session import write_run

    check_folder(out)
    begun = {(each["dataset"], each["settings"].get("max_tokens")) for each in manifest_in(out).conditions}
    if begun != {("demo", _FIRST_MAX_TOKENS)}:
        return None
    note(f"{out} holds an earlier release's demo, which is kept. For today's, give --out a new folder.\n")
    model, reporter = model_of(_MODEL, "transformers", None, None), Reporter(sys.stderr)
    plan = Earlier(out, None).plan(model, _FIRST_MAX_TOKENS, reporter.warn)
    return write_run(plan, model, out, Shard(), reporter)


def _scores(results: Sequence[Result]) -> Table:
    return Table(
        columns=("arm", "asks in", "accuracy", "lowest", "highest", "consistency"),
        rows=[
            [
                r.arm,
                _CHANGES.get(r.arm, ""),
                *map(percent, (r.accuracy, r.accuracy_min, r.accuracy_max, r.cr)),
            ]
            for r in results
        ],
        notes=[
            "In percent; guessing scores 25. Lowest and highest are over the ways of asking.",
            "Consistency is how often two answers to one question agree.",
        ],
    )


def _least_steady(session: Session) -> str:
    """The answers to the question whose commonest answer is given in the fewest wordings."""
    answers: dict[str, Counter[str]] = defaultdict(Counter)
    for question, choice in session.sql(
        "select question, coalesce(choice, 'nothing readable') from graded join generations using (row_id) "
        "where graded.arm = 'prompt' order by all"
    ).fetchall():
        answers[question][choice] += 1
    question = min(answers, key=lambda each: max(answers[each].values()))
    given = ", ".join(f"{choice} in {count}" for choice, count in answers[question].most_common())
    return f'Asked "{question}" in {answers[question].total()} wordings, the model said {given}.'


def _next_steps(out: Path) -> Table:
    return Table(
        columns=(),
        rows=(),
        title="Next",
        notes=[
            f"Open the report in a browser: {out / 'report.html'}",
            f"See intervals and position bias: steady score {shlex.quote(str(out))} --details",
            "Try your own: steady generate --model MODEL --dataset questions.csv --out RUN",
        ],
    )
