"""The Python entry point. See docs/generating.md."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from ..common.errors import InputError
from ..engines.base import Engine, EngineConfig
from .datasets import load_dataset
from .items import Dataset, Kind
from .model import LoadedModel, Model, NamedModel
from .plan import make_plan
from .reporter import Reporter
from .selection import Shard
from .session import Summary, write_run
from .settings import Settings

Place = str | os.PathLike[str]


def generate(
    model: Place | EngineConfig | Engine,
    datasets: Place | Sequence[Place],
    out: Place,
    *,
    engine: str = "auto",
    arms: str | Sequence[str] = Settings.arms,
    limit: int | None = None,
    max_tokens: int = Settings.max_tokens,
    seeds: Sequence[int] = Settings.seeds,
    temperature: float = Settings.temperature,
    system: str | None = None,
    prompts: Place | Sequence[Place] = (),
    logprobs: bool = False,
    chat_template: bool = True,
    kind: Kind | None = None,
    answer_base: int | None = None,
    columns: Mapping[str, str] | None = None,
    shard: str = "0/1",
    ray: str | None = None,
    replicas: int | None = None,
    progress: bool = True,
) -> Summary:
    """Start the run in `out`, or carry it on. The arguments mirror the flags of `steady generate`.

    Raises InputError for bad input, and SteadyError if the run cannot go on. Single requests that
    fail raise nothing: see `Summary.failed`.
    """
    names = arms.split(",") if isinstance(arms, str) else arms
    settings = Settings(
        arms=tuple(names),
        limit=limit,
        max_tokens=max_tokens,
        seeds=tuple(seeds),
        temperature=float(temperature),
        system=system,
        logprobs=logprobs,
        chat_template=chat_template,
    )
    reporter = Reporter(sys.stderr if progress else None)
    source, part = _model(model, engine, ray, replicas), Shard.parse(shard)
    loaded = load_datasets(
        _specs(datasets), reporter.warn, kind=kind, answer_base=answer_base, columns=columns or {}
    )
    plan = make_plan(loaded, settings, _specs(prompts), reporter.warn, source.traits())
    return write_run(plan, source, Path(out), part, reporter)


def load_datasets(
    specs: Sequence[str],
    warn: Callable[[str], None],
    *,
    kind: Kind | None,
    answer_base: int | None,
    columns: Mapping[str, str],
) -> list[Dataset]:
    datasets: dict[str, Dataset] = {}
    for spec in specs:
        dataset = load_dataset(spec, answer_base=answer_base, kind=kind, columns=columns)
        if dataset.name in datasets:
            raise InputError(f"Two datasets are named {dataset.name}. Tell them apart: --dataset NAME=PATH.")
        datasets[dataset.name] = dataset
        for warning in dataset.warnings:
            warn(warning)
    return list(datasets.values())


def _specs(given: Place | Sequence[Place]) -> list[str]:
    return [os.fspath(each) for each in ([given] if isinstance(given, str | os.PathLike) else given)]


def _model(model: Place | EngineConfig | Engine, engine: str, ray: str | None, replicas: int | None) -> Model:
    if not isinstance(model, Engine):
        config = model if isinstance(model, EngineConfig) else EngineConfig(os.fspath(model))
        return NamedModel(engine, config, ray, replicas)
    if engine != "auto" or ray or replicas:
        raise InputError("`engine`, `ray` and `replicas` do not apply to an engine that is open already.")
    return LoadedModel(model)
