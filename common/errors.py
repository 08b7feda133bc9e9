"""Errors that reach the user as one message, never as a traceback."""

from __future__ import annotations

from .text import without_passwords


class SteadyError(Exception):
    """A check failed, or work could not be finished."""

    exit_code = 1

    def __init__(self, *args: object) -> None:
        super().__init__(*(without_passwords(each) if isinstance(each, str) else each for each in args))


class InputError(SteadyError):
    """Bad input. The message names the file, the line and the remedy, where there are such."""

    exit_code = 2


class NoSuchSheetError(InputError):
    """A workbook lacks the sheet that was named."""


def how_to_install(extra: str) -> str:
    """steady is installed from its source: a package of its name on PyPI would be someone else's."""
    return f"In steady's source folder, run: pip install '.[{extra}]'"
