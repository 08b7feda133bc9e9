"""lm-eval's tasks whose golds are labels, its filters, and samples within a results file."""

import json

import pytest

from steady_eval.common.errors import InputError
from support.logs import accuracies, generated, ranked, read_logs, write_json, write_lm_eval


def asked(doc_id, question, target, response, answer=None):
    record = generated(doc_id, target, response, doc={"input": question}, exact_match=float(answer == target))
    return record | {"filtered_resps": [answer or "[invalid]"]}


@pytest.mark.parametrize(
    ("options", "labels"),
    [("(A) 14\n(B) 2", ["(A)", "(B)"]), ("1. 14\n2. 2 or so", ["1", "2"]), ("0) 14\n1) some", ["0", "1"])],
)
def test_options_that_stand_only_in_the_question(tmp_path, options, labels):
    question, lines = f"How many?\nOptions:\n{options}", options.split("\n")
    records = [
        asked(0, question, labels[0], lines[0], labels[0]),
        asked(1, question, labels[1], lines[0], labels[0]),
    ]
    write_lm_eval(tmp_path, {"counting": records})
    assert [(row.kind, row.gold, row.logged_answer) for row in read_logs(tmp_path).rows] == [
        ("mcq", "A", "A"),
        ("mcq", "B", "A"),
    ]
    assert accuracies(tmp_path) == {("counting", "default"): 0.5}


@pytest.mark.parametrize(
    ("prompt", "doc"),
    [
        (
            "Pick 1,2 or 3. What next? 1. Wake at 1. Eat., 2. Sleep.",
            {"choices": ["Wake at 1. Eat.", "Sleep."]},
        ),
        ("What next?\n\n1 - Wake.\n2 - Sleep.\n\nAnswer:", {"choices": "['Wake.', 'Sleep.']"}),
        ("What next? 1. Wake., 2. Sleep.", {"premise": "Night falls."}),
    ],
)
def test_numbered_options_within_a_line(tmp_path, prompt, doc):
    arguments = {"arguments": [[[json.dumps([{"role": "user", "content": prompt}])], {}]]}
    records = [generated(n, target, "2. Sleep.", doc=doc) | arguments for n, target in enumerate("122")]
    write_lm_eval(tmp_path, {"endings": records})
    assert [(row.kind, row.gold, row.options[1]) for row in read_logs(tmp_path).rows] == [
        ("mcq", letter, "Sleep.") for letter in "ABB"
    ]
    assert accuracies(tmp_path) == {("endings", "default"): 0.6667}


@pytest.mark.parametrize(("targets", "golds"), [("01", "AB"), ("13", "AC"), ("12", "")])
@pytest.mark.parametrize("is_lettered", [True, False])
def test_golds_that_count_options_are_read_only_if_one_way_fits(tmp_path, targets, golds, is_lettered):
    doc = {"input": "Which?\nA. oak\nB. elm\nC. ash"} if is_lettered else {"choices": ["oak", "elm", "ash"]}
    write_lm_eval(tmp_path, {"trees": [generated(n, each, each, doc=doc) for n, each in enumerate(targets)]})
    assert "".join(row.gold for row in read_logs(tmp_path).rows) == golds


def test_a_few_other_golds_leave_the_letters_as_they_are(tmp_path):
    targets = ["A", "B", "C", "AB", "['A', 'C']"]
    write_lm_eval(tmp_path, {"quiz": [generated(n, each, "A") for n, each in enumerate(targets)]})
    read = read_logs(tmp_path)
    assert [row.kind for row in read.rows] == ["mcq", "mcq", "mcq", "qa"]
    assert "left out 1 row without one gold" in read.warnings


@pytest.mark.parametrize(("score", "verdicts"), [(1.0, [True]), (0.4, [])])
def test_a_tasks_own_metric_is_a_verdict_if_it_gives_only_0_or_1(tmp_path, score, verdicts):
    write_lm_eval(tmp_path, {"sums": [generated(metrics=["mine"], mine=score)]})
    assert [row.logged_correct for row in read_logs(tmp_path).rows] == verdicts


