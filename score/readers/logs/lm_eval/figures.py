"""The accuracy and consistency rate that lm-eval itself reported for a whole benchmark and arm."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from ...base import LoggedFigure, Notes
from .files import results_in
from .generative import VERDICT_METRICS
from .likelihood import VARIANTS
from .results import Results
from .tasks import TaskLog

_SCORE_ACCURACY = re.compile(r"(\d+|seed_\d+|non_greedy|per_option)(_macro)?_accuracy(_[A-Z])?")
_CONSISTENCY = ("consistency_rate,none", "options_consistency_rate,none")
_SUMMARY_SEED = re.compile(r"seed_(\d+)_accuracy,none")


def note_figures(logs: Sequence[TaskLog], notes: Notes) -> None:
    """Only figures that cover exactly the tasks that were read, so that they compare with ours."""
    arms: dict[tuple[str, str, str], list[TaskLog]] = defaultdict(list)
    for log in logs:
        arms[log.run, log.dataset, log.arm].append(log)
    for key, arm in arms.items():
        reported = _summarized(arm) if len({log.seed for log in arm}) > 1 else _reported(arm)
        if accuracies := _accuracies(arm[0], reported):
            notes.logged.append(LoggedFigure(*key, "accuracy", fmean(accuracies)))
        notes.logged += [
            LoggedFigure(*key, "cr", reported[name]) for name in _CONSISTENCY if name in reported
        ]


def _reported(logs: list[TaskLog]) -> dict[str, float]:
    results, tasks = logs[0].results, {log.task for log in logs}
    if any(log.results is not results for log in logs):
        return {}
    names = [*tasks, *results.section("group_subtasks")]
    return next((results.figures(name) for name in names if results.tasks_under(name) == tasks), {})


def _summarized(logs: list[TaskLog]) -> dict[str, float]:
    """SCORE's seed summarizer writes `DATASET_results_TIME.json` beside the `seed_N/MODEL/` folders."""
    name = f"score_non_greedy_robustness_{logs[0].dataset}"
    if not all(log.is_score for log in logs):
        return {}
    seeds = {log.seed for log in logs}
    for seed in seeds:
        own = [log for log in logs if log.seed == seed]
        if own[0].results.tasks_under(name) != {log.task for log in own}:
            return {}
    for path in reversed(results_in(logs[0].path.resolve().parent.parent.parent)):
        figures = Results.load(path).figures(name)
        if {int(match[1]) for key in figures if (match := _SUMMARY_SEED.fullmatch(key))} == seeds:
            return figures
    return {}


def _accuracies(log: TaskLog, reported: dict[str, float]) -> list[float]:
    """One for each condition."""
    figures = [(key.partition(",")[0], value) for key, value in reported.items()]
    if log.is_score:
        return [value for metric, value in figures if _SCORE_ACCURACY.fullmatch(metric)]
    if log.arm == "protocol":
        return [value for metric, value in figures if metric in VARIANTS]
    # Filters are reported in the order in which they are logged.
    figures.sort(key=lambda figure: reported.get(f"{figure[0]},{log.filter}") != figure[1])
    return [value for wanted in VERDICT_METRICS for metric, value in figures if metric == wanted][:1]
