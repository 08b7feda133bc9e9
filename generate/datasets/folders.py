"""Which of a folder's files hold the split that is wanted."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

from ...common.errors import InputError
from ...common.files import data_suffix, unreadable
from ...common.tables import SUFFIXES
from ...common.text import counted
from .benchmark import Split, slug

_SPLIT_WORDS = {
    "test": "test",
    "dev": "dev",
    "validation": "validation",
    "valid": "validation",
    "val": "validation",
    "train": "train",
}
_METADATA = {"dataset_info.json", "dataset_infos.json", "dataset_dict.json", "state.json"}
_UNNAMED = ""


def split_files(
    path: Path, split: Split, test_split: str = "test", choose: Callable[[list[Path]], list[Path]] = list
) -> tuple[list[Path], list[str]]:
    """The files to read, and warnings. A lone file is the evaluated split, whatever its name.

    A folder that `save_to_disk` wrote for one split counts as a file.
    """
    if not path.is_dir():
        if split == "dev":
            raise InputError(
                f"{path}: a lone file has no split for few-shot examples. Give a folder "
                "that also holds a file with dev, validation or train in its name."
            )
        return [path], []
    by_split: dict[str, list[Path]] = {}
    for file in choose(_data_files(path)):
        by_split.setdefault(_split_of(file.relative_to(path)), []).append(file)
    # Where the test answers are kept secret, the validation split, also called dev, is the one evaluated.
    usual = ("validation", "dev", _UNNAMED) if test_split == "validation" else (test_split, _UNNAMED)
    evaluated = next((name for name in (*usual, "validation", "dev", "test") if name in by_split), None)
    if evaluated is None:
        raise InputError(
            f"{path}: found no questions to evaluate here. Name the file or the saved split itself, "
            f"or a folder that holds the {test_split} split as JSONL, JSON, CSV, TSV, Parquet or .xlsx."
        )
    if split == "test":
        unusual = f"{path} has no {test_split} split, so its {evaluated} split is evaluated."
        warnings = [] if evaluated in usual else [unusual]
        return by_split[evaluated], warnings + _passed_over(path, by_split, evaluated)
    for name in ("dev", "validation", "train") if test_split == "test" else ("train",):
        if name in by_split and name != evaluated:
            return by_split[name], []
    raise InputError(
        f"{path}: found no split for few-shot examples besides the one that is evaluated. "
        "Add a file with train in its name."
    )


def exists(path: str) -> bool:
    """False for any name that cannot be a file's, however odd."""
    try:
        Path(path).expanduser().stat()
    except PermissionError as error:
        raise unreadable(path, error) from error
    except (OSError, ValueError, RuntimeError):
        return False
    return True


def source_name(path: Path) -> str:
    """The last part of the path, which says nothing of the user's machine."""
    return Path(os.path.normpath(path.absolute())).name


def _passed_over(folder: Path, by_split: dict[str, list[Path]], evaluated: str) -> list[str]:
    """Beside files that name no split, `blood_test.csv` or `train_times.csv` may not mean one either."""
    others = [file for name, files in by_split.items() if name != evaluated for file in files]
    if _UNNAMED not in by_split or not others:
        return []
    names = ", ".join(str(file.relative_to(folder)) for file in others[:3]) + (", ..." if others[3:] else "")
    return [
        f"{folder}: words such as test and train in a path name its split, which leaves "
        f"{counted(len(others), 'file')} out of the evaluation: {names}."
    ]


def _data_files(folder: Path) -> list[Path]:
    """Also under linked folders. One that cannot be read is an error, or its questions would be lost."""

    def refuse(error: OSError) -> None:
        raise unreadable(error.filename, error) from error

    found: list[Path] = []
    visited: set[Path] = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := Path(parent).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        if "state.json" in names and any(name.endswith(".arrow") for name in names):
            found.append(Path(parent))
            continue
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        # Excel keeps a file that starts with ~$ beside a workbook that is open.
        files = (Path(parent, name) for name in names if not name.startswith((".", "~$")))
        found += [file for file in files if file.name not in _METADATA and data_suffix(file) in SUFFIXES]
    return sorted(found)


def _split_of(relative: Path) -> str:
    words = slug(str(relative)).split("_")
    return next((_SPLIT_WORDS[word] for word in reversed(words) if word in _SPLIT_WORDS), _UNNAMED)
