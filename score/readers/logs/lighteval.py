"""lighteval: `details/MODEL/TIME/details_TASK_TIME.parquet`, beside `results/MODEL/results_TIME.json`."""

from __future__ import annotations

import ast
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ....common.files import data_stem, data_suffix, read_json
from ....common.tables import read_records
from ..base import Notes, Row
from .golds import final_answer, settled, with_golds
from .prompts import prompt_text
from .rankings import logprobs_in, ranked_options, reproducing
from .records import UngradableError, convert_each, head, keys_in, skipping_ungradable
from .runs import Log, name_runs, sampling_settings
from .values import Record, first_text, letter_at, mapping, response_text, texts_in, verdict_in

_TIME = r"\d{4}-\d\d-\d\dT[\d.:_-]*\d"
_FILE = re.compile(rf"(?:details_)?(.*?)(?:_({_TIME}))?", re.DOTALL)
_TASK = re.compile(r"(?:[^|]*\|(?=.*\|))?([^|:]*):?([^|]*)\|?(.*)", re.DOTALL)  # SUITE|NAME:SUBSET|SHOTS
_FOOTER_BYTES = 2**16
# Metrics that compare one answer with the gold, in order of preference.
_EXACT = ("em", "qem", r"exact_match\w*")
_VERDICTS = (
    "extractive_match",
    *_EXACT,
    r"\w*pass@(1|k)\b.*",
    r"avg@.*",
    r"acc\w*",
    "prompt_level_strict_acc",
)
# Before 0.10 a record was flat, and before 0.8 each of its values was written as Python prints it.
_LISTS = ("predictions", "gold", "choices", "gold_index", "metrics", "specifics", "cont_tokens")


@dataclass
class Sample:
    """A record of any version."""

    row: Row
    choices: list[Any]
    gold_places: list[int]
    golds: list[str]
    texts: list[str | None]
    logprobs: list[float]
    unconditioned: list[float]
    tokens: list[Any]
    metrics: Record


def claim(files: Sequence[Path]) -> list[Path]:
    details = [path for path in files if _is_details(path)]
    return details + [path for path in files if details and _is_results(path)]


def read(files: Sequence[Path], notes: Notes) -> Iterator[Row]:
    logs = [_log(path) for path in files if not _is_results(path)]
    name_runs(logs, notes)
    for log in logs:
        with skipping_ungradable(f"{log.dataset} ({log.path})", notes):
            records = read_records(log.path, on_bad_row=notes.bad_row, on_torn_line=notes.cut_short)
            samples = list(convert_each(records, partial(_sample, log), log.source, notes))
            seen = Counter[str]()  # each few-shot seed asks every question again
            for sample in samples:
                sample.row.seed = seen[sample.row.item]
                seen[sample.row.item] += 1
            if any(sample.texts for sample in samples):
                yield from _generated(log, samples, notes)
            else:
                yield from _ranked(log, samples, notes)


def _is_results(path: Path) -> bool:
    return path.name.startswith("results_") and "config_general" in keys_in(head(path))


def _is_details(path: Path) -> bool:
    """By its columns, which a Parquet file names at its end."""
    names = " ".join(keys_in(head(path)))
    if data_suffix(path) == ".parquet":
        with suppress(OSError), path.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _FOOTER_BYTES))
            names = file.read().decode("latin-1")
    layouts = (("model_response", "gold_index", "query"), ("full_prompt", "predictions", "example", "gold"))
    return any(all(name in names for name in layout) for layout in layouts)


def _log(path: Path) -> Log:
    named = _FILE.fullmatch(data_stem(path))
    task = _TASK.fullmatch(named[1]) if named else None
    assert named and task  # the patterns take any text
    name, subset, shots = task.groups()
    if name.startswith("hendrycksTest-"):
        name, subset = "mmlu", name.partition("-")[2]
    folder = path.resolve().parent
    folder = folder.parent if re.fullmatch(_TIME, folder.name) else folder
    model, config = _model_and_config(folder, named[2] or "")
    generation = mapping(mapping(config.get("model_config")).get("generation_parameters"))
    settings = sampling_settings({**generation, "max_tokens": generation.get("max_new_tokens")})
    return Log(
        path=path,
        model=first_text(config, "model_name") or model,
        dataset=name,
        subset=subset or None,
        place=(*folder.parts, f"{shots}-shot"),
        time=named[2] or "",
        settings=settings | ({"fewshot": int(shots)} if shots.isdecimal() else {}),
    )


def _model_and_config(folder: Path, time: str) -> tuple[str, Record]:
    """The folders under `details/` spell the model's name. On the hub one folder does."""
    root = next((parent for parent in folder.parents[:12] if parent.name == "details"), None)
    model = folder.relative_to(root).as_posix() if root else folder.name.removeprefix("details_")
    results = (root.parent / "results" / model if root else folder) / f"results_{time}.json"
    config = mapping(mapping(read_json(results)).get("config_general")) if results.is_file() else {}
    return model.replace("__", "/"), config


