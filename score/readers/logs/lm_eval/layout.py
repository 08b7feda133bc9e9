"""Which `results` file each `samples` file goes with."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from .....common.files import data_stem
from ...base import Notes
from ..records import SHAPE_ERRORS, records_of
from ..runs import sampling_settings
from ..values import Record, first_text, mapping
from .benchmarks import benchmark_of
from .files import is_results, is_samples, results_in
from .results import Results
from .tasks import TaskLog, requests, responses

_STAMPED = re.compile(r"(.*?)(?:_(\d{4}-\d\d-\d\dT[\d.:_-]*\d))?", re.DOTALL)
_SEED_FOLDER = re.compile(r"seed_?(\d{1,18})")


def task_logs(files: Sequence[Path], notes: Notes) -> list[TaskLog]:
    """A log for each task's samples, with warnings for totals that no samples stand behind."""
    beside, load = cache(results_in), cache(Results.load)
    logs = []
    for path in filter(is_samples, files):
        time = _name_and_time(path)[1]
        # Files of one invocation share a time. The old layout has none.
        dated = {other: _name_and_time(other)[1] for other in beside(path.absolute().parent)}
        same_time = [load(other) for other in dated if dated[other] == time]
        candidates = same_time or [load(other) for other in dated if not dated[other]]
        if log := _task_log(path, *_task_and_results(path, candidates), notes):
            logs.append(log)
    for path in filter(is_results, files):
        results = load(path.absolute())
        apart = {log.task for log in logs if log.results is results}
        embedded = (_task_log(path, task, results, notes) for task in results.samples if task not in apart)
        logs += filter(None, embedded)
    for path in filter(is_results, files):
        _note_absent_tasks(path, load(path.absolute()), logs, notes)
    return logs


def _note_absent_tasks(path: Path, results: Results, logs: list[TaskLog], notes: Notes) -> None:
    own = [log for log in logs if log.results is results]
    if logs and results.document.get("configs", {}) is None:
        return  # SCORE's seed summarizer runs no task
    absent = sorted(set(results.section("configs") or results.section("results")) - {log.task for log in own})
    if absent:
        listed = ", ".join(absent[:3]) + (f" and {len(absent) - 3} more" if len(absent) > 3 else "")
        notes.warnings.append(
            f"Skipped {listed} ({path}): only totals were found. "
            "Pass the folder with the samples files, which lm-eval writes under --log_samples."
        )


def _name_and_time(path: Path) -> tuple[str, str]:
    match = _STAMPED.fullmatch(data_stem(path))
    assert match is not None  # the pattern takes any text
    return match[1], match[2] or ""


def _task_and_results(path: Path, candidates: list[Results]) -> tuple[str, Results]:
    """A file is named `samples_TASK_TIME`, or `MODELARGS_TASK` in the old layout."""
    name, time = _name_and_time(path)
    if time or name.startswith("samples_"):
        task = name.removeprefix("samples_")
        listing = [results for results in candidates if task in results.section("results")]
        return task, next(iter(listing), Results(None, {}))
    known = [task for results in candidates for task in results.section("configs")]
    task = max((task for task in known if f"_{name}".endswith(f"_{task}")), key=len, default=name)
    arguments = name.removesuffix(task).rstrip("_")
    for results in candidates:
        # A later model's results.json overwrites an earlier one's, while their samples lie side by side.
        logged = str(results.section("config").get("model_args"))
        if task in results.section("configs") and _letters(arguments) in ("", _letters(logged)):
            return task, results
    return task, Results(None, {"model_name": arguments.removeprefix("pretrained__").replace("__", "/")})


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _task_log(path: Path, task: str, results: Results, notes: Notes) -> TaskLog | None:
    folder = path.absolute().parent
    if results.path is None:
        notes.warnings.append(
            f"{path}: its results file is missing, so the model and seed are read from the path."
        )
    member = task if results.path == path.absolute() else ""
    first = _first_record(results.samples[task]) if member else _first_in_file(path, notes)
    if first is None:
        notes.cut_short(f"Skipped {task} ({path}): it has no records.")
        return None
    config, doc = mapping(results.section("configs").get(task)), mapping(first.get("doc"))
    benchmark = benchmark_of(
        task, first_text(config, "dataset_name") or first_text(doc, "subject", "category")
    )
    settings = _settings(first, config, results)
    arm = benchmark.score_arm or _arm(first, settings)
    return TaskLog(
        path=path,
        member=member,
        task=task,
        is_score=benchmark.score_arm is not None,
        results=results,
        model=results.model or folder.resolve().name.replace("__", "/"),
        dataset=benchmark.dataset,
        subset=benchmark.subset,
        arm=arm,
        seed=_seed(results, folder) if arm == "seed" else 0,
        place=(*folder.resolve().parts, *([data_stem(path)] if member else []), benchmark.family),
        time=_name_and_time(path)[1],
        engine=results.engine,
        settings=settings,
    )


def _first_record(records: list[Any]) -> Record | None:
    return next((record for record in records if isinstance(record, dict)), None)


def _first_in_file(path: Path, notes: Notes) -> Record | None:
    """Faults are left for the pass that reads the rows, unless nothing can be read at all."""
    for _, record in records_of(path, Notes(skip_bad_rows=True)):
        if "resps" in record:
            return record
    return next((record for _, record in records_of(path, notes)), None)


def _settings(first: Record, config: Record, results: Results) -> dict[str, Any]:
    generation: Record = {}
    with suppress(*SHAPE_ERRORS):
        generation = mapping(requests(first)[0][1])
    settings = sampling_settings({"max_tokens": generation.get("max_gen_toks"), **generation})
    if settings.get("do_sample") is False:
        settings["temperature"] = 0.0
    if isinstance(config.get("num_fewshot"), int):
        settings["fewshot"] = config["num_fewshot"]
    if "chat_template_sha" in results.document:
        settings["chat_template"] = bool(results.document["chat_template_sha"])
    return settings


def _arm(first: Record, settings: dict[str, Any]) -> str:
    """Likelihood requests are answered by numbers, and generation requests by texts."""
    with suppress(*SHAPE_ERRORS):
        if isinstance(first["resps"][0][0], list | float):
            return "protocol"
        if len(responses(first)) > 1 or settings.get("do_sample", float(settings.get("temperature", 0)) > 0):
            return "seed"
    return "default"


def _seed(results: Results, folder: Path) -> int:
    """The invocation's seed, or else the one in SCORE's layout, `seed_N/MODEL/`."""
    named = (_SEED_FOLDER.fullmatch(part) for part in reversed(folder.resolve().parts[-2:]))
    return results.seed or next((int(match[1]) for match in named if match), 0)
