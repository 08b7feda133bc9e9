"""Archives that a release wrote must open whole for ever. Never rewrite those in tests/archives."""

from pathlib import Path

import pytest

from steady_eval.score import Session

ARCHIVES = Path(__file__).parent / "archives"


@pytest.mark.parametrize("name", ["v1", "v1-packed"])
def test_format_version_1_opens_with_the_same_counts(name):
    with Session(ARCHIVES / name) as session:
        results = {(result.dataset, result.arm): result for result in session.results()}
        assert session.reading_warnings == []
        assert session.sql("select count(*) from prompts").fetchall() == [(59,)]
        assert session.provenance[name]["engine"]["model"] == "HuggingFaceTB/SmolLM2-135M-Instruct"
    assert {key: (result.items, result.generations, result.missing) for key, result in results.items()} == {
        ("choices", "prompt"): (2, 20, 0),
        ("choices", "order"): (2, 7, 0),
        ("choices", "seed"): (2, 4, 0),
        ("choices", "clean"): (2, 2, 0),
        ("choices", "protocol"): (2, 10, 0),
        ("choices", "typos"): (2, 2, 0),
        ("sums", "prompt"): (1, 10, 0),
        ("sums", "seed"): (1, 2, 0),
        ("sums", "clean"): (1, 1, 0),
        ("sums", "typos"): (1, 1, 0),
    }
    # The model always gave the last letter; and by likelihood, C, which is right for one item.
    # One item has no slot D, and counts there with its mean over the other three.
    accuracies = [variant.accuracy for variant in results["choices", "order"].variants]
    assert accuracies == pytest.approx([0, 0, 0.5, (1 + 1 / 3) / 2])
    assert results["choices", "clean"].accuracy == 0.5
