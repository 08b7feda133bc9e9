import json

import pytest

from steady_eval.score import Session, score
from support.parsing import parse
from support.rows import prompt_rows, write_jsonl

READINGS = [
    ("Paris", "Paris"),
    ("  Paris.\n\nIt lies on the Seine.", "Paris"),
    ("Paris. It lies on the Seine.", "Paris"),
    ("Great question!\n\n**Paris**", "Paris"),
    ("```\nParis\n```", "Paris"),
    ("答案\uff1aParis", "Paris"),
    ("Final answer: Paris ✅", "Paris"),
    ("The answer is Paris, because it is the seat.", "Paris"),
    ("The capital is **Paris**, on the Seine.", "Paris"),
    ("Answer: Paris\n\nExplanation: the answer is based on the passage.", "Paris"),
    ("J. K. Rowling", "J. K. Rowling"),
    ("St. Louis", "St. Louis"),
    ("-5", "-5"),
    ("- Paris", "Paris"),
    ("> **Paris**", "Paris"),
    ("> ] )", "> ] )"),
    ("C#", "C#"),
    ('"Paris"', "Paris"),
    ("The capital is **Paris**.", "Paris"),
    ("The answer is **Paris**, the capital of France.", "Paris"),
    ("Answer: **Paris** (on the Seine)", "Paris"),
    ("Answer: 2**3", "2**3"),
    ("Sure, here it is:\n\nParis", "Paris"),
    ("Let me see.\n**Answer:** Paris", "Paris"),
    ("The answer is:\nParis", "Paris"),
    ("The answer is Rome.\nNo, the final answer is Paris.", "Paris"),
    ("A: Paris\nQ: And of Italy?\nA: Rome", "Paris"),
    ("Question: What is the capital?\nAnswer: Paris", "Paris"),
    ("Paris<|im_end|>Rome", "Paris"),
    ("So \\boxed{\\text{Paris}}", "Paris"),
    ('{"reason": "x", "answer": "Paris"}', "Paris"),
    ("Hm. <answer>\nParis\n</answer>", "Paris"),
    ("<think>The answer is Rome.</think>Paris", "Paris"),
    ("Rome, or unanswerable?</think>\nParis", "Paris"),
    ("<think>The answer is Paris", None),
    ("The answer is:", None),
    ("The answer is", None),
    ("...", None),
    ("", None),
    (None, None),
    ('"Unanswerable."', "unanswerable"),
    ("This question is unanswerable from the passage.", "unanswerable"),
    ("The passage does not mention a date.", "unanswerable"),
    ("The answer is not in the passage.", "unanswerable"),
    ("None", "None"),
    ("Paris. I hope this answer is helpful!", "Paris"),
    ("The answer to your question is Paris.", "Paris"),
    ("Answer: The answer is Paris", "Paris"),
    ('{"answer": "Star Wars: A New Hope"}', "Star Wars: A New Hope"),
    ("<|endoftext|>Rome", None),
    ("I don't know", "I don't know"),
]


def test_the_default_parser_finds_the_short_answer():
    readings = parse("default.qa", [{"response": response} for response, _ in READINGS])
    assert [(r, reading.answer) for (r, _), reading in zip(READINGS, readings, strict=True)] == READINGS
    assert [reading.answer for reading in readings if reading.conflict] == ["Paris"]


