"""Simulated runs for reports, and a way to read a report back."""

import random
from html.parser import HTMLParser

from .rows import CITIES, order_rows, prompt_rows, says


def graded_rows(run, verdicts, *, first=0, **extra):
    """One answer an item, right where the verdict is true."""
    return [
        {"run": run, "dataset": "quiz", "item": f"q{first + n}", "kind": "mcq", "gold": "B"}
        | {"options": CITIES[:4], "response": says("B" if right else "C"), **extra}
        for n, right in enumerate(verdicts)
    ]


def full_rows(run, *, skill=0.6, items=20, dataset="quiz", categories=("art", "law"), prompts=3):
    """All three arms. Gold is Paris, and a model that does not know it leans to A."""
    generator = random.Random(f"{run} {dataset}")

    def pick(shown=CITIES[:4]):
        return "ABCD"[shown.index("Paris")] if generator.random() < skill else generator.choice("AAACD")

    rows = []
    for n in range(items):
        common = {"run": run, "dataset": dataset, "item": f"q{n}", "question": f"Which city is number {n}?"}
        common["category"] = categories[n % len(categories)]
        rows += prompt_rows([pick() for _ in range(prompts)], **common)
        rows += order_rows(pick, gold=1, **common)
        for seed in (1, 2):
            rows += prompt_rows([pick()], **common, arm="seed", variant="default", seed=seed)
    return rows


class Page(HTMLParser):
    """The text and the table rows of each section, and every tag."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self.rows = [], {"top": ""}, {}
        self._section, self._in_cell = "top", False
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag == "section":
            self._section = dict(attributes)["id"]
            self.text[self._section] = ""
        elif tag == "tr":
            self.rows.setdefault(self._section, []).append([])
        elif tag in ("td", "th"):
            self.rows[self._section][-1].append("")
            self._in_cell = True

    def handle_endtag(self, tag):
        self._in_cell &= tag not in ("td", "th")

    def handle_data(self, data):
        self.text[self._section] += data
        if self._in_cell:
            self.rows[self._section][-1][-1] += data
