"""A comparison as tables for people, within 80 columns, and as flat records."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ...score.decide.changes import Changes, Share
from ...score.decide.comparison import ArmComparison, Comparison
from ...score.decide.manifests import SettingDifference
from ...score.decide.outcomes import ArmChange
from ...score.decide.pairing import Difference, Gap
from ...score.report.wording import NAMED_ARMS, condition
from ..output import Table, Value
from .protocol import reliability_tables

_GAP_KEYS = ("items", "a", "b", "difference", "low", "high", "detectable", "is_real")
_GAP_COLUMNS = ("items", "A", "B", "B - A", "95% interval", "detects", "higher")
_VALUE_WIDTH = 72
_DIGEST = re.compile("[0-9a-f]{40,}")
_LEGEND = (
    "Figures are percentages and points, on the items and conditions of both runs.\n"
    "detects: the smallest true difference that these items would show 4 times in 5.\n"
    "higher: unproven if the interval holds zero, which does not show equality.\n"
    "gained, lost: items that B gets right more often than A, and less often."
)


def compare_records(comparison: Comparison) -> Iterator[dict[str, Any]]:
    """One for each dataset, arm and figure; the overall ones, with no dataset or arm; then reliability."""
    runs = {"run_a": comparison.run_a, "run_b": comparison.run_b}
    parts: list[ArmComparison | Difference | None] = [*comparison.results, comparison.overall]
    for part in filter(None, parts):
        for figure, gap, movement in (("accuracy", part.accuracy, part), ("cr", part.cr, None)):
            yield {
                **runs,
                "dataset": part.dataset,
                "arm": part.arm,
                "figure": figure,
                **{key: getattr(gap, key, None) for key in _GAP_KEYS},
                **{key: getattr(movement, key, None) for key in ("gained", "lost", "winner_changes")},
                "comparable": comparison.comparable,
                **share_cells(getattr(part, "changes", comparison.changes) if movement else Changes()),
            }
    yield from (
        {**runs, "comparable": comparison.comparable, **vars(each)} for each in comparison.reliability
    )


def compare_tables(comparison: Comparison) -> Iterator[Table]:
    yield Table(notes=(f"A: {comparison.run_a}", f"B: {comparison.run_b}"))
    for dataset, results in itertools.groupby(comparison.results, lambda result: result.dataset):
        rows = [[result.arm, *row] for result in results for row in _gap_rows(result)]
        yield Table(("arm", "figure", *_GAP_COLUMNS), rows, dataset, grouped=True)
    if comparison.overall and len(comparison.results) > 1:
        rows = _gap_rows(comparison.overall)
        yield Table(("figure", *_GAP_COLUMNS), rows, "Overall (datasets weigh equally, and so do their arms)")
    for result in comparison.results:
        if result.arm in NAMED_ARMS:
            rows = [[condition(c.variant, c.seed), *_gap_cells(c.accuracy)] for c in result.conditions]
            yield Table(("variant", *_GAP_COLUMNS), rows, f"{result.dataset} / {result.arm}: accuracy")
    yield from reliability_tables(comparison.reliability)
    yield _movement_table(comparison.results)
    yield changes_table(comparison.results, comparison.changes)
    yield settings_table(comparison.settings)
    caution = [] if comparison.comparable else ["The runs are not fully comparable: see the warnings."]
    yield Table(notes=[_LEGEND, *caution])


def share_cells(changes: Changes) -> dict[str, float | None]:
    """For a flat record."""
    ends = {"": "value", "_low": "low", "_high": "high"}
    return {
        name + suffix: getattr(share, end, None)
        for name, share in vars(changes).items()
        for suffix, end in ends.items()
    }


def changes_table(parts: Sequence[ArmComparison | ArmChange], overall: Changes, baseline: str = "A") -> Table:
    rows = []
    for part in parts:
        changes = part.changes
        rows.append([part.dataset, part.arm, _share(changes.changed), _share(changes.flipped)])
        if changes.seed_flipped:
            between = _share(changes.seed_changed), _share(changes.seed_flipped)
            rows.append([part.dataset, f"{baseline}, between seeds", *between])
    if len(parts) > 1:
        rows.append(["overall", "", _share(overall.changed), _share(overall.flipped)])
    columns = ("dataset", "arm", "answer changed", "right or wrong flipped")
    return Table(columns, rows, "What changed, in % of rows", grouped=True)


def _share(share: Share | None) -> str:
    return (
        "-" if share is None else f"{100 * share.value:.1f} ({100 * share.low:.1f} to {100 * share.high:.1f})"
    )


def _gap_rows(part: ArmComparison | Difference) -> list[list[Value]]:
    return [[name, *_gap_cells(gap)] for name, gap in (("accuracy", part.accuracy), ("CR", part.cr)) if gap]


def _gap_cells(gap: Gap) -> list[Value]:
    # A narrow interval, or an end near zero, needs a second place to agree with the verdict beside it.
    places = 2 if 0 < min(abs(gap.low), abs(gap.high)) < 0.0005 else 1
    difference, low, high = (f"{100 * value:+.{places}f}" for value in (gap.difference, gap.low, gap.high))
    return [
        gap.items,
        gap.a,
        gap.b,
        difference if gap.difference else "0.0",
        f"{low} to {high}",
        f"{100 * gap.detectable:.{2 if gap.detectable < 0.001 else 1}f}",
        ("B" if gap.difference > 0 else "A") if gap.is_real else "unproven",
    ]


def _movement_table(results: Sequence[ArmComparison]) -> Table:
    columns = ("dataset", "arm", "gained", "lost", "A leads", "B leads", "winner changes")
    rows = [_movement_row(result) for result in results]
    if all(result.winner_changes is None for result in results):
        return Table(columns[:4], [row[:4] for row in rows], "Items that moved")
    return Table(columns, rows, "Items that moved, and the conditions that each run leads in")


def _movement_row(result: ArmComparison) -> list[Value]:
    gaps = [each.accuracy for each in result.conditions]
    leads = [[gap for gap in gaps if sign * gap.difference > 0] for sign in (-1, 1)]
    if not result.winner_changes:
        changes = "-" if result.winner_changes is None else "no"
    elif all(any(gap.is_real_among(len(gaps)) for gap in side) for side in leads):
        changes = "yes, beyond noise"
    else:
        changes = "yes, within noise"
    counts = [f"{len(side)} of {len(gaps)}" for side in leads]
    return [result.dataset, result.arm, result.gained, result.lost, *counts, changes]


def settings_table(settings: Sequence[SettingDifference] | None, names: Sequence[str] = ("A", "B")) -> Table:
    if settings is None:
        return Table(notes=["Settings cannot be compared: plain rows record none."])
    if not settings:
        return Table(notes=["No recorded setting differs."])
    rows = [[_setting_name(each), *_excerpts(each.a, each.b)] for each in settings]
    return Table(("setting", *names), rows, "Settings that differ")


def _setting_name(difference: SettingDifference) -> str:
    if not difference.places:
        return difference.setting
    first, *others = difference.places
    return f"{difference.setting}\nin {first}" + (f"\nand {len(others)} more" if others else "")


def _excerpts(a: Any, b: Any) -> list[str]:
    """Both values; of long ones, the part where they begin to differ."""
    texts = [_value_text(a, b), _value_text(b, a)]
    if max(map(len, texts)) <= _VALUE_WIDTH:
        return texts
    same = itertools.takewhile(lambda pair: pair[0] == pair[1], zip(*texts, strict=False))
    start = max(0, len(list(same)) - _VALUE_WIDTH // 4)
    end = start + _VALUE_WIDTH
    return ["…" * (start > 0) + text[start:end] + "…" * (len(text) > end) for text in texts]


def _value_text(value: Any, other: Any) -> str:
    """Text goes without quotes, unless they show white space at an end or tell it from a number."""
    if value is None:
        return "-"
    if isinstance(value, str) and _DIGEST.fullmatch(value) and value[:12] != str(other)[:12]:
        return f"{value[:12]}…"
    text = json.dumps(value, ensure_ascii=False, default=str)
    is_plain = isinstance(value, str) and value and value == value.strip() and isinstance(other, str | None)
    return text[1:-1] if is_plain else text
