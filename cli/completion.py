"""What shell completion needs beyond click's own."""

from __future__ import annotations

import copy
import re

import click

_NAMES_A_PATH = re.compile(r"PATH|FILE|RUN|DIR|MODEL")


def for_completion(command: click.Command) -> click.Command:
    """A copy that offers file names for paths, and does none of its options' work as the user types."""
    command = copy.copy(command)
    command.params = [copy.copy(param) for param in command.params]
    for param in command.params:
        param.callback = None
        if _NAMES_A_PATH.search(param.metavar or str(param.name).upper()) and param.type is click.STRING:
            param.type = click.Path()  # they are text, since a path would spoil a URL
    return command
