"""HELM: a folder for each run, with its requests, its statistics for each instance, and `run_spec.json`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from .....common.files import data_stem
from ...base import Notes, Row
from ..records import head, keys_in

# The files that hold responses, the fuller first, and keys that they open with.
_RESPONSES = {
    "scenario_state": {"adapter_spec", "request_states"},
    "display_predictions": {"instance_id", "predicted_text"},
}
_OF_RUN = {
    *_RESPONSES,
    "run_spec",
    "scenario",
    "stats",
    "per_instance_stats",
    "instances",
    "display_requests",
}
_OF_SUITE = {
    "runs",
    "run_specs",
    "runs_to_run_suites",
    "groups",
    "groups_metadata",
    "summary",
    "costs",
    "schema",
}


def claim(files: Sequence[Path]) -> list[Path]:
    runs = {path.parent for path in files if _holds_responses(path)}
    suites = {run.parent for run in runs}
    return [
        path
        for path in files
        if (path.parent in runs and (data_stem(path) in _OF_RUN or _holds_responses(path)))
        or (path.parent in suites and data_stem(path) in _OF_SUITE)
        or any(folder.name == "groups" and folder.parent in suites for folder in path.parents)
    ]


def read(files: Sequence[Path], notes: Notes) -> Iterator[Row]:
    from .arms import rows_in_arms
    from .specs import run_log

    found = list(filter(_holds_responses, files))
    full = {path.parent for path in found if data_stem(path) != "display_predictions"}
    paths = [path for path in found if data_stem(path) != "display_predictions" or path.parent not in full]
    return rows_in_arms([run_log(path) for path in paths], notes)


def _holds_responses(path: Path) -> bool:
    return _RESPONSES.get(data_stem(path), _RESPONSES["scenario_state"]) <= keys_in(head(path))
