"""From what follows `--dataset` and `--examples` to items."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import Any

from ...common.errors import InputError
from ...common.files import data_stem, unreadable
from .benchmark import Split, slug
from .benchmarks import BENCHMARKS
from .items import Dataset, Kind
from .own import load_own
from .sources import load_benchmark


def load_dataset(
    spec: str,
    *,
    answer_base: int | None = None,
    kind: Kind | None = None,
    columns: Mapping[str, str] = MappingProxyType({}),
    split: Split = "test",
) -> Dataset:
    """A benchmark (`NAME` from the hub, or `NAME=PATH`) or one's own questions (`PATH` or `mine=PATH`).

    `answer_base`, `kind` and `columns` describe own questions; benchmarks ignore them.
    `split="dev"` gives examples for few-shot prompts, whose ids start with `dev/`.
    """
    name, path = _name_and_path(spec)
    benchmark = next((b for b in BENCHMARKS.values() if name and _same_name(b.name, name)), None)
    if benchmark is not None:
        dataset = load_benchmark(benchmark, path, split)
    elif path is not None:
        name = name or data_stem(Path(os.path.normpath(path.absolute())))
        dataset = load_own(name, path, split, answer_base=answer_base, kind=kind, columns=columns)
    else:
        raise InputError(
            f"{spec}: no such file or benchmark. "
            f"Give a file of questions, or one of {', '.join(sorted(BENCHMARKS))}."
        )
    if split == "test":
        return dataset
    return replace(dataset, items=tuple(replace(item, item=f"dev/{item.item}") for item in dataset.items))


def _name_and_path(spec: str) -> tuple[str | None, Path | None]:
    if spec in BENCHMARKS:
        return spec, None
    if spec and _exists(spec):
        return None, Path(spec).expanduser()
    match = re.fullmatch(r"([^=/\\]+)=(.*)", spec, re.DOTALL)
    if match is None:
        return spec, None
    if not match[2] or not _exists(match[2]):
        raise InputError(f"{spec}: there is no file or folder {match[2]!r}.")
    return match[1], Path(match[2]).expanduser()


def _exists(path: str) -> bool:
    """False for any name that cannot be a file's, however odd."""
    try:
        Path(path).expanduser().stat()
    except PermissionError as error:
        raise unreadable(path, error) from error
    except (OSError, ValueError, RuntimeError):
        return False
    return True


def _same_name(one: str, other: str) -> bool:
    return slug(one).replace("_", "") == slug(other).replace("_", "")


def load_datasets(
    specs: Sequence[str], examples: Sequence[str], few_shot: bool, warn: Callable[[str], None], **own: Any
) -> list[Dataset]:
    """In the order of `specs`, and with their examples if an arm shows any. `own` is for `load_dataset`."""
    load = partial(load_dataset, **own)
    if examples and not few_shot:
        raise InputError("--examples is for the fewshot arm. Add it to --arms.")
    datasets: dict[str, Dataset] = {}
    for dataset in map(load, specs):
        if dataset.name in datasets:
            raise InputError(f"Two datasets are named {dataset.name}. Tell them apart: --dataset NAME=PATH.")
        datasets[dataset.name] = dataset
        for warning in dataset.warnings:
            warn(warning)
    if few_shot and datasets:
        files = _example_files(examples, list(datasets))
        for spec, (name, dataset) in zip(specs, list(datasets.items()), strict=True):
            pool = _load_examples(spec, dataset, files.get(name), load)
            datasets[name] = replace(dataset, examples=pool)
            for warning in pool.warnings:
                warn(f"In the examples: {warning}")
    return list(datasets.values())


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


def _load_examples(spec: str, dataset: Dataset, file: Path | None, load: Callable[..., Dataset]) -> Dataset:
    """From `file`, or else from the dev split of the source that `spec` names."""
    if file is not None:
        pool = _load_file(file, dataset, load)
    else:
        try:
            pool = load(spec, split="dev", kind=dataset.kind)
        except InputError as error:
            raise InputError(
                f"{error} Or name a file of examples: --examples {dataset.name}=FILE."
            ) from error
    if pool.kind != dataset.kind:
        raise InputError(
            f"{file or spec}: the examples are {pool.kind}, but {dataset.name} is {dataset.kind}."
        )
    return pool


def _load_file(file: Path, dataset: Dataset, load: Callable[..., Dataset]) -> Dataset:
    """In the benchmark's layout, that of its sibling (the other ARC), or that of one's own questions."""
    specs = [str(file.absolute() if str(file) in BENCHMARKS else file)]
    if benchmark := BENCHMARKS.get(dataset.name):
        siblings = [each.name for each in BENCHMARKS.values() if each.hub[0][0] == benchmark.hub[0][0]]
        specs[:0] = [f"{name}={file}" for name in dict.fromkeys([dataset.name, *siblings])]
    errors = []
    for spec in specs:
        try:
            return load(spec, split="dev" if file.is_dir() else "test", kind=dataset.kind)
        except InputError as error:
            errors.append(error)
    raise errors[0]
