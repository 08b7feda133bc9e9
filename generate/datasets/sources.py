"""A benchmark's rows, from the hub or from files, numbered and checked."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...archive.encoding import cluster_of
from ...common.errors import InputError
from ...common.files import data_stem
from ...common.tables import column_key, read_records
from ...common.text import counted
from ...engines.weights import blame_hub_cache, first_line
from .benchmark import Benchmark, Question, Row, Split, slug
from .folders import source_name, split_files
from .items import Dataset, Item

Found = tuple[Row, Question]


def load_benchmark(benchmark: Benchmark, path: Path | None, split: Split) -> Dataset:
    warnings: list[str] = []
    if path is None:
        parts = _hub_parts(benchmark, split)
        source = ", ".join(dict.fromkeys(repository for repository, _ in benchmark.hub))
    else:
        files, warnings = split_files(path, split, benchmark.test_split, benchmark.choose_files)
        parts = (_file_rows(benchmark, file) for file in files)
        source = source_name(path)
    items, caveats = _numbered(benchmark, _questions(benchmark, parts))
    if not items:
        raise InputError(f"{path or source}: it holds no questions.")
    for caveat, ids in caveats.items():
        listed = ", ".join(ids[:3]) + (", ..." if len(ids) > 3 else "")
        warnings.append(f"{benchmark.name}, {counted(len(ids), 'item')} ({listed}): {caveat}")
    present = {item.category for item in items}
    if absent := [subset for subset in benchmark.subsets if subset not in present]:
        warnings.append(f"{source} is only part of {benchmark.name}: it lacks {', '.join(absent)}.")
    return Dataset(benchmark.name, benchmark.kind, tuple(items), source, tuple(warnings))


def _hub_parts(benchmark: Benchmark, split: Split) -> Iterator[Iterable[Row]]:
    hub_split = benchmark.test_split if split == "test" else benchmark.dev_split
    if hub_split is None:
        raise InputError(
            f"{benchmark.name} has no split for few-shot examples on the hub. Give {benchmark.name}=FOLDER, "
            "where the folder also holds a file with train in its name."
        )
    for repository, config in benchmark.hub:
        yield _hub_rows(benchmark.name, repository, config, hub_split)


def _hub_rows(name: str, repository: str, config: str | None, split: str) -> Iterator[Row]:
    try:
        import datasets
    except ImportError as error:
        raise InputError(
            f"Loading {name} from the hub needs the datasets package. "
            f"Run `pip install datasets`, or give a local copy as {name}=PATH."
        ) from error
    try:
        records = datasets.load_dataset(repository, config, split=split)
    except Exception as error:  # each release of datasets and of its HTTP client raises different ones
        blame_hub_cache(repository, error)
        raise InputError(
            f"Could not load {repository} from the Hugging Face hub ({first_line(_cause(error))}). "
            f"Check the connection, or give a local copy as {name}=PATH."
        ) from error
    origin = (slug(repository), slug(config or ""))
    for number, record in enumerate(records, 1):
        yield Row({column_key(key): record[key] for key in record}, f"{repository}, row {number}", origin)


def _cause(error: BaseException) -> BaseException:
    """What went wrong at first. `datasets` reports a hub that is out of reach as a missing local file."""
    while type(error) is FileNotFoundError and error.__context__:
        error = error.__context__
    while error.__cause__:
        error = error.__cause__
    return error


def _file_rows(benchmark: Benchmark, path: Path) -> Iterable[Row]:
    origin = tuple(map(slug, (*Path(os.path.normpath(path.absolute())).parts[:-1], data_stem(path))))
    records = benchmark.file_rows(path) or read_records(path, known_columns=benchmark.columns)
    return (Row(record, f"{path}, line {line}", origin) for line, record in records)


def _questions(benchmark: Benchmark, parts: Iterable[Iterable[Row]]) -> Iterator[Found]:
    """Every part's questions. A part that mostly repeats earlier ones is a second copy."""
    earlier: dict[tuple[str | None, ...], str] = {}
    for rows in parts:
        found = [(row, question) for row in rows for question in benchmark.read(row)]
        places = {(question.category, question.text, *question.options): row.place for row, question in found}
        repeated = [key for key in places if key in earlier]
        if len(repeated) > max(len(places) / 2, 1) and not benchmark.repeats_ids:
            raise InputError(
                f"{places[repeated[0]]} repeats {earlier[repeated[0]]}, as does most of that file. "
                f"Give a folder that holds one copy of {benchmark.name}."
            )
        earlier |= places
        yield from found


def _numbered(benchmark: Benchmark, found: Iterable[Found]) -> tuple[list[Item], dict[str, list[str]]]:
    """The items, and the ids that each caveat applies to."""
    items: list[Item] = []
    caveats: dict[str, list[str]] = {}
    places: dict[str, str] = {}
    positions: Counter[str] = Counter()
    for row, question in found:
        item_id = question.id
        if item_id is None:
            prefix = f"{question.category}/" if benchmark.ids_restart and question.category else ""
            item_id = f"{prefix}{positions[prefix]}"
            positions[prefix] += 1
        if item_id in places:
            if not benchmark.repeats_ids:
                raise row.error(f"the id {item_id!r} is also at {places[item_id]}. Remove or rename one.")
            caveats.setdefault("listed again in the source, and counted once.", []).append(item_id)
            continue
        places[item_id] = row.place
        if question.caveat:
            caveats.setdefault(question.caveat, []).append(item_id)
        items.append(
            Item(
                dataset=benchmark.name,
                item=item_id,
                kind=benchmark.kind,
                question=question.text,
                gold=question.gold,
                options=tuple(question.options),
                aliases=tuple(question.aliases),
                category=question.category,
                cluster=cluster_of(question.passage),
            )
        )
    return items, caveats
