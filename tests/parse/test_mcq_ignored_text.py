"""Text that the default parser must not count: thinking, run-on, first thoughts and non-answers."""

from support.parsing import ASKED_AGAIN, ELEMENTS, PLANETS, cases, misread, parse

THINKING = [
    *cases(
        "B",
        "<think>The answer is A.</think>The answer is B.",
        "The answer is A.\n</think>\n\nB",
        "[THINK]Answer: A[/THINK]B",
        "<thinking>Answer: A</thinking> B. Venus",
        "<think>a</think>Answer: B<think>Answer: C</think>",
        "The answer is (A)." + ASKED_AGAIN + "</think>The answer is (B).",
        "analysisThe answer is A.assistantfinalB",
        "<|channel|>analysis<|message|>Answer: A<|end|>"
        "<|start|>assistant<|channel|>final<|message|>B<|return|>",
        "<think>" + "Perhaps the answer is (A). " * 4000 + "</think>The answer is (B).",
    ),
    *cases(
        None,
        "<think>The answer is (B).",
        "<think>The answer is (B).</think>",
        "The answer is (B).</think>I cannot tell.",
        "<|channel|>analysis<|message|>The answer is (B).",
        "analysisWe think. The answer is (B).",
    ),
]
RUN_ON = [
    *cases(
        "B",
        "The answer is (B)." + ASKED_AGAIN,
        "The closest is (B)." + ASKED_AGAIN,
        "The answer is (B)." + ASKED_AGAIN.lower(),
        "The answer is (B)." + ASKED_AGAIN.replace("Question:", ""),
        "The answer is B.\nQ: Next?\nA: The answer is C.",
        "The answer is (B).\n\nNow, combining all the answers:\n1. The answer is (C).",
        "The answer is (B).\n===\nIt is cold. The answer is (D).",
        "The answer is (B).\n\nThe answer is (D).\n\nThe answer is (A).",
        "The answer is (B).\n\nFinal Answer: The answer is (D).",
        "The answer is (B).\n\nSo, the final answer is:\nThe answer is D.",
        "The answer is B. Venus\nThe answer is D. Mars",
        "The answer is (B).<|im_end|>\nIt is cold, so the answer is (D).",
        "Question: Which is hottest?\nA. Mercury\nB. Venus\nAnswer: B",
        "Let's restate it.\n\nQuestion: Which is hottest?\nA. Mercury\nB. Venus\n\nThe answer is B.",
    ),
    *cases(
        "B",
        "Heat matters here.\nQuestion: Which is hottest?\nA. Mercury\nB. Venus\nThe answer is B.",
        question="Which is hottest?",
    ),
    *cases(None, "The answer is not listed." + ASKED_AGAIN, "Heat depends on many things." + ASKED_AGAIN),
]
SECOND_THOUGHTS = [
    *cases(
        "B",
        "The answer is A. Wait, that is wrong.\nThe answer is B.",
        "The answer is A. Actually, it's B.",
        "Answer: A\nCorrection: the answer is B",
        "The answer is (A). But Mercury has no air to hold heat. The answer is (B).",
        "The answer is (A). Venus is hotter, so the answer is (B).",
        "The answer is (A).\nAnswer: A\n\nWait, air matters. The answer is (B).",
        "The answer is (A) or (B). The answer is (B).",
        "The answer is (A).\n\nAir traps heat, and Venus has plenty.\n\nThe answer is (B).",
        "A. Mercury\n\nThe correct answer is B.",
        "Answer: A. Sorry, I meant (B).",
        "Answer: A\n\nAir traps heat, so (B) is the correct answer.",
        "Answer: A\n\nIt comes to 460 degrees. The closest option is (B).",
        "The answer is (B). The exact answer is not listed.",
        "The answer is A.\n\nLet me check all the answers again. Air matters, so the answer is B.",
    ),
    *cases(
        None,
        "The closest is (B), but it is wrong.\nAnswer: None of the above.",
        "The answer is (B). Wait, no: the answer is not listed.",
    ),
]
NOT_ANSWERS = cases(
    None,
    None,
    "",
    " \n",
    "The answer is a gas.",
    "The answer is A gas of some kind.",
    "A gas is needed.",
    "Answer: I am not sure.",
    "Answer: I'm unsure.",
    "I cannot help with that.",
    "I think it depends.",
    "The answer is Boyle's law.",
    "Answer: Días",
    "The answer is E = mc^2.",
    "The answer is B-cell growth.",
    "The answer is J. K. Rowling.",
    "The answer is A.D. 79.",
    r"\boxed{C_p}",
    r"\boxed{A^2}",
    r"\boxed{E \approx 3}",
    r"\boxed{A + B}",
    "The answer is (K).",
    "Answer: N/A",
    "The answer is not (B).",
    "The answer isn't B.",
    "The answer is (Cannot be determined).",
    "The answer is ( ).",
    "The answer is (",
    "The answer is A or B.",
    "The answer is either A or B.",
    "The answer is (A) and (C).",
    "Answer: A, C",
    "Answer: A/B",
    "Answer: AB",
    "A or B",
    "A, B",
    "The answer is (A) hydrogen or (B) helium.",
    "The answer is B, or possibly C.",
    "The answer is B (or C).",
    r"\boxed{A} or \boxed{B}",
    "The answer is hydrogen or helium.",
    "A is correct. B is correct.",
    "Neither A nor B is correct.",
    "If the answer is (B), it floats.",
    "Is the answer B?",
    "I don't think the answer is B.",
    "The best answer is (the_answer_letter) where it is one of 'A', 'B', 'C' or 'D'.",
    "End with the answer, e.g. 'Answer: A'.",
    "Answer: $LETTER",
    "A. hydrogen\nB. helium\nC. lithium",
    "A: hydrogen B: helium C: lithium",
    "Answer:\nA. hydrogen\nB. helium",
    "Let's check each option:\n\nA. hydrogen is light and",
    "A. hydrogen is too light.\nB. helium is inert.\nC",
    "(A) is too light.",
    "(a) The mass is 5 kg, so the force",
    "Answer: A is wrong because it burns.",
    "A: Let's think step by step. The mass is",
    "Take each answer choice:\n\nA. hydrogen is light and",
    "It burns, so (B)",
    "The answer would be (B) if it were heavier.",
    "It hints at helium (B). I cannot confidently select an answer.",
    "The one to rule out is (A).",
    "It is not helium (B).",
    "The deficient one is vitamin D.",
    "The probability is P(A).",
    options=ELEMENTS,
)


def test_think_blocks_do_not_count():
    assert misread(THINKING) == []


def test_run_on_does_not_count():
    assert misread(RUN_ON) == []


def test_the_last_commitment_wins():
    assert misread(SECOND_THOUGHTS) == []


def test_what_chooses_nothing_has_no_answer():
    assert misread(NOT_ANSWERS) == []


def test_differing_commitments_are_flagged():
    flagged = [
        "The answer is A. Wait, the answer is B.",
        "The closest is (A). Air matters more, so the answer is (B).",
        "The answer is (B).\n\nThe answer is (D).",
        "The answer is (A). Wait, no. The answer is Venus.",
    ]
    consistent = [
        "The answer is (B).\n\nFinal Answer: The answer is (B).",
        "The closest is (B). The answer is Venus.",
        "The answer is (B)." + ASKED_AGAIN,
        "<think>The answer is A.</think>The answer is B.",
    ]
    readings = parse("default.mcq", [{"response": text, "options": PLANETS} for text in flagged + consistent])
    assert [reading.conflict for reading in readings] == [True] * len(flagged) + [False] * len(consistent)
