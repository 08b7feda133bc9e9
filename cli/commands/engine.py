"""`steady engine`: build, list and check engines."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...common.errors import InputError, SteadyError
from ...engines.base import EngineConfig
from ...engines.registry import open_engine, resolve_engine
from ..options.engine import engine_options
from ..output import Table, emit, format_option, note, warn

if TYPE_CHECKING:
    from ...engines.adapters.trtllm.store import BuiltEngine


@click.group("engine")
def command() -> None:
    """Build TensorRT-LLM engines, and prove any engine before trusting it."""


@command.command()
@engine_options
@format_option
def build(engine: str, engine_config: EngineConfig, output_format: str) -> None:
    """Build a TensorRT-LLM engine, unless the cache holds it.

    `steady generate` reuses it when given the same settings, or its folder as --engine-dir.
    """
    if engine not in ("auto", "trtllm"):
        raise InputError(f"Only TensorRT-LLM builds engines; {engine} loads the model as it is.")
    resolve_engine("trtllm", engine_config)
    from ...engines.adapters.trtllm.plan import Plan

    plan = Plan(engine_config)
    if plan.backend == "tensorrt":
        _show([plan.engine(plan.spec.likelihood)], output_format)
        return
    why = "uses" if plan.release.has_builder else "has no engine builder, and uses"
    note(
        f"Nothing to build: TensorRT-LLM {plan.release.version} {why} its PyTorch back end, "
        "which `steady generate` runs straight from the model's weights."
    )
    _show([], output_format)


@command.command("list")
@format_option
def list_engines(output_format: str) -> None:
    """Show the TensorRT-LLM engines in the cache."""
    from ...engines.adapters.trtllm.store import cached_folders, read_engine

    engines = []
    for folder in cached_folders():
        try:
            engines.append(read_engine(folder))
        except InputError as error:
            warn([str(error)])
    warn(f"{built.folder} is damaged, and will be built again." for built in engines if not built.is_whole())
    if not engines:
        note("No engines have been built. Make one with `steady engine build`.")
    _show(engines, output_format)


@command.command()
@engine_options
@click.option(
    "--report",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    metavar="FILE",
    help="Also measure throughput, and write it as JSON with the versions and the checks.",
)
@format_option
def check(engine: str, engine_config: EngineConfig, report: Path | None, output_format: str) -> None:
    """Prove that an engine decodes, samples and reports as a run assumes.

    Exits 1 on a failure that would spoil a run.
    """
    from ...engines.check import check_engine
    from ...engines.report import reporting
    from ...generate.throughput import measure_throughput

    name = resolve_engine(engine, engine_config)
    note(f"Checking the {name} engine.")
    with reporting(report) as found, open_engine(name, engine_config) as opened:
        info = opened.describe()
        found |= {"engine": info.identity, "environment": info.environment}
        identity, checks = info.identity, check_engine(opened)
        failed = [check.name for check in checks if check.fatal]
        found |= {"passed": not failed, "checks": [asdict(check) for check in checks]}
        if report:
            note("Measuring throughput.")
            found["throughput"] = measure_throughput(opened)
    if report:
        note(f"Wrote {report}.")
    records = found["checks"]
    rows = [(c.name, "pass" if c.passed else "FAIL" if c.fatal else "note", c.detail) for c in checks]
    emit(
        output_format,
        document={"engine": identity, "passed": not failed, "checks": records},
        records=records,
        tables=[Table(("check", "result", "detail"), rows, title=f"{name}: {identity['model']}")],
    )
    if failed:
        raise SteadyError(f"This engine would spoil a run. It failed: {', '.join(failed)}.")


def _show(engines: list[BuiltEngine], output_format: str) -> None:
    records: list[dict[str, Any]] = [
        {
            "key": engine.spec.key,
            "model": engine.model,
            **asdict(engine.spec),
            "bytes": sum(engine.file_sizes.values()),
            "built_at": engine.built_at,
            "folder": str(engine.folder),
        }
        for engine in engines
    ]
    columns = ("key", "model", "GPU", "version", "precision", "TP×PP", "batch", "length", "GiB")
    rows = [
        (
            row["key"],
            f"{row['model']}{' (likelihood)' if row['likelihood'] else ''}",
            str(row["gpu_architecture"]),
            str(row["version"]),
            str(row["quantization"] or row["dtype"]),
            f"{row['tensor_parallel']}×{row['pipeline_parallel']}",
            str(row["batch_size"]),
            str(row["max_length"]),
            f"{row['bytes'] / 2**30:.1f}",
        )
        for row in records
    ]
    tables = [Table(columns, rows, notes=[f"Each is in {engines[0].folder.parent}/KEY"])] if engines else []
    emit(output_format, document={"engines": records}, records=records, tables=tables)
