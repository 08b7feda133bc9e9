"""What the GPU runtimes share in starting and stopping."""

from __future__ import annotations

import gc
import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from types import ModuleType

from ..common.errors import InputError, SteadyError
from .weights import first_line


@contextmanager
def _output_to_stderr() -> Iterator[None]:
    """Keep stdout for results. Loggers and worker processes made in here go on using stderr."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


@contextmanager
def starting(failure: str, remedy: str = "") -> Iterator[None]:
    """Load or build a model in here. Any error becomes one message, which opens with `failure`."""
    try:
        with _output_to_stderr():
            yield
    except Exception as error:  # workers' errors arrive as any type
        raise SteadyError(f"{failure}: {first_line(error)}. {remedy}".rstrip()) from error


def import_runtime(name: str) -> ModuleType:
    try:
        with _output_to_stderr():
            return importlib.import_module(name)
    except (ImportError, OSError, RuntimeError) as error:
        raise InputError(
            f"{name} is installed but cannot be loaded: {first_line(error)}. "
            "Check its CUDA libraries and the driver, or choose another --engine."
        ) from error


def gpu_names() -> list[str]:
    import torch

    return [torch.cuda.get_device_name(index) for index in range(torch.cuda.device_count())]


def release_gpu_memory() -> None:
    """Hand back what a dropped model held."""
    import torch

    if torch.cuda.is_initialized():  # type: ignore[no-untyped-call,unused-ignore]
        gc.collect()
        torch.cuda.empty_cache()
