"""`--map`, and the hints that lead to it. Each hint is followed, and must give the right figure."""

import json
import shlex

import pytest

from steady_eval.common.errors import InputError
from steady_eval.score import Session, score
from support.rows import write_archive, write_jsonl
from support.table_files import csv_text, write, write_workbook


def staged(rows, wanted, **columns):
    with Session(rows, columns=columns) as session:
        return session.sql(f"select {wanted} from generations order by row_id").fetchall()


def figures(steady, *arguments):
    results = json.loads(steady(*arguments, "--format", "json").stdout)["results"]
    return [(result["items"], result["accuracy"]) for result in results]


def hinted(steady, path):
    """The arguments of the command that the error suggests."""
    lines = steady("score", path, status=2).stderr.splitlines()
    return shlex.split(next(line for line in lines if line.startswith("  steady score")))[1:]


def chat(*texts):
    return {"choices": [{"message": {"content": text}} for text in texts]}


def test_paths_constants_places_and_templates(tmp_path):
    rows = [{"Body": chat("B", "C"), "meta": {"Set": "x", "key": [0, 1]}, "n": n} for n in (7, 8)]
    found = staged(
        write_jsonl(tmp_path / "algebra.jsonl", rows),
        "item, response, gold, run, dataset, cluster, category",
        item="@row",
        response="body.choices[-1].message.content",
        gold="from0:meta.key[1]",
        run="const:a{b}",
        dataset="@file",
        cluster="{meta.set}/{n}",
        category="@row0",
    )
    assert found == [
        ("1", "C", "B", "a{b}", "algebra", "x/7", "0"),
        ("2", "C", "B", "a{b}", "algebra", "x/8", "1"),
    ]


def test_a_path_leads_into_a_cell_of_csv_and_a_dotted_name_is_a_column(tmp_path):
    path = write(tmp_path / "x.csv", csv_text([["doc.id", "gold", "out"], ["q", "A", json.dumps(chat("B"))]]))
    assert staged(path, "item, response", item="doc.id", response="out.choices[0].message.content") == [
        ("q", "B")
    ]


@pytest.mark.parametrize(
    ("record", "source"),
    [
        ({"outputs": ["A", "B"]}, "outputs"),
        ({"outputs": "['A', 'B']"}, "outputs[*]"),
        (chat("A", "B"), "choices[*].message.content"),
        ({"try 1": "A", "try 2": "B", "try time": "9"}, "try_*"),
        ({"first": "A", "second": "B"}, "first,second"),
    ],
)
def test_a_list_or_several_columns_are_samples(record, source):
    found = staged([{"item": 1, "gold": "A", **record}], "seed, response, options", response=source)
    assert found == [(1, "A", None), (2, "B", None)]


def test_several_columns_are_runs_each_with_its_samples():
    rows = [{"item": 1, "gold": "A", "old": {"out": ["A", "B"]}, "new": {"out": ["C", "D"]}}]
    found = staged(rows, "run, seed, response", response="*.out", run="*")
    assert found == [("old", 1, "A"), ("old", 2, "B"), ("new", 1, "C"), ("new", 2, "D")]


def test_a_failed_request_counts_as_no_answer_and_an_unused_column_does_not():
    rows = [{"item": 1, "gold": "A", **chat("A", "A")}, {"item": 2, "gold": "A", "error": "timeout"}]
    scores = score(rows, columns={"response": "choices[*].message.content"})
    assert scores.results[0].accuracy == 0.5
    assert any("line 2, which counts as no answer" in warning for warning in scores.warnings)
    rows = [{"item": n, "gold": "A", "a1": "A", "a2": "A" * (n % 2), "a3": ""} for n in range(20)]
    assert score(rows, columns={"response": "a*"}).results[0].accuracy == 0.75


def test_a_sample_that_lacks_its_verdict_still_counts():
    rows = [{"item": 1, "gold": "A", "said_1": "A", "said_2": "B", "ok_1": True}]
    assert staged(rows, "seed, response", response="said_*", logged_correct="ok_*") == [(1, "A"), (2, "B")]


