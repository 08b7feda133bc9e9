"""A question put in parts that can each be changed, for the arms that go beyond SCORE."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, TypeVar

from ...engines.base import Capability, LikelihoodRequest, Prompt, Request
from ..datasets.items import Item, Kind
from ..prompts.framing import Framing, delimiter
from ..prompts.templates import either, labels_of
from .base import Ask, Condition, Context

Method = Literal["generate", "letter", "letter_text", "acc", "acc_norm"]
_Posed = TypeVar("_Posed", bound="Posed")

_LABEL_NAMES = {
    "letter": "letter",
    "lower_case_letter": "letter",
    "numeral": "number",
    "roman_numeral": "numeral",
}
_CHOOSE = "Choose {labels}."
_INSTRUCTIONS: dict[Kind, str] = {
    "mcq": f'{_CHOOSE} End with "The answer is" and the {{label_name}} you chose.',
    "math": "Solve this problem. End with your final answer in \\boxed{{}}.",
    "qa": "Reply with a short answer only, not a sentence.",
}
_UNANSWERABLE = ' If the passage does not hold the answer, reply "unanswerable".'


@dataclass(frozen=True)
class Layout:
    labels: str = "letter"  # or lower_case_letter, numeral, roman_numeral
    option: str = "{label}. {option}"
    before_options: str = "\n"
    between_options: str = "\n"
    before_instruction: str = "\n\n"


@dataclass(frozen=True, kw_only=True)
class Posed(Condition):
    """Any method but `generate` scores each option of a multiple-choice item by likelihood."""

    kind: Kind
    method: Method
    framing: Framing
    max_tokens: int
    logprobs: bool = False
    layout: Layout = field(default_factory=Layout)
    abstention: str | None = None

    @classmethod
    def usual(cls: type[_Posed], context: Context, **fields: Any) -> _Posed:
        """As the run's settings have it, except for `fields`."""
        kind, settings = context.dataset.kind, context.settings
        usual: dict[str, Any] = {
            "kind": kind,
            "method": "letter" if kind == "mcq" and settings.likelihood else "generate",
            "framing": context.framing,
            "max_tokens": settings.max_tokens,
            "logprobs": settings.logprobs,
            "abstention": context.templates.abstention,
        }
        return cls(**usual | fields)

    @property
    def scored(self) -> bool:
        return self.method != "generate"

    def examples(self, item: Item) -> list[Item]:
        return []

    def prompt(self, item: Item) -> Prompt:
        examples = [(self._turn(example), self.gold_reply(example)) for example in self.examples(item)]
        return self.framing.prompt(self._turn(item), examples, scored=self.scored)

    def gold_reply(self, item: Item) -> str:
        """The shortest right reply, without the delimiter before it."""
        if item.kind == "qa":
            return item.gold or "unanswerable"
        if item.kind == "math":
            return f"The answer is \\boxed{{{item.gold}}}."
        place = ord(item.gold) - ord("A")
        return self._answers(item)[place] if self.scored else f"The answer is {self._labels(item)[place]}."

    def ask(self, item: Item, seed: int) -> Ask:
        prompt = self.prompt(item)
        request: Request | LikelihoodRequest
        if self.scored:
            request = LikelihoodRequest(
                0, prompt, tuple(delimiter(prompt) + text for text in self._answers(item))
            )
        else:
            request = Request(
                0, prompt, self.max_tokens, stop=self.framing.stop(item.kind), logprobs=self.logprobs
            )
        if not item.options:
            return Ask(request)
        return Ask(
            request,
            option_order=tuple(range(len(item.options))),
            option_lengths=tuple(max(len(option), 1) for option in item.options)
            if self.method == "acc_norm"
            else None,
            option_labels=None if self.layout.labels == "letter" else self._labels(item),
        )

    def describe(self) -> dict[str, Any]:
        settings = {
            "method": self.method,
            "instruction": self._instruction,
            **asdict(self.layout),
            **{name: getattr(self.framing, name) for name in ("chat", "system", "cue", "trailing")},
            "cue": self.framing.has_cue(scored=self.scored),
            **({} if self.abstention is None else {"abstention": self.abstention}),
        }
        if self.scored:
            return settings
        decoding = {"max_tokens": self.max_tokens, "temperature": 0.0, "logprobs": self.logprobs}
        return {**settings, **decoding, "stop": self.framing.stop(self.kind)}

    @property
    def needs(self) -> frozenset[Capability]:
        if self.scored:
            return frozenset({"loglikelihood", "raw_text"})
        return self.framing.needs | frozenset({"token_logprobs"} if self.logprobs else ())

    @property
    def _instruction(self) -> str | None:
        if self.method in ("acc", "acc_norm"):
            return None  # the bare question, with no options shown
        return _CHOOSE if self.scored else _INSTRUCTIONS[self.kind]

    def _turn(self, item: Item) -> str:
        if self._instruction is None:
            return item.question
        layout = self.layout
        instruction = self._instruction.format(
            labels=either(self._labels(item)), label_name=_LABEL_NAMES[layout.labels]
        )
        if self.abstention is not None:
            instruction += self.abstention
        elif item.kind == "qa" and item.cluster:
            instruction += _UNANSWERABLE
        options = (
            layout.before_options + layout.between_options.join(self._lines(item)) if item.options else ""
        )
        return item.question + options + layout.before_instruction + instruction

    def _labels(self, item: Item) -> tuple[str, ...]:
        return labels_of(self.layout.labels, len(item.options))

    def _lines(self, item: Item) -> tuple[str, ...]:
        pairs = zip(self._labels(item), item.options, strict=True)
        return tuple(self.layout.option.format(label=label, option=option) for label, option in pairs)

    def _answers(self, item: Item) -> tuple[str, ...]:
        """The text that is scored for each option."""
        if self.method != "letter":
            return self._lines(item) if self.method == "letter_text" else item.options
        labels = self._labels(item)
        # Left open, 1 would hold the probability of 10 too, and I that of II.
        closing = "." if "10" in labels or "II" in labels else ""
        return tuple(label + closing for label in labels)


def clean(context: Context) -> Posed:
    """The clean arm: each question once, with the model's confidence, as the reliability score's baseline.

    Its `ask(item, 0)` is the clean request for any item of the dataset's kind, even an altered one.
    """
    method = "letter" if context.dataset.kind == "mcq" else "generate"
    return Posed.usual(context, arm="clean", variant="default", method=method, logprobs=True)
