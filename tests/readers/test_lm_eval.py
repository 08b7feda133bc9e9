import gzip
import json

import pytest
import zstandard

from steady_eval.common.errors import InputError
from steady_eval.generate.datasets import load_dataset
from steady_eval.score.readers.logs.lm_eval.benchmarks import benchmark_of
from support.logs import LATER, TIME, generated, ranked, read_logs, write_json, write_lines, write_lm_eval

SAMPLED = {"do_sample": True, "temperature": 0.7}


def read_task(folder, task, records, **options):
    write_lm_eval(folder, {task: records}, **options)
    return read_logs(folder)


@pytest.mark.parametrize(
    ("task", "hint", "expected"),
    [
        ("option_order_robustness_agieval_lsat_ar", "default", ("agieval", "lsat_ar", "order")),
        ("score_non_greedy_robustness_mmlu_pro", "math", ("mmlu_pro", None, "seed")),
        ("prompt_robustness_math_precalc", "precalculus", ("math", "precalculus", "prompt")),
        ("minerva_math_num_theory", "number_theory", ("math", "number_theory", None)),
        ("leaderboard_math_algebra_hard", "algebra", ("math_hard", "algebra", None)),
        ("mmlu_anatomy", "anatomy", ("mmlu", "anatomy", None)),
        ("mmlu_anatomy_generative", "anatomy", ("mmlu", "anatomy", None)),
        ("mmlu_pro_computer_science", "computer science", ("mmlu_pro", "computer_science", None)),
        ("bbh_cot_fewshot_snarks", "snarks", ("bbh_cot_fewshot", "snarks", None)),
        ("leaderboard_gpqa_main", "gpqa_main", ("leaderboard_gpqa_main", None, None)),
        ("arc_easy", "ARC-Easy", ("arc_easy", None, None)),
        ("minerva_math500", "default", ("math500", None, None)),
        ("gsm8k", "main", ("gsm8k", None, None)),
    ],
)
def test_task_names(task, hint, expected):
    benchmark = benchmark_of(task, hint)
    assert (benchmark.dataset, benchmark.subset, benchmark.score_arm) == expected


@pytest.mark.parametrize(
    ("slot", "shown", "options", "order"),
    [("A", 0, ["z", "y", "x"], [2, 1, 0]), ("D", 2, ["x", "y", "z"], [0, 1, 2])],
    ids=["swapped", "slot that the item lacks"],
)
def test_order_arm(tmp_path, slot, shown, options, order):
    doc = {"question_id": 7, "options": options, "answer_index": shown, "original_answer_index": 2}
    record = generated(99, doc={**doc, "always_same_option": slot}, options_consistency_rate=[7, slot, "C"])
    (row,) = read_task(tmp_path, "score_option_order_robustness_mmlu_pro", [record]).rows
    assert (row.item, row.arm, row.variant, row.gold) == ("7", "order", slot, "ABC"[shown])
    assert (row.options, row.option_order) == (options, order)
    assert (row.logged_answer, row.logged_correct) == ("C", shown == 2)


@pytest.mark.parametrize(
    ("task", "target", "doc", "kind", "gold"),
    [
        ("gsm8k", "2 + 2 = 4\n#### 4", None, "math", "4"),
        ("counting", "12", None, "math", "12"),
        ("my_math", "[0, 1]", None, "math", "[0, 1]"),
        ("my_math", r"First \boxed{1}, then $\boxed{\frac{1}{\{2\}}}$.", None, "math", r"\frac{1}{\{2\}}"),
        (
            "minerva_math_algebra",
            r"\le(1)",
            {"solution": r"\boxed{\left(1\right)}"},
            "math",
            r"\left(1\right)",
        ),
        ("gpqa_main_cot_zeroshot", "(B)", {"choices": ["x", "y"]}, "mcq", "B"),
        ("nq_open", "['Paris', \"L'Isle\"]", None, "qa", "Paris"),
        ("triviaqa", ["Paris", "L'Isle"], None, "qa", "Paris"),
    ],
)
def test_generative_golds(tmp_path, task, target, doc, kind, gold):
    (row,) = read_task(tmp_path, task, [generated(target=target, doc=doc)]).rows
    assert (row.kind, row.gold, row.response, row.prompt) == (kind, gold, "It is 4.", "The prompt")
    assert row.aliases == (["L'Isle"] if kind == "qa" else None)
    assert row.options == (["x", "y"] if kind == "mcq" else None)


