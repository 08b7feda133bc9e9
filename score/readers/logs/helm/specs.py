"""What a run's `run_spec.json` says: which model answered which questions, under which prompt."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .....common.files import data_stem, read_json
from ..runs import Log, sampling_settings
from ..values import Record, first_text, mapping

# Arguments in a run's name that change how a question is put, and not which question it is.
_PROMPT_ARGUMENTS = (
    "instructions", "prompt", "newline", "global_prefix", "stop", "max_train_instances",
    "output_format_instructions", "use_chain_of_thought", "use_few_shot", "use_official_examples",
)  # fmt: skip
_NOT_OF_SUBSET = (*_PROMPT_ARGUMENTS, "dataset", "mode", "method")
_NOT_OF_SCENARIO = ("model", "model_deployment", "groups", "data_augmentation", "temperature", "eval_split")
_ARGUMENT = re.compile(r"(\w+)=([^,]*)")


@dataclass(eq=False, kw_only=True)
class RunLog(Log):
    """One of HELM's runs, which is one subset of a dataset under one prompt."""

    method: str
    prompt: dict[str, str]  # the arguments that shaped it
    augmentation: str | None
    skips_unchanged: bool  # a question that a perturbation left as it was is not asked again

    @property
    def is_ranked(self) -> bool:
        return self.method.startswith("multiple_choice_separate")

    @property
    def part(self) -> Hashable:
        return self.subset, self.method, tuple(sorted(self.prompt.items())), self.augmentation


def beside(path: Path, name: str) -> Any:
    """Another JSON file of the same run, compressed like `path` or not at all; None if it is absent."""
    others = (path.with_name(name + suffix) for suffix in (path.name[len(data_stem(path)) :], ".json"))
    return next((read_json(other) for other in others if other.is_file()), None)


def run_log(path: Path) -> RunLog:
    folder, spec = path.resolve().parent, mapping(beside(path, "run_spec"))
    adapter = mapping((spec or mapping(read_json(path))).get("adapter_spec"))
    name = first_text(spec, "name") or re.sub(
        r"[-_](?=[a-z]+=)", ":", folder.name, count=":" not in folder.name
    )
    dataset, named = re.split("[:,]", name)[0], dict(_ARGUMENT.findall(name))
    scenario = mapping(mapping(spec.get("scenario_spec")).get("args"))
    if not spec:
        scenario = {key: value for key, value in named.items() if key not in _NOT_OF_SCENARIO}
    dataset = "_".join(filter(None, (first_text(scenario, "dataset") or dataset, named.get("mode"))))
    return RunLog(
        path=path,
        model=first_text(adapter, "model") or named.get("model", folder.name),
        dataset=dataset,
        subset=_subset(scenario),
        place=(*folder.parent.parts, *(f"{key}={named[key]}" for key in named if key not in scenario)),
        engine={"name": deployment} if (deployment := first_text(adapter, "model_deployment")) else {},
        settings=sampling_settings({"temperature": adapter.get("temperature")}),
        method=first_text(adapter, "method") or "generation",
        prompt={key: named[key] for key in _PROMPT_ARGUMENTS if key in named},
        augmentation=named.get("data_augmentation"),
        skips_unchanged=mapping(spec.get("data_augmenter_spec")).get("should_skip_unchanged_eval") is True,
    )


def _subset(scenario: Record) -> str | None:
    """`philosophy`, or `algebra,level=1`."""
    chosen = {
        key: value for key, value in scenario.items() if key not in _NOT_OF_SUBSET and value is not None
    }
    parts = (
        value if isinstance(value, str) and not value.isdecimal() else f"{key}={value}"
        for key, value in chosen.items()
    )
    return ",".join(parts) or None
