"""What is read through the `datasets` package: the Hugging Face hub, and folders from `save_to_disk`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...common.errors import InputError
from ...common.tables import column_key
from ...engines.weights import blame_hub_cache, first_line
from .benchmark import Row, Split, slug

PREFIX = "hf:"
_SPEC = re.compile(r"hf:([\w.-]+/[\w.-]+)(?::([^:]*))?(?::([^:]+))?")
_SPLITS = ("test", "validation", "dev", "train")  # by preference
_COMMIT = re.compile("[0-9a-f]{40}")
# By repository: the commits that are asked for, and those that were read.
_REVISIONS: ContextVar[tuple[dict[str, str], dict[str, str]]] = ContextVar("revisions")


@dataclass(frozen=True)
class Address:
    """`hf:ORG/NAME[:CONFIG][:SPLIT]`."""

    repository: str
    config: str | None
    split: str | None

    @classmethod
    def parse(cls, spec: str) -> Address:
        if not (match := _SPEC.fullmatch(spec)):
            raise InputError(
                f"{spec}: expected hf:ORG/NAME[:CONFIG][:SPLIT], as in hf:openai/gsm8k:main:test."
            )
        repository, config, split = match.groups()
        if split is None and config in _SPLITS:
            config, split = None, config
        return cls(repository, config or None, split)

    @property
    def name(self) -> str:
        return slug(f"{self.repository.partition('/')[2]} {self.config or ''}")

    def load(self, wanted: Split) -> tuple[Any, str]:
        """The records, and their address with its split."""
        remedy = "Check its name and the connection; a config goes after a colon."
        split = self.split if wanted == "test" else None
        found = from_hub(self.repository, self.config, split, remedy)
        if split is None:
            evaluated = self.split or next((name for name in _SPLITS if name in found), None)
            others = (name for name in ("dev", "validation", "train") if name in found and name != evaluated)
            split = evaluated if wanted == "test" else next(others, None)
            if split is None:
                what = "the usual splits" if wanted == "test" else "a split for few-shot examples"
                raise InputError(
                    f"{self.repository} lacks {what}, and has {', '.join(found)}. "
                    f"Name one, as in {self._with(next(iter(found)))}."
                )
            found = found[split]
        return found, self._with(split)

    def _with(self, split: str) -> str:
        return f"{PREFIX}{self.repository}:{self.config or ''}:{split}"


@contextmanager
def pinned(revisions: Iterable[str]) -> Iterator[dict[str, str]]:
    """Within this, each `ORG/NAME@COMMIT` is heeded. Yields the commit that is read of each repository."""
    pins: dict[str, str] = {}
    for revision in revisions:
        repository, _, commit = revision.strip().partition("@")
        if not repository or not _COMMIT.fullmatch(commit):
            raise InputError(f"--dataset-revision {revision}: expected ORG/NAME@COMMIT, with all 40 digits.")
        pins[repository] = commit
    read: dict[str, str] = {}
    token = _REVISIONS.set((pins, read))
    try:
        yield read
    finally:
        _REVISIONS.reset(token)


def from_hub(repository: str, config: str | None, split: str | None, remedy: str) -> Any:
    """One split's records, or each split's by name."""
    pins, read = _REVISIONS.get(({}, {}))
    commit = pins.get(repository) or read.get(repository)
    found = _download(repository, config, split, commit, remedy)
    splits = {split: found} if split else dict(found)
    for name, records in splits.items():
        # The cache has a folder for each commit. Offline, the newest is served, whatever is asked.
        file = Path(records.cache_files[0]["filename"])
        if _COMMIT.fullmatch(file.parent.name):
            read[repository] = commit = commit or file.parent.name
            if commit != file.parent.name:
                splits[name] = _cached(file, repository, commit)
    return splits[split] if split else splits


def _cached(other: Path, repository: str, commit: str) -> Any:
    """The split of which `other` is a file, as the cache holds it for `commit`."""
    folder, stem = other.parent.with_name(commit), re.sub(r"-\d+-of-\d+$", "", other.stem)
    if not (files := sorted([*folder.glob(f"{stem}.arrow"), *folder.glob(f"{stem}-[0-9]*-of-*.arrow")])):
        raise InputError(
            f"The hub is out of reach, and its cache lacks {repository} at the pinned commit {commit}. "
            "Run `steady prefetch` with the same flags on a machine that is online."
        )
    library = _library(f"Loading {repository}")
    return library.concatenate_datasets([library.Dataset.from_file(str(file)) for file in files])


def _download(repository: str, config: str | None, split: str | None, commit: str | None, remedy: str) -> Any:
    library = _library(f"Loading {repository} from the hub")
    try:
        return library.load_dataset(repository, config, split=split, revision=commit)
    except Exception as error:  # each release of datasets and of its HTTP client raises different ones
        blame_hub_cache(repository, error)
        if "gated" in f"{error} {_cause(error)}":
            raise InputError(
                f"{repository} is gated. Accept its terms at https://huggingface.co/datasets/{repository}, "
                "then set HF_TOKEN to a token of that account."
            ) from error
        # Where a config must be named, the second line lists them.
        reason = " ".join(str(error).split()) if "Config name" in str(error) else first_line(_cause(error))
        raise InputError(
            f"Could not load {repository} from the Hugging Face hub ({reason}). {remedy} "
            "To run offline, use `steady prefetch` first."
        ) from error


def from_disk(folder: Path) -> Any:
    library = _library(f"{folder} was written by save_to_disk. Reading it")
    try:
        return library.load_from_disk(str(folder))
    except Exception as error:  # from datasets, pyarrow or json
        raise InputError(f"{folder}: it cannot be read ({first_line(error)}). Save it again.") from error


def rows_of(records: Any, place: str, origin: tuple[str, ...] = ()) -> list[Row]:
    return [
        Row({column_key(key): value for key, value in record.items()}, f"{place}, row {number}", origin)
        for number, record in enumerate(records.to_list(), 1)
    ]


def class_names(records: Any) -> dict[str, list[str]]:
    """By column, the names of labels that are stored as numbers from 0."""
    return {column_key(key): kind.names for key, kind in records.features.items() if hasattr(kind, "names")}


def _library(task: str) -> Any:
    try:
        import datasets
    except ImportError as error:
        raise InputError(f"{task} needs the datasets package. Run `pip install datasets`.") from error
    return datasets


def _cause(error: BaseException) -> BaseException:
    """What went wrong at first. `datasets` reports a hub that is out of reach as a missing local file."""
    while type(error) is FileNotFoundError and error.__context__:
        error = error.__context__
    while error.__cause__:
        error = error.__cause__
    return error
