"""Inspect: one task and one model in a `.json` document, or in an `.eval` zip file with a member a sample."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from .....common.errors import InputError
from .....common.files import read_json
from .....common.text import counted
from ...base import LoggedFigure, Notes, Row
from ..records import head, keys_in, records_in, skipping_ungradable, with_side_files
from ..runs import Log, name_runs, sampling_settings
from ..values import Record, first_text, mapping
from ..zips import open_zip

_HEADERS = ("header.json", "_journal/start.json")  # the first is written only when the task ends
_LISTINGS = ("logs.json", "listing.json", "eval-set.json")  # written by `inspect eval-set`
_RENAMED = {"mmlu_0_shot": "mmlu", "mmlu_5_shot": "mmlu"}
_LOG_START = re.compile(r'"eval"\s*:\s*\{')


def claim(files: Sequence[Path]) -> list[Path]:
    return with_side_files(list(filter(_is_log, files)), files, lambda path: path.name in _LISTINGS)


def read(files: Sequence[Path], notes: Notes) -> Iterator[Row]:
    from .samples import sample_rows

    headers = {path: _header(path) for path in files if path.name not in _LISTINGS}
    logs = [_log(path, header) for path, header in headers.items()]
    name_runs(logs, notes)
    for log, header in zip(logs, headers.values(), strict=True):
        with skipping_ungradable(f"{log.dataset} ({log.path})", notes):
            rows = sample_rows(log, _scorers(header), list(_samples(log.path, notes)), notes)
            if header.get("status") != "success":
                status = first_text(header, "status") or "started"
                notes.cut_short(
                    f"{log.path}: the task's status is {status}; read {counted(len(rows), 'row')}."
                )
            if (accuracy := _accuracy(header)) is not None:
                notes.logged.append(LoggedFigure(log.run, log.dataset, log.arm, "accuracy", accuracy))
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


def _log(path: Path, header: Record) -> Log:
    spec = header["eval"]
    name = str(spec["task"]).rpartition("/")[2]
    epochs = mapping(spec.get("config")).get("epochs")
    generation = {
        **mapping(spec.get("model_generate_config")),
        **mapping(mapping(header.get("plan")).get("config")),
    }
    return Log(
        path=path,
        model=_model(spec),
        dataset=_RENAMED.get(name, name),
        arm="seed" if isinstance(epochs, int) and epochs > 1 else "default",
        place=(*path.resolve().parent.parts, name),
        time=first_text(spec, "created") or "",
        settings=sampling_settings(generation),
    )


def _scorers(header: Record) -> list[str]:
    scorers = header["eval"].get("scorers")
    return [str(mapping(scorer).get("name")) for scorer in scorers] if isinstance(scorers, list) else []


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
