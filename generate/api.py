"""The Python entry point. See docs/generating.md."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from ..common.encoding import decoding as reading_as
from ..common.errors import InputError
from ..engines.base import Engine, EngineConfig
from .datasets.items import Kind
from .datasets.selection import Shard
from .prompts.system import system_settings
from .reporter import Reporter
from .run.job import Questions, plan_job
from .run.model import LoadedModel, Model, NamedModel
from .run.prices import Prices
from .run.session import Summary, write_run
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
    temperature: float | None = None,
    decoding: str = Settings.decoding,
    sampling: str = Settings.sampling,
    top_p: float | None = None,
    top_k: int | None = None,
    min_p: float | None = None,
    repetition_penalty: float | None = None,
    presence_penalty: float | None = None,
    frequency_penalty: float | None = None,
    system: Place | Sequence[Place] | None = None,
    prompts: Place | Sequence[Place] = (),
    logprobs: bool = False,
    chat_template: bool = True,
    likelihood: bool = False,
    shots: int = Settings.shots,
    examples: Place | Sequence[Place] = (),
    dropout_rate: float = Settings.dropout_rate,
    dropout_passes: int = Settings.dropout_passes,
    perturbations_from: Place | None = None,
    translators: Place | Sequence[Place] = Settings.translators,
    similarity_model: Place = Settings.similarity_model,
    entailment_model: Place = Settings.entailment_model,
    masked_model: Place = Settings.masked_model,
    min_similarity: float = Settings.min_similarity,
    query_budget: int = Settings.query_budget,
    helper_device: str = Settings.helper_device,
    kind: Kind | None = None,
    answer_base: int | None = None,
    columns: Mapping[str, str] | None = None,
    choices: str | Sequence[str] = (),
    sheet: str | None = None,
    shuffle_options: bool = False,
    shard: str = "0/1",
    ray: str | None = None,
    replicas: int | None = None,
    progress: bool = True,
    encoding: str | None = None,
    dataset_revisions: Sequence[str] = (),
    from_run: Place | None = None,
    prices: Sequence[float] | None = None,
) -> Summary:
    """Start the run in `out`, or carry it on. The arguments mirror the flags of `steady generate`.

    Raises InputError for bad input, and SteadyError if the run cannot go on. Single requests that
    fail raise nothing: see `Summary.failed`.
    """
    arguments, folder = dict(locals()), Path(out).expanduser()
    reporter = Reporter(sys.stderr if progress else None)
    with reading_as(encoding, reporter.warn):
        systems = [system] if isinstance(system, str | os.PathLike) else system or ()
        settings = _settings(arguments | system_settings(systems, reporter.warn))
    source, part = model_of(model, engine, ray, replicas), Shard.parse(shard)
    charges, old = Prices.parse(prices), Path(from_run) if from_run else None
    own: dict[str, Any] = {"kind": kind, "answer_base": answer_base, "columns": columns or {}}
    own |= {"choices": choices, "sheet": sheet, "shuffle_options": shuffle_options}
    questions = Questions(_specs(datasets), _specs(examples), _specs(prompts), _specs(dataset_revisions), own)
    with reading_as(encoding, reporter.warn):
        plan, source, earlier = plan_job(source, questions, settings, folder, old, reporter)
    return write_run(plan, source, folder, part, reporter, earlier, charges)


def _settings(arguments: Mapping[str, Any]) -> Settings:
    """From the arguments that are named like its fields, each in the type that its flag would give."""
    given = {field.name: arguments[field.name] for field in fields(Settings)}
    given |= {name: os.fspath(value) for name, value in given.items() if isinstance(value, os.PathLike)}
    arms = given["arms"].split(",") if isinstance(given["arms"], str) else given["arms"]
    given.update(
        arms=tuple(name.strip().lower() for name in arms if name.strip()),
        seeds=tuple(given["seeds"]),
        dropout_rate=float(given["dropout_rate"]),
        translators=tuple(_specs(given["translators"])),
    )
    return Settings(**given)


def _specs(given: Place | Sequence[Place]) -> list[str]:
    return [os.fspath(each) for each in ([given] if isinstance(given, str | os.PathLike) else given)]


def model_of(
    model: Place | EngineConfig | Engine, engine: str, ray: str | None, replicas: int | None
) -> Model:
    if not isinstance(model, Engine):
        config = model if isinstance(model, EngineConfig) else EngineConfig(os.fspath(model))
        return NamedModel(engine, config, ray, replicas)
    if engine != "auto" or ray or replicas:
        raise InputError("`engine`, `ray` and `replicas` do not apply to an engine that is open already.")
    return LoadedModel(model)
