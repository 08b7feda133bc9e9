"""A benchmark's rows, from the hub or from files, numbered and checked."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...archive.encoding import cluster_of
from ...common.errors import InputError
from ...common.files import data_stem
from ...common.tables import read_records
from ...common.text import counted
from .benchmark import Benchmark, Question, Row, Split, slug
from .folders import source_name, split_files
from .golds import shuffled
from .hub import from_disk, from_hub, rows_of
from .items import Dataset, Item, part_name

Found = tuple[Row, Question]


def load_benchmark(benchmark: Benchmark, path: Path | None, split: Split) -> list[Dataset]:
    """One dataset for each kind. The first carries the warnings."""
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
    datasets: list[Dataset] = []
    for kind in (benchmark.kind, *benchmark.more_kinds):
        if own := tuple(item for item in items if item.kind == kind):
            dataset = Dataset(own[0].dataset, kind, own, source, () if datasets else tuple(warnings))
            datasets.append(shuffled(dataset, {item.item for item in own if benchmark.gold_first}))
    return datasets


def _hub_parts(benchmark: Benchmark, split: Split) -> Iterator[Iterable[Row]]:
    hub_split = benchmark.test_split if split == "test" else benchmark.dev_split
    if hub_split is None:
        raise InputError(
            f"{benchmark.name} has no split for few-shot examples on the hub. Give {benchmark.name}=FOLDER, "
            "where the folder also holds a file with train in its name."
        )
    remedy = f"Check the connection, or give a local copy as {benchmark.name}=PATH."
    for repository, config in benchmark.hub:
        records = from_hub(repository, config, hub_split, remedy)
        yield rows_of(records, repository, (slug(repository), slug(config or "")))


def _file_rows(benchmark: Benchmark, path: Path) -> Iterable[Row]:
    origin = tuple(map(slug, (*Path(os.path.normpath(path.absolute())).parts[:-1], data_stem(path))))
    if path.is_dir():
        return rows_of(from_disk(path), str(path), origin)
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
        if question.gold is None:
            continue
        kind = question.kind or benchmark.kind
        items.append(
            Item(
                dataset=part_name(benchmark.name, kind) if benchmark.more_kinds else benchmark.name,
                item=item_id,
                kind=kind,
                question=question.text,
                gold=question.gold,
                options=tuple(question.options),
                aliases=tuple(question.aliases),
                category=question.category,
                cluster=cluster_of(question.passage),
            )
        )
    return items, caveats
