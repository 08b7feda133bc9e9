"""Accuracy by label, macro-F1 and the confusion table."""

import random

import pytest

from steady_eval.score import score
from support.runs import write_records

LABELS = ["billing", "shipping", "technical", "other"]


def row(item, label, answered, variant="0", options=LABELS):
    response = f"The answer is {'ABCD'[options.index(answered)]}" if answered else "Hm."
    keys = {"item": item, "variant": variant, "kind": "mcq"}
    return {**keys, "options": options, "gold": "ABCD"[options.index(label)], "response": response}


def test_the_figures_match_scikit_learn_whatever_the_order_of_options(tmp_path):
    metrics = pytest.importorskip("sklearn.metrics")
    rng = random.Random(1)
    truths = rng.choices(LABELS[:3], [8, 1, 1], k=40)
    cases = [
        (item, label, rng.choice([label, label, *LABELS, None]), variant)
        for item, label in enumerate(truths)
        for variant in "012"
    ]
    rows = [row(*case, options=rng.sample(LABELS, 4)) for case in cases]
    scores = score(write_records(tmp_path / "rows.jsonl", rows))
    (found,) = scores.classifications
    true, said = [case[1] for case in cases], [case[2] or "none" for case in cases]
    names = sorted(LABELS)
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        true, said, labels=names, zero_division=0
    )
    assert [label.label for label in found.labels] == names
    assert [label.precision for label in found.labels] == pytest.approx(precision)
    assert [label.accuracy or 0 for label in found.labels] == pytest.approx(recall)
    assert (found.labels[1].items, found.labels[1].accuracy) == (0, None)
    assert found.macro_f1 == pytest.approx(f1.mean())
    table = metrics.confusion_matrix(true, said, labels=[*names, "none"])
    assert sum(cell.items for cell in found.confusion) == pytest.approx(40)
    for cell in found.confusion:
        assert 3 * cell.items == pytest.approx(
            table[names.index(cell.label), [*names, None].index(cell.answered)]
        )


def test_always_giving_the_commonest_label_is_shown_up(tmp_path, steady):
    rows = [row(item, "billing" if item else "shipping", "billing") for item in range(10)]
    printed = steady("score", write_records(tmp_path / "rows.jsonl", rows))
    assert "Macro-F1: default 47.4." in printed.stdout
    assert "shipping 100.0 0.0 0.0" in " ".join(printed.stdout.split())
    assert "accuracy flatters here, since always answering 'billing' would score 90.0%" in printed.stderr


def test_items_with_options_of_their_own_are_no_classification(tmp_path):
    rows = [row(1, "billing", "billing"), row(2, "other", "other", options=["x", "y", "z", "other"])]
    assert score(write_records(tmp_path / "rows.jsonl", rows)).classifications == []
