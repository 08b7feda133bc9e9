"""A run carries on with the wording and the ids that it began with, where a new run would get others."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...archive.disk import read_lines
from ...archive.folder import ITEMS, MANIFEST
from ...archive.manifest import Manifest, read_manifest
from ..datasets.items import Dataset
from ..prompts.template_files import built_in_qa
from ..prompts.templates import Template, Templates

Entry = Mapping[str, Any]


def manifest_in(out: Path | None) -> Manifest:
    return read_manifest(out) if out is not None and (out / MANIFEST).is_file() else Manifest()


def with_ids_as_begun(datasets: Sequence[Dataset], out: Path | None) -> list[Dataset]:
    """The first release kept the id `1.0` as it was written."""
    if out is None or not any(each.written_ids for each in datasets) or not (out / ITEMS).is_file():
        return list(datasets)
    fault = "this is not an item. Restore the file."
    known = {key for _, key in read_lines(out / ITEMS, lambda line: (line["dataset"], line["item"]), fault)}
    return [
        each.with_written_ids()
        if any((each.name, old) in known for old in each.written_ids.values())
        else each
        for each in datasets
    ]


def templates_as_begun(
    templates: Templates, conditions: Sequence[Entry], name: str, warn: Callable[[str], None]
) -> Templates:
    """`conditions` are those of the run. Any other change is left for the manifest to refuse."""
    own = [each["settings"] for each in conditions if each["dataset"] == name]
    english = {each["template"]: each.get("english", True) for each in own if "template" in each}
    begun = templates
    if english and templates.variants in (styles := [each.variants for each in built_in_qa().values()]):
        used = (variants for variants in styles if any(each.prompt in english for each in variants))
        variants = next(used, templates.variants)
        begun = replace(begun, variants=variants, order=variants[0], seed=variants[0])
    if posed := next((each for each in own if "instruction" in each), None):
        begun = replace(begun, abstention=posed.get("abstention"))

    def kept(template: Template) -> Template:
        if not template.english and any(english.values()) and english.get(template.prompt, True):
            return replace(template, english=True)
        return template

    variants = tuple(map(kept, begun.variants))
    begun = replace(begun, variants=variants, order=kept(begun.order), seed=kept(begun.seed))
    if begun != templates:
        warn(f"{name} keeps the prompts that the run began with. A new run would word them differently.")
    return begun
