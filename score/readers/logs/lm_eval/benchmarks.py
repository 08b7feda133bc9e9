"""lm-eval's task names, as a dataset and a subset."""

from __future__ import annotations

import re
from dataclasses import dataclass

_SCORE_TASK = re.compile(r"(?:score_)?(prompt|option_order|non_greedy)_robustness_(.+)")
_SCORE_ARMS = {"prompt": "prompt", "option_order": "order", "non_greedy": "seed"}
_MATH_SUBJECT = (
    "(algebra|counting_and_prob|geometry|intermediate_algebra|num_theory|prealgebra|precalc(?:ulus)?)"
)
_MATH_SPELLINGS = {
    "counting_and_prob": "counting_and_probability",
    "num_theory": "number_theory",
    "precalc": "precalculus",
}
# A dataset, and the names of its tasks with the subset as a group.
_FAMILIES = {
    "agieval": re.compile("agieval_(aqua_rat|logiqa_en|lsat_ar|lsat_lr|lsat_rc|sat_en|sat_math)"),
    "math": re.compile(f"(?:minerva_|hendrycks_)?math_{_MATH_SUBJECT}"),
    "math_hard": re.compile(f"leaderboard_math_{_MATH_SUBJECT}_hard"),
}
_SUITES = ("leaderboard", "kobest", "klue")  # of unrelated benchmarks, which are not pooled
_RENAMED = {
    "hendrycks_math500": "math500",
    "leaderboard_mmlu_pro": "mmlu_pro",
    "medqa_4options": "medqa",
    "minerva_math500": "math500",
    "mmlu_generative": "mmlu",
}


@dataclass(frozen=True)
class Benchmark:
    dataset: str
    subset: str | None  # ids restart in each
    family: str  # the task's name without its subset
    score_arm: str | None = None  # for SCORE's tasks


def benchmark_of(task: str, subset_hint: str | None) -> Benchmark:
    """`subset_hint` (a configuration or a subject) is the subset if the task is named after it."""
    score = _SCORE_TASK.fullmatch(task)
    name, arm = (score[2], _SCORE_ARMS[score[1]]) if score else (task, None)
    for dataset, pattern in _FAMILIES.items():
        if match := pattern.fullmatch(name):
            family = task.replace(f"_{match[1]}", "", 1)
            return Benchmark(dataset, _MATH_SPELLINGS.get(match[1], match[1]), family, arm)
    subset = re.sub(r"\W+", "_", (subset_hint or "").lower())
    family, found = re.subn(rf"_{subset}(?=_|$)", "", name, count=1) if subset else (name, 0)
    if family in _SUITES:
        family, found = name, 0
    return Benchmark(_RENAMED.get(family, family), subset if found else None, family, arm)
