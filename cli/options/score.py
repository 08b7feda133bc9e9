"""Options that the commands which read generations share."""

from __future__ import annotations

import click

from ...common.encoding import decoding
from ..output import F, warn


def _renames(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    pairs = [value.partition("=") for value in values]
    if not all(ours and theirs for ours, _, theirs in pairs):
        raise click.BadParameter("write OURS=YOURS, such as response=output.")
    return {ours: theirs for ours, _, theirs in pairs}


def _decode_as(context: click.Context, _option: click.Parameter, encoding: str | None) -> str | None:
    """For every file that the command reads, labels and baselines too."""
    context.with_resource(decoding(encoding, lambda message: warn([message])))
    return encoding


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
    metavar="PARSER",
    help="default, strict, lm-eval, mmlu-pro, contains, logged, regex:PATTERN, or a .sql file.",
)

_parsers_option = click.option(
    "--parser",
    "parsers",
    multiple=True,
    metavar="PARSER",
    help="A parser's name, regex:PATTERN or a .sql file; repeat it to compare. Without it: default, strict, "
    "and the source's own where there is one.",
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

_average_option = click.option(
    "--average",
    type=click.Choice(["micro", "macro"]),
    help="Accuracy as a mean over items (micro, the default) or over categories.",
)


def scoring_options(function: F) -> F:
    """Adds `parser` and `profile`, which a Session takes, and `average`."""
    return parser_option(profile_option(_average_option(function)))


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
    help="Of files that are not UTF-8, such as cp1250.  [default: detected]",
)


def reading_options(function: F) -> F:
    """Adds the options that a Session takes under the same names, other than its parser and profile."""
    for option in (
        encoding_option,
        click.option("--skip-bad-rows", is_flag=True, help="Count damaged rows and go on without them."),
        click.option(
            "--repeats-as-seeds", is_flag=True, help="Number rows that repeat a key as seeds 1, 2, 3…"
        ),
        click.option(
            "--map",
            "columns",
            multiple=True,
            metavar="OURS=YOURS",
            callback=_renames,
            help="Take a column of plain rows from one of yours, such as response=output.",
        ),
    ):
        function = option(function)
    return function
