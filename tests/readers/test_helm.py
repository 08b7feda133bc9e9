"""HELM's run folders, in the layout of crfm-helm 0.2 to 0.5."""

import pytest

from steady_eval.score.api import score
from support.logs import accuracies, read_logs, write_json

TYPOS = {"name": "typos", "robustness": True, "fairness": False, "computed_on": "perturbed", "prob": 0.05}
DIALECT = {"name": "dialect", "robustness": False, "fairness": True, "mapping_file_path": "/some/file"}
JOINT = "multiple_choice_joint"


def request(item, said, *, references=("oak", "elm", "fir"), right=1, perturbation=None, trial=0, **stats):
    instance = {
        "id": item,
        "input": {"text": "Which tree?"},
        "references": [
            {"output": {"text": text}, "tags": ["correct"] * (place == right)}
            for place, text in enumerate(references)
        ],
        **({"perturbation": perturbation} if perturbation else {}),
    }
    return {
        "instance": instance,
        "train_trial_index": trial,
        "request": {"prompt": "The prompt", "max_tokens": 1},
        "result": {"completions": [{"text": f" {said}", "logprob": 0}]},
        "stats": stats or {"exact_match": float(said == "ABC"[right])},
    }


def write_run(suite, name, requests, *, method=JOINT, args=None):
    folder, adapter = suite / name, {"method": method, "model": "org/model"}
    spec = {"name": name, "scenario_spec": {"args": args or {}}, "adapter_spec": adapter}
    write_json(folder / "run_spec.json", spec | {"data_augmenter_spec": {"should_skip_unchanged_eval": True}})
    write_json(folder / "scenario_state.json", {"adapter_spec": adapter, "request_states": requests})
    stats = [
        {
            "instance_id": each["instance"]["id"],
            "perturbation": each["instance"].get("perturbation"),
            "train_trial_index": each["train_trial_index"],
            "stats": [{"name": {"name": name}, "mean": mean} for name, mean in each["stats"].items()],
        }
        for each in requests
    ]
    write_json(folder / "per_instance_stats.json", stats)
    return folder


def test_subjects_pool_and_the_rest_of_the_output_is_not_taken_for_rows(tmp_path):
    suite = tmp_path / "runs" / "v1"
    for subject, said in (("law", "B"), ("art", "C")):
        write_run(suite, f"mmlu:subject={subject}", [request("id1", said)], args={"subject": subject})
    write_json(suite / "runs.json", [])
    write_json(tmp_path / "scenarios" / "mmlu" / "test.json", [{"question": "Which?", "answer": "A"}])
    read = read_logs(tmp_path)
    assert [(row.run, row.dataset, row.item, row.gold, row.logged_answer) for row in read.rows] == [
        ("org/model", "mmlu", "art/id1", "B", "C"),
        ("org/model", "mmlu", "law/id1", "B", "B"),
    ]
    assert (read.left, read.warnings) == ([], "")


def test_the_datasets_of_one_scenario_stay_apart(tmp_path):
    for name in ("hellaswag", "openbookqa"):
        write_run(tmp_path, f"commonsense:dataset={name}", [request("id1", "B")])
    rows = read_logs(tmp_path).rows
    assert [(row.run, row.dataset) for row in rows] == [
        ("org/model", "hellaswag"),
        ("org/model", "openbookqa"),
    ]


def test_perturbations_give_cr_and_an_unchanged_question_keeps_its_answer(tmp_path):
    requests = [request("id1", "B"), request("id1", "A", perturbation=TYPOS), request("id2", "B")]
    write_run(tmp_path, "trees:data_augmentation=typo_medium", requests)
    results = {result.arm: (result.accuracy, result.cr) for result in score(tmp_path).results}
    assert results == {"clean": (1, None), "perturbation": (0.75, 0.5)}


def test_a_perturbation_is_not_made_up_for_a_subset_that_never_had_it(tmp_path):
    for subject, kind, change in (
        ("law", "robustness", TYPOS),
        ("art", "fairness", DIALECT),
        ("war", "", None),
    ):
        requests = [request("id1", "B"), *([request("id1", "A", perturbation=change)] if change else [])]
        name = f"mmlu:subject={subject}" + f",data_augmentation={kind}" * bool(kind)
        write_run(tmp_path, name, requests, args={"subject": subject})
    asked = {(row.category, row.variant) for row in read_logs(tmp_path).rows if row.arm == "perturbation"}
    assert asked == {("law", "original"), ("law", "typos"), ("art", "original"), ("art", "dialect")}


