"""Simulated runs for reports, and a way to read a report back."""

import json
import random
import re
from dataclasses import replace
from html.parser import HTMLParser

from steady_eval.generate import generate

from .instant_engine import InstantEngine, rendered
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


class Triage(InstantEngine):
    """Labels a support message rightly `skill` of the time, and now and then gives no answer."""

    def __init__(self, skill, **identity):
        super().__init__(**identity)
        self.skill = skill

    def complete(self, request):
        prompt = rendered(request.prompt)
        luck = random.Random(f"{prompt} {request.seed}")
        shown = {label: letter for letter, label in re.findall(r"(?m)^\W?([A-C])\W+(\w+desk)", prompt)}
        if not shown:  # the engine is being checked
            return super().complete(request)
        right = next(label for topic, label in TOPICS.items() if topic in prompt)
        letter = shown[right] if luck.random() < self.skill else luck.choice("AAB")
        text = "Pondering it, I could not say." if luck.random() < 0.04 else f"Pondering it. {says(letter)}"
        return replace(super().complete(request), text=text)


TOPICS = {"invoice": "billingdesk", "parcel": "shippingdesk", "password": "accountdesk"}


def triage_run(folder, name, skill, *, items=12, system="Zealously sort messages.", **identity):
    """A real archive: a labelled sheet with paraphrases, sampled in four arms under two system messages."""
    topics = [list(TOPICS)[max(0, n % 5 - 2)] for n in range(items)]
    lines = [
        {"id": f"m{n}", "question": f"Whither my {topic} {n}?", "paraphrase_1": f"Whence my {topic} {n}?"}
        | {"answer": TOPICS[topic], "category": ["mail", "chat"][n % 2]}
        for n, topic in enumerate(topics)
    ]
    (folder / "support.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    options = {"arms": "order,seed,wording", "seeds": (1, 2, 3), "decoding": "sampled", "progress": False}
    options |= {"choices": list(TOPICS.values()), "system": [system, "Curtly reply."]}
    generate(Triage(skill, **identity), folder / "support.jsonl", folder / name, **options)
    return folder / name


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
