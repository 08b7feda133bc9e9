"""lm-evaluation-harness: a `results` file for each invocation, and a `samples` file for each task."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..base import Notes, Row
from ..records import UngradableError
from ..runs import name_runs
from .figures import note_figures
from .generative import generative_rows
from .layout import is_printed_table, is_results, is_samples, task_logs
from .likelihood import likelihood_rows
from .score_tasks import score_rows
from .tasks import TaskLog


def claim(files: Sequence[Path]) -> list[Path]:
    return [path for path in files if is_samples(path) or is_results(path) or is_printed_table(path)]


def read(files: Sequence[Path], notes: Notes) -> Iterator[Row]:
    logs = task_logs(files, notes)
    name_runs([log.origin for log in logs], notes)
    graded = []
    for log in logs:
        try:
            yield from _rows(log, notes)
        except UngradableError as reason:
            notes.warnings.append(f"Skipped {log.task} ({log.path}): {reason}.")
        else:
            graded.append(log)
    note_figures(graded, notes)


def _rows(log: TaskLog, notes: Notes) -> Iterator[Row]:
    if log.benchmark.score_arm:
        return score_rows(log, notes)
    return likelihood_rows(log, notes) if log.arm == "protocol" else generative_rows(log, notes)
