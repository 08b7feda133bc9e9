"""`--gold`, and golds that cannot be read."""

import ast
import json
import re

import pytest

from steady_eval.common.errors import InputError
from steady_eval.score import Session, score
from support.rows import order_rows, write_jsonl
from support.table_files import csv_text, write

GOLDS = [
    {"id": f"q{n}", "answer": gold, "choices": ["x", "y"], "subject": "s"} for n, gold in enumerate("ABBA")
]


def answers(ids, letters="ABBA"):
    return [{"item": item, "response": letter} for item, letter in zip(ids, letters, strict=False)]


def accuracy(rows, **options):
    return score(rows, **options).results[0].accuracy


def test_batch_output_is_joined_by_id_and_the_unmatched_are_shown(tmp_path, steady):
    said = {"q2": "y", "extra": "A", "q0": "A", "q1": "A"}
    rows = [{"custom_id": item, "response": {"choices": [{"text": text}]}} for item, text in said.items()]
    write_jsonl(tmp_path / "output.jsonl", rows)
    maps = ["--map", "item=custom_id", "--map", "response=response.choices[0].text"]
    golds = write_jsonl(tmp_path / "golds.jsonl", GOLDS)
    run = steady("score", tmp_path, *maps, "--gold", golds, "--by", "category", "--format", "json")
    [result] = json.loads(run.stdout)["results"]
    assert (result["category"], result["items"], result["accuracy"]) == ("s", 3, pytest.approx(2 / 3))
    assert f"left out 1 id with no gold in {golds}: extra." in run.stderr
    assert f"no response for 1 id in {golds}: q3." in run.stderr


def test_a_benchmark_gives_golds(tmp_path, steady):
    copy = write_jsonl(
        tmp_path / "test.jsonl", [{"question": f"Q{n}", "answer": f"So\n#### {n}"} for n in (5, 6)]
    )
    rows = write_jsonl(tmp_path / "rows.jsonl", answers([1, 0], ["6", "4"]))
    [result] = json.loads(steady("score", rows, "--gold", f"gsm8k={copy}", "--format", "json").stdout)[
        "results"
    ]
    assert (result["dataset"], result["accuracy"]) == ("gsm8k", 0.5)
    assert "no such file or benchmark" in steady("score", rows, "--gold", "gsm9k", status=2).stderr


def test_answers_and_golds_may_be_objects_keyed_by_id(tmp_path):
    said = write(tmp_path / "said.json", '{"q1": "A", "q2": "A"}')
    golds = write(tmp_path / "golds.json", '{"q2": "B", "q1": "A"}')
    assert accuracy(said, gold=golds, columns={"item": "key", "response": "value"}) == 0.5


@pytest.mark.parametrize("ids", [[1, 2, 3, 4], [1, 2], [f"request-{n}" for n in (1, 2, 3, 4)]])
def test_ids_that_may_be_off_by_one_stop_with_a_remedy(ids):
    golds = [{**gold, "id": n} for n, gold in enumerate(GOLDS)]
    remedy = "request-{@row}" if "request-1" in ids else "@row"
    with pytest.raises(InputError, match=f"gold_id={remedy}'? +if .* counted from 1"):
        score(answers(ids), gold=golds)
    assert accuracy(answers(ids), gold=golds, columns={"gold_id": remedy}) == 1


def test_rows_without_ids_are_matched_by_position_unless_their_questions_object():
    golds = [{"question": f"Q{gold}", "answer": gold} for gold in "AB"]
    rows = [{"question": f"Q{letter}", "response": letter} for letter in "AB"]
    assert accuracy(rows, gold=golds, columns={"item": "@row"}) == 1
    with pytest.raises(InputError, match="the question of another id"):
        score(rows[::-1], gold=golds, columns={"item": "@row"})
    assert accuracy(rows[::-1], gold=golds, columns={"item": "question"}) == 1


def test_the_gold_follows_reordered_options():
    rows = [
        {**row, "gold": None} for row in order_rows(lambda shown: "AB"[shown.index("y")], "q1", ["x", "y"])
    ]
    assert accuracy(rows, gold=GOLDS) == 1
    with pytest.raises(InputError, match="reordered"):
        score([{**row, "options": None} for row in rows], gold=GOLDS)


