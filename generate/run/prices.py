"""What a hosted model charges."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ...common.errors import InputError


class Prices(NamedTuple):
    """For a million tokens, in any currency."""

    prompt: float
    completion: float  # reasoning included
    cached: float  # of the prompt

    @classmethod
    def parse(cls, given: Sequence[str | float] | None) -> Prices | None:
        if given is None:
            return None
        try:
            numbers = [float(str(part).removeprefix("$")) for part in given]
        except ValueError:
            numbers = []
        if len(numbers) not in (2, 3) or not all(0 <= number < math.inf for number in numbers):
            raise InputError(
                "--prices takes the prices of a million tokens in and out, as in 0.15,0.60, "
                "and optionally that of cached ones."
            )
        return cls(*(*numbers, numbers[0])[:3])

    def cost(self, prompt: int | None, completion: int | None, cached: int | None = None) -> float | None:
        if prompt is None or completion is None:
            return None
        cached = min(cached or 0, prompt)
        return ((prompt - cached) * self.prompt + cached * self.cached + completion * self.completion) / 1e6
