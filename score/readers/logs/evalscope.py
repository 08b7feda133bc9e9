"""EvalScope: `reviews/MODEL/TASK_SUBSET.jsonl`, beside `predictions/` and the totals in `reports/`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from ....common.files import data_stem
from ..base import Notes, Row
from .golds import final_answer, settled
from .prompts import prompt_text
from .records import (
    SHAPE_ERRORS,
    convert_each,
    first_record,
    head,
    keys_in,
    records_of,
    skipping_ungradable,
)
from .runs import Log, name_runs
from .values import (
    Record,
    doc_options,
    first_text,
    mapping,
    optional_text,
    response_text,
    texts_in,
    verdict_in,
)

# Where no report names the task: those whose subsets' names may hold an underscore.
_TASK = re.compile(r"(mmlu_pro|mmlu_redux|c?mmlu|ceval|bbh|agieval|super_gpqa|musr|general_mcq|general_qa)_")
_OVERLAP_METRIC = re.compile("rouge|bleu|f1", re.IGNORECASE)
_FOLDERS = ("predictions", "reviews", "reports", "configs", "logs")


def claim(files: Sequence[Path]) -> list[Path]:
    """Predictions hold no gold. Those without a review are left for `--map` and `--gold`."""
    reviews = {path for path in files if _review_of(path)}
    roots = {path.absolute().parent.parent.parent for path in reviews}
    folders = {root / name for root in roots for name in _FOLDERS if name not in ("predictions", "reviews")}
    return [path for path in files if path in reviews or not folders.isdisjoint(path.absolute().parents)]


def read(files: Sequence[Path], notes: Notes) -> Iterator[Row]:
    reviews = dict.fromkeys(filter(None, map(_review_of, files)))
    logs = [_log(path, first_record(path)) for path in reviews]
    name_runs(logs, notes)
    for log in logs:
        with skipping_ungradable(f"{log.dataset} ({log.path})", notes):
            yield from settled(log.dataset, _task_rows(log, notes), notes)


def _twin(path: Path, folder: str) -> Path:
    model = path.absolute().parent
    return model.parent.parent / folder / model.name / path.name


def _review_of(path: Path) -> Path | None:
    """The file itself if it is a review, and its review if it holds predictions."""
    path = path.absolute()
    stage = path.parent.parent.name
    review = _twin(path, "reviews") if stage == "predictions" else path
    start = head(review)
    keys = keys_in(start)
    is_review = {"sample_score", "index"} <= keys or {"review", "raw_input", "answer_id"} <= keys
    is_cut_in_prompt = (
        stage in ("predictions", "reviews") and start.startswith('{"index"') and "\n" not in start
    )
    return review if is_review or is_cut_in_prompt else None


def _log(path: Path, first: Record) -> Log:
    name = data_stem(path)
    reports = map(data_stem, _twin(path, "reports").parent.glob("*.json*"))
    task = max((task for task in reports if name.startswith(f"{task}_")), key=len, default="")
    if subset := first_text(first, "subset_name"):
        task = name.removesuffix(f"_{subset}")
    known = _TASK.match(name)
    task = task or (known[1] if known else name.rpartition("_")[0] or name)
    subset = name[len(task) + 1 :]
    return Log(
        path=path,
        model=path.resolve().parent.name,
        dataset=task,
        subset=None if subset in ("", "default", "main") else subset,
        place=path.resolve().parent.parts,
    )


def _task_rows(log: Log, notes: Notes) -> list[Row]:
    """In the benchmark's order. A resumed run may review a sample again, and then the last review counts."""
    records = list(records_of(log.path, notes))
    if not any("index" in record for _, record in records):
        # Early versions write reviews as they finish, so the order of lines differs between runs.
        records.sort(key=lambda numbered: str(numbered[1].get("raw_input")))
        records = [(line, record | {"index": place}) for place, (line, record) in enumerate(records)]
    by_index = dict(convert_each(records, partial(_rows, log, _finish_reasons(log.path)), log.source, notes))
    rows = [row for index in sorted(by_index) for row in by_index[index]]
    samples = Counter[str]()
    for row in rows:
        row.seed = samples[row.item]
        samples[row.item] += 1
    return [replace(row, arm="seed") for row in rows] if len(samples) < len(rows) else rows


def _finish_reasons(review: Path) -> dict[int, str | None]:
    reasons, predictions = {}, _twin(review, "predictions")
    if predictions.is_file():
        for _, record in records_of(predictions, Notes(skip_bad_rows=True)):
            with suppress(*SHAPE_ERRORS):
                reasons[record["index"]] = first_text(record["model_output"]["choices"][0], "stop_reason")
    return reasons


def _rows(log: Log, reasons: dict[int, str | None], line: int, record: Record) -> tuple[int, list[Row]]:
    index = int(record["index"])
    item = first_text(mapping(record.get("sample_score")), "group_id") or str(index)
    row = log.row(line, f"{log.subset}/{item}" if log.subset else item, "", "")
    row.category = log.subset
    if "raw_input" in record:
        return index, [_before_1_0(row, record, choice) for choice in record["choices"]]
    score, turns = record["sample_score"]["score"], list(record.get("messages") or [])
    said = turns.pop() if turns and turns[-1]["role"] == "assistant" else None
    row.prompt = prompt_text(turns or record.get("input"))
    row.response = response_text(score.get("prediction")) or prompt_text(said) or ""
    row.gold, *row.aliases = map(final_answer, texts_in(record.get("target")) or [""])
    row.finish_reason = reasons.get(index)
    row.logged_answer = first_text(score, "extracted_prediction")
    row.logged_correct = _verdict(score.get("value"), first_text(score, "main_score_name"))
    return index, [row]


def _before_1_0(asked: Row, record: Record, choice: Record) -> Row:
    """Each of the model's choices carries its own review, and `raw_input` is the benchmark's record."""
    review, doc = choice["review"], mapping(record["raw_input"])
    answer, said = optional_text(review.get("pred")), choice["message"]["content"]
    # A task that ranks continuations logs their scores in place of a text.
    response = answer if isinstance(said, list) else response_text(said)
    row = replace(asked, response=response, options=doc_options(doc))
    row.question = first_text(doc, "question", "problem", "input")
    row.gold, *row.aliases = map(final_answer, texts_in(review["gold"]) or [""])
    row.finish_reason = first_text(choice, "finish_reason")
    row.logged_answer, row.logged_correct = answer, _verdict(review["result"], None)
    return row


def _verdict(value: object, main: str | None) -> bool | None:
    """The main score, which is the first unless another is named."""
    if not isinstance(value, dict):
        return verdict_in(value)
    name = main if main in value else next(iter(value), "")
    return None if _OVERLAP_METRIC.search(str(name)) else verdict_in(value.get(name))