def test_a_sample_without_text_counts_as_no_answer():
    rows = [{"item": n, "gold": "A", **chat("A", "A")} for n in (1, 2)]
    del rows[1]["choices"][0]["message"]["content"]
    [result] = score(rows, columns={"response": "choices[*].message.content"}).results
    assert (result.accuracy, result.missing) == (0.75, 0)


def test_a_damaged_row_keeps_its_number(tmp_path):
    path = write(
        tmp_path / "x.jsonl", '{"gold": "A", "response": "A"}\n{"gold"\n{"gold": "B", "response": "A"}\n'
    )
    with Session(path, columns={"item": "@row"}, skip_bad_rows=True) as session:
        assert session.sql("select item from generations order by 1").fetchall() == [("1",), ("3",)]


def test_a_mistyped_path_is_refused_with_the_fields():
    with pytest.raises(
        InputError, match=r"(?s)no column 'choices\[0\].text'.*choices\[0\].message.content +B"
    ):
        score([{"item": 1, "gold": "A", **chat("B")}], columns={"response": "choices[0].text"})


def test_numbered_answers_are_options_only_if_they_look_it():
    row = {"item": 1, "gold": "B", "response": "B"}
    assert staged([{**row, "Answer 1": "B", "Answer 2": "B"}], "options") == [(None,)]
    assert staged([{**row, "Answer 1": "Rome", "Answer 2": "Oslo"}], "options") == [(["Rome", "Oslo"],)]


