"""lighteval's details, in the layouts of versions 0.6, 0.9 and 0.13."""

import pytest

from support.logs import TIME, accuracies, read_logs, write_json
from support.table_files import write_parquet


def detail(item, metric, *, text=(), logprobs=(), choices=(" oak", " silver birch"), gold=1):
    return {
        "doc": {"id": str(item), "query": "Which tree?", "choices": choices, "gold_index": gold},
        "model_response": {"input": "The prompt", "text": text, "logprobs": logprobs},
        "metric": metric,
    }


def write_details(root, task, records):
    write_parquet(root / "details" / "org" / "model" / TIME / f"details_{task}_{TIME}.parquet", records)


@pytest.mark.parametrize(
    "metric", ["extractive_match", "em:normalize_pred=strip", "pass@k_with_k&n", "math_pass@1:1_samples"]
)
def test_a_metric_may_carry_its_settings(tmp_path, metric):
    records = [
        detail(n, {metric: int(n == 4)}, text=[f"So {n}."], choices=["2 + 2\n#### 4"], gold=0) for n in (4, 5)
    ]
    write_details(tmp_path, "lighteval|gsm8k|5", records)
    assert [(r.run, r.dataset, r.item, r.gold, r.logged_correct) for r in read_logs(tmp_path).rows] == [
        ("org/model", "gsm8k", "4", "4", True),
        ("org/model", "gsm8k", "5", "4", False),
    ]


def test_a_task_that_both_generates_and_ranks_is_two_arms(tmp_path):
    write_details(
        tmp_path,
        "trees:old|0",
        [detail(0, {"em": 1}, text=["silver birch"]), detail(0, {"acc": 0}, logprobs=[-2.0, -4.0])],
    )
    expected = {("trees", "default"): 1, ("trees", "protocol"): 0}
    assert accuracies(tmp_path) == accuracies(tmp_path, "logged") == expected


def test_each_accuracy_is_ranked_in_the_way_that_gives_its_verdicts(tmp_path):
    write_details(tmp_path, "trees|0", [detail(0, {"acc": 0, "acc_norm": 1}, logprobs=[-2.0, -4.0])])
    rows = read_logs(tmp_path).rows
    assert [(row.variant, row.logged_answer, row.option_lengths) for row in rows] == [
        ("acc", "A", None),
        ("acc_norm", "B", [3, 12]),
    ]


def test_several_samples_are_seeds_without_the_verdict_of_them_all(tmp_path):
    write_details(
        tmp_path, "aime24|0", [detail(0, {"pass@k:k=2": 1}, text=["7", "8"], choices=["7"], gold=0)]
    )
    rows = read_logs(tmp_path).rows
    assert [(r.arm, r.seed, r.response, r.logged_correct) for r in rows] == [
        ("seed", 0, "7", None),
        ("seed", 1, "8", None),
    ]


@pytest.mark.parametrize("write", [str, lambda value: value])
def test_the_flat_records_of_early_versions(tmp_path, write):
    def flat(**values):
        blank = {
            "example": "Which?",
            "full_prompt": "The prompt",
            "gold": [],
            "choices": [],
            "gold_index": [],
        }
        return [{key: write(value) for key, value in (blank | values).items()}]

    ranked = flat(
        predictions=[(-3.5, 0.0), (-1.5, 1.0)], choices=[" A", " B"], gold_index=[1], metrics={"acc": 1}
    )
    write_details(tmp_path, "leaderboard|mmlu:law|5", ranked)
    write_details(
        tmp_path, "lighteval|math|4", flat(predictions=["It is 3."], gold=["4"], metrics={"qem": 0})
    )
    assert [
        (r.dataset, r.item, r.gold, r.logged_answer, r.logged_correct) for r in read_logs(tmp_path).rows
    ] == [
        ("mmlu", "law/0", "B", "B", True),
        ("math", "0", "4", None, False),
    ]


def test_totals_alone_say_how_to_get_details(tmp_path):
    write_json(tmp_path / f"results_{TIME}.json", {"config_general": {"model_name": "org/model"}})
    assert "--save-details" in read_logs(tmp_path).warnings
