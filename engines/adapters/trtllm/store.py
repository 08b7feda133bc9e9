"""The cache of built engines. A folder under its key is always whole: it gets there by one rename."""

from __future__ import annotations

import hashlib
import json
import logging
import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ....common.cache import cache_folder
from ....common.errors import InputError, SteadyError

_log = logging.getLogger(__name__)

RECORD = "steady-engine.json"


@dataclass(frozen=True)
class EngineSpec:
    """Everything that a built engine depends on."""

    weights: str
    gpu_architecture: str
    version: str
    dtype: str
    quantization: str | None
    calibration: str | None
    tensor_parallel: int
    pipeline_parallel: int
    batch_size: int
    max_length: int
    likelihood: bool  # it returns logits for prompt tokens, which slows it
    adapter: str | None = None  # its hash
    llm_args: dict[str, Any] | None = None

    @property
    def key(self) -> str:
        """Without the optional fields that are unset, so that a cache outlasts a release."""
        stated = {k: v for k, v in asdict(self).items() if v or k not in ("adapter", "llm_args")}
        return hashlib.sha256(json.dumps(stated, sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class BuiltEngine:
    folder: Path
    model: str
    spec: EngineSpec
    built_at: str
    file_sizes: dict[str, int]

    def is_whole(self) -> bool:
        return self.file_sizes.items() <= _file_sizes(self.folder).items()


def read_engine(folder: Path) -> BuiltEngine:
    try:
        record = json.loads((folder / RECORD).read_bytes())
        sizes = {name: int(size) for name, size in dict(record["file_sizes"]).items()}
        return BuiltEngine(folder, record["model"], EngineSpec(**record["spec"]), record["built_at"], sizes)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{folder} has no readable {RECORD}, so its weights and GPU are unknown. "
            "Make an engine with `steady engine build`."
        ) from error


def cached_folders() -> list[Path]:
    cache = cache_folder("engines")
    paths = cache.iterdir() if cache.exists() else ()  # `glob` would take an unreadable folder for empty
    return sorted(path for path in paths if path.is_dir() and not path.name.startswith("."))


def find_or_build(spec: EngineSpec, model: str, build: Callable[[Path], None]) -> BuiltEngine:
    """The cached engine. If there is none, `build` writes one into the folder that it is given."""
    folder = cache_folder("engines") / spec.key
    if found := _usable(folder, spec):
        return found
    lock = FileLock(folder.with_name(f".{spec.key}.lock"))
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        _log.warning(f"Waiting for another process to build engine {spec.key}.")
        lock.acquire()
    except OSError as error:
        raise InputError(
            f"An engine cannot be built in {folder.parent} ({error.strerror}). "
            "Set STEADY_CACHE to a folder that you can write to."
        ) from error
    try:
        return _usable(folder, spec) or _build_into(folder, spec, model, build)
    finally:
        lock.release()


def _usable(folder: Path, spec: EngineSpec) -> BuiltEngine | None:
    try:
        engine = read_engine(folder)
    except InputError:
        return None
    return engine if engine.spec == spec and engine.is_whole() else None


def _build_into(folder: Path, spec: EngineSpec, model: str, build: Callable[[Path], None]) -> BuiltEngine:
    prefix = f".{spec.key}.partial-"
    for abandoned in folder.parent.glob(f"{prefix}*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    _log.warning(f"Building TensorRT-LLM engine {spec.key} for {model}. This takes minutes, once.")
    with tempfile.TemporaryDirectory(prefix=prefix, dir=folder.parent, ignore_cleanup_errors=True) as scratch:
        staged = Path(scratch) / "engine"
        build(staged)
        _seal(staged, spec, model)
        # Where locks do not reach across nodes, another build may have finished first.
        if not _usable(folder, spec):
            if folder.exists():
                folder.rename(Path(scratch) / "damaged")
            staged.rename(folder)
    return read_engine(folder)


def _seal(folder: Path, spec: EngineSpec, model: str) -> None:
    """Write the record, and get every file onto the disk before the rename can be."""
    sizes = _file_sizes(folder)
    ranks = range(spec.tensor_parallel * spec.pipeline_parallel)
    for name in ("config.json", *(f"rank{rank}.engine" for rank in ranks)):
        if not sizes.get(name):
            raise SteadyError(f"The build left no {name}. Check the free space in {folder.parents[1]}.")
    built_at = datetime.now(timezone.utc).isoformat(timespec="seconds")
    record = {"model": model, "spec": asdict(spec), "built_at": built_at, "file_sizes": sizes}
    (folder / RECORD).write_text(json.dumps(record, indent=2))
    for name in (*sizes, RECORD):
        with (folder / name).open("rb") as file:
            os.fsync(file.fileno())


def _file_sizes(folder: Path) -> dict[str, int]:
    return {path.name: path.stat().st_size for path in sorted(folder.glob("*")) if path.is_file()}
