"""What surrounds a question: the chat template or plain text, a system message, examples and a cue."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ...engines.base import Capability, Message, Prompt
from ..datasets.items import Kind

_CUE = "Answer:"
_HEADINGS = ("Question:", "Problem:", "Q:")
# In plain text every question has a heading, so one that the model invents has too.
_NEXT_QUESTION = ("\nQuestion", "\nProblem:", "\nQ:")


@dataclass(frozen=True)
class Traits:
    """The prompts that a model takes through its engine."""

    chat_template: bool = True
    system_message: bool = True
    raw_text: bool = True


@dataclass(frozen=True)
class Framing:
    chat: bool = True
    system: str | None = None
    cue: bool | None = None  # None: wherever the model must carry on from a text, rather than reply
    trailing: str = ""
    own_heading: str | None = None  # of a turn that is not in English: plain text then adds no word to it

    def has_cue(self, *, scored: bool) -> bool:
        return (scored or not self.chat) if self.cue is None else self.cue

    def prompt(self, turn: str, examples: Sequence[tuple[str, str]] = (), *, scored: bool = False) -> Prompt:
        """`turn` after examples of a turn and its reply. `scored` means that options will follow it."""
        cued = self.has_cue(scored=scored)
        if not self.chat:
            blocks = [] if self.system is None else [self.system]
            if self.own_heading is not None:
                return Prompt(text="\n\n".join([*blocks, turn]))
            for question, reply in examples:
                asked = _plain(question, cued=cued)
                blocks.append(asked + delimiter(Prompt(text=asked)) + reply)
            return Prompt(text="\n\n".join([*blocks, _plain(turn, cued=cued) + self.trailing]))
        opening = _CUE if cued and scored else ""
        closing = f"\n{_CUE}" if cued and not scored else ""
        messages = [] if self.system is None else [Message("system", self.system)]
        for question, reply in examples:
            messages += [
                Message("user", question + closing),
                Message("assistant", f"{opening} {reply}".lstrip()),
            ]
        if opening:
            return Prompt((*messages, Message("user", turn)), opening + self.trailing)
        return Prompt((*messages, Message("user", turn + closing + self.trailing)))

    def stop(self, kind: Kind) -> tuple[str, ...]:
        """A chat model ends its own turn. In plain text, a short answer ends with its line."""
        if self.chat:
            return ()
        if kind == "qa":
            return ("\n",)
        return (f"\n{self.own_heading}",) if self.own_heading else _NEXT_QUESTION

    @property
    def needs(self) -> frozenset[Capability]:
        return frozenset(() if self.chat else {"raw_text"})


def delimiter(prompt: Prompt) -> str:
    """What goes between a prompt and an answer: a space, except at the start of a line or a turn."""
    return "" if not prompt.text or prompt.text.endswith("\n") else " "


def _plain(turn: str, *, cued: bool) -> str:
    headed = turn if turn.startswith(_HEADINGS) else f"{_HEADINGS[0]} {turn}"
    if not cued:
        return f"{headed}\n\n"
    return headed if headed.endswith(f"\n{_CUE}") else f"{headed}\n{_CUE}"
