"""From what follows `--dataset` to items."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType

from ...common.errors import InputError
from ...common.files import data_stem, unreadable
from .benchmark import Split, slug
from .benchmarks import BENCHMARKS
from .items import Dataset, Kind
from .own import load_own
from .sources import load_benchmark


def load_dataset(
    spec: str,
    *,
    answer_base: int | None = None,
    kind: Kind | None = None,
    columns: Mapping[str, str] = MappingProxyType({}),
    split: Split = "test",
) -> Dataset:
    """A benchmark (`NAME` from the hub, or `NAME=PATH`) or one's own questions (`PATH` or `mine=PATH`).

    `answer_base`, `kind` and `columns` describe own questions; benchmarks ignore them.
    `split="dev"` gives examples for few-shot prompts, whose ids start with `dev/`.
    """
    name, path = _name_and_path(spec)
    benchmark = next((b for b in BENCHMARKS.values() if name and _same_name(b.name, name)), None)
    if benchmark is not None:
        dataset = load_benchmark(benchmark, path, split)
    elif path is not None:
        name = name or data_stem(Path(os.path.normpath(path.absolute())))
        dataset = load_own(name, path, split, answer_base=answer_base, kind=kind, columns=columns)
    else:
        raise InputError(
            f"{spec}: no such file or benchmark. "
            f"Give a file of questions, or one of {', '.join(sorted(BENCHMARKS))}."
        )
    if split == "test":
        return dataset
    return replace(dataset, items=tuple(replace(item, item=f"dev/{item.item}") for item in dataset.items))


def _name_and_path(spec: str) -> tuple[str | None, Path | None]:
    if spec in BENCHMARKS:
        return spec, None
    if spec and _exists(spec):
        return None, Path(spec).expanduser()
    match = re.fullmatch(r"([^=/\\]+)=(.*)", spec, re.DOTALL)
    if match is None:
        return spec, None
    if not match[2] or not _exists(match[2]):
        raise InputError(f"{spec}: there is no file or folder {match[2]!r}.")
    return match[1], Path(match[2]).expanduser()


def _exists(path: str) -> bool:
    """False for any name that cannot be a file's, however odd."""
    try:
        Path(path).expanduser().stat()
    except PermissionError as error:
        raise unreadable(path, error) from error
    except (OSError, ValueError, RuntimeError):
        return False
    return True


def _same_name(one: str, other: str) -> bool:
    return slug(one).replace("_", "") == slug(other).replace("_", "")
