"""How many questions were asked, in how many ways."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

from ...common.text import counted
from ..metrics.results import Result
from .wording import listed

_WAYS = {
    "prompt": "prompt",
    "order": "option order",
    "seed": "random seed",
    "wording": "wording",
    "system": "system message",
    "language": "language",
    "protocol": "scoring protocol",
    "format": "prompt format",
    "fewshot": "few-shot set-up",
}


def asked(results: Sequence[Result]) -> str:
    """Such as `8 questions from demo, each asked in 19 ways: 10 prompts, 4 option orders and 5 seeds`."""
    items: defaultdict[str, int] = defaultdict(int)
    arms: defaultdict[str, int] = defaultdict(int)
    ways: Counter[tuple[str, str]] = Counter()
    sizes: defaultdict[str, set[int]] = defaultdict(set)
    for result in results:
        items[result.dataset] = max(items[result.dataset], result.items)
        arms[result.arm] = max(arms[result.arm], len(result.variants))
        ways[result.run, result.dataset] += len(result.variants)
        sizes[result.dataset].add(result.items)
    most = max(ways.values())
    is_even = (
        min(ways.values()) == most
        and all(len(each) == 1 for each in sizes.values())
        and all(result.generations == result.items * len(result.variants) for result in results)
    )
    opening = f"{counted(sum(items.values()), 'question')} from {listed(items, 6)}"
    if most == 1:
        return f"{opening}, each asked once."
    kinds = listed((counted(n, _WAYS.get(arm, f"{arm} condition")) for arm, n in arms.items()), 8)
    if is_even:
        return f"{opening}, each asked in {most:,} ways: {kinds}."
    return f"{opening}, each asked in up to {most:,} ways, drawn from {kinds}."
