"""Options that the commands which read generations share."""

from __future__ import annotations

import re
from pathlib import Path

import click

from ...common.encoding import decoding
from ...common.errors import InputError
from ..output import F, warn


def _renames(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    pairs = [value.partition("=") for value in values]
    if not all(ours and theirs for ours, _, theirs in pairs):
        raise click.BadParameter("write OURS=YOURS, such as response=output.")
    return {ours: theirs for ours, _, theirs in pairs}


def _one_parser(context: click.Context, _option: click.Parameter, parsers: tuple[str, ...]) -> str | None:
    if len(set(parsers)) > 1:
        raise InputError(
            f"`steady {context.info_name}` takes one --parser, and was given {' and '.join(parsers)}. "
            "`steady audit` compares several, and --rule adds a pattern to default."
        )
    return parsers[0] if parsers else None


def _decode_as(context: click.Context, _option: click.Parameter, encoding: str | None) -> str | None:
    """For every file that the command reads, labels and baselines too."""
    context.with_resource(decoding(encoding, lambda message: warn([message])))
    return encoding


def _golds(_context: click.Context, _option: click.Parameter, spec: str | None) -> object:
    """A file stays a path. A benchmark's items are loaded here, since the scorer knows no benchmarks."""
    from ...common import remote

    if spec is None or remote.is_url(spec) or Path(spec).expanduser().is_file():
        return spec
    from ...generate.datasets import BENCHMARKS, load_dataset

    name, _, path = spec.partition("=")
    if re.sub("[-_ ]", "", name.lower()) not in {re.sub("[-_]", "", each) for each in BENCHMARKS}:
        raise InputError(
            f"--gold {spec}: no such file or benchmark. Give a file, NAME=PATH for a copy of a benchmark, "
            f"or one of {', '.join(sorted(BENCHMARKS))}."
        )
    dataset = load_dataset(f"{name}={remote.local(path)}" if path else name)
    warn(dataset.warnings)
    return dataset.items


paths_argument = click.argument("paths", nargs=-1, required=True, metavar="PATH...")

rule_option = click.option(
    "--rule",
    "rules",
    multiple=True,
    metavar="PATTERN|FILE",
    help="Add a rule to the default parser: a pattern whose one group is the answer, or a file of them.",
)

_parser_option = click.option(
    "--parser",
    multiple=True,
    callback=_one_parser,
    metavar="PARSER",
    help="default, strict, lm-eval, mmlu-pro, contains, logged, regex:PATTERN, FILE.py:FUNCTION or FILE.sql.",
)

_parsers_option = click.option(
    "--parser",
    "parsers",
    multiple=True,
    metavar="PARSER",
    help="A parser's name, regex:PATTERN, FILE.py:FUNCTION or FILE.sql; repeat it to compare. Without it: "
    "default, strict, and the source's own where there is one.",
)


def parser_option(function: F) -> F:
    """Adds `parser` and `rules`, which a Session takes."""
    return _parser_option(rule_option(function))


def parsers_option(function: F) -> F:
    return _parsers_option(rule_option(function))


profile_option = click.option(
    "--profile",
    type=click.Choice(["lm-eval"]),
    help="Imitate lm-eval 0.4.13 on multiple choice, faults included.",
)

average_option = click.option(
    "--average",
    type=click.Choice(["micro", "macro"]),
    help="Accuracy as a mean over items (micro, the default) or over categories.",
)


def scoring_options(function: F) -> F:
    """Adds `parser` and `profile`, which a Session takes, and `average`."""
    return parser_option(profile_option(average_option(function)))


reference_ece_option = click.option(
    "--reference-ece",
    type=click.FloatRange(0, 1, min_open=True),
    metavar="X",
    help="The ECE that scores 0 in the Composite Reliability Score. A lone run needs it.  "
    "[default: the worst among the runs]",
)

encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    callback=_decode_as,
    is_eager=True,  # --gold may read a file
    help="Of files that are not UTF-8, such as cp1250.  [default: detected]",
)


def reading_options(function: F) -> F:
    """Adds the options that a Session takes under the same names, other than its parser and profile."""
    for option in (
        encoding_option,
        click.option(
            "--filter",
            "log_filter",
            metavar="NAME",
            help="The lm-eval filter whose answers and verdicts count as logged.  [default: the first]",
        ),
        click.option("--sheet", metavar="NAME", help="The sheet to read, where a workbook has several."),
        click.option("--skip-bad-rows", is_flag=True, help="Count damaged rows and go on without them."),
        click.option(
            "--repeats-as-seeds", is_flag=True, help="Number rows that repeat a key as seeds 1, 2, 3…"
        ),
        click.option(
            "--gold",
            metavar="FILE|BENCHMARK",
            callback=_golds,
            help="Join golds, options and categories to plain rows by id.",
        ),
        click.option(
            "--map",
            "columns",
            multiple=True,
            metavar="OURS=YOURS",
            callback=_renames,
            help="Take a column of plain rows from a field of yours, such as response=choices[0].text, "
            "response=answer_*, item=@row or run=const:llama.",
        ),
    ):
        function = option(function)
    return function
