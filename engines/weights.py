"""Find a model's files, on disk or on the Hugging Face hub, and fingerprint its weights."""

from __future__ import annotations

import errno
import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, BinaryIO

from ..common.errors import InputError
from .base import EngineConfig

_SMALL_FILES = ["*.json", "*.jinja", "*.txt", "*.model", "*.tiktoken", "*.py"]
# In order of preference: a repository often holds the same weights in both formats.
_WEIGHT_FILES = ["*.safetensors", "pytorch_model*.bin"]
# Subfolders and `consolidated*` hold exports for other runtimes.
_OTHER_RUNTIMES = ["*/*", "consolidated*"]
_SAMPLE_BYTES = 2048
_SAMPLES_PER_PICKLE = 2048


@dataclass(frozen=True)
class Snapshot:
    """A model's files on this machine."""

    folder: Path
    name: str  # the hub name, or a local folder's own name
    revision: str | None  # the hub commit; None for a local folder
    fingerprint: str

    def identity(self) -> dict[str, str | None]:
        return {"model": self.name, "revision": self.revision, "weights": self.fingerprint}


def resolve_model(config: EngineConfig) -> Snapshot:
    """The model with its weights, which are downloaded if need be."""
    folder = model_folder(config)
    local = _local_folder(config) is not None
    for pattern in _WEIGHT_FILES:
        if not local and not _has_all_shards(folder, pattern):
            folder = _download(config.model, folder.name, [pattern])
        if files := sorted(folder.glob(pattern)):
            name, revision = (folder.name, None) if local else (config.model, folder.name)
            return Snapshot(folder, name, revision, _fingerprint(folder, files))
    raise InputError(f"{config.model} holds no weights: expected *.safetensors or pytorch_model*.bin.")


def would_download(config: EngineConfig) -> bool:
    """Whether `resolve_model` would fetch weights, rather than find them here or fail."""
    from huggingface_hub import constants

    if constants.HF_HUB_OFFLINE or _local_folder(config):
        return False
    folder = model_folder(config)
    return not any(_has_all_shards(folder, pattern) for pattern in _WEIGHT_FILES)


def model_folder(config: EngineConfig) -> Path:
    """A folder that holds the model's config and tokenizer. No weights are downloaded."""
    with no_progress_bars():
        folder = _local_folder(config) or _download(config.model, config.revision, _SMALL_FILES)
    if (folder / "config.json").is_file():
        return folder
    if (folder / "adapter_config.json").is_file():
        raise InputError(f"{config.model} is an adapter. Give it as --adapter, and its base as --model.")
    raise InputError(f"{config.model} has no config.json. Pass a model in the Hugging Face layout.")


def model_json(folder: Path, name: str) -> dict[str, Any]:
    """One of a model's JSON files, or nothing if it has none of that name."""
    path = folder / name
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (ValueError, TypeError) as error:
        raise InputError(f"{path} is not a JSON object ({error}). Mend it, or fetch it again.") from error


def without_folders(model: str) -> str:
    """A model's name for the manifest, which must hold no absolute path."""
    path = PureWindowsPath(model)  # it splits at either slash
    return path.name if path.root or model.startswith("~") else model


def _local_folder(config: EngineConfig) -> Path | None:
    path = Path(config.model).expanduser()
    if path.is_file():
        raise InputError(f"{config.model} is a file. Pass the folder that holds the model's config.json.")
    if config.model and path.is_dir():
        if config.revision:
            raise InputError(f"{config.model} is a local folder, which has no revisions. Drop --revision.")
        return path.resolve()
    if config.model.startswith((".", "~")) or path.is_absolute() or config.model.count("/") > 1:
        raise InputError(f"There is no model folder at {config.model}.")
    return None


def _has_all_shards(folder: Path, pattern: str) -> bool:
    """Shards are named like `model-00001-of-00004.safetensors`; the hub client writes each atomically."""
    names = [path.name for path in folder.glob(pattern)]
    totals = [int(match[1]) for name in names if (match := re.search(r"-of-([0-9]+)", name))]
    if totals:
        return len(totals) == totals[0]
    return "model.safetensors" in names or "pytorch_model.bin" in names


@contextmanager
def no_progress_bars() -> Iterator[None]:
    """Hide the bars of transformers and the hub client, for steps that take a moment."""
    from transformers.utils import logging

    switches: Any = logging
    was_enabled = switches.is_progress_bar_enabled()
    if was_enabled:
        switches.disable_progress_bar()
    try:
        yield
    finally:
        if was_enabled:
            switches.enable_progress_bar()


def _download(name: str, revision: str | None, patterns: list[str]) -> Path:
    from huggingface_hub import snapshot_download

    try:
        folder = snapshot_download(
            name, revision=revision, allow_patterns=patterns, ignore_patterns=_OTHER_RUNTIMES
        )
    except Exception as error:  # the hub client's exception types change with its HTTP library
        blame_hub_cache(name, error)
        raise InputError(
            f"{name} is not a folder here, and could not be fetched from the Hugging Face hub "
            f"({first_line(error)}). Check the name and revision; a gated model needs `hf auth login`, "
            "and a machine that is offline needs `steady prefetch` on one that is not."
        ) from error
    return Path(folder)


def blame_hub_cache(name: str, error: Exception) -> None:
    """Raise if a download failed on this machine's disk, rather than on the hub."""
    if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.EROFS, errno.ENOSPC, errno.EDQUOT):
        raise InputError(
            f"{name} cannot be saved in the Hugging Face cache ({first_line(error)}). "
            "Set HF_HOME to a folder that you can write to, and that has room."
        ) from error


def first_line(error: BaseException) -> str:
    """The gist of a library's error message."""
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__


def content_hash(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            while block := file.read(2**20):
                digest.update(block)
    return digest.hexdigest()


def _fingerprint(folder: Path, files: list[Path]) -> str:
    """Hash the config and a few kilobytes of every tensor, so that 100 GB takes about a second."""
    digest = hashlib.sha256((folder / "config.json").read_bytes())
    for path in files:
        try:
            size = path.stat().st_size
            digest.update(f"{path.name}:{size}".encode())
            with path.open("rb", buffering=0) as file:
                samples = _tensor_samples if path.suffix == ".safetensors" else _even_samples
                for sample in samples(file, size):
                    digest.update(sample)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} cannot be read ({first_line(error)}). Fetch it again.") from error
    return digest.hexdigest()


def _tensor_samples(file: BinaryIO, size: int) -> Iterator[bytes]:
    """A safetensors header, then the start, middle and end of each tensor."""
    data_start = 8 + int.from_bytes(file.read(8), "little")
    if data_start > size:
        raise ValueError("it is cut short, or is a Git LFS pointer")
    header = file.read(data_start - 8)
    yield header
    tensors = json.loads(header)
    for start, end in sorted(tensors[name]["data_offsets"] for name in tensors if name != "__metadata__"):
        if data_start + end > size:
            raise ValueError("it is cut short")
        width = min(_SAMPLE_BYTES, end - start)
        for offset in sorted({start, (start + end - width) // 2, end - width}):
            file.seek(data_start + offset)
            yield file.read(width)


def _even_samples(file: BinaryIO, size: int) -> Iterator[bytes]:
    """Blocks spread over a PyTorch pickle, then its zip directory, which has each tensor's checksum."""
    for offset in range(0, size, max(_SAMPLE_BYTES, size // _SAMPLES_PER_PICKLE)):
        file.seek(offset)
        yield file.read(_SAMPLE_BYTES)
    file.seek(max(0, size - 2**20))
    yield file.read()