def _sample(log: Log, line: int, record: Record) -> Sample:
    record = {key.strip("_"): value for key, value in record.items()}
    doc, reply, metrics = (
        _parts(record) if "doc" not in record else (record["doc"], record["model_response"], record["metric"])
    )
    item = first_text(doc, "id") or str(line - 1)
    row = log.row(line, f"{log.subset}/{item}" if log.subset else item, "", "")
    row.category, row.question = log.subset, first_text(doc, "query")
    row.prompt = prompt_text(reply.get("input"))
    row.logged_answer = next(iter(texts_in(mapping(doc.get("specific")).get("extracted_predictions"))), None)
    choices, places = list(doc.get("choices") or []), [int(place) for place in texts_in(doc["gold_index"])]
    golds = [gold for place in places if 0 <= place < len(choices) for gold in texts_in(choices[place])]
    return Sample(
        row=row,
        choices=choices,
        gold_places=places,
        golds=golds or texts_in(doc.get("gold")),
        texts=[response_text(text) for text in _listed(reply.get("text"))],
        logprobs=[] if reply.get("text") else logprobs_in(reply.get("logprobs") or []),
        unconditioned=logprobs_in(reply.get("unconditioned_logprobs") or []),
        tokens=list(reply.get("output_tokens") or []),
        metrics=mapping(metrics),
    )


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def _parts(record: Record) -> tuple[Record, Record, Record]:
    """A flat record, as the three parts of a later one."""
    if isinstance(record["predictions"], str) and record["predictions"].startswith("["):
        record = record | {key: _literal(record.get(key)) for key in _LISTS}
    said = [_listed(each) for each in _listed(record["predictions"])]
    texts = [text for each in said for text in each if isinstance(text, str)]
    logprobs = (
        [each[0] for each in said]
        if len(said) > 1 or any(len(each) < 3 for each in said)
        else said[0]
        if said
        else []
    )
    gold, places = record.get("gold"), record.get("gold_index")
    doc = {
        "query": record["example"],
        "choices": record.get("choices"),
        "gold_index": gold if not texts and not texts_in(places) else places,
        "gold": gold,
        "specific": record.get("specifics"),
    }
    reply = {"input": record.get("full_prompt"), "text": texts, "logprobs": logprobs}
    return doc, reply | {"output_tokens": record.get("cont_tokens")}, record.get("metrics") or record


def _literal(text: Any) -> Any:
    with suppress(SyntaxError, ValueError, MemoryError, RecursionError):
        return ast.literal_eval(text)
    return None


def _generated(log: Log, samples: list[Sample], notes: Notes) -> list[Row]:
    names = samples[0].metrics
    metric = next((name for wanted in _VERDICTS for name in names if re.fullmatch(wanted, name)), "")
    rows = []
    for sample in samples:
        row = sample.row
        row.gold, *row.aliases = [
            final_answer(gold.removeprefix("ANSWER: ")) for gold in sample.golds or [""]
        ]
        row.logged_correct = verdict_in(sample.metrics.get(metric))
        if len(sample.texts) > 1:  # the logged answer and verdict then stand for all the texts together
            row.logged_answer = row.logged_correct = None
        texts = enumerate(sample.texts or [None], row.seed * len(sample.texts))
        rows += [replace(row, seed=seed, response=text) for seed, text in texts]
    if any(row.seed for row in rows):
        rows = [replace(row, arm="seed") for row in rows]
    return settled(
        log.dataset, rows, notes, by_exact_match=any(re.fullmatch(name, metric) for name in _EXACT)
    )


def _ranked(log: Log, samples: list[Sample], notes: Notes) -> Iterator[Row]:
    """A variant for each accuracy. Its name does not say how it weighs length, so every way is tried."""
    metrics = (
        [name for name in samples[0].metrics if re.fullmatch(r"acc(?!.*stderr)\w*", name)] if samples else []
    )
    if not metrics or not all(
        1 < len(sample.choices or sample.logprobs) <= min(26, len(sample.logprobs)) for sample in samples
    ):
        raise UngradableError("it generates nothing, and scores no choice among 2 to 26 options by accuracy")
    for sample in samples:
        row, choices = sample.row, [str(choice) for choice in sample.choices]
        count = len(choices or sample.logprobs)
        row.kind, row.arm, row.option_logprobs = "mcq", "protocol", sample.logprobs[:count]
        row.options = ranked_options(choices, row.question) or None
        row.gold = (
            letter_at(sample.gold_places[0]) if sample.gold_places in ([n] for n in range(count)) else None
        )
    with_golds([sample.row for sample in samples], notes)
    samples = [sample for sample in samples if sample.row.gold]
    for metric in metrics:
        with skipping_ungradable(f"{metric} of {log.dataset} ({log.path})", notes):
            rankings = [
                list(rows) for rows in zip(*(_weighings(sample, metric) for sample in samples), strict=True)
            ]
            yield from reproducing(rankings if metric == "acc" else [*rankings[1:], rankings[0]])


def _weighings(sample: Sample, metric: str) -> list[Row]:
    """As it is; by characters, without and with the first space; by tokens; and against the option alone."""
    row = replace(sample.row, variant=metric, logged_correct=verdict_in(sample.metrics.get(metric)))
    logprobs, choices = list(row.option_logprobs or ()), [str(choice) for choice in sample.choices]
    lengths = (
        [len(choice.removeprefix(" ")) for choice in choices],
        [len(choice) for choice in choices],
        [len(_listed(tokens)) for tokens in sample.tokens[: len(logprobs)]],
    )
    alone = sample.unconditioned or sample.logprobs[len(logprobs) :]
    gains = [one - other for one, other in zip(logprobs, alone, strict=False)]
    return [
        row,
        *(
            replace(row, option_lengths=each if len(each) == len(logprobs) and all(each) else None)
            for each in lengths
        ),
        replace(row, option_logprobs=gains if len(gains) == len(logprobs) else logprobs),
    ]
