"""OpenCompass: `predictions/MODEL/DATASET.json`, an object keyed "0", "1"…, beside `results/`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ....common.files import data_stem, read_json
from ..base import LoggedFigure, Notes, Row
from .golds import final_answer, settled, with_golds
from .kinds import are_short
from .prompts import prompt_text
from .rankings import logprobs_in, ranked_options
from .records import UngradableError, convert_each, head, keys_in, records_in, skipping_ungradable
from .runs import Log, name_runs
from .values import Record, letter_at, mapping, response_text, texts_in, verdict_in

_START = re.compile(r'\{\s*"\d+"\s*:\s*\{')
_SHARD = re.compile(r"(.+)_(\d{1,6})")
_NAME = re.compile(
    r"(?:lukaemon_)?(?:(mmlu_pro|mmlu(?=_)|cmmlu|ceval-test|ceval|bbh|agieval|race)[-_])?(.*?)(?:-run(\d{1,6}))?",
    re.DOTALL,
)
_LABEL = "label: "
_RANKED = re.compile(rf'(?<!\\)"{_LABEL}[^"]*"\s*:\s*\{{')
_TOTAL = re.compile(r"(accuracy|score)( \(\d+ runs average\))?")
_IN_WORDS = re.compile("squad|drop|lambada|boolq|tydiqa|hotpot|nq_", re.IGNORECASE)
_LAWBENCH_GOLD = re.compile(r"\[?正确答案[\]:：]\s*([A-E])(?:。|<eoa>)?\s*")


@dataclass(eq=False, kw_only=True)
class Predictions(Log):
    """One dataset's, which a partitioner may have cut into `DATASET_0.json`, `DATASET_1.json`…"""

    name: str
    shards: list[Path]
    reported: float | None = None  # the accuracy in its results file, if no verdicts stand behind it
    rows: int = 0


def claim(files: Sequence[Path]) -> list[Path]:
    found = {path for path in files if _is_predictions(path)}
    roots = {path.absolute().parent.parent.parent for path in found}
    folders = {root / name for root in roots for name in ("results", "summary", "configs", "logs")}
    beside = {path.parent for path in found}
    return [
        path
        for path in files
        if path in found
        or (path.parent in beside and path.name.startswith("tmp_"))
        or not folders.isdisjoint(path.absolute().parents[:2])
    ]


def read(files: Sequence[Path], notes: Notes) -> Iterator[Row]:
    shards: dict[tuple[Path, str], dict[int, Path]] = defaultdict(dict)
    for path in files:
        if path.name.startswith("tmp_"):
            notes.cut_short(f"Skipped {path}: OpenCompass had not finished it.")
        elif _is_predictions(path):
            name, number = _name_and_shard(path)
            shards[path.parent, name][number] = path
    logs = [_log(name, numbered, notes) for (_, name), numbered in shards.items()]
    name_runs(logs, notes)
    for log in logs:
        with skipping_ungradable(f"{log.name} ({log.path})", notes):
            rows = _task_rows(log, notes)
            log.rows = len(rows)
            yield from rows
    _note_totals([log for log in logs if log.rows], notes)


def _note_totals(logs: list[Predictions], notes: Notes) -> None:
    """Without details, a dataset's total is all that our figure can be checked against."""
    pools: dict[tuple[str, str, str], list[Predictions]] = defaultdict(list)
    for log in logs:
        pools[log.run, log.dataset, log.arm].append(log)
    for key, pool in pools.items():
        right = [log.reported * log.rows for log in pool if log.reported is not None]
        if len(right) == len(pool):
            total = sum(right) / sum(log.rows for log in pool)
            notes.logged.append(LoggedFigure(*key, "logged_accuracy", total))


def _is_predictions(path: Path) -> bool:
    """A judge's replies have the same layout, but lie under `results/`."""
    start, stage = head(path), path.absolute().parent.parent
    if not _START.match(start) or (stage.name == "results" and (stage.parent / "predictions").is_dir()):
        return False
    return {"origin_prompt", "prediction"} <= keys_in(start) or bool(_RANKED.search(start))


