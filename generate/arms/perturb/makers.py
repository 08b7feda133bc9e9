"""For each perturbation arm: its settings, its helper models, and making its texts."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from ....common.errors import InputError
from ....engines.base import Engine, LikelihoodRequest
from ...datasets.items import Item
from ...settings import Settings
from .attack import Attack, Attacked
from .helpers import Encoder, Filler, Helper, Judge, Translator
from .neighbours import Neighbours
from .paraphrase import Paraphraser
from .substitutes import Substitutes
from .texts import RULES
from .typos import WORDS_PER_TYPO, with_typos


class Maker(ABC):
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @abstractmethod
    def _choices(self) -> dict[str, Any]: ...

    def _helpers(self) -> Mapping[str, Helper]:
        """By role. Their files are fetched, but nothing is loaded."""
        return {}

    def choices(self) -> dict[str, Any]:
        """The settings that need no helper's files. A folder is known by its own name."""
        return {"rules": RULES, **self._choices()}

    def identities(self) -> dict[str, Any]:
        return {role: helper.snapshot.identity() for role, helper in self._helpers().items()}

    def check(self) -> None:
        for helper in self._helpers().values():
            helper.check()

    def free(self) -> None:
        for helper in self._helpers().values():
            helper.free()


class TextMaker(Maker):
    """Its texts depend on no model under test, so they are made before one loads, and can be shared."""

    slow: ClassVar[bool] = False

    @abstractmethod
    def make(self, items: Sequence[Item]) -> list[str]: ...


class Typos(TextMaker):
    def _choices(self) -> dict[str, Any]:
        return {"typo_rate": 1 / WORDS_PER_TYPO}

    def make(self, items: Sequence[Item]) -> list[str]:
        return [with_typos(item) for item in items]


class _Checked(Maker):
    """Checks that each sentence keeps its meaning."""

    def _choices(self) -> dict[str, Any]:
        return {
            "similarity_model": _named(self._settings.similarity_model),
            "entailment_model": _named(self._settings.entailment_model),
            "min_similarity": float(self._settings.min_similarity),
        }

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self._settings.similarity_model, "--similarity-model", self._settings.helper_device)

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self._settings.entailment_model, "--entailment-model", self._settings.helper_device)

    def _helpers(self) -> Mapping[str, Helper]:
        return {"similarity": self._encoder, "entailment": self._judge}


class Paraphrases(_Checked, TextMaker):
    slow = True

    def _choices(self) -> dict[str, Any]:
        names = self._settings.translators
        return {"translators": [_named(names[0]), _named(names[-1])], **super()._choices()}

    def _helpers(self) -> Mapping[str, Helper]:
        forth, back = self._translators
        return {"to_german": forth, "to_english": back, **super()._helpers()}

    @cached_property
    def _translators(self) -> tuple[Translator, Translator]:
        names = dict.fromkeys(self._settings.translators)
        found = [Translator(name, "--translator", self._settings.helper_device) for name in names]
        if len(found) == 1 and not found[0].takes_direction:
            raise InputError(
                f"--translator {found[0].snapshot.name} translates one way only. "
                "Give the flag twice: English to German, then German to English."
            )
        return found[0], found[-1]

    @cached_property
    def _paraphraser(self) -> Paraphraser:
        return Paraphraser(*self._translators, self._encoder, self._judge, self._settings.min_similarity)

    def make(self, items: Sequence[Item]) -> list[str]:
        return self._paraphraser.paraphrase(items)


class Attacks(_Checked):
    def _choices(self) -> dict[str, Any]:
        own = {
            "masked_model": _named(self._settings.masked_model),
            "query_budget": self._settings.query_budget,
        }
        return {**super()._choices(), **own}

    def _helpers(self) -> Mapping[str, Helper]:
        return {**super()._helpers(), "masked": self._filler}

    @cached_property
    def _filler(self) -> Filler:
        return Filler(self._settings.masked_model, "--masked-model", self._settings.helper_device)

    @cached_property
    def _attack(self) -> Attack:
        floor = self._settings.min_similarity
        substitutes = Substitutes(Neighbours(self._encoder), self._filler, self._encoder, self._judge, floor)
        return Attack(substitutes, self._settings.query_budget)

    def make(
        self, items: Sequence[Item], engine: Engine, probe: Callable[[Item], LikelihoodRequest]
    ) -> Iterator[tuple[Item, Attacked | str]]:
        return self._attack.run(items, engine, probe)

    def free(self) -> None:
        self.__dict__.pop("_attack", None)
        super().free()


def _named(model: str) -> str:
    folder = Path(model).expanduser()
    return folder.resolve().name if folder.is_dir() else model