@pytest.mark.parametrize(
    ("task", "record"),
    [
        ("ifeval", generated(target="0", prompt_level_strict_acc=True)),
        ("humaneval", generated(target="check(f)", **{"pass@1": 1.0})),
        ("bbh_word_sorting", generated(target="apple pear")),
        ("yes_or_no", generated(target="Y")),
        ("indexed", generated(target="1", doc={"choices": ["x", "y"]})),
        ("math_proofs", generated(target="Suppose not. " * 20)),
        ("lambada", ranked(" dog", [" dog"], [-1], acc=1)),
        ("wikitext", {**generated(word_perplexity=[-9, 2]), "resps": [["-9.0"]]}),
        ("several_right", ranked("[0, 1]", [" x", " y"], [-1, -2], acc=1.0)),
        ("truthfulqa_mc2", ranked("0", [" x", " y"], [-1, -2], acc=0.73)),
        ("own_scoring", ranked("0", [" x", " y"], [-1, -2], acc=0.0)),
    ],
)
def test_a_task_that_cannot_be_graded_is_named_and_skipped(tmp_path, task, record):
    write_lm_eval(tmp_path, {task: [record], "gsm8k": [generated()]})
    read = read_logs(tmp_path)
    assert [row.dataset for row in read.rows] == ["gsm8k"]
    assert f"Skipped {task} " in read.warnings
    assert [figure.dataset for figure in read.notes.logged] == ["gsm8k"]


def test_triviaqa_items_are_the_ones_that_steady_generates(tmp_path):
    answer = {"value": "Paris", "aliases": ["Lutetia", "Paris"]}
    docs = [
        {"question_id": own, "question": f"Where is {own}?", "answer": answer}
        for own in ("tc_7", "tc_2", "tc_7")
    ]
    items = load_dataset(f"triviaqa={write_lines(tmp_path / 'validation.jsonl', docs)}").items
    records = [generated(place, str(answer["aliases"]), doc=doc) for place, doc in enumerate(docs)]
    *firsts, repeat = read_task(tmp_path / "logs", "triviaqa", records).rows
    assert [(row.item, row.question, row.gold, row.aliases) for row in firsts] == [
        (item.item, item.question, item.gold, list(item.aliases)) for item in items
    ]
    assert (repeat.item, repeat.cluster) == ("tc_7/2", firsts[0].cluster)


@pytest.mark.parametrize("names_filters", [True, False])
def test_each_response_counts_once_whatever_the_filters(tmp_path, names_filters):
    records = [
        {
            **generated(doc_id, exact_match=score),
            "filtered_resps": [answer],
            "filter": name if names_filters else None,
        }
        for name, answer, score in [("strict", "[invalid]", 0.0), ("flexible", "4", 1.0)]
        for doc_id in (0, 1)
    ]
    read = read_task(tmp_path, "gsm8k", records)
    assert [(row.item, row.logged_answer, row.logged_correct) for row in read.rows] == [
        ("0", None, False),
        ("1", None, False),
    ]
    assert ("filter strict, not flexible" in read.warnings) == names_filters


def test_numbers_that_another_tool_rewrote(tmp_path):
    (row,) = read_task(tmp_path, "gsm8k", [generated(12.0, exact_match="0.0")]).rows
    assert (row.item, row.logged_correct) == ("12", False)


def test_repeats_are_seeds_without_the_votes_verdict(tmp_path):
    rows = read_task(tmp_path, "gsm8k", [generated(response=["4", "5"], settings=SAMPLED)]).rows
    assert [(row.arm, row.seed, row.response, row.logged_correct) for row in rows] == [
        ("seed", 0, "4", None),
        ("seed", 1, "5", None),
    ]


def test_seeds_come_from_the_results_or_else_the_folder(tmp_path):
    tasks = {"gsm8k": [generated(settings=SAMPLED)]}
    write_lm_eval(tmp_path / "first", tasks, seed=11)
    write_lm_eval(tmp_path / "seed_2" / "org__model", tasks)
    assert [(row.run, row.seed) for row in read_logs(tmp_path).rows] == [("org/model", 11), ("org/model", 2)]


def test_pooling_seeds_with_other_settings_is_pointed_out(tmp_path):
    for seed, temperature in [(1, 0.7), (2, 1.0)]:
        write_lm_eval(
            tmp_path / str(seed), {"gsm8k": [generated(settings={"temperature": temperature})]}, seed=seed
        )
    assert "gsm8k, arm seed, differ in temperature" in read_logs(tmp_path).warnings


