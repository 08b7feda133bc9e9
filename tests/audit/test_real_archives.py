import json

import pytest

from steady_eval.cli.tables.audit import audit_tables
from support.rows import write_jsonl

PATTERN_AND_LOG = ("--parser", "mmlu-pro", "--parser", "logged")


@pytest.fixture
def outputs(shared):
    return lambda model: shared / f"data/archives/mmlu_pro/model_outputs_{model}_5shots.zip"


def test_llama_was_credited_with_answers_it_never_gave(outputs, audited):
    document = audited(outputs("Meta-Llama-3_1-8B-Instruct"))
    pair = document["comparisons"][-1]
    assert (pair["first"], pair["second"]) == ("mmlu-pro", "logged")
    assert (pair["only_second"], pair["gains"], pair["losses"]) == (1048, 5317 - 5217, 0)
    assert 900 < pair["only_second_unsupported"] < 1048
    # Guesses among some ten options are right about one time in ten.
    logged = document["coverage"][-1]
    assert 0.07 < logged["unsupported_correct"] / logged["unsupported"] < 0.13
    notes = " ".join(note for table in audit_tables(document, 3) for note in table.notes)
    assert "logged gives 1,048 answers where mmlu-pro finds none" in notes
    assert "No support in the text: " in notes


def test_the_parser_moves_deepseek_by_ten_points(outputs, audited, shared, tmp_path):
    cases = [
        json.loads(line) for line in (shared / "data/cases/mcq_real.jsonl").read_text("utf-8").splitlines()
    ]
    labels = write_jsonl(tmp_path / "cases.jsonl", cases)
    document = audited(outputs("DeepSeek-Coder-V2"), *PATTERN_AND_LOG, "--labels", labels)
    assert [round(100 * row["accuracy"], 1) for row in document["results"]] == [53.7, 63.6]
    assert document["comparisons"][0]["only_second"] == 1548
    assert document["labels"][0]["labels"] == sum(case["model"] == "DeepSeek-Coder-V2" for case in cases)


def test_lm_eval_logs_bring_its_parser(shared, audited):
    document = audited(*(shared / "data/archives/lm_eval_score/real").glob("*prompt*"))
    assert document["parsers"] == ["default", "strict", "lm-eval", "logged"]
    pairs = [row for row in document["comparisons"] if row["first"] == "lm-eval"]
    assert pairs
    assert {(row["gains"], row["losses"]) for row in pairs} == {(0, 0)}
