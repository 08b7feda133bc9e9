"""From what follows `--dataset` and `--examples` to items."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import Any

from ...common.errors import InputError
from ...common.files import data_stem
from .benchmark import Split, slug
from .benchmarks import BENCHMARKS
from .folders import exists
from .golds import imbalance, shuffled
from .hub import PREFIX, Address, pinned
from .items import Dataset, Kind
from .languages import with_translations
from .own import Reading, load_own
from .own_columns import checked_map, known_columns
from .own_options import checked_choices
from .sheets import hub_sheet, read_sheet
from .sources import load_benchmark

Load = Callable[..., list[Dataset]]


def load_parts(
    spec: str,
    *,
    answer_base: int | None = None,
    kind: Kind | None = None,
    columns: Mapping[str, str] = MappingProxyType({}),
    choices: str | Sequence[str] = (),
    sheet: str | None = None,
    shuffle_options: bool = False,
    split: Split = "test",
) -> list[Dataset]:
    """A benchmark (`NAME` or `NAME=PATH`) or own questions (`[NAME=]PATH` or `[NAME=]hf:ORG/NAME`).

    A source gives one dataset for each kind and language that it holds. Benchmarks heed only
    `shuffle_options` and `split`. `split="dev"` gives examples for few-shot prompts, with ids under `dev/`.
    """
    if answer_base not in (None, 0, 1):
        raise InputError(f"--answer-base is 0 or 1, not {answer_base}.")
    reading = Reading(kind, answer_base, checked_map(columns), checked_choices(choices))
    name, place = _name_and_place(spec)
    benchmark = next((b for b in BENCHMARKS.values() if name and _same_name(b.name, name)), None)
    if isinstance(place, Address):
        parts = load_own(name or place.name, hub_sheet(place, split), reading)
    elif benchmark is not None:
        parts = load_benchmark(benchmark, place, split)
    elif place is not None:
        name = name or data_stem(Path(os.path.normpath(place.absolute())))
        parts = load_own(name, read_sheet(place, split, known_columns(reading.columns), sheet), reading)
    else:
        raise InputError(
            f"{spec}: no such file or benchmark. Give a file of questions, {PREFIX}ORG/NAME for a dataset "
            f"on the hub, or one of {', '.join(sorted(BENCHMARKS))}."
        )
    return [_finished(part, shuffle_options, split) for part in parts]


def load_dataset(spec: str, **options: Any) -> Dataset:
    """As `load_parts`, for a source of one kind and language."""
    dataset, *others = parts = load_parts(spec, **options)
    if others:
        raise InputError(f"{spec} holds several datasets: {', '.join(part.name for part in parts)}.")
    return dataset


def _finished(dataset: Dataset, shuffle_options: bool, split: Split) -> Dataset:
    if shuffle_options and dataset.kind == "mcq" and len(dataset.shuffles) < len(dataset.items):
        dataset = replace(shuffled(dataset), read_with={**dataset.read_with, "shuffle_options": True})
    if split == "test":
        return dataset
    written = dataset.with_written_ids()
    return replace(written, items=tuple(replace(item, item=f"dev/{item.item}") for item in written.items))


def _name_and_place(spec: str) -> tuple[str | None, Path | Address | None]:
    if spec in BENCHMARKS:
        return spec, None
    if spec and exists(spec):
        return None, Path(spec).expanduser()
    if spec.startswith(PREFIX):
        return None, Address.parse(spec)
    match = re.fullmatch(r"([^=/\\]+)=(.*)", spec, re.DOTALL)
    if match is None:
        return spec, None
    if match[2].startswith(PREFIX):
        return match[1], Address.parse(match[2])
    if not match[2] or not exists(match[2]):
        raise InputError(f"{spec}: there is no file or folder {match[2]!r}.")
    return match[1], Path(match[2]).expanduser()


def _same_name(one: str, other: str) -> bool:
    return slug(one).replace("_", "") == slug(other).replace("_", "")


def load_datasets(
    specs: Sequence[str],
    examples: Sequence[str],
    arms: Collection[str],
    warn: Callable[[str], None],
    revisions: Sequence[str] = (),
    **own: Any,
) -> list[Dataset]:
    """In the order of `specs`, with the examples, wordings and translations that `arms` ask.

    `revisions` pins repositories of the hub, and `own` is for `load_parts`.
    """
    load: Load = partial(load_parts, **own)
    if examples and "fewshot" not in arms:
        raise InputError("--examples is for the fewshot arm. Add it to --arms.")
    datasets: dict[str, Dataset] = {}
    spec_of: dict[str, str] = {}
    for spec in specs:
        for dataset in _load_pinned(load, spec, revisions):
            if dataset.name in datasets:
                raise InputError(
                    f"Two datasets are named {dataset.name}. Tell them apart: --dataset NAME=PATH."
                )
            for warning in (*dataset.warnings, *imbalance(dataset)):
                warn(warning)
            spec_of[dataset.name] = spec
            datasets[dataset.name] = dataset if "wording" in arms else _without_wordings(dataset, warn)
    if own.get("choices") and not any("choices" in dataset.read_with for dataset in datasets.values()):
        warn("--choices is not used. It gives options to questions of your own that have none.")
    if "fewshot" in arms and datasets:
        files = _example_files(examples, list(datasets))
        for name, dataset in list(datasets.items()):
            with pinned(dataset.revisions):
                pool = _load_examples(spec_of[name], dataset, files.get(name), load)
            datasets[name] = replace(dataset, examples=pool)
            for warning in pool.warnings:
                warn(f"In the examples: {warning}")
    loaded = list(datasets.values())
    return with_translations(loaded, warn) if "language" in arms else loaded


def _load_pinned(load: Load, spec: str, revisions: Sequence[str]) -> list[Dataset]:
    with pinned(revisions) as commits:
        parts = load(spec)
    return [replace(part, revisions=tuple(map("@".join, commits.items()))) for part in parts]


def _without_wordings(dataset: Dataset, warn: Callable[[str], None]) -> Dataset:
    if not any(item.wordings for item in dataset.items):
        return dataset
    warn(f"{dataset.name} has further wordings of its questions. To ask them, add wording to --arms.")
    return replace(dataset, items=tuple(replace(item, wordings=()) for item in dataset.items))


def _example_files(specs: Sequence[str], names: Sequence[str]) -> dict[str, Path]:
    """The file that `--examples` gives each dataset."""
    files: dict[str, Path] = {}
    for spec in specs:
        name, _, path = spec.partition("=")
        if name not in names or not path:
            name, path = names[0], spec
            if len(names) > 1 or ("=" in spec and not Path(spec).expanduser().exists()):
                raise InputError(f"--examples {spec}: expected DATASET=FILE, for one of {', '.join(names)}.")
        if not path or not Path(path).expanduser().exists():
            raise InputError(f"--examples {spec}: there is no file or folder {path!r}.")
        if name in files:
            raise InputError(f"--examples names two files for {name}. Give one.")
        files[name] = Path(path).expanduser()
    return files


def _load_examples(spec: str, dataset: Dataset, file: Path | None, load: Load) -> Dataset:
    """From `file`, or else from the dev split of the source that `spec` names."""
    # In a source that mixes kinds, each row shows its own.
    is_part = dataset.name.endswith(f"_{dataset.kind}")
    load = load if is_part else partial(load, kind=dataset.kind)
    if file is not None:
        parts = _load_file(file, dataset, load)
    else:
        try:
            parts = load(spec, split="dev")
        except InputError as error:
            raise InputError(
                f"{error} Or name a file of examples: --examples {dataset.name}=FILE."
            ) from error
    alike = [part for part in parts if part.kind == dataset.kind]
    if not alike:
        raise InputError(
            f"{file or spec}: the examples are {parts[0].kind}, but {dataset.name} is {dataset.kind}."
        )
    ending = dataset.name.rpartition("_")[2]  # the language, where a sheet holds several
    pool = next((part for part in alike if part.name.endswith(f"_{ending}")), alike[0]).with_written_ids()
    return replace(pool, items=tuple(replace(item, wordings=()) for item in pool.items))


def _load_file(file: Path, dataset: Dataset, load: Load) -> list[Dataset]:
    """In the benchmark's layout, that of its sibling (the other ARC), or that of one's own questions."""
    specs = [str(file.absolute() if str(file) in BENCHMARKS else file)]
    if benchmark := BENCHMARKS.get(dataset.name):
        siblings = [each.name for each in BENCHMARKS.values() if each.hub[0][0] == benchmark.hub[0][0]]
        specs[:0] = [f"{name}={file}" for name in dict.fromkeys([dataset.name, *siblings])]
    errors = []
    for spec in specs:
        try:
            return load(spec, split="dev" if file.is_dir() else "test")
        except InputError as error:
            errors.append(error)
    raise errors[0]
