"""What the GPU runtimes share in starting and stopping."""

from __future__ import annotations

import gc
import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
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


def gpu_count() -> int:
    import torch

    return torch.cuda.device_count()  # unlike is_available(), this leaves the process safe to fork


def memory_limit() -> int:
    """This machine's memory in bytes, or the share of it that a job or container was given."""
    import psutil

    limits, root = [int(psutil.virtual_memory().total)], Path("/sys/fs/cgroup")
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            group = Path(line.split(":", 2)[2].lstrip("/"))
            for level in (group, *group.parents):
                for file in (root / level / "memory.max", root / "memory" / level / "memory.limit_in_bytes"):
                    with suppress(OSError, ValueError):
                        limits.append(int(file.read_text()))
    return min(limits)


def gpu_names() -> list[str]:
    import torch

    return [torch.cuda.get_device_name(index) for index in range(torch.cuda.device_count())]


def release_gpu_memory() -> None:
    """Hand back what a dropped model held."""
    import torch

    if torch.cuda.is_initialized():  # type: ignore[no-untyped-call,unused-ignore]
        gc.collect()
        torch.cuda.empty_cache()