def test_ids_that_restart_need_their_dataset():
    golds = [{"dataset": name, "id": 1, "answer": gold} for name, gold in ("xA", "yB")]
    rows = [{"dataset": name, "item": 1, "response": "A"} for name in "xy"]
    assert [result.accuracy for result in score(rows, gold=golds).results] == [1, 0]
    with pytest.raises(InputError, match=r"golds, line 1 and golds, line 2 give the id '1' different golds"):
        score(answers([1]), gold=golds)
    with pytest.raises(InputError, match="stands in several datasets"):
        score(rows, gold=[{"id": 1, "answer": "A"}])


def test_an_ambiguous_table_of_golds_needs_a_map():
    golds = [{**gold, "label": 2} for gold in GOLDS]
    with pytest.raises(InputError, match="answer or label may be the gold"):
        score(answers(["q0", "q1"]), gold=golds)
    assert accuracy(answers(["q0", "q1"], "BB"), gold=golds, columns={"gold": "from1:label"}) == 1


@pytest.mark.parametrize(
    "gold",
    [
        "{'text': ['Denver Broncos', 'Broncos'], 'answer_start': [177, 184]}",
        "{'text': array(['Denver Broncos', 'Broncos'],\n dtype=object), 'at': array([1], dtype=int32)}",
        '[{"text": "Denver Broncos", "answer_start": 1}, {"text": "Broncos", "answer_start": 2}]',
        '{"value": "Denver Broncos", "aliases": ["Broncos"]}',
    ],
)
@pytest.mark.parametrize("kind", ["", "qa"])
def test_a_gold_may_be_an_object_of_answers(tmp_path, gold, kind):
    path = write(
        tmp_path / "x.csv", csv_text([["item", "kind", "gold", "response"], [1, kind, gold, "Broncos"]])
    )
    assert accuracy(path) == 1


def test_an_object_with_no_answers_means_that_there_is_none():
    assert accuracy([{"item": 1, "gold": {"text": [], "answer_start": []}, "response": "unanswerable"}]) == 1


@pytest.mark.parametrize("gold", ["# 18", "She makes 9 * 2 = 18 a day.\nA: 18"])
def test_a_math_gold_may_end_in_its_answer(gold):
    assert accuracy([{"item": 1, "gold": gold, "response": "The answer is 18."}]) == 1


@pytest.mark.parametrize(
    ("gold", "response", "remedy"),
    [
        ("New York City", "New York City", {"kind": "const:qa"}),
        ("{'n': 18}", "18", {"gold": "gold.n"}),
        ("['18']", "18", {"gold": "gold[0]"}),
        ("1", "The answer is (B).", {"gold": "from0:gold"}),
    ],
)
def test_golds_that_cannot_be_read_give_no_score_and_their_remedy_works(gold, response, remedy):
    rows = [{"item": 1, "gold": gold, "response": response}]
    with pytest.raises(InputError, match=f"--map {next(iter(remedy))}="):
        score(rows)
    assert accuracy(rows, columns=remedy) == 1


def test_unreadable_golds_stop_every_call_but_not_logged_verdicts():
    gold = "She sells the nine eggs that are left, and so makes 18 in 1 day"
    with Session([{"item": 1, "gold": gold, "response": "18", "logged_correct": True}]) as session:
        for _ in range(2):
            with pytest.raises(InputError, match="most golds cannot be read"):
                session.results()
        session.use_parser("logged")
        assert session.results()[0].accuracy == 1


def test_most_golds_cannot_be_skipped():
    rows = [{"item": n, "kind": "mcq", "gold": gold, "response": "A"} for n, gold in enumerate("A12")]
    with pytest.raises(InputError, match="Most golds of table, default cannot be read"):
        score(rows, skip_bad_rows=True)


def test_a_fault_in_a_joined_gold_names_its_line():
    with pytest.raises(InputError, match="table, line 1, joined to golds, line 2: gold C is past the last"):
        score(answers(["q1", "q0"], "BA"), gold=[GOLDS[0], GOLDS[1] | {"answer": "C"}])


def test_an_audit_does_not_take_an_unmatched_id_for_a_bad_gold(tmp_path, steady):
    rows = write_jsonl(tmp_path / "rows.jsonl", answers(["extra", "q0", "q1", "q2"]))
    golds = write_jsonl(tmp_path / "golds.jsonl", [*GOLDS[:2], GOLDS[2] | {"answer": "C"}])
    printed = " ".join(steady("audit", rows, "--gold", golds).stderr.split())
    assert "1 row whose gold cannot be graded against, such as item q2: gold C is past" in printed


