"""What the user asks of a run."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from functools import cached_property

from ..common.errors import InputError
from ..common.sampling import NEUTRAL, Sampling

SEED_LIMIT = 2**31
_MOST_REPEATS = 1000


@dataclass(frozen=True)
class Settings:
    """The protocol. The defaults are SCORE's."""

    arms: tuple[str, ...] = ("prompt", "order", "seed")
    limit: int | None = None  # items of each dataset
    max_tokens: int = 1024
    seeds: tuple[int, ...] = (1, 2, 3, 4, 5)
    temperature: float | None = None  # of the arms that sample; None leaves it to `sampling`
    system: str | None = None
    logprobs: bool = False
    chat_template: bool = True  # use the model's, if it has one
    likelihood: bool = False  # the format and fewshot arms score labels instead of generating
    shots: int = 5
    dropout_rate: float = 0.1
    dropout_passes: int = 10
    perturbations_from: str | None = None  # another run's folder
    translators: tuple[str, ...] = ("Helsinki-NLP/opus-mt-en-de", "Helsinki-NLP/opus-mt-de-en")
    similarity_model: str = "sentence-transformers/all-MiniLM-L6-v2"
    entailment_model: str = "cross-encoder/nli-MiniLM2-L6-H768"
    masked_model: str = "distilbert/distilbert-base-uncased"
    min_similarity: float = 0.8
    query_budget: int = 200  # of the attack on one item
    helper_device: str = "auto"
    decoding: str = "greedy"  # or sampled, in the arms that set a question in an instruction
    sampling: str = "score"  # or model: where the temperature and the next six come from, if they are None
    top_p: float | None = None
    top_k: int | None = None
    min_p: float | None = None
    repetition_penalty: float | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None
    other_systems: tuple[str | None, ...] = ()  # the system arm's messages after `system`; None is no message

    @property
    def heat(self) -> float:
        """The temperature of the arms that sample."""
        return 0.7 if self.temperature is None else float(self.temperature)

    @cached_property
    def shape(self) -> Sampling:
        """Their cuts and penalties."""
        return Sampling(
            **{name: value for name in vars(NEUTRAL) if (value := getattr(self, name)) is not None}
        )

    def __post_init__(self) -> None:
        if self.limit is not None and self.limit < 1:
            raise InputError(f"--limit must be at least 1, not {self.limit}.")
        if self.max_tokens < 1:
            raise InputError(f"--max-tokens must be at least 1, not {self.max_tokens}.")
        if self.decoding not in ("greedy", "sampled") or self.sampling not in ("score", "model"):
            raise InputError("--decoding must be greedy or sampled, and --sampling must be score or model.")
        self.shape  # noqa: B018 (making it checks its ranges)
        if not 0 < self.heat < math.inf:
            raise InputError(
                f"--temperature must be above 0, not {self.temperature}: it applies to the seed arm, "
                "which samples. For greedy decoding alone, use --arms prompt,order."
            )
        if not 1 <= self.shots <= _MOST_REPEATS:
            raise InputError(f"--shots must be from 1 to {_MOST_REPEATS:,}, not {self.shots}.")
        if not 0 < self.dropout_rate < 1:
            raise InputError(f"--dropout-rate must be above 0 and below 1, not {self.dropout_rate}.")
        if not 2 <= self.dropout_passes <= _MOST_REPEATS:
            raise InputError(
                f"--dropout-passes must be from 2 to {_MOST_REPEATS:,}, not {self.dropout_passes}."
            )
        if len(self.translators) not in (1, 2):
            raise InputError("Give --translator once or twice: English to German, then German to English.")
        if not 0 <= self.min_similarity <= 1:
            raise InputError(f"--min-similarity must be from 0 to 1, not {self.min_similarity}.")
        if self.query_budget < 3:
            raise InputError(f"--query-budget must be at least 3, not {self.query_budget}.")
        systems = (self.system, *self.other_systems)
        if len({*systems}) < len(systems):
            raise InputError("--system gives one message twice, which would inflate consistency. Remove one.")
        if re.search("[\ud800-\udfff]", "".join(filter(None, systems))):
            raise InputError("--system is not valid UTF-8. Check the terminal's encoding, or use --config.")
        if not self.seeds or not all(0 <= seed < SEED_LIMIT for seed in self.seeds):
            raise InputError(f"--seeds needs one or more whole numbers from 0 to {SEED_LIMIT - 1}.")
