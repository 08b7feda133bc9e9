"""Puts a model's runs on one dataset in arms, by what differs between them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...base import Notes, Row
from ..records import skipping_ungradable
from ..runs import name_runs
from .requests import ORIGINAL, request_rows
from .specs import RunLog

_CHANGES_GOLD = "contrast_sets"


def rows_in_arms(logs: Sequence[RunLog], notes: Notes) -> Iterator[Row]:
    name_runs(logs, notes)
    pools: dict[tuple[str, str], list[RunLog]] = defaultdict(list)
    for log in logs:
        pools[log.run, log.dataset].append(log)
    for pool in pools.values():
        read: dict[RunLog, list[Row]] = {}
        for log in pool:
            with skipping_ungradable(f"{log.dataset} ({log.path})", notes):
                read[log] = request_rows(log, notes)
        # Runs that differ only in their perturbations each hold the original questions.
        rows = {(row.item, row.arm, row.variant, row.seed): row for row in _arms(read, notes)}
        yield from rows.values()


def _arms(read: dict[RunLog, list[Row]], notes: Notes) -> Iterator[Row]:
    prompts = _prompt_names(list(read))
    perturbed = [log for log, rows in read.items() if any(row.variant != ORIGINAL for row in rows)]
    has_trials = any(row.seed for rows in read.values() for row in rows)
    for log, rows in read.items():
        for row in (row for row in rows if row.variant == ORIGINAL):
            if log.is_ranked:
                yield replace(row, arm="protocol", variant=prompts[log])
            elif len({name for other, name in prompts.items() if not other.is_ranked}) > 1:
                yield replace(row, arm="prompt", variant=prompts[log])
            elif has_trials:
                yield replace(row, arm="fewshot", variant=f"trial {row.seed}", seed=0)
            else:
                yield replace(row, arm="clean" if perturbed else "default", variant="default")
    names = sorted({prompts[log] for log in perturbed})
    for name in names:
        arm = "perturbation" if len(names) == 1 else f"perturbation ({name})"
        rows = _perturbed({log: rows for log, rows in read.items() if prompts[log] == name}, notes)
        yield from (replace(row, arm=arm) for row in rows)


def _prompt_names(logs: list[RunLog]) -> dict[RunLog, str]:
    """By the arguments in which the runs of one subset differ."""
    seen: dict[str | None, list[RunLog]] = defaultdict(list)
    for log in logs:
        seen[log.subset].append(log)
    keys = {
        key
        for same in seen.values()
        for log in same
        for key in log.prompt
        if any(other.prompt.get(key) != log.prompt[key] for other in same)
    }
    by_method = any(len({log.method for log in same if not log.is_ranked}) > 1 for same in seen.values())
    names = {}
    for log in logs:
        method = [log.method.removeprefix("multiple_choice_")] if log.is_ranked or by_method else []
        names[log] = (
            ",".join([*method, *(f"{key}={value}" for key, value in log.prompt.items() if key in keys)])
            or "default"
        )
    return names


def _perturbed(read: dict[RunLog, list[Row]], notes: Notes) -> Iterator[Row]:
    """The original and each perturbation of it. Where one changed nothing, the original stands for it."""
    found = {row.variant for rows in read.values() for row in rows} - {ORIGINAL}
    variants = sorted(variant for variant in found if not variant.startswith(_CHANGES_GOLD))
    if len(variants) < len(found):
        notes.warnings.append(
            f"{next(iter(read)).path}: left out {_CHANGES_GOLD}, which change the right answer."
        )
    if not variants:
        return
    alike = Counter(variant.split()[0] for variant in variants)
    names = {
        variant: variant if alike[variant.split()[0]] > 1 else variant.split()[0] for variant in variants
    }
    originals = {
        (row.item, row.seed): row for rows in read.values() for row in rows if row.variant == ORIGINAL
    }
    yield from originals.values()
    # A later row replaces an earlier one of its key.
    for log, rows in read.items():
        if log.skips_unchanged:
            yield from (
                replace(row, variant=name)
                for row in rows
                if row.variant == ORIGINAL
                for name in names.values()
            )
    for row in (row for rows in read.values() for row in rows if row.variant in names):
        original = originals.get((row.item, row.seed), row)
        # Some perturbations respell the options too, which are still the same choices.
        is_same = row.gold == original.gold and len(row.options or ()) == len(original.options or ())
        yield replace(row, variant=names[row.variant], options=original.options if is_same else row.options)
