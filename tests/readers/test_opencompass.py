"""OpenCompass's work folder, in the layout of versions 0.2 to 0.5."""

import pytest

from steady_eval.common.errors import InputError
from steady_eval.score.api import score
from support.logs import accuracies, read_logs, write_json

PROMPT = "Which tree?\nA. oak\nB. elm\nAnswer:"


def answered(prediction, gold="B", prompt=PROMPT):
    """A gold that Python takes for false is not written."""
    turns = [{"role": "HUMAN", "prompt": prompt}]
    return {"origin_prompt": turns, "prediction": prediction, **({"gold": gold} if gold else {})}


def write_task(root, name, records, results=None):
    write_json(root / "predictions" / "model" / f"{name}.json", dict(enumerate(records)))
    if results:
        write_json(root / "results" / "model" / f"{name}.json", results)


def test_subsets_and_shards_form_one_dataset(tmp_path):
    write_task(tmp_path, "lukaemon_mmlu_law_0", [answered("B")])
    write_task(tmp_path, "lukaemon_mmlu_law_1", [answered("A", prompt=f"Again. {PROMPT}")])
    write_task(tmp_path, "lukaemon_mmlu_art", [answered("B")], {"accuracy": 100.0})
    read = read_logs(tmp_path)
    assert [(row.run, row.dataset, row.item, row.options) for row in read.rows] == [
        ("model", "mmlu", item, ["oak", "elm"]) for item in ("art/0", "law/0", "law/1")
    ]
    assert (read.left, read.warnings) == ([], "")


def test_a_missing_shard_and_an_unfinished_file_are_reported(tmp_path):
    for name in ("trees_0", "trees_2", "tmp_trees_1"):
        write_task(tmp_path, name, [answered("B")])
    read = read_logs(tmp_path)
    assert (len(read.rows), len(read.notes.unfinished)) == (1, 2)


@pytest.mark.parametrize(
    "details",
    [
        {"type": "GEN", **{n: {"predictions": said, "references": "B"} for n, said in enumerate("BA")}},
        {n: {"pred": said, "refr": "B", "is_correct": said == "B"} for n, said in enumerate("BA")},
        [{"pred": said, "answer": "B", "correct": said == "B"} for said in "BA"],
        {
            n: {"predictions": [said], "references": ["b"], "correct": [said == "B"]}
            for n, said in enumerate("BA")
        },
        [{"example_abbr": f"trees_{said}", "pred": [said], "correct": [said == "B"]} for said in "BA"],
    ],
)
def test_every_layout_of_details_gives_answers_and_verdicts(tmp_path, details):
    records = [answered("Elm."), answered("Oak.", prompt=f"Again. {PROMPT}")]
    write_task(tmp_path, "trees", records, {"accuracy": 50.0, "details": details})
    rows = read_logs(tmp_path).rows
    assert [(row.logged_answer, row.logged_correct) for row in rows] == [("B", True), ("A", False)]


def test_without_details_no_logged_figure_is_made_up(tmp_path):
    write_task(tmp_path, "trees", [answered("B")], {"accuracy": 100.0})
    assert accuracies(tmp_path) == {("trees", "default"): 1}
    with pytest.raises(InputError, match="logged"):
        accuracies(tmp_path, "logged")


@pytest.mark.parametrize(("reported", "warns"), [(100.0, False), (0.0, True)])
def test_a_total_without_details_is_still_a_check(tmp_path, reported, warns):
    write_task(tmp_path, "race-high", [answered("B")], {"accuracy": 100.0})
    write_task(tmp_path, "race-middle", [answered("B")], {"accuracy": reported})
    assert any("its tool reported 50.0%" in warning for warning in score(tmp_path).warnings) == warns


def test_a_response_that_opens_like_a_ranked_label_is_still_text(tmp_path):
    write_task(tmp_path, "trees", [answered("label: B")])
    assert [(row.arm, row.response) for row in read_logs(tmp_path).rows] == [("default", "label: B")]


def test_a_gold_of_zero_is_not_lost(tmp_path):
    records = [answered("It is 1.", gold, f"What is {gold} times 1?") for gold in (0, 1, 2)]
    write_task(tmp_path, "aime", records)
    assert [row.gold for row in read_logs(tmp_path).rows] == ["0", "1", "2"]


def test_a_dataset_listed_twice_is_two_seeds(tmp_path):
    records = [answered(said, "#### 4", prompt) for said in ("4", "5") for prompt in ("2 + 2?", "1 + 3?")]
    write_task(tmp_path, "gsm8k", records)
    rows = read_logs(tmp_path).rows
    assert [(row.arm, row.item, row.seed, row.gold) for row in rows] == [
        ("seed", item, seed, "4") for seed in (0, 1) for item in "01"
    ]


@pytest.mark.parametrize("labels", [("A", "B"), (0, 1), (True, False)])
@pytest.mark.parametrize(("measure", "values"), [("PPL", (2.5, 2.4)), ("Loglikelihood", (-9.0, -1.0))])
def test_ranked_options(tmp_path, labels, measure, values):
    scored = {
        f"label: {label}": {"prompt": PROMPT, measure: v} for label, v in zip(labels, values, strict=True)
    }
    write_task(tmp_path, "trees", [scored | {"prediction": labels[1], "gold": gold} for gold in labels])
    rows = read_logs(tmp_path).rows
    assert [(row.arm, row.gold, row.logged_answer) for row in rows] == [
        ("protocol", gold, "B") for gold in "AB"
    ]
    assert (rows[0].option_logprobs is None) == (measure == "PPL")  # a mean loss is no confidence
    if labels == (0, 1):
        assert accuracies(tmp_path) == {("trees", "protocol"): 0.5}


def test_code_is_scored_by_its_verdicts_alone(tmp_path):
    records = [answered("def f(): ...", f"HumanEval/{n}", f"Write f{n}.") for n in range(2)]
    write_task(tmp_path, "humaneval", records, {"details": {n: {"is_correct": n == 0} for n in range(2)}})
    assert "--parser logged" in read_logs(tmp_path).warnings
    assert accuracies(tmp_path, "logged") == {("humaneval", "default"): 0.5}


def test_early_predictions_have_no_gold_and_take_it_from_a_table(tmp_path, steady):
    early = {str(n): {"origin_prompt": f"Q{n}", "prediction": "B"} for n in range(4)}
    path = write_json(tmp_path / "out/predictions/m/quiz.json", early)
    assert "--gold" in steady("score", tmp_path / "out", status=2).stderr
    golds = write_json(tmp_path / "golds.json", [{"id": n, "gold": gold} for n, gold in enumerate("BBBA")])
    flags = steady("score", path, "--gold", golds, status=2).stderr.splitlines()[-1].split()
    shown = steady("score", path, "--gold", golds, *flags)
    assert ("75.0" in shown.stdout, "Skipped" in shown.stderr) == (True, False)


@pytest.mark.parametrize(
    ("name", "results", "kinds"),
    [("squad2.0", None, ["qa"]), ("capitals", {"accuracy": 100}, ["qa"]), ("titles", {"rouge1": 30}, [])],
)
def test_golds_in_words_are_short_answers_where_the_task_has_right_answers(tmp_path, name, results, kinds):
    write_task(tmp_path, name, [{"origin_prompt": "Where?", "prediction": "Rome", "gold": ["Rome"]}], results)
    assert [row.kind for row in read_logs(tmp_path).rows] == kinds
