"""NeMo-Skills: `output-rsN.jsonl` for each random seed, and `output.jsonl` for greedy decoding."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ...common.files import data_stem
from ...common.tables import option_cells
from .base import Notes, Row
from .kinds import kind_of
from .records import (
    Record,
    UngradableError,
    convert_each,
    first_text,
    head,
    keys_in,
    letter_in,
    optional_text,
    records_of,
    required_text,
    response_text,
    verdict_in,
)
from .runs import Origin, name_runs

_OUTPUT_NAME = re.compile(r"output(?:-rs(\d{1,18}))?")
_RESULTS_FOLDER = "eval-results"  # `ns eval` writes to OUTPUT_DIR/eval-results/BENCHMARK/
_BENCHMARK = re.compile(r"(hendrycks_|minerva_)?math(_?500)?|gsm8k|(aime|amc)\d+|mmlu(_pro)?|gpqa")
_ID_KEYS = ("id", "unique_id", "question_id")
_VERDICT_KEYS = ("symbolic_correct", "is_correct")
_JUDGEMENT = re.compile(r"judgement\W*(yes|no)\b", re.IGNORECASE)


@dataclass(frozen=True)
class _Output:
    path: Path
    dataset: str
    arm: str
    seed: int
    origin: Origin


def claim(files: Sequence[Path]) -> list[Path]:
    outputs = [path for path in files if _is_output(path)]
    folders = {path.parent for path in outputs}
    return outputs + [path for path in files if path.parent in folders and path.name == "metrics.json"]


def read(files: Sequence[Path], notes: Notes) -> Iterator[Row]:
    outputs = [_output(path) for path in files if path.name != "metrics.json"]
    name_runs([output.origin for output in outputs], notes)
    for output in outputs:
        source = str(output.path)
        try:
            kind, id_key = _survey(output)
        except UngradableError as reason:
            notes.warnings.append(f"Skipped {source}: {reason}.")
            continue
        convert = partial(_row, output, kind, id_key)
        yield from convert_each(records_of(output.path, notes), convert, source, notes)


def _is_output(path: Path) -> bool:
    """By name and content together: the keys alone could be plain rows that `--map` is about to rename."""
    name = _OUTPUT_NAME.fullmatch(data_stem(path))
    keys = keys_in(head(path)) if name else set()
    if name is None or "generation" not in keys or "gold" in keys:
        return False
    return name[1] is not None or "expected_answer" in keys


def _output(path: Path) -> _Output:
    """The rows name neither model nor benchmark, so the folders stand for both."""
    folder = path.resolve().parent
    name = _OUTPUT_NAME.fullmatch(data_stem(path))
    arm, seed = ("seed", int(name[1])) if name and name[1] else ("default", 0)
    dataset, run = folder.name.replace("-", "_"), folder.parent
    if run.name == _RESULTS_FOLDER:
        run = run.parent
    elif not _BENCHMARK.fullmatch(dataset):
        dataset, run = "default", folder
    return _Output(path, dataset, arm, seed, Origin(run.name, (dataset, arm), seed, folder.parts))


def _survey(output: _Output) -> tuple[str, str | None]:
    """The file's kind, and the key under which each record has an id of its own, if there is one."""
    golds, keys = [], set[str]()
    ids: dict[str, set[str | None]] = {key: set() for key in _ID_KEYS}
    for _, record in records_of(output.path, Notes(skip_bad_rows=True)):  # the next pass reports faults
        if gold := optional_text(record.get("expected_answer")):
            golds.append(gold)
            keys.update(record)
            for key, seen in ids.items():
                seen.add(optional_text(record.get(key)))
    kind = kind_of(output.dataset, golds, has_options="options" in keys)
    if kind is None and "options" not in keys and not keys.isdisjoint(_VERDICT_KEYS):
        kind = "math"  # NeMo-Skills itself graded it so
    if kind is None:
        raise UngradableError("its expected answers are absent, or are neither letters nor math")
    return kind, next((key for key, seen in ids.items() if len(seen - {None}) == len(golds)), None)


def _row(output: _Output, kind: str, id_key: str | None, line: int, record: Record) -> Row:
    gold = required_text(record["expected_answer"], "expected_answer")
    logged = optional_text(record.get("predicted_answer"))
    is_choice = kind == "mcq"
    return Row(
        source=str(output.path),
        line=line,
        run=output.origin.run,
        dataset=output.dataset,
        # Every seed's file lists the problems in one order.
        item=required_text(record[id_key], id_key) if id_key else str(line - 1),
        kind=kind,
        gold=(letter_in(gold) or gold) if is_choice else gold,
        response=response_text(record["generation"]),
        arm=output.arm,
        seed=output.seed,
        options=_options(record) if is_choice else None,
        question=first_text(record, "problem", "question"),
        category=first_text(record, "subset_for_metrics", "category", "subject", "type"),
        finish_reason=optional_text(record.get("finish_reason")),
        logged_answer=letter_in(logged) if is_choice else logged,
        logged_correct=_verdict(record),
    )


def _options(record: Record) -> list[str] | None:
    """Each option has a key of its own, since `options` holds them all as one text."""
    return option_cells({key: value for key, value in record.items() if key != "options"})


def _verdict(record: Record) -> bool | None:
    """The rule-based grade, under its present or its former name, or else a judge's."""
    for key in _VERDICT_KEYS:
        if key in record:
            return verdict_in(record[key])
    judged = _JUDGEMENT.findall(optional_text(record.get("judgement")) or "")
    return judged[-1].lower() == "yes" if judged else None
