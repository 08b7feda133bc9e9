"""How the default parser reads multiple-choice responses, one kind of phrasing at a time."""

import pytest

from support.parsing import parse

PLANETS = ["Mercury", "Venus", "Earth", "Mars"]
ELEMENTS = ["hydrogen", "helium", "lithium", "beryllium", "boron", "carbon", "nitrogen", "oxygen", "fluorine", "neon"]
LENGTHS = ["12 m", "1.5 m", "2,400 m", "-30 m"]
NUMBERS = ["3", "1/2", "1", "23"]
LOOK_ALIKES = ["T cells", "E. coli", "B cells", "A strong economy", "I and II only", "A and B", "e", "None of the above", "x"]
ALPHABET = [f"word {number}" for number in range(26)]
ASKED_AGAIN = "\n\nQuestion:\nWhich is red?\nOptions:\nA. Sky\nB. Sea\nC. Rust\nAnswer: The answer is (C)."
WALK = "A. Mercury is too small.\nB. Venus is hot.\nC. Earth is mild.\nD. Mars is cold."


def cases(expected, *responses, options=PLANETS, **columns):
    return [(expected, {"response": response, "options": options, **columns}) for response in responses]


PHRASINGS = cases(
    "B",
    "The answer is B", "the answer is (b).", "ANSWER: b", "Answer - B", "Ans: B", "answer = B", "答案是B。", "答案：（B）",
    "La respuesta correcta es B.", "Die Antwort ist B.", "My answer would be B.", "The answer, therefore, is B.",
    "The answer to the question is b.", "The answer to this riddle about heat is B.", "The answer is most likely B.",
    "The correct option is B", "Correct choice: B", "The best answer is option B.", "The answer is the letter B.",
    "The answer is ... (B)", "The best answer is [B].", "The answer is 'B'.", "The answer is “B”.",
    "The answer is B because it traps heat.", "The answer is B, and A is wrong.", "The answer is B, I think.",
    "The answer is B, not C.", "The answer is (B) and it is hotter than (A).", "The answer is B (Venus).",
    "The answer is not A. It is (B).", "The answer is B: a planet with thick air.", "I would choose B.", "I'll go with (B).",
    "The answer is B.\r\n\r\nIt is hot.", "The answer is\u00a0B.", "The answer is B<|im_end|>", "Answer:B",
    "It is hot. The closest is (B).", "The answer is not listed, but it is closest to (B).", "This corresponds to option B.",
    "So B is the correct answer.", "Option B is correct.", "(B) Venus is the best choice.", "Option (B) best describes it.",
    "A is incorrect. B is correct. C is incorrect.", "The hottest planet is (B) Venus.", "The hottest planet is **B**.",
    "Judgment should be for:\n\nB. Venus", "The clouds point to Venus (B).", "The option that fits is B.",
    "Thick air traps heat.\n\nB", "Thick air traps heat.\n\n**B. Venus**", WALK + "\n\nB", WALK + "\n\nThe answer is B.",
    "The correct answer is:\n\nB. Venus\n\nExplanation:\nA. Mercury has no air.\nC. Earth is mild.",
    "The answer is B.\n\nOption A is the closest to the Sun, but has no air.",
    "The answer is B. A common mistake is (A).", "The answer is B.\n\nWhy not the others?\nA. No air.\nC. Mild.",
)
MARKUP = cases(
    "B",
    "**Answer:** B", "**Answer**: **B**", "The answer is **(B)**.", "The answer is __B__.", "The answer is `B`.",
    "### Final Answer\nB", "### Final Answer:\n\n**B. Venus**", "Answer:\n- B", "✅ **Correct answer: B) Venus**", "Answer: ✅ B",
    r"\boxed{B}", r"$\boxed{\text{B}}$", r"\boxed{\textbf{(B)}\ \text{Venus}}", r"\boxed{\text{B. Venus}}", r"\boxed{b}",
    r"The final answer is $\boxed{(B)}$. I hope it is correct.", r"The answer is \(B\).", r"\text{Answer: } B",
    r"\[ \text{The answer is } (B) \]", r"The \ answer \ is \ (B)", r"\boxed{\text{Option B}}", "[[B]]", "#### B",
    '{"answer": "B"}', '```json\n{\n  "reason": "A is airless",\n  "final_answer": "B"\n}\n```', "{'answer': 'b'}",
    '{"answer": "B", "explanation": "A has no air"}', '{"answer": ["B"]}', '{"choice": "B"}', '{"correctAnswer":"B"}',
    r'{"text": "It is hot.\nAnswer: B"}', "<answer>B</answer>", "<answer>\n(B)\n</answer>", "<b>Answer:</b> B",
)
BARE = cases(
    "B", "B", "b", " B.\n", "(b)", "B)", "[B]", "**B**", "$B$", "B:", "B. Venus", "B) Venus", "b. Venus", "B: Venus", "B Venus",
    "(B) Venus", "B - Venus", "Option B", "B. Venus\n\nIts air traps heat.", "B\n\nExplanation: A has no air.", "B, because of its air.",
    "B. Because of its air.", "B" + ASKED_AGAIN, "It's B.",
) + cases("A", "A", "a", "A.", "A. Mercury", "A Mercury", "A: Mercury\n\nIt is nearest.", "The answer is a.", "The answer is A because it is near.",
          "The answer is A Mercury", "Answer: A\nIt is nearest.", "Answer: A  \nIt is nearest.", "The answer is **A** as it is near.", "The answer is **A** given its orbit",
          "Answer: A It is the nearest one.")
