"""A run's requests as rows. Until they are in arms, `variant` is the perturbation and `seed` the trial."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from .....common.files import data_stem, read_json
from ...base import Notes, Row
from ..golds import final_answer, settled, with_golds
from ..kinds import are_short
from ..rankings import logprobs_in, reproducing
from ..records import SHAPE_ERRORS, UngradableError, convert_each, records_in
from ..values import (
    Record,
    first_text,
    letter_at,
    mapping,
    option_texts,
    required_text,
    response_text,
    verdict_in,
)
from .specs import RunLog, beside

ORIGINAL = "original"
_EXACT = ("exact_match", "quasi_exact_match")
# Metrics that compare one answer with the gold, in order of preference.
_VERDICTS = (
    "chain_of_thought_correctness", "math_equiv_chain_of_thought", "math_equiv", "final_number_exact_match",
    "exact_match_indicator", "omni_math_accuracy", "ifeval_strict_accuracy", "pass", "code_eval_acc", *_EXACT,
)  # fmt: skip
_NOT_OF_VARIANT = ("name", "robustness", "fairness", "computed_on")

Key = tuple[str, str, int]  # the instance, its perturbation, and the trial


def request_rows(log: RunLog, notes: Notes) -> list[Row]:
    if not log.method.startswith(("multiple_choice", "generation", "chat")):
        raise UngradableError(f"its method, {log.method}, asks for no answer")
    states, stats = _displayed(log) if data_stem(log.path) == "display_predictions" else _requested(log)
    asked: dict[Key, list[Record]] = defaultdict(list)
    lines: dict[Key, int] = {}
    keyed = convert_each(records_in(states, log.source, notes), _keyed, log.source, notes)
    for key, line, state in keyed:
        asked[key].append(state)
        lines.setdefault(key, line)
    records = (
        (lines[key], {"key": key, "states": own, "stats": stats.get(key, {})}) for key, own in asked.items()
    )
    rows = list(convert_each(records, partial(_row, log), log.source, notes))
    if log.is_ranked:
        return reproducing([with_golds(rows, notes)])
    if log.method.startswith("multiple_choice"):
        return with_golds(rows, notes)
    metrics = {_metric(each) for each in stats.values()} - {None}
    is_exact = bool(metrics) and metrics <= set(_EXACT)
    is_short = are_short([row.gold for row in rows])
    # Every generation task gets an exact match, even where its references are summaries.
    if is_exact and not is_short and not any(row.logged_correct for row in rows):
        raise UngradableError("its references are free text")
    if is_exact:  # then the whole response is the answer
        rows = [replace(row, logged_answer=(row.response or "").strip() or None) for row in rows]
    return settled(log.dataset, rows, notes, by_exact_match=is_exact)


def _requested(log: RunLog) -> tuple[Any, dict[Key, Record]]:
    stats: dict[Key, Record] = defaultdict(dict)
    for entry in _records(beside(log.path, "per_instance_stats")):
        for stat in _records(entry.get("stats")):
            with suppress(*SHAPE_ERRORS):  # a statistic of nothing has no mean
                perturbation = stat["name"].get("perturbation") or entry.get("perturbation")
                key = _key(entry["instance_id"], perturbation, entry)
                stats[key][stat["name"]["name"]] = stat["mean"]
    return mapping(read_json(log.path)).get("request_states"), stats


def _displayed(log: RunLog) -> tuple[Any, dict[Key, Record]]:
    """The files of HELM's web pages, which are often all that is published, put as requests."""
    instances = {
        _key(each.get("id"), each.get("perturbation"), {}): each
        for each in _records(beside(log.path, "instances"))
    }
    if log.is_ranked or not instances:
        raise UngradableError(
            "it needs scenario_state.json" + ("" if log.is_ranked else " or instances.json")
        )
    states, stats = [], {}
    for shown in _records(read_json(log.path)):
        asked = (shown.get("instance_id"), shown.get("perturbation"))
        result = {"completions": [{"text": shown.get("predicted_text")}]}
        states.append(shown | {"instance": instances.get(_key(*asked, {})), "result": result})
        with suppress(*SHAPE_ERRORS):
            stats[_key(*asked, shown)] = mapping(shown.get("stats"))
    return states, stats