def _results_path(path: Path, name: str) -> Path:
    model = path.absolute().parent
    return model.parent.parent / "results" / model.name / f"{name}.json"


def _name_and_shard(path: Path) -> tuple[str, int]:
    """As OpenCompass has it: a number is a shard's if there is a shard 0 and no whole file."""
    stem = data_stem(path)
    shard, suffix = _SHARD.fullmatch(stem), path.name[len(stem) :]
    if (
        shard
        and path.with_name(f"{shard[1]}_0{suffix}").exists()
        and not path.with_name(shard[1] + suffix).exists()
        and not _results_path(path, stem).exists()
    ):
        return shard[1], int(shard[2])
    return stem, 0


def _log(name: str, shards: dict[int, Path], notes: Notes) -> Predictions:
    absent = next(number for number in range(len(shards) + 1) if number not in shards)
    path, parts = shards[min(shards)], _NAME.fullmatch(name)
    assert parts is not None  # the pattern takes any text
    if absent < len(shards):
        notes.cut_short(f"{path}: part {absent} of {name} is missing, so the parts after it were left out.")
    is_ranked = _RANKED.search(head(path))
    return Predictions(
        path=path,
        name=name,
        shards=[shards[number] for number in range(absent)],
        model=path.resolve().parent.name,
        dataset=parts[1] or parts[2],
        subset=parts[2] if parts[1] else None,
        arm="protocol" if is_ranked else "seed" if parts[3] else "default",
        seed=int(parts[3] or 0),
        place=path.resolve().parent.parts,
    )


def _task_rows(log: Predictions, notes: Notes) -> list[Row]:
    entries = [entry for path in log.shards for entry in _in_order(read_json(path))]
    path = _results_path(log.path, log.name)
    results = mapping(read_json(path)) if path.is_file() else {}
    details = _details(results, len(entries))
    if log.arm != "protocol" and all(detail.get("verdict") is None for detail in details):
        log.reported = _total(results)
    _restore_zeros(entries)
    records, size = records_in(entries, log.source, notes), _questions(entries)
    convert = partial(_rows, log, size, details)
    rows = [row for rows in convert_each(records, convert, log.source, notes) for row in rows]
    if log.arm == "protocol":
        return with_golds(rows, notes)
    rows = [replace(row, arm="seed") for row in rows] if len(rows) > size else rows
    # A reported accuracy is a check on our own, and shows that the task has right answers.
    is_exact = (log.reported is not None or _IN_WORDS.match(log.name)) and are_short([r.gold for r in rows])
    return settled(log.name, rows, notes, by_exact_match=log.dataset == "bbh" or bool(is_exact))


def _in_order(document: Any) -> list[Any]:
    """The values under numbers, which sorting by key may have put as 0, 1, 10."""
    return [document[key] for key in sorted(filter(str.isdecimal, mapping(document)), key=int)]


def _restore_zeros(entries: list[Any]) -> None:
    """OpenCompass leaves out a gold that is 0 or false."""
    types = {type(entry["gold"]) for entry in entries if "gold" in mapping(entry)}
    if types and types <= {int, float, bool}:
        for entry in entries:
            mapping(entry).setdefault("gold", False if bool in types else 0)


def _questions(entries: list[Any]) -> int:
    """How many there are, since for `n` samples OpenCompass lists the whole dataset `n` times."""
    asked = [(mapping(entry).get("origin_prompt"), mapping(entry).get("gold")) for entry in entries]
    sizes = (size for size in range(1, len(asked)) if len(asked) % size == 0 and asked[0][0])
    return next((size for size in sizes if asked[size:] == asked[:-size]), len(asked))