WORDING = [
    *cases("B", "Venus", "venus.", "The answer is Venus.", "**Answer:** *Venus*", r"\boxed{\text{Venus}}", '{"answer": "Venus"}',
           "<answer>Venus</answer>", "The hottest planet is Venus.", "The answer is Venus because of its air.",
           "The answer is Venus, which has thick air.", "The answer is Venus." + ASKED_AGAIN, "Venus is the correct answer.",
           "The answer is (A). Wait, no. The answer is Venus.", "The hottest planet is **Venus**. Its air traps heat."),
    *cases("B", "The answer is 1.50 m.", "The answer is 1.5 meters.", r"$\boxed{1.5}$", r"So $d = 1.5 \text{ m}$.", "1.5",
           r"\boxed{d = 1.5\,\text{m}}", options=LENGTHS),
    *cases("C", "The answer is 2400.", options=LENGTHS),
    *cases("D", "The answer is −30 m.", options=LENGTHS),
    *cases(None, "The answer is 30 m.", "The answer is 12 mm.", "The answer is 12.1 m.", "The answer is 12 million.",
           "The answer is 12 m or 1.5 m.", "The answer is not 12 m.", options=LENGTHS),
    *cases(None, "The first leg is 12", options=LENGTHS, finish_reason="length"),
    *cases("A", "The answer is 3.", "3", options=NUMBERS),
    *cases("B", r"\boxed{\dfrac{1}{2}}", options=NUMBERS),
    *cases(None, "The answer is 2.", "The answer is 2*3.", r"\boxed{3\pi}", "The answer is 3x.", options=NUMBERS),
    *cases("B", "The answer is E. coli.", "The answer is B. E. coli", options=LOOK_ALIKES),
    *cases("C", "The answer is B cells.", options=LOOK_ALIKES),
    *cases("D", "The answer is a strong economy.", "A strong economy", options=LOOK_ALIKES),
    *cases("E", "The answer is I and II only.", "The answer is E, I and II only.", options=LOOK_ALIKES),
    *cases("F", "The answer is A and B.", "The answer is (F) A and B.", options=LOOK_ALIKES),
    *cases("G", r"\boxed{e}", options=LOOK_ALIKES),
    *cases("H", "The answer is none of the above.", options=LOOK_ALIKES),
    *cases("A", "The answer is Venus.", options=["Venus", "Mars", "Venus"]),
    *cases(None, "The answer is CO.", options=["Co", "co", "Fe"]),
    *cases("B", "The answer is CO.", options=["Co", "CO", "Fe"]),
]
LABELS = [
    *cases("B", "The answer is 2.", "The best answer is (2)", "2", "2. Venus", "Option 2 is correct.", r"\boxed{2}", "The answer is Venus.",
           "The answer is B.", option_labels=["1", "2", "3", "4"]),
    *cases(None, "The answer is 5.", "The answer is 2 or 3.", "The answer is 2, 3.", "The answer is 2.5", "The number of moons is 2.",
           "1. Find the planet.\n2. Measure", option_labels=["1", "2", "3", "4"]),
    *cases("B", "The answer is 1.5 m.", option_labels=["1", "2", "3", "4"], options=LENGTHS),
    *cases("D", "The answer is IV.", "the answer is (iv)", "IV. Mars", option_labels=["I", "II", "III", "IV"]),
    *cases("A", "The answer is I.", options=ELEMENTS, option_labels="I II III IV V VI VII VIII IX X".split()),
    *cases("J", "The answer is X.", options=ELEMENTS, option_labels="I II III IV V VI VII VIII IX X".split()),
    *cases(None, "The answer is 2.", "The answer is II."),
    *cases("I", "The answer is I.", "Answer: I", "I", "The answer is I because it reacts.", options=ELEMENTS),
    *cases("X", "The answer is X.", options=ALPHABET),
    *cases("Z", "answer: z", options=ALPHABET),
    *cases("M", "The answer is (M).", options=None),
    *cases(None, "The answer is (X).", "The answer is x.", "The answer is Venus.", options=None),
]
THINKING = [
    *cases("B", "<think>The answer is A.</think>The answer is B.", "The answer is A.\n</think>\n\nB", "[THINK]Answer: A[/THINK]B",
           "<thinking>Answer: A</thinking> B. Venus", "<think>a</think>Answer: B<think>Answer: C</think>",
           "The answer is (A)." + ASKED_AGAIN + "</think>The answer is (B).", "analysisThe answer is A.assistantfinalB",
           "<|channel|>analysis<|message|>Answer: A<|end|><|start|>assistant<|channel|>final<|message|>B<|return|>",
           "<think>" + "Perhaps the answer is (A). " * 4000 + "</think>The answer is (B)."),
    *cases(None, "<think>The answer is (B).", "<think>The answer is (B).</think>", "The answer is (B).</think>I cannot tell.",
           "<|channel|>analysis<|message|>The answer is (B).", "analysisWe think. The answer is (B)."),
]
RUN_ON = [
    *cases("B", "The answer is (B)." + ASKED_AGAIN, "The closest is (B)." + ASKED_AGAIN, "The answer is B.\nQ: Next?\nA: The answer is C.",
           "The answer is (B).\n\nNow, combining all the answers:\n1. The answer is (C).", "The answer is (B).\n===\nIt is cold. The answer is (D).",
           "The answer is (B).\n\nThe answer is (D).\n\nThe answer is (A).", "The answer is (B).\n\nFinal Answer: The answer is (D).",
           "The answer is B. Venus\nThe answer is D. Mars", "The answer is (B).<|im_end|>\nIt is cold, so the answer is (D).",
           "Question: Which is hottest?\nA. Mercury\nB. Venus\nAnswer: B",
           "Let's restate it.\n\nQuestion: Which is hottest?\nA. Mercury\nB. Venus\n\nThe answer is B."),
    *cases("B", "Heat matters here.\nQuestion: Which is hottest?\nA. Mercury\nB. Venus\nThe answer is B.", question="Which is hottest?"),
    *cases(None, "The answer is not listed." + ASKED_AGAIN, "Heat depends on many things." + ASKED_AGAIN),
]
SECOND_THOUGHTS = [
    *cases("B", "The answer is A. Wait, that is wrong.\nThe answer is B.", "The answer is A. Actually, it's B.", "Answer: A\nCorrection: the answer is B",
           "The answer is (A). But Mercury has no air to hold heat. The answer is (B).", "The answer is (A). Venus is hotter, so the answer is (B).",
           "The answer is (A).\nAnswer: A\n\nWait, air matters. The answer is (B).", "The answer is (A) or (B). The answer is (B).",
           "The answer is (A).\n\nAir traps heat, and Venus has plenty.\n\nThe answer is (B).", "A. Mercury\n\nThe correct answer is B.",
           "Answer: A. Sorry, I meant (B).", "The answer is (B). The exact answer is not listed.", "The answer is A.\n\nLet me check all the answers again. Air matters, so the answer is B."),
    *cases(None, "The closest is (B), but it is wrong.\nAnswer: None of the above.", "The answer is (B). Wait, no: the answer is not listed."),
]
NOT_ANSWERS = cases(
    None,
    None, "", " \n", "The answer is a gas.", "The answer is A gas of some kind.", "A gas is needed.", "Answer: I am not sure.", "Answer: I'm unsure.",
    "I cannot help with that.", "I think it depends.", "The answer is Boyle's law.", "Answer: Días", "The answer is E = mc^2.", "The answer is B-cell growth.",
    "The answer is J. K. Rowling.", "The answer is A.D. 79.", r"\boxed{C_p}", r"\boxed{A^2}", r"\boxed{E \approx 3}", r"\boxed{A + B}", "The answer is (K).",
    "Answer: N/A", "The answer is not (B).", "The answer isn't B.", "The answer is (Cannot be determined).", "The answer is ( ).", "The answer is (",
    "The answer is A or B.", "The answer is either A or B.", "The answer is (A) and (C).", "Answer: A, C", "Answer: A/B", "Answer: AB", "A or B", "A, B",
    "The answer is (A) hydrogen or (B) helium.", "The answer is B, or possibly C.", "The answer is B (or C).", r"\boxed{A} or \boxed{B}", "The answer is hydrogen or helium.",
    "A is correct. B is correct.", "Neither A nor B is correct.", "If the answer is (B), it floats.", "Is the answer B?", "I don't think the answer is B.",
    "The best answer is (the_answer_letter) where it is one of 'A', 'B', 'C' or 'D'.", "End with the answer, e.g. 'Answer: A'.", "Answer: $LETTER",
    "A. hydrogen\nB. helium\nC. lithium", "A: hydrogen B: helium C: lithium", "Answer:\nA. hydrogen\nB. helium", "Let's check each option:\n\nA. hydrogen is light and",
    "A. hydrogen is too light.\nB. helium is inert.\nC", "(A) is too light.", "(a) The mass is 5 kg, so the force", "Answer: A is wrong because it burns.",
    "The one to rule out is (A).", "It is not helium (B).", "The deficient one is vitamin D.", "The probability is P(A).",
    options=ELEMENTS,
)
CASES = PHRASINGS + MARKUP + BARE + WORDING + LABELS + THINKING + RUN_ON + SECOND_THOUGHTS + NOT_ANSWERS


