"""Which few-shot examples an item is shown."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from itertools import chain, islice

from ...archive.encoding import draw
from ..datasets.items import Dataset, Item, fingerprint


class Examples:
    """A pool in a fixed shuffle. Items of one category see the same examples, unless one is the item."""

    def __init__(self, pool: Dataset) -> None:
        self.fingerprint = fingerprint(pool.items)
        shuffled = sorted(pool.items, key=lambda item: draw("example", item.question, *item.options))
        self._all = [(_wording(item), item) for item in shuffled]
        self._by_category: dict[str | None, list[tuple[str, Item]]] = defaultdict(list)
        for entry in self._all:
            self._by_category[entry[1].category].append(entry)

    def ranked(self, item: Item, most: int) -> list[Item]:
        """Those of the item's category first. None has its wording, or its passage."""
        wording = _wording(item)
        others = (entry for entry in self._all if entry[1].category != item.category)
        usable = (
            example
            for text, example in chain(self._by_category.get(item.category, ()), others)
            if text != wording and not (item.cluster and example.cluster == item.cluster)
        )
        return list(islice(usable, most))


def _wording(item: Item) -> str:
    """The question without its case, spacing and the punctuation of prose. Operators stay."""
    return re.sub(
        r"[\s.,;:!?'\"\u2018\u2019\u201c\u201d]+", "", unicodedata.normalize("NFKC", item.question).casefold()
    )
