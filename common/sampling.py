"""The one record of sampling settings: every engine sends it, and the manifest stores it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from .errors import InputError


@dataclass(frozen=True)
class Sampling:
    """What shapes the next token's distribution, besides the temperature. Each default changes nothing.

    The names are those of the flags, of the manifest's keys and of every runtime's arguments.
    """

    top_p: float = 1.0
    top_k: int = 0
    min_p: float = 0.0
    repetition_penalty: float = 1.0
    presence_penalty: float = 0.0
    frequency_penalty: float = 0.0

    def __post_init__(self) -> None:
        ranges = {
            "top_p": (0 < self.top_p <= 1, "above 0 and at most 1"),
            "top_k": (type(self.top_k) is int and 0 <= self.top_k < 2**31, "a whole number, or 0 for no cut"),
            "min_p": (0 <= self.min_p <= 1, "from 0 to 1"),
            "repetition_penalty": (0 < self.repetition_penalty < math.inf, "above 0"),
            "presence_penalty": (abs(self.presence_penalty) <= 2, "from -2 to 2"),
            "frequency_penalty": (abs(self.frequency_penalty) <= 2, "from -2 to 2"),
        }
        for name, (holds, expected) in ranges.items():
            if not holds:
                raise InputError(f"{flag(name)} must be {expected}, not {getattr(self, name)}.")
            if name != "top_k":  # 1 and 1.0 must hash alike
                object.__setattr__(self, name, float(getattr(self, name)))

    def changed(self) -> dict[str, Any]:
        """The settings that have an effect."""
        return {name: value for name, value in vars(self).items() if value != getattr(NEUTRAL, name)}


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


NEUTRAL = Sampling()
