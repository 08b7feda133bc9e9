"""For each perturbation arm: its settings, its helper models, and making its texts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ....common.errors import InputError
from ...datasets.items import Item
from ...settings import Settings
from .attack import Attack
from .helpers import Encoder, Filler, Helper, Judge, Translator
from .neighbours import Neighbours
from .paraphrase import Paraphraser
from .substitutes import Substitutes
from .texts import RULES
from .typos import WORDS_PER_TYPO, with_typos


@dataclass
class Maker:
    settings: Settings

    def choices(self) -> dict[str, Any]:
        """The settings that need no helper's files. A folder is known by its own name."""
        return {"rules": RULES}

    def helpers(self) -> Mapping[str, Helper]:
        """By role. Their files are fetched, but nothing is loaded."""
        return {}

    def identities(self) -> dict[str, Any]:
        return {role: helper.snapshot.identity() for role, helper in self.helpers().items()}

    def check(self) -> None:
        for helper in self.helpers().values():
            helper.check()

    def free(self) -> None:
        for helper in self.helpers().values():
            helper.free()


class Typos(Maker):
    def choices(self) -> dict[str, Any]:
        return {**super().choices(), "typo_rate": 1 / WORDS_PER_TYPO}

    def make(self, items: Sequence[Item]) -> list[str]:
        return [with_typos(item) for item in items]


class _Checked(Maker):
    """Checks that each sentence keeps its meaning."""

    def choices(self) -> dict[str, Any]:
        return {
            **super().choices(),
            "similarity_model": _named(self.settings.similarity_model),
            "entailment_model": _named(self.settings.entailment_model),
            "min_similarity": float(self.settings.min_similarity),
        }

    def helpers(self) -> Mapping[str, Helper]:
        return dict(zip(("similarity", "entailment"), self._judges, strict=True))

    @cached_property
    def _judges(self) -> tuple[Encoder, Judge]:
        device = self.settings.helper_device
        encoder = Encoder(self.settings.similarity_model, "--similarity-model", device)
        return encoder, Judge(self.settings.entailment_model, "--entailment-model", device)


class Paraphrases(_Checked):
    def choices(self) -> dict[str, Any]:
        names = self.settings.translators
        # In this order, since a text is stored with the hash of its settings.
        return {"rules": RULES, "translators": [_named(names[0]), _named(names[-1])], **super().choices()}

    def helpers(self) -> Mapping[str, Helper]:
        return {
            "to_german": self._paraphraser.forth,
            "to_english": self._paraphraser.back,
            **super().helpers(),
        }

    @cached_property
    def _paraphraser(self) -> Paraphraser:
        names = dict.fromkeys(self.settings.translators)
        found = [Translator(name, "--translator", self.settings.helper_device) for name in names]
        if len(found) == 1 and not found[0].takes_direction:
            raise InputError(
                f"--translator {found[0].snapshot.name} translates one way only. "
                "Give the flag twice: English to German, then German to English."
            )
        return Paraphraser(found[0], found[-1], *self._judges, self.settings.min_similarity)

    def make(self, items: Sequence[Item]) -> list[str]:
        return self._paraphraser.paraphrase(items)


class Attacks(_Checked):
    def choices(self) -> dict[str, Any]:
        masked, budget = _named(self.settings.masked_model), self.settings.query_budget
        return {**super().choices(), "masked_model": masked, "query_budget": budget}

    def helpers(self) -> Mapping[str, Helper]:
        return {**super().helpers(), "masked": self._filler}

    @cached_property
    def _filler(self) -> Filler:
        return Filler(self.settings.masked_model, "--masked-model", self.settings.helper_device)

    @cached_property
    def attack(self) -> Attack:
        (encoder, judge), floor = self._judges, self.settings.min_similarity
        substitutes = Substitutes(Neighbours(encoder), self._filler, encoder, judge, floor)
        return Attack(substitutes, self.settings.query_budget)

    def free(self) -> None:
        self.__dict__.pop("attack", None)
        super().free()


def _named(model: str) -> str:
    folder = Path(model).expanduser()
    return folder.resolve().name if folder.is_dir() else model