def test_contrast_sets_change_the_gold_and_are_left_out(tmp_path):
    contrast = request("id1", "A", right=0, perturbation={"name": "contrast_sets"})
    write_run(tmp_path, "trees", [request("id1", "B"), contrast])
    read = read_logs(tmp_path)
    assert [row.gold for row in read.rows] == ["B"]
    assert "left out contrast_sets" in read.warnings


def test_prompt_variants_are_one_arm(tmp_path):
    for prompt, said in (("qa", "B"), ("i_o", "C")):
        write_run(
            tmp_path, f"trees:model=org_model,prompt={prompt}", [request("id1", said), request("id2", "B")]
        )
    [result] = score(tmp_path).results
    assert (result.arm, result.accuracy_min, result.accuracy_max, result.cr) == ("prompt", 0.5, 1, 0.5)


def test_trials_with_other_examples_are_the_fewshot_arm(tmp_path):
    write_run(tmp_path, "trees", [request("id1", "B"), request("id1", "A", trial=1)])
    rows = read_logs(tmp_path).rows
    assert [(row.arm, row.variant, row.logged_correct) for row in rows] == [
        ("fewshot", "trial 0", True),
        ("fewshot", "trial 1", False),
    ]


def test_a_worked_reference_gives_its_number_and_the_tasks_own_metric_the_verdict(tmp_path):
    worked = {"references": ["3 and 4 make 7. The answer is 7."], "right": 0}
    requests = [
        request("id1", "The answer is 7.", **worked, exact_match=0, final_number_exact_match=1),
        request("id2", "The answer is 12.", **worked, exact_match=0, final_number_exact_match=0),
    ]
    write_run(tmp_path, "gsm", requests, method="generation")
    assert accuracies(tmp_path) == accuracies(tmp_path, "logged") == {("gsm", "default"): 0.5}


def test_summaries_are_not_scored_by_their_exact_match(tmp_path):
    summary = request(
        "id1", "A storm.", references=["The storm closed the harbour. " * 4], right=0, exact_match=0
    )
    write_run(tmp_path, "summaries", [summary], method="generation")
    read = read_logs(tmp_path, verdicts_suffice=True)
    assert (read.rows, "free text" in read.warnings) == ([], True)


@pytest.mark.parametrize(("mode", "chosen"), [("original", "B"), ("calibrated", "A")])
def test_options_that_were_asked_one_by_one(tmp_path, mode, chosen):
    def asked(place, request_mode, *tokens):
        echoed = [{"text": text, "logprob": logprob} for text, logprob in (("Tree?", -9), *tokens)]
        state = request("id1", "", references=("oak", "red elm"), exact_match=float(chosen == "B"))
        state["result"]["completions"][0]["tokens"] = echoed
        return state | {"reference_index": place, "request_mode": request_mode}

    requests = [asked(0, "original", (" oak", -3)), asked(1, "original", (" red", -2), (" elm", -2))]
    if mode == "calibrated":
        requests += [asked(0, "calibration", (" oak", -8)), asked(1, "calibration", (" red elm", -5))]
    write_run(tmp_path, "trees", requests, method=f"multiple_choice_separate_{mode}")
    assert accuracies(tmp_path) == {("trees", "protocol"): float(chosen == "B")}


def test_the_files_of_the_web_pages_are_enough(tmp_path):
    folder = write_run(tmp_path, "trees", [])
    (folder / "scenario_state.json").unlink()
    write_json(folder / "instances.json", [request("id1", "B")["instance"]])
    shown = {"instance_id": "id1", "train_trial_index": 0, "predicted_text": "B", "stats": {"exact_match": 1}}
    write_json(folder / "display_predictions.json", [shown])
    [row] = read_logs(tmp_path).rows
    assert (row.response, row.gold, row.logged_correct) == ("B", "B", True)
