"""lm-evaluation-harness: a `results` file for each invocation, and a `samples` file for each task."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from ...base import Notes, Row
from ..records import skipping_ungradable
from ..runs import name_runs
from .files import is_printed_table, is_results, is_samples


def claim(files: Sequence[Path]) -> list[Path]:
    return [path for path in files if is_samples(path) or is_results(path) or is_printed_table(path)]


def read(files: Sequence[Path], notes: Notes) -> Iterator[Row]:
    from .figures import note_figures
    from .generative import generative_rows
    from .layout import task_logs
    from .likelihood import likelihood_rows
    from .score_tasks import score_rows

    logs = task_logs(files, notes)
    name_runs(logs, notes)
    graded = []
    for log in logs:
        rows = likelihood_rows if log.arm == "protocol" else generative_rows
        with skipping_ungradable(f"{log.task} ({log.path})", notes):
            yield from (score_rows if log.is_score else rows)(log, notes)
            graded.append(log)
    note_figures(graded, notes)