def _details(results: Record, count: int) -> list[Record]:
    """For each prediction, the `answer`, `gold` and `verdict` that the results file has."""
    listed = results.get("details")
    details = [mapping(detail) for detail in (listed if isinstance(listed, list) else _in_order(listed))]
    if details and "example_abbr" in details[0]:  # each value is then a list, with one entry for each sample
        details = [
            {
                key: value[sample]
                for key, value in detail.items()
                if isinstance(value, list) and value[sample:]
            }
            for sample in range(count // len(details))
            for detail in details
        ]
    if len(details) != count:
        return [{}] * count
    read = [
        {
            "answer": _first(detail, "pred", "predictions"),
            "gold": _first(detail, "answer", "refr", "references"),
            "verdict": verdict_in(_first(detail, "correct", "is_correct", "cascade_correct")),
        }
        for detail in details
    ]
    # Most evaluators log no verdicts, but only compare the two texts, or take a judge's A for right.
    total = _total(results)
    equal = [each["answer"] is not None and each["answer"] == each["gold"] for each in read]
    judged = [str(detail.get("prediction")).strip() == "A" for detail in details]
    for verdicts in (equal, judged):
        if total is not None and abs(sum(verdicts) - total * count) < 0.5:
            return [
                each | {"verdict": verdict} if each["verdict"] is None else each
                for each, verdict in zip(read, verdicts, strict=True)
            ]
    return read


def _total(results: Record) -> float | None:
    total = next((value for key, value in results.items() if _TOTAL.fullmatch(key)), None)
    return total / 100 if isinstance(total, int | float) else None


def _first(record: Record, *keys: str) -> Any:
    """Some evaluators put even a single value in a list."""
    value = next((record[key] for key in keys if record.get(key) is not None), None)
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _rows(log: Predictions, size: int, details: list[Record], line: int, record: Record) -> list[Row]:
    replica, place = divmod(line - 1, size)
    detail = details[line - 1]
    golds = texts_in(_first(record, "gold", "refr")) or texts_in(detail.get("gold")) or [""]
    row = log.row(line, f"{log.subset}/{place}" if log.subset else str(place), "", golds[0])
    row.category, row.prompt = log.subset, prompt_text(record.get("origin_prompt"))
    if log.arm == "protocol":
        return [_ranked(replace(row, seed=replica), record)]
    texts = record["prediction"] if isinstance(record["prediction"], list) else [record["prediction"]]
    if len(texts) > 1 and isinstance(record.get("gold"), list) and len(record["gold"]) == len(texts):
        raise UngradableError("it is a dialogue of several rounds")
    row.gold, *row.aliases = map(final_answer, golds)
    if len(texts) == 1:
        row.logged_answer = next(iter(texts_in(detail.get("answer"))), None)
        row.logged_correct = detail.get("verdict")
    first = (log.seed * (len(details) // size) + replica) * len(texts)
    return [
        _lawbench(replace(row, seed=seed, response=response_text(text)))
        for seed, text in enumerate(texts, first)
    ]


def _lawbench(row: Row) -> Row:
    """LawBench writes a letter in a sentence, and wants it to be the only option's letter in the response."""
    if gold := _LAWBENCH_GOLD.fullmatch(row.gold or ""):
        named = set(row.response or "") & set("ABCDE" if "<eoa>" in gold[0] else "ABCD")
        row.gold, row.logged_correct = gold[1], named == {gold[1]}
        row.logged_answer = named.pop() if len(named) == 1 else None
    return row


def _ranked(row: Row, record: Record) -> Row:
    """`PPL` is the mean loss over a whole prompt, and no option's probability, so only the choice is kept."""
    scored = {
        key.removeprefix(_LABEL).strip(): value for key, value in record.items() if key.startswith(_LABEL)
    }
    if not 1 < len(scored) <= 26:
        raise UngradableError("it does not score a choice among 2 to 26 options")
    letters = {label: letter_at(place) for place, label in enumerate(scored)}
    first = next(iter(scored.values()))
    row.kind, row.prompt = "mcq", prompt_text(first.get("prompt"))
    row.options = ranked_options(list(scored), row.prompt)
    gold = str(record["gold"]) if isinstance(record.get("gold"), bool) else row.gold or ""
    row.gold, row.logged_answer = letters.get(gold.strip()), letters[str(record["prediction"]).strip()]
    row.logged_correct = row.logged_answer == row.gold
    if "PPL" in first:
        return replace(row, variant="ppl", response=row.logged_answer)
    logprobs = logprobs_in(each["Loglikelihood"] for each in scored.values())
    return replace(row, variant="loglikelihood", option_logprobs=logprobs)
