"""Options that the default parser finds by their text, their value or a label that is not a letter."""

from support.parsing import ASKED_AGAIN, ELEMENTS, cases, misread

LENGTHS = ["12 m", "1.5 m", "2,400 m", "-30 m"]
NUMBERS = ["3", "1/2", "1", "23"]
LOOK_ALIKES = [
    "T cells",
    "E. coli",
    "B cells",
    "A strong economy",
    "I and II only",
    "A and B",
    "e",
    "None of the above",
    "x",
]
ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X"]
ALPHABET = [f"word {number}" for number in range(26)]

WORDING = [
    *cases(
        "B",
        "Venus",
        "venus.",
        "The answer is Venus.",
        "**Answer:** *Venus*",
        r"\boxed{\text{Venus}}",
        '{"answer": "Venus"}',
        "<answer>Venus</answer>",
        r"By \boxed{T = kP}, the answer is Venus.",
        r"\boxed{Venus} This answer is well known.",
        "The hottest planet is Venus.",
        "The answer is Venus because of its air.",
        "The answer is Venus, which has thick air.",
        "The answer is Venus." + ASKED_AGAIN,
        "Venus is the correct answer.",
        "The answer is (A). Wait, no. The answer is Venus.",
        "The hottest planet is **Venus**. Its air traps heat.",
    ),
    *cases(
        "B",
        "The answer is 1.50 m.",
        "The answer is 1.5 meters.",
        "The answer is not listed, but it is closest to 1.5 m.",
        "It comes to 1.4 m. The nearest option to 1.4 m is 1.5 m.",
        "So we end up with 1.5 m. The answer",
        r"$\boxed{1.5}$",
        r"So $d = 1.5 \text{ m}$.",
        "1.5",
        "Each part is 3 m divided by 2, or 1.5 m.",
        "The length is 1.5 m.\n\nLet me know if you have any questions!",
        r"\boxed{d = 1.5\,\text{m}}",
        options=LENGTHS,
    ),
    *cases("C", "The answer is 2400.", options=LENGTHS),
    *cases("B", "The risk is 1 in 10,000.", options=["1 in 1000", "1 in 10 000"]),
    *cases("D", "The answer is −30 m.", options=LENGTHS),
    *cases(
        None,
        "The answer is 30 m.",
        "The answer is 12 mm.",
        "The answer is 12.1 m.",
        "The answer is 12 million.",
        "The answer is 12 m or 1.5 m.",
        "The answer is not 12 m.",
        options=LENGTHS,
    ),
    *cases(None, "The first leg is 12", options=LENGTHS, finish_reason="length"),
    *cases("A", "The answer is 3.", "3", options=NUMBERS),
    *cases("B", r"\boxed{\dfrac{1}{2}}", options=NUMBERS),
    *cases(
        None, "The answer is 2.", "The answer is 2*3.", r"\boxed{3\pi}", "The answer is 3x.", options=NUMBERS
    ),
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
    *cases(
        "B",
        "The answer is 2.",
        "The best answer is (2)",
        "2",
        "2. Venus",
        "Option 2 is correct.",
        r"\boxed{2}",
        "The answer is Venus.",
        "The answer is B.",
        option_labels=["1", "2", "3", "4"],
    ),
    *cases(
        None,
        "The answer is 5.",
        "The answer is 2 or 3.",
        "The answer is 2, 3.",
        "The answer is 2.5",
        "The number of moons is 2.",
        "1. Find the planet.\n2. Measure",
        option_labels=["1", "2", "3", "4"],
    ),
    *cases("B", "The answer is 1.5 m.", option_labels=["1", "2", "3", "4"], options=LENGTHS),
    *cases(
        "D", "The answer is IV.", "the answer is (iv)", "IV. Mars", option_labels=["I", "II", "III", "IV"]
    ),
    *cases(
        "A",
        "The answer is I.",
        options=ELEMENTS,
        option_labels=ROMAN,
    ),
    *cases(
        "J",
        "The answer is X.",
        options=ELEMENTS,
        option_labels=ROMAN,
    ),
    *cases(None, "The answer is 2.", "The answer is II."),
    *cases("I", "The answer is I.", "Answer: I", "I", "The answer is I because it reacts.", options=ELEMENTS),
    *cases("X", "The answer is X.", options=ALPHABET),
    *cases("Z", "answer: z", options=ALPHABET),
    *cases("M", "The answer is (M).", options=None),
    *cases(None, "The answer is (X).", "The answer is x.", "The answer is Venus.", options=None),
]


def test_option_texts_and_values():
    assert misread(WORDING) == []


def test_the_only_option_named_counts_if_it_is_put_forward():
    rows = cases(
        "B",
        "Venus is the hottest",
        "**Venus** is the hottest planet. Its air traps heat.",
        "Air traps heat. Therefore, Venus is the hottest.",
        "Venus, because of its air.",
        "The hottest is Venus. Its air traps heat.",
        "It's Venus.",
        "I'd go with Venus.",
    )
    rows += cases("B", "The superego is the conscience.", options=["ego", "superego", "id"])
    rows += cases(
        None,
        "Venus is not the hottest.",
        "Venus is the wrong answer.",
        "Venus is the hottest. Mars is the coldest.",
        "Venus is the second planet. I need more context to answer.",
        "Venus is the second planet, but size matters more.",
        "Heat builds up on Venus.",
        "Is Venus the hottest?",
    )
    rows += cases(None, "12 m is the height. We need the width.", options=LENGTHS)
    rows += cases(None, "Venus is the second planet.", "Clouds suggest Venus (B).", finish_reason="length")
    assert misread(rows) == []


def test_numeric_roman_and_late_labels():
    assert misread(LABELS) == []
