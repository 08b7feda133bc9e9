"""An arm is one way of varying how items are asked. To add one, write a module and list it here."""

from __future__ import annotations

from . import clean, order, prompt, seed
from .base import Arm

ARMS: dict[str, Arm] = {
    "prompt": prompt.conditions,
    "order": order.conditions,
    "seed": seed.conditions,
    "clean": clean.conditions,
}
GROUPS = {"crs": ("clean", "typos", "paraphrase", "adversarial", "dropout")}