@pytest.mark.parametrize("delimiter", [" ", ""], ids=["plain", "chat template"])
def test_likelihoods_give_acc_and_acc_norm(tmp_path, delimiter):
    # Counting the delimiter would make the first option win acc_norm too: -2/2 against -4.5/4.
    record = ranked("1", [f"{delimiter}x", f"{delimiter}yyy"], [-2, -4.5], acc=0.0, acc_norm=1.0)
    acc, acc_norm = read_task(tmp_path, "piqa", [record]).rows
    assert (acc.arm, acc.variant, acc.response, acc.gold) == ("protocol", "acc", None, "B")
    assert (acc.options, acc.option_logprobs, acc.option_lengths) == (["x", "yyy"], [-2, -4.5], None)
    assert (acc_norm.variant, acc_norm.option_lengths, acc_norm.logged_answer) == ("acc_norm", [1, 3], "B")


def test_likelihoods_of_letters_with_a_text_target_and_mutual_information(tmp_path):
    doc = {"choices": {"text": ["x", "y"], "label": ["A", "B"]}}
    record = ranked("B", [" A", " B"] * 2, [-3, -2, -1, -9], doc=doc, acc=1.0, acc_mutual_info=1.0)
    (row,) = read_task(tmp_path, "quiz", [record]).rows
    assert (row.gold, row.options, row.option_logprobs) == ("B", ["x", "y"], [-3, -2])


def test_only_the_metric_that_cannot_be_reproduced_is_skipped(tmp_path):
    read = read_task(tmp_path, "quiz", [ranked("0", [" x", " y"], [-1, -2], acc=1.0, acc_norm=0.0)])
    assert [row.variant for row in read.rows] == ["acc"]
    assert "Skipped acc_norm of quiz" in read.warnings


def test_a_rerun_is_kept_apart_with_all_that_was_written_beside_it(tmp_path):
    write_lm_eval(tmp_path, {"minerva_math_algebra": [generated()], "minerva_math_geometry": [generated()]})
    write_lm_eval(tmp_path, {"minerva_math_algebra": [generated(response="new")]}, time=LATER)
    read = read_logs(tmp_path)
    assert {(row.run, row.item, row.response) for row in read.rows} == {
        ("org/model", "algebra/0", "new"),
        (f"org/model ({TIME})", "algebra/0", "It is 4."),
        (f"org/model ({TIME})", "geometry/0", "It is 4."),
    }
    assert "separate runs" in read.warnings


@pytest.mark.parametrize("layout", ["{name}/seed_{seed}", "seed_{seed}/{name}"])
def test_two_runs_of_a_model_are_named_by_their_folders(tmp_path, layout):
    for name in ("before", "after"):
        for seed in (1, 2):
            folder = tmp_path / layout.format(name=name, seed=seed)
            write_lm_eval(folder, {"gsm8k": [generated(settings=SAMPLED)]}, seed=seed)
    assert sorted((row.run, row.seed) for row in read_logs(tmp_path).rows) == [
        (f"org/model ({name})", seed) for name in ("after", "before") for seed in (1, 2)
    ]


def test_a_model_loaded_differently_is_another_run_even_without_overlap(tmp_path):
    for task, dtype in [("minerva_math_algebra", "float16"), ("minerva_math_geometry", "float32")]:
        write_lm_eval(tmp_path / task, {task: [generated()]}, model_args={"pretrained": "m", "dtype": dtype})
    assert [row.run for row in read_logs(tmp_path).rows] == ["m (dtype=float16)", "m (dtype=float32)"]


def test_local_models_are_told_apart_without_paths_or_secrets(tmp_path):
    for name in ("a", "b"):
        arguments = (
            f"pretrained=/home/me/{name}/final,api_key=hush,base_url=http://me:hush@host,dtype=float16"
        )
        write_lm_eval(tmp_path / name, {"gsm8k": [generated()]}, model_args=arguments)
    assert read_logs(tmp_path).notes.provenance == {
        run: {
            "engine": {"model": run, "name": "hf", "dtype": "float16"},
            "settings": {"do_sample": False, "temperature": 0.0},
        }
        for run in ("a/final", "b/final")
    }


