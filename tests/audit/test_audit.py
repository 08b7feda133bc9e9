import csv
import io
import json

import pytest

from steady_eval.score.audit.excerpts import excerpt
from support.rows import prompt_rows, write_archive, write_jsonl
from support.runs import records_in

BOTH = ("--parser", "strict", "--parser", "default")


def pick(record, *keys):
    return tuple(record[key] for key in keys)


def test_a_range_that_is_all_the_parsers(rows_file, audited, steady):
    styles = {"1": "The answer is B.", "2": "So I get \\boxed{B}"}
    path = rows_file(
        {"item": f"q{n}", "arm": "prompt", "variant": variant, "response": text}
        for n in range(3)
        for variant, text in styles.items()
    )
    document = audited(path)
    assert document["parsers"] == ["default", "strict"]
    figures = [pick(row, "parser", "accuracy", "accuracy_range", "cr") for row in document["results"]]
    assert figures == [("default", 1, 0, 1), ("strict", 0.5, 1, 0)]
    rules = [pick(row, "parser", "rule", "answers") for row in document["rules"]]
    assert rules == [("default", "boxed", 3), ("default", "stated", 3), ("strict", "stated", 3)]
    assert "accuracy by 50.0, the range by 100.0, CR by 100.0" in " ".join(
        steady("audit", path).stdout.split()
    )


def test_unparsed_rows_are_split_by_cause(rows_file, audited):
    path = rows_file(
        [
            {"response": "First we add 12 and", "finish_reason": "length"},
            {"response": "First we add 3.5 and"},
            {"response": "", "finish_reason": "length"},
            {"response": "<think>Hmm, so"},
            {"response": None},
            " \n",
            "I’m sorry, but I can’t help with that.",
            "There is not enough information here.",
            "Cities cannot help growing.",
            "The answer is B.",
        ]
    )
    document = audited(path, "--parser", "default", "--examples", 1)
    [coverage] = document["coverage"]
    causes = pick(coverage, "unparsed", "truncated", "empty", "refused", "unknown", "unknown_mid_sentence")
    assert causes == (9, 3, 2, 2, 2, 1)
    assert [pick(row, "ending", "responses") for row in document["endings"]] == [("we add # and", 2)]


def test_gains_losses_and_marked_examples(rows_file, audited, steady):
    path = rows_file(
        [
            "So I get \\boxed{B}",
            "So I get \\boxed{C}",
            "<think>The answer is B.",
            "The answer is B.\n\nQuestion: Which is larger?\nOptions:\nA. x\nB. y\nThe answer is A.",
            "The answer is B.",
        ]
    )
    document = audited(path, *BOTH)
    [pair] = document["comparisons"]
    assert pick(pair, "only_first", "only_second", "different_answers", "gains", "losses") == (1, 2, 1, 2, 1)
    examples = [row for row in document["examples"] if row["difference"] == "answer"]
    assert [pick(row, "item", "parser", "answer") for row in examples] == [
        ("q3", "strict", "A"),
        ("q3", "default", "B"),
    ]
    for output_format in ("table", "markdown"):
        assert "»answer is A" in " ".join(
            steady("audit", path, *BOTH, "--format", output_format).stdout.split()
        )


def test_support_in_the_text(rows_file, audited):
    mentions = [
        "Option C looks odd, and",
        "One could argue for (C), and",
        "Take ROME, and",
        "We pick **C** or",
    ]
    others = ["Water boils at 100°C and", "Let C be so that f(C) is", "Romeo went home and", "", None]
    path = rows_file(
        {"run": repr(text), "response": text, "logged_answer": "C", "gold": "C"} for text in mentions + others
    )
    coverage = audited(path, "--parser", "logged")["coverage"]
    assert {row["run"]: pick(row, "unsupported", "unsupported_correct") for row in coverage} == {
        **dict.fromkeys(map(repr, mentions), (0, 0)),
        **dict.fromkeys(map(repr, others), (1, 1)),
    }


