"""Simulated models with every arm of the Composite Reliability Score, as plain rows."""

import numpy as np

from .rows import CITIES, LETTERS

PERTURBATIONS = {"typos": 0.3, "paraphrase": 0.6, "adversarial": 1.5}


def likelihood_rows(run, *, dataset="quiz", items=200, skill=1.5, heat=1.0, seed=0, passes=5):
    """A model that is calibrated at `heat` 1 and overconfident above it. Golds depend on the item alone."""
    generator = np.random.default_rng(seed)
    rows = []
    for item in range(items):
        gold = item % 4
        evidence = generator.normal(size=4) + skill * (np.arange(4) == gold)
        common = {"run": run, "dataset": dataset, "item": f"q{item:04}", "kind": "mcq", "options": CITIES[:4]}
        arms = [("clean", 0, 0), *((arm, 0, noise) for arm, noise in PERTURBATIONS.items())]
        for arm, number, noise in arms + [("dropout", n + 1, 0.3) for n in range(passes)]:
            logits = heat * skill * (evidence + noise * generator.normal(size=4))
            row = {**common, "arm": arm, "seed": number, "gold": LETTERS[gold], "response": None}
            rows.append({**row, "option_logprobs": list(logits - np.logaddexp.reduce(logits) - 0.5)})
    return rows


def stated_rows(pairs, **extra):
    """A short answer for each (confidence, correct)."""
    return [
        {"item": f"q{n:04}", "kind": "qa", "gold": "yes", "response": "yes" if correct else "no"}
        | {"confidence": float(confidence), **extra}
        for n, (confidence, correct) in enumerate(pairs)
    ]
