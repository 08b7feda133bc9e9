"""What scoring returns. Rates are fractions, and a figure that cannot be computed is None."""

from __future__ import annotations

import dataclasses
import importlib
from dataclasses import dataclass
from typing import Any

from ...common.errors import InputError
from .columns import column, columns_of, count, estimate, extremes, number, significance
from .labels import Classification


@dataclass(frozen=True)
class Variant:
    """One condition of an arm."""

    variant: str
    seed: int
    accuracy: float | None


@dataclass(frozen=True)
class Result:
    """The figures of one run, dataset and arm, which sql/metrics/results.sql computes.

    This is the one list of them: every output format, and the table in docs/metrics.md, follows from it.
    """

    run: str = column("the run that was scored.")
    dataset: str = column("its dataset.")
    arm: str = column("its arm.")
    category: str | None = column("null unless results are `--by category`.")
    parser: str = column("the parser that read the responses.")
    parser_version: str = column("its version.")
    profile: str | None = column("the `--profile`, if any.")
    average: str = column("`micro` or `macro`.")
    items: int = column(
        "items that have every condition. Accuracy rests on these.", "items", count, legend=""
    )
    cr_items: int = column("items with two answers or more. CR rests on these.")
    item_fingerprint: str = column("a digest of the items' ids, questions and golds.")
    generations: int = column("rows present.")
    missing: int = column("rows that the run should have and lacks.")
    accuracy: float | None = column("the mean of the items' means.", "accuracy", estimate, legend="")
    accuracy_low: float | None = column("the low end of its 95% interval.")
    accuracy_high: float | None = column("the high end.")
    f1: float | None = column(
        "for short answers, the mean [token F1](parsing-short-answers.md).",
        "F1",
        legend="of the short answers alone.",
        under="accuracy",
    )
    contains: float | None = column(
        "accuracy if a short answer need only hold an accepted one. Read it for sentences.",
        "contains",
        legend="",
        under="accuracy",
        default=None,
    )
    accuracy_min: float | None = column(
        "the lowest accuracy of a condition.", "min-max", extremes, legend="over the arm's conditions."
    )
    accuracy_max: float | None = column("the highest.")
    accuracy_range: float | None = column("the highest less the lowest.", "range", legend="", detail=True)
    noise_range: float | None = column(
        "the range that chance alone gives, on average.", "noise", under="accuracy_range", detail=True
    )
    variant_effect_p: float | None = column(
        'the p-value of "the conditions do not differ".',
        "spread",
        significance,
        legend="real if the conditions differ by more than chance (p below 0.05).",
    )
    cr: float | None = column(
        "the consistency rate, or how often two answers to one item agree.", "CR", estimate
    )
    cr_low: float | None = column("the low end of its 95% interval.")
    cr_high: float | None = column("the high end.")
    cr_parsed: float | None = column("CR over the rows that have an answer.")
    unparsed: float | None = column("the share of rows with no answer.", "unparsed", legend="")
    truncated: float | None = column(
        "the share cut off at the token limit, among rows whose finish reason is known.",
        "trunc.",
        legend="cut off at the token limit.",
        under="unparsed",
        detail=True,
    )
    variants: list[Variant] = column("each condition's `variant`, `seed` and `accuracy`.")  # noqa: RUF009
    short_items: int = column("items with too few options for some slot of the arm.", default=0)
    logged_accuracy: float | None = column(
        "accuracy by the source's own verdicts, if every row has one.",
        "logged",
        legend="accuracy by the source's own verdicts.",
        under="accuracy",
        detail=True,
        default=None,
    )


@dataclass(frozen=True)
class Part:
    dataset: str
    arm: str


@dataclass(frozen=True)
class Overall:
    """One run across its datasets and arms. A figure is None if it is None for any part."""

    run: str
    accuracy: float | None
    accuracy_low: float | None
    accuracy_high: float | None
    cr: float | None
    cr_low: float | None
    cr_high: float | None
    parts: list[Part]
    left_out: list[Part]  # arms that make the task harder or different
    weighting: str = "each dataset equally, and each arm equally within its dataset"


@dataclass(frozen=True)
class ArmCalibration:
    """How well the confidences of one arm match its verdicts. docs/crs.md defines the figures."""

    run: str
    dataset: str
    arm: str
    variant: str | None  # in the protocol arm; other arms pool their conditions
    answers: int = column("rows that have a confidence.", "answers", count)
    accuracy: float = column("the share of them that are right.", "accuracy")
    confidence: float = column("their mean confidence.", "confidence")
    ece: float = column("the expected calibration error.", "ECE", number)
    brier: float = column("the Brier score.", "Brier", number)
    nll: float = column("the negative log-likelihood.", "NLL", number, detail=True)


@dataclass(frozen=True)
class Scores:
    results: list[Result]
    overall: list[Overall]
    calibration: list[ArmCalibration]  # empty unless rows have confidences
    warnings: list[str]
    classifications: list[Classification] = dataclasses.field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """What `steady score --format json` prints."""
        return dataclasses.asdict(self)

    def to_frame(self, library: str = "pandas") -> Any:
        """The results, one a row, for `pandas`, `polars` or `pyarrow`, which you install yourself."""
        if library not in ("pandas", "polars", "pyarrow"):
            raise InputError(f"The library is pandas, polars or pyarrow, not {library!r}.")
        rows, module = self.to_dict()["results"], importlib.import_module(library)
        columns = {field.name: [row[field.name] for row in rows] for field in dataclasses.fields(Result)}
        return module.table(columns) if library == "pyarrow" else module.DataFrame(columns)


RESULT_COLUMNS = [each for each in columns_of(Result) if each.label]
CALIBRATION_COLUMNS = columns_of(ArmCalibration)