def test_one_scored_continuation_counts_by_its_verdicts(tmp_path):
    records = [ranked(" end", [" end"], [-1.0], acc=n % 2) | {"doc_id": n} for n in range(4)]
    write_lm_eval(tmp_path, {"lambada": records})
    assert "--parser logged" in read_logs(tmp_path).warnings
    assert accuracies(tmp_path, "logged") == {("lambada", "protocol"): 0.5}


def test_the_options_of_worked_examples_are_not_the_questions(tmp_path):
    question = "Which bird?\n(A) owl\n(B) jay\n(C) tit\nA: (C)\n\nWhich tree?\n(A) oak\n(B) elm\nA:"
    write_lm_eval(tmp_path, {"trees": [asked(0, question, "(B)", "elm")]})
    assert read_logs(tmp_path).rows[0].options == ["oak", "elm"]


def test_a_word_problem_that_numbers_its_facts_is_still_math(tmp_path):
    facts = "1. Ann has one pear.\n2. Bo has one.\nHow many?"
    write_lm_eval(tmp_path, {"pears": [asked(0, facts, "2", "2", "2"), asked(1, "6 + 6?", "12", "12", "12")]})
    assert [(row.kind, row.gold) for row in read_logs(tmp_path).rows] == [("math", "2"), ("math", "12")]


def test_one_benchmark_may_mix_letters_words_and_numbers(tmp_path):
    tasks = {
        "trees": [asked(0, "Which?\n(A) oak\n(B) elm", "(B)", "So the answer is (B).", "(B)")],
        "lies": [asked(0, "Does Ann lie?", "No", "Bo lies. So the answer is No.", "No")],
        "pears": [asked(0, "How many?", "3", "One and two. So the answer is 3.", "3")],
        "brackets": [asked(0, "Close: ( [", "] )", "So the answer is ] ]", "] ]")],
    }
    for name, records in tasks.items():
        write_lm_eval(tmp_path / name, {f"bbh_{name}": records}, config={"dataset_name": name})
    assert {row.category: row.kind for row in read_logs(tmp_path).rows} == {
        "trees": "mcq",
        "lies": "qa",
        "pears": "math",
        "brackets": "qa",
    }
    assert accuracies(tmp_path) == accuracies(tmp_path, "logged") == {("bbh", "default"): 0.75}


@pytest.mark.parametrize("is_named", [True, False])
def test_filter_picks_whose_verdicts_are_logged(tmp_path, steady, is_named):
    records = [
        generated(exact_match=verdict, **({"filter": name} if is_named else {}))
        for name, verdict in (("strict", 0.0), ("loose", 1.0))
    ]
    write_lm_eval(
        tmp_path, {"gsm8k": records}, config={"filter_list": [{"name": "strict"}, {"name": "loose"}]}
    )
    first = read_logs(tmp_path)
    assert ([row.logged_correct for row in first.rows], "--filter NAME" in first.warnings) == ([False], True)
    shown = steady("score", tmp_path, "--parser", "logged", "--filter", "loose", "--format", "json")
    assert json.loads(shown.stdout)["results"][0]["accuracy"] == 1
    assert "--filter" not in shown.stderr
    with pytest.raises(InputError, match="one of strict, loose"):
        read_logs(tmp_path, log_filter="lose")


@pytest.mark.parametrize("is_whole", [True, False])
def test_samples_within_a_results_file(tmp_path, is_whole):
    choice = ranked(1, [], [], acc=1.0) | {
        "arguments": [["Which?", " oak"], ["Which?", " elm"]],
        "resps": [[[-2.5, False]], [[-0.5, True]]],
    }
    samples = {"trees": [choice], "gsm8k": [generated() | {"arguments": [["The prompt", {}]]}]}
    cached = {"pretrained": "/cache/hub/models--org--model/snapshots/0123abcd"}
    whole = {"results": {"trees": {"acc,none": 1.0}}, "samples": samples, "config": {"model_args": cached}}
    write_json(tmp_path / "mine" / "out.json", whole if is_whole else samples)
    run = "org/model" if is_whole else "mine"
    assert [(row.run, row.dataset, row.arm, row.gold) for row in read_logs(tmp_path).rows] == [
        (run, "trees", "protocol", "B"),
        (run, "gsm8k", "default", "4"),
    ]
