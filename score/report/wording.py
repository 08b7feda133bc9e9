"""Names and lists as reports and tables write them."""

from __future__ import annotations

from collections.abc import Iterable

from ...common.text import printable

NAMED_ARMS = ("protocol", "format", "fewshot", "system", "language")  # users need to see their variants


def signed(difference: float) -> str:
    return f"{100 * difference:+.1f}".replace("-", "−")


def shortened(text: str, length: int) -> str:
    """Cut in the middle, since the names of related runs tend to differ at their ends."""
    text = printable(text)
    return text if len(text) <= length else f"{text[: length // 2]}…{text[-((length - 1) // 2) :]}"


def listed(names: Iterable[str], most: int = 4) -> str:
    """`a`, `a and b`, `a, b, c and 7 more`."""
    words = list(names)
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def condition(variant: str, seed: int) -> str:
    return ", ".join([variant] * (variant != "default" or not seed) + [f"seed {seed}"] * bool(seed))
