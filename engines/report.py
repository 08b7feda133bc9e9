"""The file that tells others how an engine fared on this machine."""

from __future__ import annotations

import json
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from .runtime import memory_limit

_PACKAGES = ("steady-eval", "tensorrt-llm", "tensorrt", "vllm", "torch", "transformers", "peft", "openai")


@contextmanager
def reporting(path: Path | None) -> Iterator[dict[str, Any]]:
    """Gives the report to add to, and writes it to `path` even after an error, which is then in it."""
    report: dict[str, Any] = {}
    if path is None:
        yield report
        return
    path = path.expanduser()
    path.open("a").close()  # a path that cannot be written must not cost the wait
    report |= {"versions": _versions(), "machine": _machine(), "passed": False}
    try:
        yield report
    except BaseException as error:
        report["error"] = f"{type(error).__name__}: {error}".replace(f"{Path.home()}{os.sep}", f"~{os.sep}")
        raise
    finally:
        path.write_text(json.dumps(report, indent=2) + "\n", encoding="utf-8")


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    with suppress(OSError):
        versions["nvidia-driver"] = Path("/sys/module/nvidia/version").read_text().strip()
    return versions


def _machine() -> dict[str, Any]:
    return {
        "system": platform.platform(),
        "cores": os.cpu_count(),
        "memory_gib": round(memory_limit() / 2**30),
    }
