"""An arm is one way of varying how items are asked. To add one, write a module and list it here."""

from __future__ import annotations

from . import clean, dropout, fewshot, format, order, perturbed, prompt, protocol, seed
from .base import Arm

ARMS: dict[str, Arm] = {
    "prompt": prompt.conditions,
    "order": order.conditions,
    "seed": seed.conditions,
    "protocol": protocol.conditions,
    "format": format.conditions,
    "fewshot": fewshot.conditions,
    "clean": clean.conditions,
    "typos": perturbed.typos,
    "paraphrase": perturbed.paraphrase,
    "adversarial": perturbed.adversarial,
    "dropout": dropout.conditions,
}
GROUPS = {"crs": ("clean", "typos", "paraphrase", "adversarial", "dropout")}
