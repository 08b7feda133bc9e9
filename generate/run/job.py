"""From what a user names to a job: the plan, the model, and where the rows go."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, cast

from ...common.errors import InputError
from ..datasets import load_datasets
from ..reporter import Reporter
from ..settings import Settings
from .begun import manifest_in
from .earlier import Earlier
from .model import M, advised
from .plan import Plan, make_plan
from .resume import check_folder


@dataclass(frozen=True)
class Questions:
    """As the flags of the same names give them. `reading` is for `load_parts`."""

    datasets: Sequence[str]
    examples: Sequence[str]
    prompts: Sequence[str]
    revisions: Sequence[str]
    reading: Mapping[str, Any]


def plan_job(
    model: M,
    questions: Questions,
    settings: Settings,
    out: Path | None,
    source: Path | None,
    reporter: Reporter,
) -> tuple[Plan, M, Earlier | None]:
    """`source` is the run that `--from` names."""
    if out is not None:
        check_folder(out)
    earlier = None if source is None else Earlier(source.expanduser(), out)
    if earlier:
        model = cast(M, earlier.model_like(model))
    if not questions.datasets:
        if earlier is None:
            raise InputError("Give --dataset, or --from to ask the questions of another run.")
        _require_defaults(questions, settings)
        return earlier.plan(model, settings.max_tokens, reporter.warn), model, earlier
    settings = advised(settings, model, reporter)
    begun = earlier.folder if earlier and not manifest_in(out).conditions else out
    recorded = [pin for each in manifest_in(begun).datasets.values() for pin in each.get("revisions") or ()]
    pins = [*recorded, *questions.revisions]
    loaded = load_datasets(
        questions.datasets, questions.examples, settings.arms, reporter.warn, pins, **questions.reading
    )
    read = {pin.partition("@")[0] for dataset in loaded for pin in dataset.revisions}
    if unused := [pin for pin in questions.revisions if pin.strip().partition("@")[0] not in read]:
        raise InputError(
            f"--dataset-revision {unused[0]}: no dataset is read from that repository. "
            f"Those read from the hub are: {', '.join(sorted(read)) or 'none'}."
        )
    return (
        make_plan(loaded, settings, questions.prompts, reporter.warn, model.traits(), begun),
        model,
        earlier,
    )


def _require_defaults(questions: Questions, settings: Settings) -> None:
    usual = Settings(max_tokens=settings.max_tokens)
    given = [each.name for each in fields(usual) if getattr(settings, each.name) != getattr(usual, each.name)]
    named = {**vars(questions), "reading": None, **questions.reading}
    if given := given + [name for name, value in named.items() if value]:
        raise InputError(
            f"Without --dataset, --from asks all that the earlier run did, and takes no {given[0]} setting. "
            "Leave it out, or give --dataset and the other flags of that run."
        )
