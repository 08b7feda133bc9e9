"""The option that `audit` and `show` share."""

from __future__ import annotations

import click

parsers_option = click.option(
    "--parser",
    "parsers",
    multiple=True,
    metavar="PARSER",
    help="A parser's name, regex:PATTERN or a .sql file; repeat it to compare. Without it: default, strict, "
    "and the source's own where there is one.",
)
