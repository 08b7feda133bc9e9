"""Small inputs for the scorer: plain rows, and archives written straight from the documented format."""

import json

LETTERS = "ABCDEFGHIJ"
CITIES = ["Madrid", "Paris", "Rome", "Oslo", "Bern", "Lima", "Quito", "Doha", "Riga", "Baku"]


def write_jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def says(letter):
    return "Hard to tell." if letter is None else f"The answer is {letter}."


def swapped(values, first, second):
    values = list(values)
    values[first], values[second] = values[second], values[first]
    return values


def prompt_rows(answers, item="q", gold="B", **extra):
    """One item of a prompt arm, answered with the given letters."""
    common = {"item": item, "arm": "prompt", "kind": "mcq", "gold": gold, "options": CITIES[:4]}
    return [{**common, "variant": str(n), "response": says(a), **extra} for n, a in enumerate(answers)]


def order_rows(pick, item="q", options=CITIES[:4], gold=0, **extra):
    """One item of an order arm. `pick` maps the options as shown to a letter."""
    rows = []
    for slot in range(len(options)):
        shown = swapped(options, gold, slot)
        row = {"item": item, "arm": "order", "variant": LETTERS[slot], "kind": "mcq", "options": shown}
        rows.append({**row, "gold": LETTERS[slot], "response": says(pick(shown)), **extra})
    return rows


def write_archive(folder, answer=lambda item, arm, variant, seed: "A", sizes=(4, 4, 3)):
    """A run with three prompts, every slot and two seeds. Gold is always originally A."""
    items = [
        {
            "dataset": "d",
            "item": f"q{n}",
            "kind": "mcq",
            "question": f"Q{n}?",
            "options": CITIES[:size],
            "gold": "A",
        }
        for n, size in enumerate(sizes)
    ]
    conditions = [
        *({"arm": "prompt", "variant": str(n), "seeds": [0], "min_options": 0} for n in range(3)),
        *(
            {"arm": "order", "variant": LETTERS[n], "seeds": [0], "min_options": n + 1}
            for n in range(max(sizes))
        ),
        {"arm": "seed", "variant": "default", "seeds": [1, 2], "min_options": 0},
    ]
    rows = [
        {
            "dataset": "d",
            "item": item["item"],
            "arm": condition["arm"],
            "variant": condition["variant"],
            "seed": seed,
            "response": f"Try {seed}. "
            + says(answer(item["item"], condition["arm"], condition["variant"], seed)),
            "finish_reason": "stop",
            "option_order": swapped(range(len(item["options"])), 0, max(condition["min_options"] - 1, 0)),
            "prompt_id": item["item"],
        }
        for item in items
        for condition in conditions
        for seed in condition["seeds"]
        if len(item["options"]) >= condition["min_options"]
    ]
    write_jsonl(folder / "items.jsonl", items)
    write_jsonl(folder / "generations" / "a.jsonl", rows)
    write_jsonl(
        folder / "prompts" / "a.jsonl", [{"prompt_id": i["item"], "text": i["question"]} for i in items]
    )
    manifest = {
        "format_version": 1,
        "datasets": {"d": {"kind": "mcq", "items": len(items)}},
        "conditions": [{"dataset": "d", **condition} for condition in conditions],
    }
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return rows
