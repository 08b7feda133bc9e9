"""The installed TensorRT-LLM, and how its releases differ."""

from __future__ import annotations

import importlib.util
import logging
import os
import sys
from dataclasses import dataclass

from packaging.version import InvalidVersion, Version

from ....common.errors import InputError
from ...runtime import import_runtime

_log = logging.getLogger(__name__)

BUILDER_MODULE = "tensorrt_llm._tensorrt_engine"

_OLDEST = Version("1.2.0")
_BUILDER_REMOVED = Version("1.3.0rc22")
_NEW_SAMPLER = Version("1.3.0rc26")
_UNKNOWN = Version("1.5.dev0")
_UNSUPPORTED = Version("2.dev0")


@dataclass(frozen=True)
class Release:
    version: str
    has_builder: bool
    # The PyTorch back end's default sampler once drew from one shared generator, whatever the seed.
    default_sampler_is_seeded: bool


def installed_release() -> Release:
    os.environ.setdefault("TRTLLM_NO_USAGE_STATS", "1")
    name = str(import_runtime("tensorrt_llm").__version__)
    try:
        version = Version(name)
    except InvalidVersion:
        version = None
    if version is None or not _OLDEST <= version < _UNSUPPORTED:
        raise InputError(
            f"TensorRT-LLM {name} is not supported, as its sampling may differ. Install 1.2, 1.3 or 1.4."
        )
    if version >= _UNKNOWN:
        _log.warning(f"Warning: TensorRT-LLM {name} is newer than steady knows. Run `steady engine check`.")
    has_builder = version < _BUILDER_REMOVED and (
        BUILDER_MODULE in sys.modules or importlib.util.find_spec(BUILDER_MODULE) is not None
    )
    return Release(name, has_builder, version >= _NEW_SAMPLER)


def gpu_architecture() -> str:
    """Such as `sm90`."""
    import torch

    found = {torch.cuda.get_device_capability(index) for index in range(torch.cuda.device_count())}
    if not found:
        raise InputError("TensorRT-LLM needs an NVIDIA GPU, and none is visible. Try --engine transformers.")
    if len(found) > 1:
        raise InputError(
            "The visible GPUs differ in architecture. Choose alike ones with CUDA_VISIBLE_DEVICES."
        )
    major, minor = found.pop()
    return f"sm{major}{minor}"
