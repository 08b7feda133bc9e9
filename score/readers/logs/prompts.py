"""What can be read from a logged prompt: its text, and the options that it lists."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

# Each matches the start of an option's line, as (what opens the label, the label, what closes it).
LETTERED = re.compile(r"^[ \t]*((?:- )?[(（\[]?)([A-Z])([.:)\]、．：）])", re.MULTILINE)
NUMBERED = re.compile(r"^[ \t]*((?:- )?[(（\[]?)(\d\d?)([.:)\]、．：）])", re.MULTILINE)
NUMBERED_IN_A_LINE = re.compile(r"(?<!\S)([(（\[]?)(\d\d?)([.)\]、．）]| - )(?!\d)")
_AFTER_NUMBER = (". ", ") ", ": ", " - ", ".", ")")
_END_OF_OPTIONS = re.compile(r"\n|<[|｜]|<end_of_turn>|\[/INST\]")


def prompt_text(prompt: Any) -> str | None:
    """Text, or the text of a list of turns or of a turn's parts. Reasoning and images are left out."""
    if isinstance(prompt, str) and prompt.startswith('[{"'):
        with suppress(ValueError, RecursionError):
            prompt = json.loads(prompt)  # as lm-eval logs the turns that it sent to a chat API
    if isinstance(prompt, dict):
        return prompt_text(prompt.get("content") or prompt.get("prompt") or prompt.get("text"))
    if isinstance(prompt, list):
        return "\n".join(filter(None, map(prompt_text, prompt))) or None
    return prompt if isinstance(prompt, str) else None


def listed_options(prompt: str, style: re.Pattern[str] = LETTERED) -> dict[str, str]:
    """The last list of options, by label: those before it are worked examples'. Empty if there is none."""
    last: list[re.Match[str]] = []
    current: list[re.Match[str]] = []
    for line in style.finditer(prompt):
        if current and _follows(current[-1], line):
            current.append(line)
            last = current
        elif line[2] in ("A", "0", "1"):
            current = [line]
    if not last:
        return {}
    closing = _END_OF_OPTIONS.search(prompt, last[-1].end())
    ends = [*(line.start() for line in last[1:]), closing.start() if closing else None]
    between = " ,;" if style is NUMBERED_IN_A_LINE else ""
    texts = (prompt[line.end() : end].strip().rstrip(between) for line, end in zip(last, ends, strict=True))
    return {line[2]: text for line, text in zip(last, texts, strict=True)}


def numbered_in(prompt: str, options: Sequence[str]) -> dict[str, str]:
    """Known options by the numbers that the prompt gave them. Empty if it gave none."""
    for first in (1, 0):
        numbered = {str(number): text for number, text in enumerate(options, first)}
        if all(any(n + mark + text in prompt for mark in _AFTER_NUMBER) for n, text in numbered.items()):
            return numbered
    return {}


def _follows(earlier: re.Match[str], line: re.Match[str]) -> bool:
    label = str(int(earlier[2]) + 1) if earlier[2].isdecimal() else chr(ord(earlier[2]) + 1)
    return line.groups() == (earlier[1], label, earlier[3])