def _records(entries: Any) -> Iterable[Record]:
    return map(mapping, entries if isinstance(entries, list) else [])


def _key(instance: Any, perturbation: Any, record: Record) -> Key:
    """A perturbation is named with its settings. The worst cases that HELM derives stay apart from it."""
    described = mapping(perturbation)
    settings = [
        f"{key}={value}"
        for key, value in sorted(described.items())
        if key not in _NOT_OF_VARIANT and value is not None and not key.endswith("path")
    ]
    if described.get("computed_on", "perturbed") != "perturbed":
        settings.append(str(described["computed_on"]))
    name = " ".join([str(described.get("name", ORIGINAL)), *settings])
    return str(instance), name, int(record.get("train_trial_index", 0))


def _keyed(line: int, state: Record) -> tuple[Key, int, Record]:
    instance = state["instance"]
    return _key(required_text(instance["id"], "id"), instance.get("perturbation"), state), line, state


def _metric(stats: Record) -> str | None:
    return next((name for name in _VERDICTS if name in stats), None)


def _text(part: Any) -> str:
    """Early versions hold text where later ones hold `{"text": ...}`."""
    return response_text(part.get("text") if isinstance(part, dict) else part) or ""


def _row(log: RunLog, line: int, record: Record) -> Row:
    (item, perturbation, trial), state, stats = record["key"], record["states"][0], record["stats"]
    references = state["instance"]["references"]
    texts = [_text(reference["output"]) for reference in references]
    right = [place for place, reference in enumerate(references) if "correct" in reference["tags"]]
    row = log.row(line, f"{log.subset}/{item}" if log.subset else item, "mcq", "")
    row.variant, row.seed, row.category = perturbation, trial, log.subset
    row.question = _text(state["instance"]["input"])
    row.prompt = first_text(mapping(state.get("request")), "prompt")
    row.logged_correct = verdict_in(stats.get(_metric(stats)))
    if log.method.startswith("multiple_choice"):
        row.options, row.gold = option_texts(texts), letter_at(right[0]) if len(right) == 1 else None
    else:
        row.gold, *row.aliases = [final_answer(texts[place]) for place in right] or [""]
    if log.is_ranked:
        _rank(row, record["states"])
    else:
        _answer(log, row, state)
    return row


def _answer(log: RunLog, row: Row, state: Record) -> None:
    """HELM grades the likeliest of a request's completions, and reads no answer out of it."""
    completions = mapping(state.get("result")).get("completions") or [{"text": None}]
    best = max(completions, key=lambda completion: completion.get("logprob") or 0)
    row.response = response_text(best["text"])
    if mapping(state.get("request")).get("max_tokens") not in (1, 5):  # else the limit is what ends a letter
        row.finish_reason = first_text(mapping(best.get("finish_reason")), "reason")
    if row.options and not log.method.endswith("chain_of_thought"):
        said = (row.response or "").strip()
        letters = [letter_at(place) for place in range(len(row.options))]
        labels = list(mapping(state.get("output_mapping"))) or letters
        row.option_labels = None if labels == letters else labels
        row.logged_answer = letter_at(labels.index(said)) if said in labels else None


def _rank(row: Row, states: list[Record]) -> None:
    """By the mean log-probability of an option's tokens, or by its gain over the option asked alone."""
    scored = {(state["request_mode"], state["reference_index"]): state for state in states}
    options = list(enumerate(row.options or ()))
    tokens = [_closing_logprobs(scored["original", place], text) for place, text in options]
    row.option_logprobs, row.option_lengths = list(map(sum, tokens)), list(map(len, tokens))
    if ("calibration", 0) in scored:
        alone = [sum(_closing_logprobs(scored["calibration", place], text)) for place, text in options]
        row.option_logprobs = [one - other for one, other in zip(row.option_logprobs, alone, strict=True)]
        row.option_lengths = None


def _closing_logprobs(state: Record, option: str) -> list[float]:
    """Of the echoed prompt's last tokens, which spell the option."""
    logprobs, left = [], len("".join(option.split()))
    for token in reversed(state["result"]["completions"][0]["tokens"]):
        logprobs.append(token["logprob"])
        left -= len("".join(token["text"].split()))
        if left <= 0:
            break
    return logprobs_in(logprobs)