def test_a_lone_samples_file_finds_its_own_results(tmp_path):
    (samples,) = write_lm_eval(tmp_path, {"gsm8k": [generated()]}, model_args="pretrained=first")
    write_lm_eval(tmp_path, {"gsm8k": [generated()]}, model_args="pretrained=second", time=LATER)
    (tmp_path / f"results_{TIME}.json").rename(tmp_path / f"my_output_{TIME}.json")
    read = read_logs(samples)
    assert ([row.run for row in read.rows], read.warnings) == (["first"], "")


def test_samples_without_results_and_results_without_samples(tmp_path):
    (samples,) = write_lm_eval(tmp_path / "totals", {"gsm8k": [generated()]})
    (tmp_path / "org__other").mkdir()
    samples.rename(tmp_path / "org__other" / samples.name)
    read = read_logs(tmp_path)
    assert [row.run for row in read.rows] == ["org/other"]
    assert "its results file is missing" in read.warnings
    assert "--log_samples" in read.warnings


def test_the_old_layout_does_not_credit_one_model_with_anothers_samples(tmp_path):
    record = {**generated(), "arguments": [["The prompt", {"until": []}]]}
    for model in ("first", "second"):
        write_json(tmp_path / f"pretrained__org__{model}_gsm8k.jsonl", [record])
    results = {"results": {"gsm8k": {"exact_match,none": 1}}, "configs": {"gsm8k": {}}}
    write_json(tmp_path / "results.json", {**results, "config": {"model_args": "pretrained=org/second"}})
    read = read_logs(tmp_path)
    assert [(row.run, row.dataset) for row in read.rows] == [("org/first", "gsm8k"), ("org/second", "gsm8k")]
    assert [figure.run for figure in read.notes.logged] == ["org/second"]


@pytest.mark.parametrize(("suffix", "compress"), [(".gz", gzip.compress), (".zst", zstandard.compress)])
def test_compressed_folders(tmp_path, suffix, compress):
    write_lm_eval(tmp_path, {"gsm8k": [generated()]})
    for path in list(tmp_path.iterdir()):
        path.with_name(path.name + suffix).write_bytes(compress(path.read_bytes()))
        path.unlink()
    read = read_logs(tmp_path)
    assert ([row.run for row in read.rows], read.left, read.warnings) == (["org/model"], [], "")


def test_strays_are_counted_and_a_torn_last_line_is_left_out(tmp_path):
    (samples,) = write_lm_eval(tmp_path, {"gsm8k": [generated(0), "total", None, generated(1)]})
    samples.write_text(samples.read_text() + json.dumps(generated(2))[:40])
    read = read_logs(tmp_path)
    assert [row.line for row in read.rows] == [1, 4]
    assert "skipped 2 stray values" in read.warnings
    assert "line 5: the last line is incomplete" in read.warnings


@pytest.mark.parametrize(
    "damage", [{"resps": []}, {"resps": [[{}]]}, {"resps": ["text"]}, {"doc": 3}, {"target": None}]
)
def test_a_damaged_record_is_an_error_or_is_counted(tmp_path, damage):
    write_lm_eval(tmp_path, {"gsm8k": [generated(0), {**generated(1), **damage}]})
    with pytest.raises(InputError, match=r"samples_gsm8k.*record 2.*--skip-bad-rows"):
        read_logs(tmp_path)
    read = read_logs(tmp_path, skip_bad_rows=True)
    assert (len(read.rows), len(read.notes.bad_rows)) == (1, 1)


def test_plain_rows_are_never_claimed(tmp_path):
    row = {"item": 1, "response": 'It logs "resps": and "arguments": too', "gold": "A"}
    benchmark_columns = {"question_id": 1, "options": ["x"], "answer": "A", "answer_index": 0}
    paths = [
        write_lines(tmp_path / f"samples_mine_{TIME}.jsonl", [{**row, "doc_id": 1, "doc": "text"}]),
        write_lines(tmp_path / "output-rs0.jsonl", [{"item": 1, "generation": "A", "gold": "A"}]),
        write_lines(tmp_path / "output.jsonl", [{"id": 1, "generation": "A", "answer": "A"}]),
        write_lines(tmp_path / "kept_columns.jsonl", [{**row, **benchmark_columns, "pred": "A"}]),
        write_lines(tmp_path / "renamed.jsonl", [{**benchmark_columns, "response": "A"}]),
        write_json(tmp_path / "results.json", {"results": [row]}),
        write_lines(tmp_path / "empty.json", []),
    ]
    assert read_logs(tmp_path).left == sorted(paths)
