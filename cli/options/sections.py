"""A `--help` in sections, for commands with many options."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import click


class Sectioned(click.Command):
    """`sections` gives a title to the flag that opens each. The flags up to the next belong to it."""

    def __init__(self, *arguments: Any, sections: Mapping[str, str], **attributes: Any) -> None:
        super().__init__(*arguments, **attributes)
        self.sections = sections

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        title = "Options"
        records: dict[str, list[tuple[str, str]]] = {}
        for param in self.get_params(ctx):
            title = self.sections.get(param.opts[0], title)
            if record := param.get_help_record(ctx):
                records.setdefault(title, []).append(record)
        for title, listed in records.items():
            with formatter.section(title):
                formatter.write_dl(listed)
