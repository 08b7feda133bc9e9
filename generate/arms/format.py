"""The format arm: the usual prompt, and prompts that each differ from it in one detail of layout."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..prompts.framing import Framing
from .base import Condition, Context
from .posed import Layout, Posed

_SYSTEM = "You are a helpful assistant."
_LAYOUTS = {
    "newline_before_instruction": Layout(before_instruction="\n"),
    "space_before_instruction": Layout(before_instruction=" "),
}
_OPTION_LAYOUTS = {
    "options_on_one_line": Layout(between_options=" "),
    "blank_lines_between_options": Layout(between_options="\n\n"),
    "lowercase_labels": Layout(labels="lower_case_letter"),
    "number_labels": Layout(labels="numeral"),
    "roman_labels": Layout(labels="roman_numeral"),
    "parenthesized_labels": Layout(option="({label}) {option}"),
}


def conditions(context: Context) -> Iterator[Condition]:
    usual = Posed.usual(context, arm="format", variant="default")
    yield usual
    for variant, layout in (_LAYOUTS | (_OPTION_LAYOUTS if usual.kind == "mcq" else {})).items():
        yield replace(usual, variant=variant, layout=layout)
    for variant, framing in _framings(context, cued=usual.framing.has_cue(scored=usual.scored)):
        yield replace(usual, variant=variant, framing=framing)


def _framings(context: Context, *, cued: bool) -> Iterator[tuple[str, Framing]]:
    """What the usual prompt has is taken away, and what it lacks is added."""
    usual, traits = context.framing, context.traits

    def leave_out(variant: str, reason: str) -> None:
        context.warn(f"The format arm of {context.dataset.name} leaves out {variant}: {reason}.")

    yield "trailing_space", replace(usual, trailing=" ")
    yield "trailing_newline", replace(usual, trailing="\n")
    yield "no_answer_cue" if cued else "answer_cue", replace(usual, cue=not cued)
    if usual.system is not None:
        yield "no_system_message", replace(usual, system=None)
    elif traits.system_message or not usual.chat:
        yield "system_message", replace(usual, system=_SYSTEM)
    else:
        leave_out("system_message", "the model's chat template takes none")
    if usual.chat and not traits.raw_text:
        leave_out("no_chat_template", "the server always applies its template")
    elif usual.chat:
        yield "no_chat_template", replace(usual, chat=False)
    elif traits.chat_template and (usual.system is None or traits.system_message):
        yield "chat_template", replace(usual, chat=True)