def test_math_answers_that_are_equal_do_not_differ(rows_file, audited):
    common = {"kind": "math", "gold": "1/2"}
    path = rows_file(
        [
            {**common, "response": "\\boxed{\\frac{1}{2}}", "logged_answer": "0.5"},
            {**common, "response": "\\boxed{\\sqrt{8}}", "logged_answer": "2\\sqrt{2}"},
            {**common, "response": "\\boxed{3.5}", "logged_answer": "5"},
            {**common, "response": "\\boxed{500}", "logged_answer": "500", "logged_correct": True},
        ]
    )
    document = audited(path, "--parser", "default", "--parser", "logged")
    assert pick(document["comparisons"][0], "different_answers", "different_verdicts", "gains") == (1, 1, 1)
    assert [row["unsupported"] for row in document["coverage"]] == [0, 1]
    assert [row["accuracy"] for row in document["results"]] == [0.25, 0.5]


def test_logged_verdicts_alone_are_not_unparsed_rows(rows_file, audited):
    document = audited(rows_file([{"response": "The answer is B.", "logged_correct": False}]))
    assert [row["parser"] for row in document["coverage"]] == ["default", "strict"]
    assert pick(document["comparisons"][1], "second", "only_first", "losses") == ("logged", 0, 1)


def test_a_parser_is_left_out_where_it_has_nothing_to_read(rows_file, audited, steady):
    logged = rows_file([{"response": "Answer: B", "logged_answer": "B"}], "logged")
    plain = rows_file([{"kind": "math", "gold": "2", "response": "\\boxed{2}"}], "plain")
    document = audited(logged, plain, "--parser", "logged", "--parser", "lm-eval", "--parser", "strict")
    assert [row["parser"] for row in document["results"] if row["run"] == "plain"] == ["strict"]
    assert any("plain, default: its source logged no" in warning for warning in document["warnings"])
    assert any("lm-eval does not read math" in warning for warning in document["warnings"])
    assert "no logged answers" in steady("audit", plain, "--parser", "logged", status=2).stderr


def test_own_parsers_with_one_file_name_stay_apart(rows_file, audited, tmp_path):
    for letter in "AB":
        (tmp_path / letter).mkdir()
        (tmp_path / letter / "p.sql").write_text(f"select row_id, '{letter}' as answer from responses")
    parsers = [part for letter in "AB" for part in ("--parser", tmp_path / letter / "p.sql")]
    document = audited(rows_file(["Hmm."]), *parsers)
    assert [row["accuracy"] for row in document["results"]] == [0, 1]
    assert [row["unsupported"] for row in document["coverage"]] == [1, 1]


def test_faulty_golds_are_reported_and_left_out(rows_file, audited, steady):
    math = {"dataset": "m", "kind": "math", "response": "\\boxed{1}"}
    path = rows_file(
        [
            *({"response": "Answer: B", "gold": gold} for gold in ("E", "2", "", "b")),
            *({**math, "gold": gold} for gold in ("\\frac{1}{", "x^2 + 1", "\\text{Evelyn}")),
            {**math, "gold": "First we add the two numbers, and then we are left with one."},
        ]
    )
    steady("score", path, status=2)
    document = audited(path)
    assert {row["item"]: row["fault"] for row in document["faults"]} == {
        "q0": "gold_out_of_range",
        **dict.fromkeys(("q1", "q2", "q4", "q7"), "gold_unparseable"),
    }
    assert pick(document["results"][0], "items", "accuracy") == (1, 1)
    assert any("Left out 3 rows" in warning for warning in document["warnings"])


