"""What the user asks of a run."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

from ..common.errors import InputError

SEED_LIMIT = 2**31


@dataclass(frozen=True)
class Settings:
    """The protocol. The defaults are SCORE's."""

    arms: tuple[str, ...] = ("prompt", "order", "seed")
    limit: int | None = None  # items of each dataset
    max_tokens: int = 1024
    seeds: tuple[int, ...] = (1, 2, 3, 4, 5)
    temperature: float = 0.7  # of the seed arm; the others are greedy
    system: str | None = None
    logprobs: bool = False
    chat_template: bool = True  # use the model's, if it has one

    def __post_init__(self) -> None:
        if self.limit is not None and self.limit < 1:
            raise InputError(f"--limit must be at least 1, not {self.limit}.")
        if self.max_tokens < 1:
            raise InputError(f"--max-tokens must be at least 1, not {self.max_tokens}.")
        if not 0 < self.temperature < math.inf:
            raise InputError(
                f"--temperature must be above 0, not {self.temperature}: it applies to the seed arm, "
                "which samples. For greedy decoding alone, use --arms prompt,order."
            )
        if re.search("[\ud800-\udfff]", self.system or ""):
            raise InputError("--system is not valid UTF-8. Check the terminal's encoding, or use --config.")
        if not self.seeds or not all(0 <= seed < SEED_LIMIT for seed in self.seeds):
            raise InputError(f"--seeds needs one or more whole numbers from 0 to {SEED_LIMIT - 1}.")