@pytest.fixture(scope="module")
def readings():
    return parse("default.mcq", [row for _, row in CASES])


@pytest.mark.parametrize("index", range(len(CASES)), ids=[ascii(row["response"])[:70] for _, row in CASES])
def test_reading(readings, index):
    expected, row = CASES[index]
    reading = readings[index]
    assert reading.answer == expected
    if expected:
        assert reading.rule
        assert reading.matched
        assert reading.matched in row["response"]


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


def test_each_rule_shows_its_evidence():
    evidence = {
        "It is hot, so the answer is (B).": ("stated", "answer is (B)"),
        r"So $\boxed{B}$.": ("boxed", r"\boxed{B}"),
        "The hottest is (B).": ("concluded", "is (B)"),
        "So (B) is correct.": ("endorsed", "(B) is correct"),
        "We conclude:\nB. Venus": ("displayed", "B"),
        "B. Venus": ("opening", "B"),
        "It is hot.\nB": ("last_line", "B"),
        "The answer is Venus.": ("option_text", "Venus"),
        "The hottest is Venus.": ("closing_words", "Venus"),
        "Clouds suggest Venus (B).": ("only_cited", "(B)"),
    }
    readings = parse("default.mcq", [{"response": text, "options": PLANETS} for text in evidence])
    assert [(reading.rule, reading.matched) for reading in readings] == list(evidence.values())