@pytest.mark.parametrize("last_id", ["last", 1.5], ids=["split by DuckDB", "split again by Python"])
def test_joining_golds_keeps_the_rows_in_their_order(tmp_path, last_id):
    ids = [*(f"q{n}" for n in range(40_000)), last_id]
    rows = write_jsonl(tmp_path / "rows.jsonl", answers(ids, "A" * len(ids)))
    golds = [{"id": id, "answer": "AC"[id == "q39990"], "choices": ["x", "y"]} for id in ids[:0:-1]]
    with Session(rows, gold=write_jsonl(tmp_path / "golds.jsonl", golds), skip_bad_rows=True) as session:
        assert re.search(r"rows.jsonl, line 39991, .*golds.jsonl, line 11:", session.reading_warnings[-1])
        read = [item for (item,) in session.sql("select item from generations order by row_id").fetchall()]
    assert read == [str(id) for id in ids[1:] if id != "q39990"]


def open_rows(*pairs, kind="math"):
    return [
        {"item": item, "kind": kind, "gold": gold, "response": f"The answer is {answer}"}
        for item, (gold, answer) in enumerate([("7", "7"), ("8", "8"), *pairs])
    ]


def doubts(rows):
    return [warning for warning in score(rows).warnings if "against a gold" in warning]


@pytest.mark.parametrize(
    ("gold", "answer"),
    [
        ("12,5", "12.5"),
        ("-0,25", "-0.25"),
        ("−0,25", "−0.25"),
        ("0,125", "0.125"),
        ("0,5", r"\boxed{\frac{1}{2}}"),
        ("Half of 25.\n#### 12,5", "12.5"),
        ("1,5 million", "1.5 million"),
        (r"2,5\pi", r"2.5\pi"),
        ("12,5 m2", "12.5 m2"),
        ("1.200.000,5", "1200000.5"),
        ("1\u202f200,50", "1200.5"),
        ("12,50 €", "12.50 euros"),
        ("7,5%", "7.5%"),
    ],
)
def test_a_decimal_comma_in_a_gold_is_named_and_its_remedy_works(gold, answer):
    [warning] = doubts(open_rows((gold, answer)))
    assert "1 response" in warning
    written, meant = map(ast.literal_eval, re.search(r"in item 2, ('.*') as ('.*')", warning).groups())
    assert accuracy(open_rows((gold.replace(written, meant), answer))) == 1


@pytest.mark.parametrize(
    ("pairs", "responses"),
    [
        ([("1.200", "1,200"), ("3.500", "3500")], "2 responses"),
        ([("3,141", "3.141"), ("12,5", "12.5")], "2 responses"),
        ([("12,5", "12.5"), ("1,250", "1250"), ("3.125", "3.125")], "1 response"),
    ],
)
def test_a_gold_that_reads_both_ways_needs_another_to_raise_a_doubt_and_hides_none(pairs, responses):
    [warning] = doubts(open_rows(*pairs))
    assert f"{responses} counted as wrong" in warning


def test_answers_that_share_the_decimal_comma_do_not_hide_it():
    assert doubts(open_rows(("12,5", "12,5"), ("0,5", "0,5"), ("2,5", "2.5")))


@pytest.mark.parametrize(
    "pairs",
    [
        [("1,2", "2, 1"), ("3,5", "4")],
        [("1,250", "1250"), ("2,500", "2.5")],
        [("3.125", "3.125"), ("1.375", "1375")],
        [("0.125", "125")],
        [("2,500", "2.5")],
        [("$40,000", "$40k")],
        [("1.125", "1125")],
    ],
)
def test_lists_thousands_and_decimals_raise_no_doubt(pairs):
    assert not doubts(open_rows(*pairs))


@pytest.mark.parametrize("gold", ["#DIV/0!", "#N/A", "#NAME?", "Err:502", "NaN", "n/a", "NA", "NULL"])
@pytest.mark.parametrize("kind", ["math", "qa"])
def test_a_gold_that_marks_a_missing_value_is_named(gold, kind):
    [warning] = doubts(open_rows((gold, "4"), kind=kind))
    assert f"may mark a missing value, as item 2 has {gold!r}" in warning


def test_a_gold_that_only_resembles_a_missing_value_raises_no_doubt():
    assert not doubts([{"item": 1, "kind": "qa", "gold": "NA", "response": "NA"}])
