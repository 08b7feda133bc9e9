"""Progress of a transfer, on stderr: a bar on a terminal, and one line in a log."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from ..text import counted, printable


@contextmanager
def transfer(verb: str, url: str, sizes: Collection[int]) -> Iterator[Callable[[int], None]]:
    """Gives a function to tell of more bytes."""
    if sizes:
        title = f"{verb} {url}: {counted(len(sizes), 'file')}, {sum(sizes) / 1e6:,.2f} MB."
        print(printable(title), file=sys.stderr)
    if not (sizes and sys.stderr.isatty()):
        yield lambda _: None
        return
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn, progress.DownloadColumn, progress.TransferSpeedColumn
    shown = [column() for column in (*columns, progress.TimeRemainingColumn)]
    with progress.Progress(*shown, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(verb, total=sum(sizes))
        yield lambda size: bar.advance(task, size)
