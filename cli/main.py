"""The entry point: finds the commands and turns expected errors into messages."""

from __future__ import annotations

import importlib
import io
import pkgutil
import sys
from typing import Any

import click

from ..common.errors import SteadyError
from ..common.text import printable
from . import commands
from .completion import for_completion


class _Failure(click.ClickException):
    def __init__(self, message: str, exit_code: int) -> None:
        super().__init__(printable(message))
        self.exit_code = exit_code  # type: ignore[misc,unused-ignore]


class _Steady(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return for_completion(command) if ctx.resilient_parsing else command

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                # Files and pipes get UTF-8 whatever the locale; a terminal gets what it can show.
                stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except Exception as error:
            # Only a command that scores has loaded this, and with it DuckDB, which is slow to import.
            memory = sys.modules.get("steady_eval.score.memory")
            if memory and (message := memory.shortage(error)):
                raise _Failure(message, 1) from error
            if isinstance(error, SteadyError):
                raise _Failure(str(error), error.exit_code) from error
            # click ends quietly when the reader of a pipe has gone.
            if isinstance(error, OSError) and not isinstance(error, BrokenPipeError):
                place = f"{error.filename}: " if error.filename else ""
                raise _Failure(f"{place}{error.strerror or error}", 2) from error
            if isinstance(error, RuntimeError) and str(error) == "Query interrupted":  # Ctrl-C, within DuckDB
                raise click.Abort from error
            raise


@click.group(cls=_Steady, name="steady", context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="steady-eval", prog_name="steady")
def main() -> None:
    """Measure whether a model's benchmark score survives changes that should not matter."""
