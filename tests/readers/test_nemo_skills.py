import pytest

from support.logs import accuracies, read_logs, write_json, write_lines


def record(**fields):
    return {"problem": "What?", "generation": "\\boxed{4}", "expected_answer": 4, **fields}


@pytest.mark.parametrize(
    ("folder", "dataset"),
    [("tuned/eval-results/my-set", "my_set"), ("tuned/aime24", "aime24"), ("tuned", "default")],
)
def test_folders_name_the_run_and_the_dataset(tmp_path, folder, dataset):
    for name in ("output", "output-rs0", "output-rs12"):
        write_lines(tmp_path / folder / f"{name}.jsonl", [record(is_correct=True, finish_reason="length")])
    write_json(tmp_path / folder / "metrics.json", {})
    read = read_logs(tmp_path)
    assert sorted((row.arm, row.seed) for row in read.rows) == [("default", 0), ("seed", 0), ("seed", 12)]
    assert {(r.run, r.dataset, r.kind, r.gold, r.logged_correct, r.finish_reason) for r in read.rows} == {
        ("tuned", dataset, "math", "4", True, "length")
    }
    assert read.left == []


@pytest.mark.parametrize(("ids", "items"), [("xy", ["x", "y"]), ("xx", ["0", "1"])])
def test_ids_are_used_only_if_unique(tmp_path, ids, items):
    path = write_lines(tmp_path / "output-rs0.jsonl", [record(id=own) for own in ids])
    assert [row.item for row in read_logs(path).rows] == items


def test_multiple_choice_with_a_judge(tmp_path):
    asked = record(expected_answer="B", options="A) x\nB) y", A="x", B="y", subset_for_metrics="law")
    path = write_lines(tmp_path / "output-rs0.jsonl", [{**asked, "judgement": "Close.\n**Judgement**: No"}])
    (row,) = read_logs(path).rows
    assert (row.kind, row.options, row.category, row.logged_correct) == ("mcq", ["x", "y"], "law", False)


@pytest.mark.parametrize("logged", [{"generation": "def f(): ..."}, record(expected_answer="Ada Lovelace")])
def test_other_tasks_are_skipped(tmp_path, logged):
    read = read_logs(write_lines(tmp_path / "output-rs0.jsonl", [logged]))
    assert read.rows == []
    assert "Skipped" in read.warnings and "output-rs0.jsonl" in read.warnings


def test_code_counts_by_its_verdicts(tmp_path):
    for seed in (0, 1):
        records = [{"generation": "def f(): ...", "is_correct": passed} for passed in (True, seed == 1)]
        write_lines(tmp_path / f"output-rs{seed}.jsonl", records)
    assert accuracies(tmp_path, "logged") == {("default", "seed"): 0.75}
