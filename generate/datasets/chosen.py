"""The datasets that a run names, each with its pool of few-shot examples."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ...common.errors import InputError
from .benchmarks import BENCHMARKS
from .items import Dataset

# `load_dataset`, with the user's options for their own questions.
Loader = Callable[..., Dataset]


def load_datasets(
    specs: Sequence[str], examples: Sequence[str], few_shot: bool, load: Loader, warn: Callable[[str], None]
) -> list[Dataset]:
    """In the order of `specs`, and with their examples if an arm shows any."""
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


def _load_examples(spec: str, dataset: Dataset, file: Path | None, load: Loader) -> Dataset:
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


def _load_file(file: Path, dataset: Dataset, load: Loader) -> Dataset:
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
