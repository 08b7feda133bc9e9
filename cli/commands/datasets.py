"""`steady datasets`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import click

from ...common.text import counted
from ..options.datasets import dataset_options
from ..options.score import encoding_option
from ..output import Table, clipped, emit, format_option, warn

_SAMPLES = 3
_LISTED = 12


@click.command("datasets")
@click.argument("specs", nargs=-1, metavar="[NAME[=PATH]]...")
@dataset_options
@click.option(
    "--prompts", multiple=True, metavar="[DATASET=]FILE", help="Show the items in your own instructions."
)
@encoding_option
@format_option
def command(
    specs: Sequence[str],
    reading: dict[str, Any],
    prompts: Sequence[str],
    encoding: str | None,
    output_format: str,
) -> None:
    """List the built-in benchmarks, or show how a dataset is understood.

    It takes whatever follows --dataset in `steady generate`, and needs no model.
    """
    from ...generate.datasets import load_datasets
    from ...generate.datasets.overview import overview
    from ...generate.datasets.selection import sample
    from ...generate.prompts.template_files import choose_templates

    if not specs:
        _list_benchmarks(output_format)
        return
    warnings: list[str] = []
    datasets = load_datasets(specs, (), ["wording"], warnings.append, **reading)
    templates = choose_templates(prompts, datasets, warnings.append)
    records = []
    for dataset in datasets:
        render = templates[dataset.name].order.render
        samples = [
            {"item": item.item, "prompt": render(item, item.options), "gold": item.gold}
            | {"aliases": item.aliases, "wordings": item.wordings}
            for item in sample(dataset.items, _SAMPLES)
        ]
        records.append({**asdict(overview(dataset)), "samples": samples})
    tables = [table for record in records for table in _tables(record)]
    emit(output_format, document={"datasets": records, "warnings": warnings}, records=records, tables=tables)
    shown = {f"{record['name']}: {fault}" for record in records for fault in record["faults"]}
    warn([warning for warning in warnings if warning not in shown])


def _list_benchmarks(output_format: str) -> None:
    from ...generate.datasets import BENCHMARKS

    records = [
        {
            "name": name,
            "kind": ", ".join((each.kind, *each.more_kinds)),
            "hub": each.hub[0][0] + " ..." * (each.hub[0][0] != each.hub[-1][0]),
            "split": each.test_split,
            "examples": each.dev_split,
        }
        for name, each in sorted(BENCHMARKS.items())
    ]
    note = "`steady datasets NAME` or `steady datasets FILE` shows what steady understands of one."
    table = Table(list(records[0]), [list(record.values()) for record in records], notes=[note])
    emit(output_format, document={"benchmarks": records}, records=records, tables=[table])


def _tables(record: Mapping[str, Any]) -> Iterator[Table]:
    def listed(key: str, form: str = "{} ({:,})") -> str:
        counts = list(record[key].items())
        parts = [form.format(clipped(name, 40), count) for name, count in counts[:_LISTED]]
        return ", ".join(parts) + (f", and {len(counts) - _LISTED} more" if counts[_LISTED:] else "")

    facts = {
        "Options": listed("options", "{} in {:,}") + ", shuffled" * record["shuffled"],
        "Right option": listed("golds"),
        "Labels": listed("labels"),
        "Wordings": listed("wordings", "{} in {:,}") if [*record["wordings"]] != ["1"] else "",
        "Categories": listed("categories"),
        "Clusters": record["clusters"],
        "With aliases": record["with_aliases"],
        "Unanswerable": record["unanswerable"],
        "Faults": " ".join(record["faults"]) or "none found",
    }
    size = counted(record["items"], "item")
    title = f"{record['name']}: {size} of kind {record['kind']}, from {record['source']}"
    yield Table(title=title, notes=[f"{name}: {fact}" for name, fact in facts.items() if fact])
    for each in record["samples"]:
        accepted = " | ".join([each["gold"] or "unanswerable", *each["aliases"][:_LISTED]])
        others = [f"Also asked as: {clipped(text.rpartition(chr(10))[2], 200)}" for text in each["wordings"]]
        yield Table(title=f"Item {each['item']}", notes=[each["prompt"], f"Gold: {accepted}", *others])
