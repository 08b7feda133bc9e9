"""Habits of chat, reasoning and base models that the default parser must see through."""

from support.parsing import cases, misread, parse


def test_special_spaces_and_full_width_forms_read_as_ascii():
    rows = cases(
        "B",
        "The\u00a0answer\u00a0is\u00a0B.",
        "**Answer\u202f:**\r\nB",
        "Réponse\u00a0: B",
        "The answer is \u200bB",
        "答案\uff1a\uff22",
        "\uff22",
        "The answer is \uff08\uff22\uff09\uff0e",
    )
    rows += cases("B", "The answer is \uff12\uff14", "The answer is 24\u00a0m", options=["12", "24\u00a0m"])
    rows += cases(None, "The answer is B\u00a0or\u00a0C.", "The answer is\u00a0a\u00a0planet.")
    assert misread(rows) == []


def test_informal_choices():
    rows = cases(
        "B",
        "Looking at this, I'd say B.",
        "Probably B.",
        "My best guess is B.",
        "I lean towards B.",
        "That leaves B.",
        "The answer is not A but B.",
        "The answer isn't A; it's B.",
        "Both are tempting, but B is the better choice.",
        "This makes option B the best choice.",
        "Hence, option (b) is correct.",
        "The correct answer here would likely be B.",
        "The answer is, of course, B.",
        "I would answer B.",
        "**Conclusion: B. Venus**",
        "A: B",
        "B ✅",
        "[ANSWER] B [/ANSWER]",
        "The hottest is B) Venus.",
        "A. Mercury - Incorrect.\nB. Venus - Correct.\nC. Earth - Incorrect.",
        "The answer is not listed, but the closest option is (B",
        "答案选B",
        "**答案**：B",
        "B、Venus",
        "A resposta correta é a letra B.",
        "I'm fairly confident it's B.",
        "It has to be B.",
        "Going with B.",
        "Therefore, choice B provides the best support.",
        "So B is the only possible order.",
        "The most accurate description is B.",
        "The answer you're looking for is B.",
        "The most likely answer, given the clues, is B.",
        "A is wrong and B is correct.",
        "**Answer** B",
        "Great question!\n\n**B. Venus**\n\nWould you like to know more?",
        "<response>B</response>",
        "```text\nB\n```",
        '{"result": "B"}',
    )
    rows += cases(None, "Solution: A. Let x be the mass.", "That makes B wrong.", "Probably B or C.")
    assert misread(rows) == []


def test_a_closing_line_chooses_however_it_is_dressed():
    endings = [
        *(
            "> **B**",
            "👉 **B**",
            "✅ **B**",
            "`B`",
            r"\textbf{B}",
            "<solution>B</solution>",
            "v = 24 → **B**",
        ),
        *(
            "B. Venus",
            "(B) Venus",
            "**✅ B. Venus**",
            "Answer (B)",
            "Answer—B",
            "Answer -> B",
            "**TL;DR:** B",
        ),
        *("B is my final answer.", "Thus, option **B (Venus)** is correct.", "The best next step is B."),
        *(
            "The answer must therefore be B.",
            r"\boxed{\color{blue}{B}}",
            "| A | ❌ |\n| B | ✅ |\n| C | ❌ |",
        ),
    ]
    rows = cases("B", *(f"Thick air traps heat.\n\n{ending}" for ending in endings))
    rows += cases("B", "\nOption B is correct.", "I think B is correct.", " Choice B is the best answer.")
    rows += cases(None, "Let's see.\n\nA. Mercury\nIt is small.", "Result: A sharp rise.", "So P → B")
    rows += cases(None, r"\boxed{A}, \boxed{B}", '{"answer": "A|B"}')
    assert misread(rows) == []


def test_a_letter_that_ends_an_option_is_no_label():
    options = ["Hepatitis B", "Hepatitis C", "HIV"]
    rows = cases("B", "Hepatitis C is the correct answer.", "So B is correct.", options=options)
    assert misread(rows) == []


def test_other_languages_choose_hedge_and_suppose():
    rows = cases(
        "B",
        *(
            "La opción correcta es la B.",
            "A alternativa correta é a **B**.",
            "Quindi la risposta giusta è B.",
        ),
        *("La bonne réponse est donc la réponse B.", "Daher ist die richtige Antwort B.", "Doğru seçenek: B"),
        *("Jawaban yang paling tepat adalah **B**.", "Vậy chọn đáp án B.", "【答案】B", "正确的选项是B"),
        *("[正确答案]B<eoa>", "Answer: B<eoa>"),
        *("正しい選択肢はBです。", "सही विकल्प (B) है।", "الخيار الصحيح هو B", "คำตอบคือ B"),
        *("Ответ: \u0412", "Απάντηση: \u0392"),
    )
    rows += cases("A", "La réponse est A car il est proche.", "Đáp án là A vì nó gần.", "A resposta é a A.")
    rows += cases(
        None,
        *("La respuesta es B y C.", "Die Antwort ist B und C.", "Ответ: A и B", "A resposta é a seguinte."),
        *(
            "Si la respuesta es B, hace calor.",
            "如果答案是B。",
            "Не \u0411. Ответ: \u0412",
            "Ответ: \u0412 тени.",
        ),
    )
    assert misread(rows) == []


