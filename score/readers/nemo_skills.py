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
_JUDGEMENT = re.compile(r"judgement\W*(yes|no)\b", re.IGNORECASE)


@dataclass(frozen=True)
class _Output:
    path: Path
    dataset: str
    seed: int | None  # None for greedy decoding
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
        kind = _kind(output)
        if kind is None:
            notes.warnings.append(
                f"Skipped {output.dataset} ({source}): its expected answers are absent, "
                "or are neither letters nor math."
            )
            continue
        yield from convert_each(records_of(output.path, notes), partial(_row, output, kind), source, notes)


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
    seed = int(name[1]) if name and name[1] else None
    run = folder.parents[1] if folder.parent.name == _RESULTS_FOLDER else folder
    dataset = folder.name.replace("-", "_")
    return _Output(path, dataset, seed, Origin(model=run.name, covers=(dataset, seed), place=folder.parts))


def _kind(output: _Output) -> str | None:
    records = records_of(output.path, Notes(skip_bad_rows=True))  # faults are reported on the second pass
    golds, has_options, graded_as_math = [], False, False
    for _, record in records:
        if gold := optional_text(record.get("expected_answer")):
            golds.append(gold)
        has_options |= "options" in record
        graded_as_math |= "symbolic_correct" in record or "is_correct" in record
    if not golds:
        return None
    kind = kind_of(output.dataset, golds, has_options=has_options)
    return kind or ("math" if graded_as_math and not has_options else None)


def _row(output: _Output, kind: str, line: int, record: Record) -> Row:
    gold = required_text(record["expected_answer"], "expected_answer")
    logged = optional_text(record.get("predicted_answer"))
    is_choice = kind == "mcq"
    return Row(
        source=str(output.path),
        line=line,
        run=output.origin.run,
        dataset=output.dataset,
        item=_item(record, line),
        kind=kind,
        gold=(letter_in(gold) or gold) if is_choice else gold,
        response=response_text(record["generation"]),
        arm="default" if output.seed is None else "seed",
        seed=output.seed or 0,
        options=_options(record) if is_choice else None,
        question=first_text(record, "problem", "question"),
        category=first_text(record, "subset_for_metrics", "category", "subject", "type"),
        finish_reason=optional_text(record.get("finish_reason")),
        logged_answer=letter_in(logged) if is_choice else logged,
        logged_correct=_verdict(record),
    )


def _item(record: Record, line: int) -> str:
    """The problem's own id, or else its place: every seed's file lists the problems in one order."""
    return first_text(record, "id", "unique_id", "question_id") or str(line - 1)


def _options(record: Record) -> list[str] | None:
    """Each option has a key of its own, since `options` holds them all as one text."""
    return option_cells({key: value for key, value in record.items() if key != "options"})


def _verdict(record: Record) -> bool | None:
    """The rule-based grade, under its present or its former name, or else a judge's."""
    for key in ("symbolic_correct", "is_correct"):
        if key in record:
            return verdict_in(record[key])
    judged = _JUDGEMENT.findall(optional_text(record.get("judgement")) or "")
    return judged[-1].lower() == "yes" if judged else None