def test_faulty_golds_in_an_archive_are_reported_and_left_out(audited, steady, tmp_path):
    write_archive(tmp_path, sizes=(4, 4, 4, 3))
    items = records_in(tmp_path / "items.jsonl")
    for item, gold in zip(items, ("E", "Paris", ""), strict=False):
        item["gold"] = gold
    write_jsonl(tmp_path / "items.jsonl", items)
    assert "items.jsonl, line 1: gold 'E'" in steady("score", tmp_path, status=2).stderr
    document = audited(tmp_path, "--parser", "strict")
    assert {row["item"]: row["fault"] for row in document["faults"]} == {
        "q0": "gold_out_of_range",
        **dict.fromkeys(("q1", "q2"), "gold_unparseable"),
    }
    assert pick(document["results"][0], "items", "accuracy") == (1, 1)
    [warning] = document["warnings"]
    assert "Left out 27 rows" in warning


def test_no_usable_gold_at_all(rows_file, steady):
    assert "gold out of range" in steady("audit", rows_file([{"response": "A", "gold": "F"}])).stdout


def test_other_damage_still_stops_an_audit(rows_file, steady):
    path = rows_file([{"response": "A", "gold": "F"}, {"response": "A", "confidence": 7}])
    assert "line 2: confidence" in steady("audit", path, status=2).stderr


def test_faulty_options(rows_file, audited):
    moved = ["All of the above", "none of the above.", "Both A and B", "neither (a) nor (c)", "A, B, and C"]
    moved += ["A & C only", "Same as option B", "Both of the above are true"]
    unmoved = ["None of these", "Both X and Y", "I and II", "Vitamins A and C", "P(A or B) rises", "A and F"]
    unmoved += ["Above the knee", "All of the values below zero", "Both 1 and 2", "A dog and a cat"]
    rows = [{"item": text, "response": "A", "options": ["p", "q", "r", text]} for text in moved + unmoved]
    rows.append({"item": "twins", "response": "A", "options": ["p", "q", "q", "Q"]})
    faults = audited(rows_file(rows))["faults"]
    assert pick(faults[0], "item", "fault", "detail") == (
        "twins",
        "duplicate_options",
        "2 times, and gold: q",
    )
    assert {row["item"] for row in faults[1:]} == set(moved)


def test_agreement_against_gold_pools_runs_and_follows_the_option(rows_file, audited):
    first = [*prompt_rows("CCC", "agreed"), *prompt_rows("CCA", "split"), *prompt_rows("CCCC", "few")]
    first += prompt_rows("BBBBBB", "right")
    second = prompt_rows("AA", "agreed", options=["Rome", "Paris", "Madrid", "Oslo"])
    second += prompt_rows("CCC", "split")
    [fault] = audited(rows_file(first, "one"), rows_file(second, "two"))["faults"]
    assert pick(fault, "item", "fault") == ("agreed", "consensus_against_gold")
    assert fault["detail"] == '5 of 5 answers, from 2 runs, are "Rome"; gold is "Paris"'


def test_every_format_of_an_archive(tmp_path, steady):
    write_archive(tmp_path / "run", lambda item, arm, variant, seed: None if variant == "1" else "A")
    table = steady("audit", tmp_path / "run").stdout
    assert 0 < max(len(line) for line in table.splitlines() if "─" in line) <= 80
    assert (
        "| prompt | default | 66.7 | 100.0 |"
        in steady("audit", tmp_path / "run", "--format", "markdown").stdout
    )
    records = list(csv.DictReader(io.StringIO(steady("audit", tmp_path / "run", "--format", "csv").stdout)))
    scores = json.loads(steady("score", tmp_path / "run", "--format", "json").stdout)["results"]
    ours = [row for row in records if row["section"] == "results" and row["parser"] == "default"]
    assert [(row["arm"], float(row["cr"])) for row in ours] == [(row["arm"], row["cr"]) for row in scores]


@pytest.mark.parametrize(
    ("response", "matched", "expected"),
    [
        ("<think>answer is B</think>So answer is B.", "answer is B", "…k>So »answer is B«."),
        ("But b or best is B", "b", "…t is »B«"),
        ("one two three four", None, "…three four"),
        ("12345678 answer is B 12345678", "answer is B ", "…5678 »answer is B« 1234…"),
        (None, None, ""),
    ],
)
def test_excerpts(response, matched, expected):
    assert excerpt(response, matched, 5) == expected