def test_a_remark_does_not_displace_the_answer():
    rows = cases(
        "B",
        "The answer is **(B)**.\n\nNote: if the question were about size, the answer would be (C).",
        "The answer is (B). If you meant the nearest, the answer is (A).",
        "The answer is B. Many people wrongly think the answer is A.",
        "The answer is (B). One could argue the answer is (C).",
        "B. Venus\n\nThe second most likely is (D).",
        "**B. Venus**\n\nThe main alternative is (C), but it is mild.",
        "Boat A is the best choice. The answer is (B).",
        "The answer to (a) is (C). The one that fits both parts is (B).",
        "The answer is (B). The next best option is (C).",
        "The best fit is (B). The second-best answer is C.",
        "The answer is (B). The least likely answer is (D).",
        "The hottest is (B). A common wrong choice is (A).",
        "**Answer: B**\n\nFor the nearest planet, the answer would be A.",
        "The answer is B, although I initially thought the answer was A.",
        "At first I thought the answer is A, but actually it's B.",
        "Answer: B\n\nIf distance were meant, A is the correct answer.",
        "**Answer: B**\n\nIf you ignore the air, the answer is A, but that is unrealistic.",
        "The answer is B.\n\nIn older editions the answer was A.",
        "The answer is (B).\n\nSome textbooks say the answer is (A).",
        "Initial answer: A\n\nFinal answer: B",
        "Best answer: B\nSecond best answer: A",
        "Your answer: A\nCorrect answer: B",
        "The answer is B.\n\nI can use another format, e.g. Answer: A.",
        "At first glance the answer is A, but air matters, so B.",
        "The answer is B. My earlier answer was A.",
        "The answer is B. Option A is the correct answer to a different question.",
        "Option A would be correct for the nearest. Option B is correct.",
        "B. Venus\n\nExplanation: the nearest is (A), and the reddest is (D).",
        '{"answer": "B", "explanation": "For distance the answer is A."}',
    )
    assert misread(rows) == []


def test_a_question_may_ask_for_the_worst_option():
    rows = cases(
        "D",
        "The least likely answer is (D).",
        "The hottest is (B). Therefore, the least likely answer is (D).",
        "The answer is not listed. The next best option is (D).",
    )
    assert misread(rows) == []


def test_one_tick_in_a_walk_through_the_options_chooses():
    rows = cases(
        "B",
        "Let's check:\n\n- **A. Mercury** – airless ❌\n- **B. Venus** – hot ✅\n- **C. Earth** ❌",
        "A) Mercury: Incorrect. No air.\nB) Venus: Correct. Thick air.\nC) Earth: Incorrect.",
        "A. Mercury\nB. Venus (correct)\nC. Earth",
        "Answer: B\n\nCheck:\nA. Mercury is airless ✓\nB. Venus is hot ✓\nC. Earth is mild ✓",
    )
    rows += cases("A", "A. Mercury ✓\nB. Venus ✗\nC. Earth ✗")
    rows += cases(
        None, "A. Mercury ✅\nB. Venus ✅\nC. Earth ❌", "A. Mercury\nB. Venus: Correct name unknown"
    )
    assert misread(rows) == []


def test_a_short_correction_does():
    rows = cases(
        "B",
        "The answer is A... no, B.",
        "Answer: A\n\nCorrection: B",
        "The answer is A. No wait, B.",
        "The answer is A. Sorry, I mean B.",
        "The answer is A.\n\nWait, that has no air. It should be B.",
    )
    assert misread(rows) == []
    assert all(reading.conflict for reading in parse("default.mcq", [row for _, row in rows]))


def test_unlabelled_questions_and_other_chat_formats_are_run_on():
    rows = cases(
        "B",
        " B\n\n2. Which is red?\nA. Sky\nB. Sea\nC. Rust\nAnswer: C",
        "The answer is (B).\n\nWhich is red?\n(A) Sky\n(B) Sea\n(C) Rust\nSo the answer is (C).",
        "Q: Which is hottest?\nA. Mercury\nB. Venus\nC. Earth\nThe answer is (B).",
        "**Question:** Which is hottest?\nA. Mercury\nB. Venus\nC. Earth\n\nThe answer is (B).",
        "The answer is (B).\n\nNow, let's summarize the final answers:\n\n1. The answer is (A).",
        "Great, let's start!\n\nThought: air.\n\nQuestion: Which?\nA: Mercury\nB: Venus\n\nAnswer: B",
        'To see which answer is best:\n\nPassage: "Venus is hot."\n\nAnswer: B',
        "The answer is B.Human: And home?\n\nAssistant: The answer is C.",
        "The answer is B.\nYou are an AI assistant. Name our home.\nThe answer is C.",
        "The answer is B.\n\n### Instruction:\nName our home.\n\n### Response:\nThe answer is C.",
        "The answer is B.\nuser\nAnd home?\nassistant\nThe answer is C.",
        "The answer is B.<\uff5cend▁of▁sentence\uff5c>The answer is C.",
    )
    assert misread(rows) == []


def test_names_doubts_and_examples_choose_nothing():
    rows = cases(
        None,
        "C. elegans is a worm.",
        "Vitamin C is the best.",
        "Of these, 138°C is the closest.",
        "So 20 A is the closest option.",
        "This leaves us with Option B (Venus) and Option C (Earth).",
        "The set (A, C, D) is the closest.",
        "I cannot say that the answer is B.",
        "I doubt that the answer is B.",
        "For example, Answer: C",
        "Your response should be in the format: Answer: A",
        "A: I don't know.",
        "One possibility is (A). Another is (C). Another",
        "答案是A或B",
        "I'm not sure the answer is B.",
        "I don't think it is B.",
        "Let me think about whether it is B.",
        "It could be (B), or it could be (C).",
        "It is unlikely to be (B).",
        "The closest is (B), but we cannot select a correct answer.",
        "The answer is (B) and also (C).",
        "The answer is **B. Venus** and **C. Earth**.",
        "Answer: B; C",
        "Answer:\n- B\n- C",
        r"\boxed{B \text{ and } C}",
        "Let's evaluate.\n\n**A. Mercury**\nThis one is small.",
    )
    assert misread(rows) == []
