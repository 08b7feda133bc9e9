"""Why a pillar is missing and what would supply it; and what weakens the figures that are there."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ...common.text import counted
from ...sql import catalog as sql
from .fitting import TEMPERATURE_RANGE
from .measures import MIN_FIT_ITEMS, Key
from .pillars import METHODS
from .results import Detection, Measures, Missing
from .scope import Scope

if TYPE_CHECKING:
    from ..session import Session

FEW_ITEMS = 100
UNCHANGED_LIMIT = 0.05
REFERENCE_REMEDY = "Add --reference-ece X, the ECE that should score 0, such as 0.25."
_PERTURBATIONS = ("typos", "paraphrase", "adversarial")
_MORE_ITEMS = "Generate more items, or choose other datasets with --dataset."


def why_missing(pillar: str, run: str, scope: Scope, session: Session) -> Missing:
    own = scope.by_run[run]
    if pillar == "uncertainty":
        return Missing(pillar, *_why_no_uncertainty(own, session))
    if pillar == "calibration":
        if not (bare := [entry for entry in own if not entry.calibration]):
            return Missing(pillar, "there is no other run's ECE to measure it against", REFERENCE_REMEDY)
        reason = "no unperturbed rows with a confidence or log-probabilities"
    else:
        if not (bare := [entry for entry in own if not scope.perturbations(entry)]):
            return Missing(pillar, "no clean answer is right, so there is no accuracy to lose", _MORE_ITEMS)
        reason = "no perturbed rows to pair with clean ones"
        if any(entry.perturbations for entry in bare):
            reason = "no perturbation that the other runs also have"
    return Missing(pillar, f"{reason} on {_names(bare)}", _command(session, bare))


def _why_no_uncertainty(own: Sequence[Measures], session: Session) -> tuple[str, str]:
    if bare := [entry for entry in own if not any(map(_varies, entry.detections))]:
        if any(detection.identical for entry in bare for detection in entry.detections):
            reason = f"the passes or members are identical on {_names(bare)}"
            return reason, _command(session, own, afresh=True)
        return f"no dropout passes or --ensemble on {_names(bare)}", _command(session, bare)
    if weak := [entry for entry in own if not _scored_methods(entry)]:
        return f"an AUROC needs two errors and two right answers, not found on {_names(weak)}", _MORE_ITEMS
    bare = [entry for entry in own if "dropout" not in _scored_methods(entry)]
    return f"no method covers every dataset, and dropout lacks {_names(bare)}", _command(session, bare)


def _scored_methods(entry: Measures) -> set[str]:
    return {d.method for d in entry.detections if d.method in METHODS and d.auroc is not None}


def _varies(detection: Detection) -> bool:
    return detection.method in METHODS and not detection.identical


def _names(entries: Sequence[Measures]) -> str:
    return ", ".join(entry.dataset for entry in entries)


def _command(session: Session, entries: Sequence[Measures], *, afresh: bool = False) -> str:
    """Capitals stand for what the source does not record."""
    run = entries[0].run
    provenance = session.provenance.get(run, {})
    engine = _section(provenance, "engine")
    words = ["steady", "generate", "--model", str(engine.get("model") or "MODEL")]
    words += ["--adapter", str(engine["adapter"])] if engine.get("adapter") else []
    sizes = []
    for entry in entries:
        described = _section(_section(provenance, "datasets"), entry.dataset)
        source = str(described.get("source") or "")
        is_file = bool(source) and "/" not in source
        name = "DATASET" if entry.dataset == "default" else entry.dataset
        words += ["--dataset", f"{name}={source}" if is_file else name]
        sizes.append(described.get("items"))
    if all(isinstance(size, int) for size in sizes):
        words += ["--limit", str(max(sizes))]
    for condition in provenance.get("conditions", ()):
        if condition["arm"] == "clean" and (most := _section(condition, "settings").get("max_tokens")):
            words += ["--max-tokens", str(most)]
            break
    # Only the transformers engine has dropout, and a run cannot change its engine.
    folder = None if afresh or engine.get("engine") != "transformers" else session.archives.get(run)
    return shlex.join(
        [*words, "--engine", "transformers", "--out", str(folder or "NEW_RUN"), "--arms", "crs"]
    )


def _section(document: Mapping[str, Any], name: str) -> Any:
    return section if isinstance(section := document.get(name), Mapping) else {}


def absent_runs(scope: Scope, session: Session) -> Iterator[str]:
    for run in (run for run in session.known_runs() if run not in scope.by_run):
        yield f"{run} has no rows in the datasets that are scored, and is left out."


def cautions(scope: Scope, coverage: Mapping[Key, Mapping[str, Any]]) -> Iterator[str]:
    if not scope.comparable:
        yield "The runs have no dataset in common, so they are not ranked."
    if scope.left_out:
        yield (
            f"The score leaves out {', '.join(scope.left_out)}: it rests on the datasets that every run has, "
            "and that some run has confidences or perturbations for."
        )
    for entry in scope.measures:
        arms = coverage[entry.run, entry.dataset]["arms"]
        for text in (*_of_calibration(entry), *_of_robustness(entry, scope), *_of_uncertainty(entry, arms)):
            yield f"{entry.run}, {entry.dataset}: {text}"
    for dataset in dict.fromkeys(entry.dataset for entry in scope.measures):
        rated = {e.run: e.calibration for e in scope.measures if e.dataset == dataset and e.calibration}
        if len({coverage[run, dataset]["fingerprint"] for run in rated}) > 1:
            yield f"{dataset}: the runs differ in their items or golds, so their ranks compare unlike things."
        if len({calibration.source for calibration in rated.values()}) > 1:
            yield f"{dataset}: the runs' confidences come from different columns, and may not be comparable."


def unchanged(scope: Scope, catalog: sql.Catalog) -> Iterator[str]:
    used = {(e.run, e.dataset, drop.arm) for e in scope.measures for drop in scope.perturbations(e)}
    for row in catalog.records(sql.text("unchanged_items.query")):
        run, dataset, arm = place = row["run"], row["dataset"], row["arm"]
        if place in used and row["unchanged"] > UNCHANGED_LIMIT * row["items"]:
            among = counted(row["items"], "attacked question" if arm == "adversarial" else "question")
            yield (
                f"{run}, {dataset}: the {arm} arm left {row['unchanged']:,} of {among} unchanged, "
                "which inflates robustness."
            )


def _of_calibration(entry: Measures) -> Iterator[str]:
    if (found := entry.calibration) is None:
        return
    if found.arm != "clean":
        yield (
            f"no clean arm has confidences, so calibration uses {found.source} of arm {found.arm}, "
            f"variant {found.variant}, seed {found.seed}."
        )
    if found.left_out:
        yield (
            f"calibration leaves out {counted(found.left_out, 'row')} without a usable confidence, such as "
            f"an empty response. Its accuracy and ECE are those of the other {found.items:,}."
        )
    if found.items < FEW_ITEMS:
        yield f"the ECE rests on {counted(found.items, 'item')}. On so few, chance alone makes it high."
    if found.recalibration is None:
        yield (
            f"not recalibrated: each half needs {MIN_FIT_ITEMS} items, and the fitted half needs both right "
            "and wrong answers."
        )
    elif found.recalibration.temperature in TEMPERATURE_RANGE:
        yield f"the temperature stopped at its limit, {found.recalibration.temperature:g}."


def _of_robustness(entry: Measures, scope: Scope) -> Iterator[str]:
    if not (drops := scope.perturbations(entry)):
        return
    if (first := drops[0]).baseline_arm != "clean":
        yield f"with no clean arm, drops are from arm {first.baseline_arm}, variant {first.baseline_variant}."
    if absent := [arm for arm in _PERTURBATIONS if arm not in {drop.arm for drop in drops}]:
        yield (
            f"robustness rests on {' and '.join(drop.arm for drop in drops)} alone, since not every run has "
            f"{' or '.join(absent)}. `steady generate --arms crs` makes all three."
        )


def _of_uncertainty(entry: Measures, arms: Sequence[str]) -> Iterator[str]:
    for detection in entry.detections:
        if detection.identical:
            cause = "dropout was not active" if detection.method == "dropout" else "they are one model"
            members = "dropout passes" if detection.method == "dropout" else "runs of its ensemble"
            yield f"the {detection.members} {members} are identical, and not scored. Probably {cause}."
    if "dropout" in arms and all(detection.method != "dropout" for detection in entry.detections):
        yield "the dropout arm is not scored: it needs two passes or more, each with log-probabilities."
