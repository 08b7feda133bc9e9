"""The plan that asks exactly what an earlier run, the baseline, was asked, made from its archive alone."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from ...archive import columns
from ...archive.folder import items_file
from ...archive.manifest import Manifest
from ...archive.sampling import fixed_sampling
from ...common.errors import InputError
from ...common.tables import read_records
from ..arms import ARMS
from ..arms.base import Condition, Context
from ..datasets.items import Dataset, Item
from ..decoding import recorded_sampling
from ..prompts.framing import Traits
from ..prompts.templates import Template, Templates
from ..settings import Settings
from .model import Model, NamedModel
from .plan import Part, Plan, describe

Entries = Sequence[Mapping[str, Any]]  # a manifest's conditions, of one dataset and arm

_OF_THE_PROMPT = ("chat_template_kwargs", "template_date")  # though an engine's flags set them


class Choice(NamedTuple):
    """What to ask of one dataset."""

    name: str
    arms: Collection[str]
    items: Sequence[str]


def prompted_alike(model: Model, manifest: Manifest) -> Model:
    if not isinstance(model, NamedModel):
        return model
    unset = [
        name for name in _OF_THE_PROMPT if manifest.settings.get(name) and not getattr(model.config, name)
    ]
    return replace(model, config=replace(model.config, **{name: manifest.settings[name] for name in unset}))


def left_to_engine(manifest: Manifest, names: Collection[str]) -> Manifest:
    """Without the named sampling, where its engine imposed that. An engine refuses to be told it twice."""
    unset = {name: None for name in fixed_sampling(manifest.engine) if name in names}
    conditions = [
        {**each, "settings": each["settings"] | unset} if "temperature" in each["settings"] else each
        for each in manifest.conditions
    ]
    return replace(manifest, conditions=conditions)


def plan_like(
    baseline: Path, manifest: Manifest, pools: Sequence[Choice], model: Model, warn: Callable[[str], None]
) -> Plan:
    """Of every item in the pools, in their order. It is refused unless its manifest is the baseline's.

    The caller adds the remedy to an error.
    """
    if isinstance(model, NamedModel) and isinstance(extra := model.config.options.get("extra_body"), dict):
        manifest = left_to_engine(manifest, extra)
    items = {(item.dataset, item.item): item for item in _items(baseline)}
    traits, parts = model.traits(), []
    for pool in pools:
        own = tuple(items[pool.name, item] for item in pool.items)
        dataset = Dataset(pool.name, own[0].kind, own, str(baseline))
        conditions = [
            each for arm in pool.arms for each in _conditions(baseline, manifest, dataset, arm, traits, warn)
        ]
        parts.append(Part(dataset, own, conditions))
    settings = _settings(baseline, manifest, [])
    sources = {pool.name: manifest.datasets[pool.name] for pool in pools if pool.name in manifest.datasets}
    plan = Plan(settings, parts, settings.chat_template and traits.chat_template, sources)
    asked = {name: value for name, value in model.settings().items() if name in _OF_THE_PROMPT}
    if changes := manifest.as_sent(manifest.engine).changes(describe(plan, asked).as_sent(manifest.engine)):
        raise InputError(f"This model cannot be asked what {baseline} was asked:{changes}")
    return plan


def _items(baseline: Path) -> Iterator[Item]:
    """Of a packed run too."""
    for _, record in read_records(items_file(baseline), known_columns=set(columns.ITEMS)):
        yield Item.from_record(record)


def _conditions(
    baseline: Path,
    manifest: Manifest,
    dataset: Dataset,
    arm: str,
    traits: Traits,
    warn: Callable[[str], None],
) -> Iterator[Condition]:
    """Each arm has its own settings, as separate commands may have added them to the baseline."""
    entries = [each for each in manifest.conditions if (each["dataset"], each["arm"]) == (dataset.name, arm)]
    place = f"the {arm} arm of {dataset.name}"
    if arm not in ARMS or not entries or any("examples_fingerprint" in each["settings"] for each in entries):
        raise InputError(f"{baseline} does not hold all that it takes to ask {place} again.")
    by_variant = {each["variant"]: _templates([each]) for each in entries}
    settings = _settings(baseline, manifest, entries)
    context = Context(dataset, _templates(entries), settings, traits, warn, by_variant)
    made = {each.variant: each for each in ARMS[arm](context) if each.arm == arm}
    for entry in entries:
        if entry["variant"] in made:
            yield replace(made[entry["variant"]], seeds=tuple(entry["seeds"]))
        elif any(item.has(entry["min_options"], entry.get("min_wordings", 0)) for item in dataset.items):
            raise InputError(f"This model cannot be asked variant {entry['variant']} of {place}.")


def _settings(baseline: Path, manifest: Manifest, entries: Entries) -> Settings:
    """Each field takes what the manifest records under its name, so a new setting needs no line here."""
    recorded = dict(manifest.settings)
    for entry in reversed(entries):
        recorded |= entry["settings"] | (entry["settings"].get("perturbation") or {})
    recorded |= {
        "temperature": None,
        **recorded_sampling(entries),
        "chat_template": recorded.get("use_chat_template"),
        "likelihood": recorded.get("method") == "letter",
        "perturbations_from": str(baseline),
        "other_systems": [each["settings"].get("system") for each in entries[1:] if each["arm"] == "system"],
    }
    given: dict[str, Any] = {each.name: recorded.get(each.name) for each in fields(Settings)}
    given |= {name: tuple(value) for name, value in given.items() if isinstance(value, list)}
    return Settings(**{name: value for name, value in given.items() if value is not None})


def _templates(entries: Entries) -> Templates:
    stored = [each["settings"] for each in entries if "template" in each["settings"]] or [{"template": ""}]
    others = [each.name for each in fields(Template)[1:]]
    found = [
        Template(each["template"], **{name: each[name] for name in others if name in each}) for each in stored
    ]
    return Templates(tuple(found), found[0], found[0], entries[0]["settings"].get("abstention"))
