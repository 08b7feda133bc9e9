"""EvalScope's output folder, before and since version 1.0."""

import pytest

from support.logs import accuracies, read_logs, write_json, write_lines

PROMPT = "Which tree?\n\nA) oak\nB) elm"


def review(index, said="ANSWER: B", target="B", *, group=None, value=None, **asked):
    score = {"value": value or {"acc": 1.0}, "extracted_prediction": said[-1], "prediction": said}
    return {
        "index": index,
        **(asked or {"input": PROMPT}),
        "target": target,
        "sample_score": {"score": score, "sample_id": index, "group_id": index if group is None else group},
    }


def old_review(question, content="B", gold="B"):
    choice = {
        "message": {"content": content},
        "review": {"gold": gold, "pred": "B", "result": int(gold == "B")},
    }
    return {"choices": [choice], "answer_id": "x", "raw_input": {"input": question, "A": "oak", "B": "elm"}}


def write_reviews(root, name, records):
    return write_lines(root / "reviews" / "model" / f"{name}.jsonl", records)


@pytest.mark.parametrize("asked", [{"input": PROMPT}, {"messages": [{"role": "user", "content": PROMPT}]}])
@pytest.mark.parametrize("target", ["B", ["B"]])
def test_reviews_are_read_once_with_the_options_of_their_prompts(tmp_path, asked, target):
    write_reviews(tmp_path, "trees_old_growth", [review(index, target=target, **asked) for index in (1, 0)])
    cut = {"index": 1, "model_output": {"choices": [{"stop_reason": "max_tokens"}]}}
    write_lines(tmp_path / "predictions" / "model" / "trees_old_growth.jsonl", [cut])
    write_json(tmp_path / "reports" / "model" / "trees.json", {"score": 1.0})
    read = read_logs(tmp_path)
    assert [(row.run, row.dataset, row.item, row.gold, row.options) for row in read.rows] == [
        ("model", "trees", f"old_growth/{index}", "B", ["oak", "elm"]) for index in (0, 1)
    ]
    assert ([row.finish_reason for row in read.rows], read.left) == ([None, "max_tokens"], [])


def test_repeats_are_seeds(tmp_path):
    write_reviews(tmp_path, "trees_default", [review(index, group=index // 2) for index in range(4)])
    rows = read_logs(tmp_path).rows
    assert [(row.arm, row.item, row.seed) for row in rows] == [("seed", i, s) for i in "01" for s in (0, 1)]


def test_aliases_that_were_run_together_are_no_gold(tmp_path):
    write_reviews(tmp_path, "trivia_qa_default", [review(0, "Lutetia", "ParisLutetiaCity of Light")])
    read = read_logs(tmp_path)
    assert (read.rows, "--parser logged" in read.warnings) == ([], True)
    assert accuracies(tmp_path, "logged") == {("trivia_qa", "default"): 1}


def test_early_reviews_have_the_same_ids_in_any_order(tmp_path):
    records = [old_review("Which is taller?"), old_review("Which is older?", [-4.5, -1.5], "A")]
    for order in (records, records[::-1]):
        write_reviews(tmp_path, "mmlu_tree_lore", order)
        rows = read_logs(tmp_path).rows
        assert [(row.item, row.gold, row.response, row.logged_correct) for row in rows] == [
            ("tree_lore/0", "A", "B", False),
            ("tree_lore/1", "B", "B", True),
        ]
