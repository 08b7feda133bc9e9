"""Inspect: one task and one model in a `.json` document, or in an `.eval` zip file with a member a sample."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ....common.errors import InputError
from ....common.files import read_json
from ....common.text import counted
from ..base import LoggedFigure, Notes, Row
from ..records import Record, UngradableError, first_text, head, keys_in, mapping, records_in
from ..runs import Origin, name_runs, sampling_settings
from ..zips import open_zip
from .samples import Task, sample_rows

_HEADERS = ("header.json", "_journal/start.json")  # the first is written only when the task ends
_LISTINGS = ("logs.json", "listing.json", "eval-set.json")  # written by `inspect eval-set`
_RENAMED = {"mmlu_0_shot": "mmlu", "mmlu_5_shot": "mmlu"}
_LOG_START = re.compile(r'"eval"\s*:\s*\{')


def claim(files: Sequence[Path]) -> list[Path]:
    logs = [path for path in files if _is_log(path)]
    folders = {path.parent for path in logs}
    return logs + [path for path in files if path.parent in folders and path.name in _LISTINGS]


def read(files: Sequence[Path], notes: Notes) -> Iterator[Row]:
    headers = {path: _header(path) for path in files if path.name not in _LISTINGS}
    tasks = [_task(path, header) for path, header in headers.items()]
    name_runs([task.origin for task in tasks], notes)
    for task, header in zip(tasks, headers.values(), strict=True):
        try:
            rows = sample_rows(task, list(_samples(task.path, notes)), notes)
        except UngradableError as reason:
            notes.warnings.append(f"Skipped {task.dataset} ({task.path}): {reason}.")
            continue
        if header.get("status") != "success":
            status = first_text(header, "status") or "started"
            notes.cut_short(f"{task.path}: the task's status is {status}; read {counted(len(rows), 'row')}.")
        if (accuracy := _accuracy(header)) is not None:
            notes.logged.append(LoggedFigure(task.origin.run, task.dataset, task.arm, "accuracy", accuracy))
        yield from rows


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".eval"


def _is_log(path: Path) -> bool:
    if _is_zip(path):
        return True
    start = head(path)
    is_log = start.startswith("{") and _LOG_START.search(start) is not None
    return is_log and path.name not in _LISTINGS and {"task", "dataset", "created"} <= keys_in(start)


def _header(path: Path) -> Record:
    """All but the samples, which are read later so that one log at a time is in memory."""
    if _is_zip(path):
        with open_zip(path) as archive:
            header = next((archive.document(name) for name in _HEADERS if name in archive.names), None)
    else:
        header = read_json(path)
    if not first_text(mapping(mapping(header).get("eval")), "task"):
        raise InputError(
            f"{path}: it has no Inspect header that names a task. Pass the log as it was written."
        )
    return {key: value for key, value in mapping(header).items() if key not in ("samples", "reductions")}


def _samples(path: Path, notes: Notes) -> Iterator[tuple[int, Record]]:
    if not _is_zip(path):
        return records_in(read_json(path).get("samples") or [], str(path), notes)
    with open_zip(path) as archive:
        samples = [_slim(archive.document(name)) for name in archive.names if name.startswith("samples/")]
    return records_in(samples, str(path), notes)


def _slim(sample: object) -> object:
    """A sample without the bulk of its transcript, of which only calls to the model are of use."""
    if isinstance(sample, dict) and isinstance(sample.get("events"), list):
        calls = [event for event in sample["events"] if mapping(event).get("event") == "model"]
        sample["events"] = [{"event": "model", "output": call.get("output")} for call in calls]
    return sample


def _task(path: Path, header: Record) -> Task:
    spec = header["eval"]
    name = str(spec["task"]).rpartition("/")[2]
    dataset = _RENAMED.get(name, name)
    epochs = mapping(spec.get("config")).get("epochs")
    arm = "seed" if isinstance(epochs, int) and epochs > 1 else "default"
    generation = {
        **mapping(spec.get("model_generate_config")),
        **mapping(mapping(header.get("plan")).get("config")),
    }
    origin = Origin(
        model=_model(spec),
        pool=(dataset, arm),
        part=None,
        place=(*path.resolve().parent.parts, name),
        time=first_text(spec, "created") or "",
        settings=sampling_settings(generation),
    )
    scorers = spec.get("scorers")
    names = [str(mapping(scorer).get("name")) for scorer in scorers] if isinstance(scorers, list) else []
    return Task(path, dataset, arm, names, origin)


def _model(spec: Record) -> str:
    """`PROVIDER/NAME`, or the path of a local model, of which only the end will be shown."""
    model = first_text(spec, "model") or "unknown"
    local = first_text(mapping(spec.get("model_args")), "model_path")
    return local or (f"/{model.partition('//')[2]}" if "//" in model else model)


def _accuracy(header: Record) -> float | None:
    """The first scorer's."""
    scores = mapping(header.get("results")).get("scores")
    metrics = mapping(mapping(scores[0]).get("metrics")) if isinstance(scores, list) and scores else {}
    value = mapping(metrics.get("accuracy")).get("value")
    return float(value) if isinstance(value, int | float) else None