PAIRS = [("A", "A"), ("B", "B"), ("A", "B"), ("A", "A")]  # gold and answer
LAYOUTS = {
    "no id": {
        "outputs": [{"input": f"Q{n}", "prediction": a, "target": g} for n, (g, a) in enumerate(PAIRS)]
    },
    "keyed": {f"q{n}": {"output": a, "expected": g} for n, (g, a) in enumerate(PAIRS)},
    "by column": {"pred": dict(enumerate(a for _, a in PAIRS)), "gt": dict(enumerate(g for g, _ in PAIRS))},
    "samples": [
        {"id": n, "Answer 1": a, "Answer 2": a, "Correct Answer": g} for n, (g, a) in enumerate(PAIRS)
    ],
    "verdicts": [{"task_id": n, "completion": "x = 1", "passed": g == a} for n, (g, a) in enumerate(PAIRS)],
    "words": [{"output": f"New {a * 3}", "target": f"New {g * 3}"} for g, a in PAIRS],
    "positions": [{"choices": ["x", "y"], "output": a, "label": "AB".index(g)} for g, a in PAIRS],
    "trials": [{"id": n, "trial": t, "output": a, "gt": g} for n, (g, a) in enumerate(PAIRS) for t in (1, 2)],
    "judged": [{"id": n, "verdict": "CORRECT" if g == a else "INCORRECT"} for n, (g, a) in enumerate(PAIRS)],
    "numbered answers": [
        {"choices": ["x", "y"], "prediction": "AB".index(a), "label": "AB".index(g)} for g, a in PAIRS
    ],
    "options in the question": [
        {"question": "Which?\nA. ant\nB. bee", "output": a, "target": {"A": "ant", "B": "bee"}[g]}
        for g, a in PAIRS
    ],
    "a text among letters": [
        {"output": f"So the answer is {a}.", "target": g}
        for g, a in (("(A)", "(A)"), ("(B)", "(B) Up"), ("(A)", "(B)"), ("Monsters, Inc", "Monsters, Inc"))
    ],
    "instructions": [{"instruction": "Pick.", "output": g, "prediction": a} for g, a in PAIRS],
    "turns": [
        {"messages": [{"role": "user", "content": g}, {"role": "assistant", "content": a}], "answer": g}
        for g, a in PAIRS
    ],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_suggested_command_gives_the_right_figure(tmp_path, steady, layout):
    path = write(tmp_path / "my file.json", json.dumps(LAYOUTS[layout]))
    assert figures(steady, *hinted(steady, path)) == [(4, 0.75)]


BATCHES = {
    "OpenAI's responses": lambda text: {
        "response": {
            "body": {
                "output": [
                    {"type": "reasoning"},
                    {"type": "message", "content": [{"type": "x", "text": text}]},
                ]
            }
        }
    },
    "Anthropic": lambda text: {
        "result": {"message": {"content": [{"type": "x", "thinking": "C"}, {"type": "text", "text": text}]}}
    },
    "Gemini": lambda text: {
        "response": {"candidates": [{"content": {"parts": [{"text": "C", "thought": True}, {"text": text}]}}]}
    },
}


@pytest.mark.parametrize("service", BATCHES)
def test_the_suggested_flags_read_batch_output_past_its_reasoning(tmp_path, steady, service):
    rows = [{"custom_id": f"q{n}", **BATCHES[service](a)} for n, (_, a) in enumerate(PAIRS)]
    golds = write_jsonl(
        tmp_path / "gold.jsonl", [{"id": f"q{n}", "gold": g} for n, (g, _) in enumerate(PAIRS)]
    )
    command = [
        golds if word == "FILE" else word for word in hinted(steady, write_jsonl(tmp_path / "x", rows))
    ]
    assert figures(steady, *command) == [(4, 0.75)]


def test_the_suggested_command_reads_all_the_files_that_share_a_layout(tmp_path, steady):
    for name in "ab":
        write_jsonl(tmp_path / f"{name}.jsonl", [{"output": a, "target": g} for g, a in PAIRS])
    assert figures(steady, *hinted(steady, tmp_path)) == [(4, 0.75)] * 2
    write_jsonl(tmp_path / "c.jsonl", LAYOUTS["words"])
    assert "c.jsonl needs other flags" in steady("score", tmp_path, status=2).stderr
    assert hinted(steady, tmp_path)[1] == str(tmp_path / "a.jsonl")


def test_a_model_that_first_appears_late_in_the_file_is_not_pooled(tmp_path, steady):
    rows = [{"model": said, "output": said, "target": "A"} for said in "AB" for _ in range(150)]
    assert figures(steady, *hinted(steady, write_jsonl(tmp_path / "x.jsonl", rows))) == [(150, 1), (150, 0)]


def test_a_column_for_each_model_is_a_run(tmp_path, steady):
    rows = [{"answer": g, "old_response": a, "new_response": g} for g, a in PAIRS]
    assert figures(steady, *hinted(steady, write_jsonl(tmp_path / "x.jsonl", rows))) == [(4, 1), (4, 0.75)]


def test_an_answer_that_was_taken_from_the_response_is_not_offered_as_gold(tmp_path, steady):
    path = write_jsonl(tmp_path / "x.jsonl", [{"output": f"I say {a}.", "answer": a} for _, a in PAIRS * 3])
    assert "gold=FIELD" in hinted(steady, path)


def test_folders_may_name_runs_and_files_datasets(tmp_path):
    for name in ("a/x", "a/y", "b/x"):
        write_jsonl(tmp_path / f"{name}.jsonl", [{"item": 1, "gold": "A", "response": "A"}])
    results = score(tmp_path, columns={"run": "@folder", "dataset": "@file"}).results
    assert [(result.run, result.dataset) for result in results] == [("a", "x"), ("a", "y"), ("b", "x")]


def test_letters_that_are_graded_as_short_answers_draw_a_warning():
    scores = score([{"item": 1, "kind": "qa", "gold": "Rome", "response": "The answer is B."}])
    assert any("--map options=FIELD" in warning for warning in scores.warnings)


@pytest.mark.parametrize(
    ("flag", "option"),
    [
        ("--map", {"columns": {"gold": "label"}}),
        ("--filter", {"log_filter": "law"}),
        ("--sheet", {"sheet": "a"}),
    ],
)
def test_a_flag_that_nothing_used_draws_a_warning(tmp_path, flag, option):
    write_archive(tmp_path)
    assert f"{flag} was not used" in score(tmp_path, **option).warnings[0]


@pytest.mark.parametrize("column", ["run", "dataset", "category"])
@pytest.mark.parametrize(
    ("other", "is_named"), [("CAFÉ", True), ("cafe\u0301", True), ("café.", True), ("café 2", False)]
)
def test_a_name_in_two_spellings_draws_a_warning(column, other, is_named):
    rows = [{"item": n, column: name, "gold": "A", "response": "A"} for n, name in enumerate(["café", other])]
    assert any(repr(other) in each and "scored apart" in each for each in score(rows).warnings) == is_named


def test_no_command_chooses_between_two_possible_golds(tmp_path, steady):
    path = write_jsonl(tmp_path / "x.jsonl", [{"output": a, "answer": a, "label": g} for g, a in PAIRS])
    assert "gold=FIELD" in hinted(steady, path)


@pytest.mark.parametrize(
    "rows",
    [
        [{"item": g, "gold": g, "response": a} for g, a in PAIRS * 2],
        [{"item": "algebra", "gold": g, "response": a} for g, a in PAIRS],
        [{"item": "x", "input": f"Q{n}", "gold": "A", "response": "A"} for n in range(4)],
    ],
)
@pytest.mark.parametrize("as_seeds", [False, True])
def test_different_questions_are_never_samples(rows, as_seeds):
    with pytest.raises(InputError, match="--map item=@row") as caught:
        score(rows, repeats_as_seeds=as_seeds)
    assert "--repeats-as-seeds" not in str(caught.value)


def test_two_models_are_not_offered_as_samples():
    with pytest.raises(InputError, match=r"--map run=model\.$"):
        score([{"item": 1, "model": name, "gold": "A", "response": "A"} for name in "xy"])


def test_samples_with_shuffled_options_are_one_question():
    rows = [
        {"item": 1, "gold": g, "options": o, "response": "A"}
        for g, o in (("A", ["x", "y"]), ("B", ["y", "x"]))
    ]
    assert score(rows, repeats_as_seeds=True).results[0].accuracy == 0.5


def test_samples_numbered_as_items_draw_a_warning():
    scores = score([{"question": "Q", "gold": "A", "response": "A"}] * 3, columns={"item": "@row"})
    assert "--map item=question --repeats-as-seeds" in scores.warnings[0]


def test_a_sheet_is_chosen_by_name(tmp_path, steady):
    header = ["item", "gold", "response"]
    path = write_workbook(tmp_path / "x.xlsx", old=[header, [1, "A", "B"]], new=[header, [1, "A", "A"]])
    assert "--sheet" in steady("score", path, status=2).stderr
    assert figures(steady, "score", path, "--sheet", "new") == [(1, 1.0)]
    golds = write_workbook(tmp_path / "golds.xlsx", all=[header[:2], [1, "A"]])
    warnings = score([{"item": 1, "response": "A"}], gold=golds, sheet="al").warnings
    assert "no workbook of rows or golds has a sheet 'al'" in warnings[0]


@pytest.mark.parametrize(
    ("folder", "flags", "expected"),
    [
        ("csv_answer_columns", [], [(100, 549 / 1000)]),
        ("csv_answer_columns", ["--map", "response=Agent Answer"], [(100, 68 / 100)]),
        ("json_no_id", [], [(120, 103 / 120)]),
        ("nested_models", ["--parser", "logged"], [(150, right / 150) for right in (51, 83, 33, 56)]),
        ("verdict_no_gold", [], [(300, (142 + 145) / 600)]),
    ],
)
def test_real_files_give_their_figures(shared, steady, folder, flags, expected):
    command = hinted(steady, shared / "data/archives/foreign" / folder)
    assert figures(steady, *command, *flags) == [(n, pytest.approx(accuracy)) for n, accuracy in expected]