# response, accepted answers, exact match, F1, containment
GRADES = [
    ("the  BEATLES!", ["Beatles"], True, 1, True),
    ("Fab Four", ["Beatles", "The Fab Four"], True, 1, True),
    ("1990–1995", ["1990-1995"], True, 1, True),
    ("1,000", ["1000"], True, 1, True),
    ("1969.0", ["1969"], True, 1, True),
    ("1969", ["1969.0"], True, 1, True),
    ("1.0.3", ["1.3", "1"], False, 0, False),
    ("3.000", ["3"], False, 0, False),
    ("A", ["A"], True, 1, True),
    ("The", ["A"], False, 0, False),
    ("%", ["%"], True, 1, True),
    ("3.5", ["35", "5"], False, 0, False),
    ("1,000,000", ["1000"], False, 0, False),
    (".5", ["5"], False, 0, False),
    ("-40", ["40"], False, 0, False),
    ("Paris in France", ["Paris"], False, 0.5, True),
    ("go go go", ["go go west", "went"], False, 2 / 3, False),
    ("A Paris-based firm", ["Paris"], False, 0, True),
    ("In the U.S. today", ["US"], False, 0.5, True),
    ("Parisian", ["Paris"], False, 0, False),
    ("<think>Paris</think>Rome", ["Paris"], False, 0, False),
    ("The passage does not mention Paris.", ["Paris"], False, 0, False),
    ("Unanswerable", [""], True, 1, True),
    ("Not specified", ["not specified"], True, 1, True),
    ("Paris, so not unanswerable", [""], False, 0, False),
    ("", [""], False, 0, False),
]


def qa_row(item, response, accepted, **extra):
    gold, *aliases = accepted
    return {"item": item, "kind": "qa", "response": response, "gold": gold, "aliases": aliases, **extra}


def test_exact_match_f1_and_containment(tmp_path):
    rows = [qa_row("q", case[0], case[1], dataset=f"{n:02}") for n, case in enumerate(GRADES)]
    with Session(write_jsonl(tmp_path / "rows.jsonl", rows)) as session:
        exact = session.results()
        session.use_parser("contains")
        contained = session.results()
    for case, one, other in zip(GRADES, exact, contained, strict=True):
        assert (one.accuracy, one.f1, other.accuracy) == pytest.approx(tuple(map(float, case[2:]))), case
        assert one.contains == other.contains == other.accuracy


@pytest.mark.parametrize("parser", ["default", "contains"])
@pytest.mark.parametrize("gold", ["Beatles", "Queen", ""])
def test_answers_agree_when_their_normal_forms_do_whatever_the_gold(tmp_path, parser, gold):
    responses = ["The Beatles", "beatles.", "Beatles of Liverpool", ""]
    rows = [qa_row("q", response, [gold], variant=str(n)) for n, response in enumerate(responses)]
    [result] = score(write_jsonl(tmp_path / "rows.jsonl", rows), parser=parser).results
    assert (result.cr, result.cr_parsed) == pytest.approx((1 / 6, 1 / 3))


def test_f1_is_shown_for_short_answers_alone(tmp_path, steady):
    rows = [qa_row("q", "Paris in France", ["Paris"], dataset="a"), *prompt_rows("BB", dataset="b")]
    path = write_jsonl(tmp_path / "rows.jsonl", rows)
    results = json.loads(steady("score", path, "--format", "json").stdout)["results"]
    assert [result["f1"] for result in results] == [0.5, None]
    assert steady("score", path).stdout.count("F1 50.0") == 1


def test_sentences_get_both_figures_and_a_hint_that_leads_to_the_right_one(tmp_path, steady):
    responses = ["The capital of France is Paris.", "Paris", "It is probably Rome.", ""]
    rows = [qa_row(str(n), response, ["Paris"]) for n, response in enumerate(responses)]
    path = write_jsonl(tmp_path / "rows.jsonl", rows)
    assert "contains 50.0" in steady("score", path).stdout
    exact, contained = score(path), score(path, parser="contains")
    assert (exact.results[0].accuracy, contained.results[0].accuracy) == (0.25, 0.5)
    assert any("25.0% of short answers" in text and "--parser contains" in text for text in exact.warnings)
    for quiet in (contained, score(write_jsonl(tmp_path / "short.jsonl", rows[1:]))):
        assert not any("sentence" in text for text in quiet.warnings)


def test_containment_is_unknown_without_the_responses(tmp_path):
    rows = [qa_row("q", None, ["Paris"], logged_answer="Paris")]
    [result] = score(write_jsonl(tmp_path / "rows.jsonl", rows), parser="logged").results
    assert (result.accuracy, result.contains) == (1, None)
