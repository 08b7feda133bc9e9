"""An arm is one way of varying how items are asked. To add one, write its conditions and list it here."""

from __future__ import annotations

from . import dropout, fewshot, format, instructed, perturbed, posed, protocol, reworded
from .base import Arm

ARMS: dict[str, Arm] = {
    "prompt": instructed.prompt,
    "order": instructed.order,
    "seed": instructed.seed,
    "wording": reworded.wording,
    "system": reworded.system,
    "language": reworded.language,
    "protocol": protocol.conditions,
    "format": format.conditions,
    "fewshot": fewshot.conditions,
    "clean": lambda context: [posed.clean(context)],
    "typos": perturbed.typos,
    "paraphrase": perturbed.paraphrase,
    "adversarial": perturbed.adversarial,
    "dropout": dropout.conditions,
}
GROUPS = {"crs": ("clean", "typos", "paraphrase", "adversarial", "dropout")}
