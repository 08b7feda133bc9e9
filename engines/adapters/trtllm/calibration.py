"""The data on which a quantized engine is calibrated."""

from __future__ import annotations

import importlib
from pathlib import Path

from ....common.errors import InputError
from ...weights import content_hash, first_line

_EXPECTED = (
    "The option 'calib_dataset' takes cnn_dailymail, pileval, ScienceQA, or a folder with a train split "
    'that has a text column, such as a train.jsonl of {"text": ...} lines.'
)


def calibration_name(dataset: str | None) -> str | None:
    """A hub name as it is. Local data is known by its content, and its path stays out of the manifest."""
    if dataset is None or not (path := Path(dataset).expanduser()).is_dir():
        return dataset
    return f"{path.resolve().name}@{content_hash(filter(Path.is_file, sorted(path.rglob('*'))))[:12]}"


def check_calibration(dataset: str) -> None:
    """Refuse what the library would, since it looks only after loading the model."""
    path = Path(dataset).expanduser()
    is_known = dataset == "pileval" or "cnn_dailymail" in dataset
    is_known |= "scienceqa" in dataset.lower() or "science_qa" in dataset.lower()
    if not path.is_dir():
        if path.exists() or path.is_absolute() or not is_known:
            raise InputError(f"{dataset} is not a folder. {_EXPECTED}")
    elif not is_known:
        _require_text(path)


def _require_text(folder: Path) -> None:
    datasets = importlib.import_module("datasets")
    try:
        row = next(iter(datasets.load_dataset(str(folder.resolve()), split="train", streaming=True)))
    except Exception as error:  # each file format has its own
        raise InputError(f"{folder} cannot be read ({first_line(error)}). {_EXPECTED}") from error
    if not isinstance(row.get("text"), str):
        raise InputError(f"{folder} has the columns {', '.join(row)}. {_EXPECTED}")
