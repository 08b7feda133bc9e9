"""The typos, paraphrase and adversarial arms: the clean request, on a perturbed question."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from ...common.text import counted
from ...engines.base import Capability, LikelihoodRequest
from ..datasets.items import Item
from ..prompts.framing import delimiter
from ..reporter import Reporter
from .base import Ask, Condition, Context, Prepared, Preparing, Workbench
from .perturb import reuse
from .perturb.makers import Attacks, Maker, Paraphrases, Typos
from .perturb.texts import Texts
from .posed import Posed, clean

_NOTE_EVERY = 1024  # items


@dataclass
class _Progress:
    """What a condition holds between `ready` and its last `prepare`."""

    texts: Texts = field(init=False)
    unmade: set[Item] = field(default_factory=set)


@dataclass(frozen=True, kw_only=True)
class Perturbed(Preparing):
    context: Context
    maker: Maker
    _progress: _Progress = field(default_factory=_Progress)

    @cached_property
    def _clean(self) -> Posed:
        return clean(self.context)

    @cached_property
    def _settings(self) -> dict[str, Any]:
        return {**self.maker.choices(), "helpers": self.maker.identities()}

    @property
    def _place(self) -> str:
        return f"{self.context.dataset.name}, {self.arm} arm"

    def ask(self, item: Item, seed: int) -> Ask:
        return self._clean.ask(item, seed)._replace(extra={"question": item.question})

    def describe(self) -> dict[str, Any]:
        return {**self._clean.describe(), "perturbation": self._settings}

    @property
    def needs(self) -> frozenset[Capability]:
        return self._clean.needs

    @contextmanager
    def ready(self, items: Sequence[Item], out: Path, reporter: Reporter) -> Iterator[None]:
        with (
            closing(Texts(out, self.context.dataset.name, self.arm, self._settings)) as texts,
            ExitStack() as stack,
        ):
            self._progress.texts = texts
            if lacking := [item for item in items if not texts.get(item)]:
                self._begin(lacking, stack, reporter)
            yield
        self._report(reporter)

    @abstractmethod
    def _begin(self, items: Sequence[Item], stack: ExitStack, reporter: Reporter) -> None:
        """Do what can be done for items without a text before the model loads."""

    def _prepared(self, item: Item) -> Prepared:
        text = self._progress.texts.get(item)
        assert text is not None
        return partial(self.ask, replace(item, question=text["question"]))

    def _report(self, reporter: Reporter) -> None:
        texts = [
            (item, text) for item in self.context.dataset.items if (text := self._progress.texts.get(item))
        ]
        tried = [(item, text) for item, text in texts if text.get("outcome") != "already_wrong"]
        unchanged = sum(text["question"] == item.question for item, text in tried)
        if skipped := len(texts) - len(tried):
            reporter.note(f"{self._place}: {skipped:,} of {counted(len(texts), 'item')} were wrong already.")
        if unchanged:
            reporter.warn(
                f"{self._place}: {unchanged:,} of {counted(len(tried), 'question')} could not be changed. "
                "They keep their clean answers, which inflates robustness."
            )
        elif tried:
            reporter.note(f"{self._place}: {counted(len(tried), 'question')} changed, none left as it was.")


@dataclass(frozen=True, kw_only=True)
class Rewritten(Perturbed):
    """Its texts depend on no model under test, so they are made before one loads, and can be shared."""

    chunk = 4096  # they are on disk by then, so only the engine's batches matter
    maker: Typos | Paraphrases

    @cached_property
    def _source(self) -> Path | None:
        source = self.context.settings.perturbations_from
        return None if source is None else Path(source).expanduser()

    @cached_property
    def _settings(self) -> dict[str, Any]:
        if self._source is None:
            return super()._settings
        return reuse.settings_in(self._source, self.context.dataset.name, self.arm, self.maker.choices())

    def _begin(self, items: Sequence[Item], stack: ExitStack, reporter: Reporter) -> None:
        texts = self._progress.texts
        if self._source is not None:
            texts.add(list(reuse.texts_in(self._source, items, self.arm, self._settings)))
            items = [item for item in items if not texts.get(item)]
            if not items:
                return
            reporter.note(
                f"{self._source} lacks {counted(len(items), 'text')} of the {self.arm} arm. Making them."
            )
            reuse.require_same(self._source, self.arm, self._settings, {"helpers": self.maker.identities()})
        try:
            self.maker.check()
            self._make(items, reporter)
        finally:
            self.maker.free()

    def _make(self, items: Sequence[Item], reporter: Reporter) -> None:
        slow = isinstance(self.maker, Paraphrases)
        step = Preparing.chunk if slow else len(items)
        for start in range(0, len(items), step):
            if slow and start % _NOTE_EVERY == 0:
                reporter.note(f"{self._place}: {counted(len(items) - start, 'question')} to rewrite.")
            some = items[start : start + step]
            self._progress.texts.add(
                zip(some, ({"question": new} for new in self.maker.make(some)), strict=True)
            )

    def prepare(self, items: Sequence[Item], bench: Workbench) -> Sequence[Prepared]:
        return [self._prepared(item) for item in items]


@dataclass(frozen=True, kw_only=True)
class Adversarial(Perturbed):
    maker: Attacks

    @property
    def needs(self) -> frozenset[Capability]:
        return self._clean.needs | {"loglikelihood", "raw_text"}

    def _begin(self, items: Sequence[Item], stack: ExitStack, reporter: Reporter) -> None:
        """Prove the helpers now, but leave their memory to the engine until they are needed."""
        stack.callback(self.maker.free)
        self.maker.check()
        self.maker.free()
        self._progress.unmade = set(items)

    def prepare(self, items: Sequence[Item], bench: Workbench) -> Sequence[Prepared]:
        progress, failures = self._progress, {}
        if lacking := [item for item in items if item in progress.unmade]:
            for item, attacked in self.maker.attack.run(lacking, bench.engine, self._probe):
                if isinstance(attacked, str):
                    failures[item] = attacked
                else:
                    progress.texts.add([(item, attacked._asdict())])
            progress.unmade.difference_update(lacking)
            if not progress.unmade:
                self.maker.free()
        return [failures.get(item) or self._prepared(item) for item in items]

    def _probe(self, item: Item) -> LikelihoodRequest:
        """The clean request for a choice, and otherwise the gold answer alone as a reply to it."""
        request = self._clean.ask(item, 0).request
        if isinstance(request, LikelihoodRequest):
            return request
        prompt, reply = request.prompt, delimiter(request.prompt) + self._clean.gold_reply(item)
        if item.kind == "math":  # the words around the box are not the answer
            lead, box, answer = reply.partition("\\boxed{")
            prompt, reply = replace(prompt, text=prompt.text + lead + box), answer.removesuffix(".")
        return LikelihoodRequest(0, prompt, (reply,))


def typos(context: Context) -> Iterator[Condition]:
    yield Rewritten(arm="typos", variant="default", context=context, maker=Typos(context.settings))


def paraphrase(context: Context) -> Iterator[Condition]:
    yield Rewritten(arm="paraphrase", variant="default", context=context, maker=Paraphrases(context.settings))


def adversarial(context: Context) -> Iterator[Condition]:
    yield Adversarial(arm="adversarial", variant="default", context=context, maker=Attacks(context.settings))
