"""Look at growing samples until the verdict is safe. Live, replayed and simulated gates all run this."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from statistics import harmonic_mean

from ..common.errors import InputError
from ..common.text import counted
from ..score.decide.outcomes import Criterion, Outcome, RunVerdict, Verdict
from ..score.decide.verdict import Limits, figures_of, judge
from .estimates import Drawn, by_category, weigh
from .sample import Pool, Values

FIRST_LOOK = 70  # items of each dataset; each later look doubles it
_NEARLY_ALL = 0.75  # of the precision that all items give. A look beyond it is not worth its risk

Sizes = tuple[int, ...]  # items of each pool
# The values of at least those items, and whatever else keeps the run from passing.
Measure = Callable[[Sizes], tuple[Sequence[Values], Sequence[Criterion]]]


@dataclass(frozen=True)
class Look:
    items: int
    rows: int
    verdict: Outcome
    criteria: list[Criterion]  # the overall ones

    def __str__(self) -> str:
        figures = ", ".join(map(figures_of, self.criteria))
        return f"{counted(self.rows, 'row')}: {figures or 'no figures'}: {self.verdict}"


@dataclass(frozen=True)
class GateVerdict(RunVerdict):
    rows_used: int = 0
    rows_total: int = 0
    looks: list[Look] = field(default_factory=list)


@dataclass(frozen=True)
class GateResult(Verdict):
    verdicts: Sequence[GateVerdict] = ()
    rows_used: int = 0  # this and the next are sums over the runs
    rows_total: int = 0

    @classmethod
    def of(cls, verdicts: Sequence[GateVerdict], warnings: Sequence[str]) -> GateResult:
        return cls(
            all(each.verdict == "pass" for each in verdicts),
            list(dict.fromkeys(criterion for each in verdicts for criterion in each.criteria)),
            list(dict.fromkeys(warnings)),
            list(verdicts),
            sum(each.rows_used for each in verdicts),
            sum(each.rows_total for each in verdicts),
        )


@dataclass(frozen=True)
class Rule:
    pools: Sequence[Pool]
    limits: Limits
    budget: int | None = None  # rows
    average: str | None = None

    def __post_init__(self) -> None:
        if self.average not in (None, "micro", "macro"):
            raise InputError(f"The average is micro or macro, not {self.average!r}.")
        if not self.limits.tolerance:
            raise InputError(
                "No sample can show that a build lost nothing at all. Give a --tolerance above 0."
            )
        if self.budget is not None and self.budget < (least := self.rows(self.schedule()[0])):
            raise InputError(
                f"--budget is {self.budget:,} rows, and the first look takes {least:,}. Raise it."
            )

    def schedule(self) -> list[Sizes]:
        """No budget bears on it, so a larger budget carries on at no further risk."""
        whole = tuple(len(pool.items) for pool in self.pools)
        looks: list[Sizes] = []
        for doublings in itertools.count():
            size = FIRST_LOOK << doublings
            sizes = tuple(min(len(pool.items), max(size, len(pool.stratum_sizes))) for pool in self.pools)
            if harmonic_mean(sizes) > _NEARLY_ALL * harmonic_mean(whole):
                break
            looks.append(sizes)
        return [*dict.fromkeys(looks), whole]

    def rows(self, sizes: Sizes) -> int:
        return sum(int(pool.rows[:size].sum()) for pool, size in zip(self.pools, sizes, strict=True))

    def decide(self, baseline: str, run: str, measure: Measure, tell: Callable[[str], None]) -> GateVerdict:
        schedule, looks, ending = self.schedule(), list[Look](), ""
        for sizes in schedule:
            if self.budget is not None and self.rows(sizes) > self.budget:
                ending = f"; the next look needs --budget {self.rows(sizes)}"
                break
            values, others = measure(sizes)
            sample = [
                Drawn(pool, {name: each[:, :size] for name, each in own.items()}, self.average == "macro")
                for pool, own, size in zip(self.pools, values, sizes, strict=True)
            ]
            evidence = weigh(
                baseline, run, sample, len(schedule), limits_changes=self.limits.max_changed is not None
            )
            verdict = judge(evidence, self.limits, others)
            rows = sum(int(each.pool.rows[: len(each.answered)][each.answered].sum()) for each in sample)
            if not looks or rows > looks[-1].rows:
                overall = [each for each in verdict.criteria if each.low is not None and not each.dataset]
                looks.append(Look(evidence.items, rows, verdict.verdict, overall))
                tell(f"Look {len(looks)} of at most {len(schedule)}, {looks[-1]}.")
            if verdict.verdict != "undecided" or any(each.low is None for each in verdict.criteria):
                break
            if evidence.items < sum(sizes):
                ending = "; the stored run has no more of the sample"
                break
        verdict = judge(replace(evidence, categories=list(by_category(sample))), self.limits, others)
        total = self.rows(schedule[-1])
        sentence = f"{verdict.sentence} It took {rows:,} of {counted(total, 'row')}{ending}."
        return GateVerdict(
            **vars(replace(verdict, sentence=sentence)), rows_used=rows, rows_total=total, looks=looks
        )
