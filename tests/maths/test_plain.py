"""The shortcut for everyday formulas builds the tree that Math-Verify's parser does, or declines."""

import random
import re
from contextlib import suppress

import pytest
import sympy

from steady_eval.score import Session
from steady_eval.score.grading.maths import library, plain, reading
from support.maths import golds, read_lines

ATOMS = [
    *["0", "1", "2", "3", "12", "007", "0.5", ".25", r"\pi", r"\theta", r"\omega", r"\infty"],
    *[*"xynAiedtrIET", "a_1", "a_{12}", "b_{n}", "x_n"],
]
FORMS = [
    *["#+#", "# - #", "-#", "+#", "##", "# #", r"#\cdot #", r"# \times #", "#/#", "#!"],
    *["(#)", "[#]", "{#}", "|#|", "#(#)", "#^#", "#^{#}", "#^2", "#_#"],
    *[r"\frac{#}{#}", r"\sqrt{#}", r"\sqrt[#]{#}"],
    *[r"\sin #", r"\cos(#)", r"\tan^2 #", r"\sec^{#}(#)", r"\ln #", r"\log(#)", r"\log_# #", r"\log_{#}(#)"],
]


def generated(rng, depth):
    """Forms nest with no care for precedence, so many results are ambiguous or malformed."""
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(ATOMS)
    first, *others = rng.choice(FORMS).split("#")
    return first + "".join(generated(rng, depth - 1) + text for text in others)


def tree(formula):
    """Unlike printing, this keeps the order and nesting of terms."""
    return (formula.func, *map(tree, formula.args)) if formula.args else sympy.srepr(formula)


def disagreements(formulas):
    def full(latex):
        try:
            return tree(library.parse(latex))
        except Exception:
            return None

    return [latex for latex in formulas if tree(plain.parse(latex)) != full(latex)]


@pytest.mark.parametrize(
    "latex",
    [
        r"-\frac{3 + 2\sqrt{5}}{4}",
        r"0.5 \cdot 10^{-3} \times 4! / 2^n",
        r"2\pi r^2 - \sqrt[3]{a_1 x_{12}}",
        r"n(n + 1)[2|x| - e^{i\theta}]",
        r"3\sin^2 x \cos(2x) + \log_2 3 - \ln y",
        r"f^{-1}(6) - \infty",
    ],
)
def test_everyday_formulas_are_read(latex):
    assert disagreements([latex]) == []


@pytest.mark.parametrize(
    "latex",
    ["", "2 +", "(1]", "2E3", "x^T", "2dx", "2tr", "|a|b|c|", "{1}", "x_n^2", "2^3^2", "f(x^2)", "I_1"],
)
def test_what_the_full_grammar_may_read_otherwise_is_declined(latex):
    assert plain.parse(latex) is None


def test_generated_formulas():
    rng = random.Random(0)
    formulas = {generated(rng, depth) for depth in (1, 2, 2, 3) for _ in range(120)}
    accepted = [latex for latex in sorted(formulas) if plain.parse(latex) is not None]
    assert len(accepted) > 150
    assert disagreements(accepted) == []


def test_real_formulas(shared, monkeypatch):
    data = shared / "data"
    with Session(data / "archives/math_ten_models.jsonl.gz") as session:
        answers = {answer for (answer,) in session.sql("select answer from parsed").fetchall() if answer}
    written = [item["solution"] for item in read_lines(data / "items/math/test.jsonl.gz")]
    for case in read_lines(data / "cases/math_hard_pairs.jsonl"):
        written += [case["gold"], case["same"], case["different"]]

    formulas = set()
    parse_formula = reading.parse_formula
    monkeypatch.setattr(reading, "parse_formula", lambda latex: formulas.add(latex) or parse_formula(latex))
    for answer in answers | set(golds(written)):
        with suppress(Exception):
            reading.read_answer(answer)
    formulas = [latex for latex in sorted(formulas) if not re.fullmatch(r"-?[\d.]+", latex)]
    accepted = [latex for latex in formulas if plain.parse(latex) is not None]
    assert len(accepted) > 0.9 * len(formulas) > 800
    assert disagreements(accepted) == []
