"""Downloading all that a run reads from the hub, on a machine that need not have its engine."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ...common.errors import InputError, how_to_install
from ...engines.chat import ChatTokenizer
from ...engines.lora import find_lora
from ...engines.weights import resolve_model
from .model import NamedModel
from .plan import Plan, describe


class Fetched(NamedTuple):
    kind: str
    name: str
    revision: str | None  # None for a local folder


def prefetch(plan: Plan, model: NamedModel, warn: Callable[[str], None]) -> list[Fetched]:
    """Making the plan has fetched its datasets, and describing it fetches the helper models."""
    found = []
    if model.is_local:
        try:
            ChatTokenizer(model.config)  # which fetches any code that the model takes from elsewhere
        except ImportError as error:
            raise InputError(f"The model needs transformers. {how_to_install('transformers')}") from error
        find_lora(model.config)
        snapshot = resolve_model(model.config)
        found.append(Fetched("model", snapshot.name, snapshot.revision))
    manifest = describe(plan, {})
    for dataset in manifest.datasets.values():
        found += [Fetched("dataset", *pin.split("@")) for pin in dataset.get("revisions", ())]
    for condition in manifest.conditions:
        helpers = condition["settings"].get("perturbation", {}).get("helpers", {})
        found += [Fetched("helper", each["model"], each["revision"]) for each in helpers.values()]
    if model.config.quantization and model.name in ("auto", "trtllm"):
        warn(
            "TensorRT-LLM downloads its own calibration text as it builds a quantized engine. Run "
            "`steady engine build` online first, or give a folder as --engine-option calib_dataset=FOLDER."
        )
    return list(dict.fromkeys(found))
