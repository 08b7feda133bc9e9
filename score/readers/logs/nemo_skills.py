"""NeMo-Skills: `output-rsN.jsonl` for each random seed, and `output.jsonl` for greedy decoding."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from ....common.files import data_stem
from ....common.tables import option_cells
from ..base import Notes, Row
from .golds import verdicts_alone
from .kinds import kind_of
from .records import convert_each, head, keys_in, records_of, skipping_ungradable, with_side_files
from .runs import Log, name_runs
from .values import Record, first_text, letter_in, optional_text, required_text, response_text, verdict_in

_OUTPUT_NAME = re.compile(r"output(?:-rs(\d{1,18}))?")
_RESULTS_FOLDER = "eval-results"  # `ns eval` writes to OUTPUT_DIR/eval-results/BENCHMARK/
_BENCHMARK = re.compile(r"(hendrycks_|minerva_)?math(_?500)?|gsm8k|(aime|amc)\d+|mmlu(_pro)?|gpqa")
_ID_KEYS = ("id", "unique_id", "question_id")
_VERDICT_KEYS = ("symbolic_correct", "is_correct")
_NO_KIND = "its expected answers are absent, or are neither letters nor math"
_JUDGEMENT = re.compile(r"judgement\W*(yes|no)\b", re.IGNORECASE)


def claim(files: Sequence[Path]) -> list[Path]:
    return with_side_files(list(filter(_is_output, files)), files, lambda path: path.name == "metrics.json")


def read(files: Sequence[Path], notes: Notes) -> Iterator[Row]:
    logs = [_log(path) for path in files if path.name != "metrics.json"]
    name_runs(logs, notes)
    for log in logs:
        with skipping_ungradable(log.source, notes):
            kind, id_key = _survey(log)
            convert = partial(_row, log, kind, id_key)
            rows = convert_each(records_of(log.path, notes), convert, log.source, notes)
            yield from rows if kind else verdicts_alone(list(rows), notes, _NO_KIND)


def _is_output(path: Path) -> bool:
    """By name and content together: the keys alone could be plain rows that `--map` is about to rename."""
    name = _OUTPUT_NAME.fullmatch(data_stem(path))
    keys = keys_in(head(path)) if name else frozenset()
    if name is None or "generation" not in keys or "gold" in keys:
        return False
    return name[1] is not None or "expected_answer" in keys


def _log(path: Path) -> Log:
    """The rows name neither model nor benchmark, so the folders stand for both."""
    folder = path.resolve().parent
    name = _OUTPUT_NAME.fullmatch(data_stem(path))
    arm, seed = ("seed", int(name[1])) if name and name[1] else ("default", 0)
    dataset, run = folder.name.replace("-", "_"), folder.parent
    if run.name == _RESULTS_FOLDER:
        run = run.parent
    elif not _BENCHMARK.fullmatch(dataset):
        dataset, run = "default", folder
    return Log(path=path, model=run.name, dataset=dataset, arm=arm, seed=seed, place=folder.parts)


def _survey(log: Log) -> tuple[str, str | None]:
    """The file's kind, empty if it has none, and any key under which each record has an id of its own."""
    golds, keys = [], set[str]()
    ids: dict[str, set[str | None]] = {key: set() for key in _ID_KEYS}
    for _, record in records_of(log.path, Notes(skip_bad_rows=True)):  # the next pass reports faults
        if gold := optional_text(record.get("expected_answer")):
            golds.append(gold)
            keys.update(record)
            for key, seen in ids.items():
                seen.add(optional_text(record.get(key)))
    kind = kind_of(log.dataset, golds, has_options="options" in keys)
    if kind is None and "options" not in keys and not keys.isdisjoint(_VERDICT_KEYS):
        kind = "math"  # NeMo-Skills itself graded it so
    return kind or "", next((key for key, seen in ids.items() if 0 < len(seen - {None}) == len(golds)), None)


def _row(log: Log, kind: str, id_key: str | None, line: int, record: Record) -> Row:
    gold = required_text(record["expected_answer"], "expected_answer") if kind else ""
    # Every seed's file lists the problems in one order.
    item = required_text(record[id_key], id_key) if id_key else str(line - 1)
    row = log.row(line, item, kind, gold, response_text(record["generation"]))
    row.question = first_text(record, "problem", "question")
    row.category = first_text(record, "subset_for_metrics", "category", "subject", "type")
    row.finish_reason = first_text(record, "finish_reason")
    row.logged_answer = first_text(record, "predicted_answer")
    row.logged_correct = _verdict(record)
    if kind == "mcq":
        row.gold, row.logged_answer = letter_in(gold) or gold, letter_in(row.logged_answer)
        # Each option has a key of its own, since `options` holds them all as one text.
        row.options = option_cells({key: value for key, value in record.items() if key != "options"})
    return row


def _verdict(record: Record) -> bool | None:
    """The rule-based grade, under its present or its former name, or else a judge's."""
    for key in _VERDICT_KEYS:
        if key in record:
            return verdict_in(record[key])
    judged = _JUDGEMENT.findall(optional_text(record.get("judgement")) or "")
    return judged[-1].lower() == "yes" if judged else None
