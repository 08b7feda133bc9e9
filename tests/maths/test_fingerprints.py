"""Grouping answers by fingerprint spares comparisons, and loses no equal pair."""

import itertools

import pytest

from steady_eval.score import Session
from steady_eval.score.grading.maths.worker import reply_to
from support.maths import verdicts
from support.rows import write_jsonl

from .test_equality import DIFFERENT, EQUAL, table

READ_ANOTHER_WAY = table(r"""
50\% ¦ 50 or 0.5
(50\%, 20\%) ¦ (50, 20) or (0.5, 0.2)
0.1234567890125 x ¦ \frac{x}{3} \cdot 0.3703703670375
\sqrt{x-1}\sqrt{x+1} ¦ \sqrt{x-1}\sqrt{x+1}(\sin^2 x + \cos^2 x)
\sin^2 x + \cos^2 x ¦ 1
\sqrt{2} + \sqrt{3} - \sqrt{5 + 2\sqrt{6}} ¦ 0
[1, 2] or [2, 3] ¦ 1 \le x \le 3
(1+i)(2+i)x = 1 ¦ 2(1+3i)x = 2
""")


@pytest.mark.parametrize(("a", "b"), EQUAL + READ_ANOTHER_WAY)
def test_equal_answers_share_a_fingerprint(a, b):
    assert reply_to("weigh", [a, b]) == "equal"
    first, second = (set(reply_to("weigh", [text]).split()) for text in (a, b))
    assert "error" not in first | second
    assert first & second or "*" in first | second


def test_few_answers_lack_one():
    texts = set(itertools.chain(*EQUAL, *DIFFERENT))
    assert sum(reply_to("weigh", [text]) == "*" for text in texts) < len(texts) / 50


def scored(tmp_path, answers, gold, query):
    rows = [
        {
            "item": "q",
            "arm": "seed",
            "seed": seed,
            "kind": "math",
            "gold": gold,
            "response": rf"\boxed{{{text}}}",
        }
        for seed, text in enumerate(answers)
    ]
    with Session(write_jsonl(tmp_path / "rows.jsonl", rows)) as session:
        return session.results()[0], session.sql(query).fetchall()


def test_the_figures_are_those_of_comparing_every_pair(tmp_path):
    answers = ["50", r"50\%", "0.5", "1/2", "-2/4", "-.5", "x = 0.5", "2x = 1", "0", "-0.0", "(1 +", "( 1+"]
    answers += [
        r"\sqrt{2} + \sqrt{3} - \sqrt{5 + 2\sqrt{6}}",
        "(0, 1)",
        "0 < x < 1",
        "1" + "0" * 40,
        "10^{40}",
    ]
    every_pair = verdicts(list(itertools.combinations(answers, 2)))
    result, statuses = scored(tmp_path, answers, r"\frac12", "select status from graded order by seed")
    assert result.cr == pytest.approx(every_pair.count("equal") / len(every_pair))
    names = {"equal": "correct", "different": "wrong", "error": "error"}
    assert statuses == [(names[each],) for each in verdicts([(text, r"\frac12") for text in answers])]


@pytest.mark.parametrize(
    "form", ["{}", "{}/7", r"{}\sqrt{{3}}", "x^2+{}", r"(1, {}\pi)", "y = {}x", r"x > {}"]
)
def test_answers_that_differ_are_not_compared(tmp_path, form):
    answers = [form.format(number) for number in range(2, 22)]
    assert scored(tmp_path, answers, "-1", "select count(*) from math_verdicts")[1] == [(0,)]
