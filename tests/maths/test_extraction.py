"""What the math parsers read from a response."""

import random

import pytest

from support.maths import golds, parse

# Response, answer, rule.
READ = [
    ("The\u00a0answer\u00a0is\u00a012.", "12", "answer_is"),
    ("答案\uff1a\uff11\uff12", "12", "answer_is"),
    ('```json\n{"answer": 12}\n```', "12", "json"),
    ("<|begin_of_box|>12<|end_of_box|>", "12", "answer_tag"),
    ("Each costs $4, so 3 cartons cost 3 * $4 = $12.", "12", "conclusion"),
    ("Therefore, the number of ways for 8 people to sit such that none is alone is 12.", "12", "conclusion"),
    ("Therefore, a + b + c ≡ 3*4 ≡ 12 (mod 13).", "12", "conclusion"),
    ("Therefore, f(2015, 2) = 12.", "12", "conclusion"),
    ("Thus, m + n = 12.", "12", "conclusion"),
    ("Thus, x + y = 12.", "x + y = 12", "conclusion"),
    ("Answer: Rs. 12", "12", "answer_is"),
    ("22 - 10 = 12\n\nTherefore, the $22 bill drops to $12.", "12", "conclusion"),
    ("So she pays $12 instead of $22.", "12", "conclusion"),
    ("Thus she pays $12, not $22.", "12", "conclusion"),
    ("Answer: 12\n\nAlternative answer: 22", "12", "answer_is"),
    (r"\boxed{12}. Without the coupon it would be \boxed{22}.", "12", "box"),
    ("Final Answer → 12", "12", "final_answer"),
    ("The answer is 12.\n\nNote: if she had 3 sons, the answer would be 15.", "12", "answer_is"),
    ("Therefore, Maya has 12 of her 36 pens left.", "12", "conclusion"),
    ("So Maya has __12__ pens.\n\nConfidence: 95%", "12", "conclusion"),
    ("So Maya has 12 pens.\n\n*Check: 12 + 16 = 28 ✓*", "12", "conclusion"),
    ("So Maya has 12 pens.\n\nWould you like a similar problem?", "12", "conclusion"),
    ("So the chance is 3/4, or 0.75.", "3/4", "conclusion"),
    ("她买了36支。所以还剩下12支。", "12", "conclusion"),
    ("12\n\nExplanation: She buys 36 and gives away 24.", "12", "opening"),
    ("**15**\n\nShe buys 36.\n\nTherefore, she keeps 12.", "12", "conclusion"),
    ("\x08oxed{12}", "12", "box"),
    ("Thus, the answer is **12**!", "12", "answer_is"),
    ("The answer is 12 (twelve).", "12", "answer_is"),
    ("Final Answer: **12** ✅", "12", "final_answer"),
    ("The answer is 12. A common wrong answer is 15.", "12", "answer_is"),
    (r"\boxed{12}. If x were 3, the answer would be \boxed{15}.", "12", "box"),
    (r"analysisMaybe \boxed{3}.assistantfinalThe answer is 12.", "12", "answer_is"),
    (r"◁think▷\boxed{3}◁/think▷The answer is 12.", "12", "answer_is"),
    (r"\boxed{12}Human: What is 2+2? Assistant: \boxed{4}", "12", "box"),
    ("\\boxed{12}\n### Instruction:\nWhat is 2+2?\n### Response:\n\\boxed{4}", "12", "box"),
    (r"So $\boxed{\frac{\sqrt{2^{3}}}{4}}$.", r"\frac{\sqrt{2^{3}}}{4}", "box"),
    (r"\boxed{\{1, 2\}}", r"\{1, 2\}", "box"),
    (r"\boxed{3}, but rather \boxed{4}", "4", "box"),
    (r"\boxed{3}. To check: \boxed{\frac{1}{", "3", "box"),
    (r"\boxed{91}. I used \boxed because you asked.", "91", "box"),
    (r"\boxed{91}, in \boxed{} as asked, like \boxed{\text{your answer}}", "91", "box"),
    (r"Hence $\boxed 9$.", "9", "box"),
    (r"\fbox{958}", "958", "box"),
    (r"$x = \boxed{2}$ or $x = \boxed{3}$", "2, 3", "box"),
    (r"\boxed{1, 2, ...}", "1, 2, …", "box"),
    (r"\boxed{\sqrt2}. The answer is about 1.41.", r"\sqrt2", "box"),
    (r"\boxed{5}. This answer is consistent with the table.", "5", "box"),
    (r"\boxed{5}. Wait, I dropped a case. The answer is 7.", "7", "answer_is"),
    ("\\boxed{5}\nFinal answer: 7", "7", "final_answer"),
    (r"The answer is 5. Or rather \boxed{7}.", "7", "box"),
    (r"<think>\boxed{8}</think>It is \boxed{11}.", "11", "box"),
    (r"Perhaps \boxed{8}.</think>The answer is 11.", "11", "answer_is"),
    (r"\boxed{11} <think>or \boxed{8}</think>", "11", "box"),
    ("19 + 2*64 = 147.\n\nFinal Answer: **26**", "26", "final_answer"),
    ("**Final Answer:** 26", "26", "final_answer"),
    ("### Final Answer\n\n$$\n\\frac{1}{2}\n$$", r"\frac{1}{2}", "final_answer"),
    ("Final Answer: The final answer is $2x$. I hope it is correct.", "2x", "final_answer"),
    ("Final answer: She earns $18 every day.", "18", "final_answer"),
    ("Thus, the answer is:\n\\[ \\frac{207}{64} \\]", r"\frac{207}{64}", "answer_is"),
    ("The answer is 3.5, because 7/2 is the mean.", "3.5", "answer_is"),
    ("The answer is 12 apples.", "12 apples", "answer_is"),
    ("The answer is 2 or 3.", "2 or 3", "answer_is"),
    ("The answer is 4. No, the answer is 5.", "5", "answer_is"),
    ("The answer is 5. This answer is reasonable.", "5", "answer_is"),
    ("The answer is 5. If the answer is 6, the sum is odd.", "5", "answer_is"),
    ("The answer is Monday.", "Monday", "answer_is"),
    ("The answer is 2**10.", "2^10", "answer_is"),
    ("Final answer: **(x + 1)**2 - 2**n**2**", "(x + 1)^2 - 2^n^2", "final_answer"),
    ("The answer is **5**m.", "5m", "answer_is"),
    ("Final answer:\n- 5", "5", "final_answer"),
    ("Final answer:\n-5", "-5", "final_answer"),
    ("Final answer:\n$$\n- 5\n$$", "- 5", "final_answer"),
    (r"\boxed{<}", "<", "box"),
    ('{"answer": [[1, 2], [3, 4]], "steps": ["a"]}', "[[1, 2], [3, 4]]", "json"),
    ("ANSWER: -1, 3", "-1, 3", "answer_is"),
    ("Answer: $x^2 + 1$", "x^2 + 1", "answer_is"),
    ("9 * 2 = 18\n#### 18", "18", "hashes"),
    ("#### 1,200\n\n#### 2. Check the sum", "1,200", "hashes"),
    ("<answer> 7/2 </answer>", "7/2", "answer_tag"),
    (r'{"reasoning": "the answer is 3", "answer": "\\frac{1}{2}"}', r"\frac{1}{2}", "json"),
    ('{"reasoning": "a "quoted"\nline", "answer": "\\frac{1}{2}"', r"\frac{1}{2}", "json"),
    (r'{"answer": "4\u03c0"}', "4π", "json"),
    (r'{"answer": "$\\boxed{6}$"}', "6", "json"),
    ('{"answer": 12}', "12", "json"),
    ('{"answer": -1.5, "sure": true}', "-1.5", "json"),
    ('{\n"answer": 1/2\n}', "1/2", "json"),
    ("{'final_answer': '12'}", "12", "json"),
    ('{"answer": ["1", "2"]}', "1, 2", "json"),
    ('{"answer": "No solution"}', "No solution", "json"),
    ("{answer: 5}", "5", "json"),
    ('```json\n{"answer": "5}\n```', "5", "json"),
    ("Answer: The total is 18 dollars.", "18", "answer_is"),
    (r"**Final Answer:** The area of the triangle is $6\sqrt{3}$.", r"6\sqrt{3}", "final_answer"),
    ("The answer is 12, not 13.", "12", "answer_is"),
    (r"Hence the answer is $\frac{1}{2}.$ We are done.", r"\frac{1}{2}", "answer_is"),
    ("The value of $x$ is $5$.", "5", "conclusion"),
    ("2x = 10. Therefore, $x = 5$.", "x = 5", "conclusion"),
    (" 42\n", "42", "bare"),
    (r"$\frac{1}{2}$.", r"\frac{1}{2}", "bare"),
    ("x = 3", "x = 3", "bare"),
    ("18 dollars", "18 dollars", "bare"),
    ("Saturday", "Saturday", "bare"),
    ("We add 5 and 7.\nTherefore, the area is $12\\pi$.", r"12\pi", "conclusion"),
    ("9 * 2 = 18. So she earns $18 a day.", "18", "conclusion"),
    ("It is \\boxed{4}.\n\nProblem:\nFind 2 + 7.\n\nSolution:\n\\boxed{9}", "4", "box"),
    ("The answer is 4.\n\nQ: And 2 + 7?\nA: The answer is 9.", "4", "answer_is"),
    ("Sure.\n**Problem:** Find 2 + 7.\n**Solution:** \\boxed{9}\nProblem 2: \\boxed{1}", "9", "box"),
    ("Step 1.\nQuestion: what is 2 + 7? It is \\boxed{9}.", "9", "box"),
    ("\\boxed{4}<|im_end|>\\boxed{9}", "4", "box"),
    ("Therefore, Janet makes $18 a day.", "18", "conclusion"),
    ("Therefore, Rosie can run 50 miles in 7 hours.", "50", "conclusion"),
    ("8 * $1.50 = $12.\n\nTherefore, 8 pens will cost $12.", "12", "conclusion"),
    ("Since he cannot buy part of a box, he needs **48 boxes**.", "48", "conclusion"),
    ("Thus, the number of pupils who cannot swim is 48.", "48", "conclusion"),
    ("Therefore, she got 4 questions wrong.", "4", "conclusion"),
    ("Thus, it costs $48, including the $4 tip.\n\nLet me know if that helps!", "48", "conclusion"),
    ("So he uses .44 inches of chalk.", ".44", "conclusion"),
    ("Thus, the total is:\n\\[\n\\text{Total} = 40 + 8 = 48 \\text{ sheep}\n\\]", "48", "conclusion"),
    ("Hence, the perimeter is $2x + 2y = 80$.", "80", "conclusion"),
    ("Hence, the line is $2x + 2y = 80$.", "2x + 2y = 80", "conclusion"),
    ("Therefore, $a = 1$ and $b = 2$, so $a + b = 3$.", "3", "conclusion"),
    ("Thus, there are 10 sets such that a * b = 2310.", "10", "conclusion"),
    (r"So the answer is $\frac{7x}{x} = \frac{7}{1} = 7$.", "7", "answer_is"),
    ("Question 1: how many? So 3.\nQuestion 2: and twice that? \\boxed{6}", "6", "box"),
    ("Thus, he has 3.\n\nQuestion: and twice that? \\boxed{6}", "3", "conclusion"),
    ("3 + 4 = 7\nA: 7", "7", "answer_is"),
    ("Prices:\nA: 5\nB: 7\nTherefore, the total is 12.", "12", "conclusion"),
    ("La respuesta es 2,5 euros.", "2.5", "answer_is"),
    ("उत्तर है १८।", "18", "answer_is"),
]

UNREAD = [
    None,
    "",
    r"<think>A first try gives \boxed{15}, but",
    r"<think>\boxed{15}</think>",
    r"The final answer is $\boxed{\frac{1}{",
    r"\boxed{}",
    "We have 3 + 4 = 7, and then 7 * 2 = 14",
    "First, x = 3. So we need to add 4.",
    "Therefore, the angle is 180 - (146.67 + 36.",
    "2x + 3 =",
    "2x + 3 = 7\n2x = 4",
    "Answer: 1. Add 3 and 4 to get",
    "Answer: To solve this, add 3 and",
    "Answer: The cost is 5. Then we add",
    "We add 2 and 3. The sum is 5.",
    "The answer is a factor of 12.",
    "Maybe the answer is 5, but let me",
    "Is the answer 5? Or the answer is 6?",
    "The answer is not 5.",
    "#### 1. Set up\nLet x be",
    '{"reasoning": "2 + 2", "answer": "12',
    '{"answer": "___"}',
    '{"answer": "Cannot be determined"}',
    "I cannot solve this.",
    "So each box has 48 apples. To find the total, multiply by the number of boxes.",
    "So the cost is 48.\n\n### Step 3: Add the tax",
    "So far, they have 105 + 45 = 150 apples.",
    "So the total is 48 * 2 = 9",
    "Therefore, $(x-7)^2 - 46$ is least when $x = 7$.",
    "La respuesta es correcta.",
    "x is 5, I think\n\nProblem: Find 2 + 7.\nSolution: \\boxed{9}",
]


def test_default_reads():
    rows = parse([response for response, _, _ in READ])
    assert [
        (case[0], row and row["answer"], row and row["rule"]) for case, row in zip(READ, rows, strict=True)
    ] == READ
    assert all(row["matched"] in case[0] for case, row in zip(READ, rows, strict=True))


def test_the_question_singles_out_a_value():
    question = "A trip has 3 legs of 40 minutes. How many hours does it take?"
    responses = ["So it takes 120 minutes, which makes 2 hours.", "So the 3 legs take 2 hours."]
    assert [row["answer"] for row in parse(responses, question=question)] == ["2", "2"]
    worked = ["The legs are 120 minutes. That is 120 / 60 = 2 hours.", "We go on. All legs are 3 * 40 = 120."]
    assert [row and row["answer"] for row in parse(worked, question=question)] == ["2", None]
    assert parse(["So it is over after 3 legs."], question=question) == [None]


def test_windows_line_ends_change_nothing():
    rows = parse([response.replace("\n", "\r\n") for response, _, _ in READ])
    assert [row and row["answer"] for row in rows] == [answer for _, answer, _ in READ]


def test_default_does_not_guess():
    assert [(text, row) for text, row in zip(UNREAD, parse(UNREAD), strict=True) if row] == []


def test_what_a_token_limit_may_have_cut_does_not_count():
    responses = [
        "The answer is 12",
        "12",
        "#### 12",
        "So the area is 12.",
        "The answer is 12. Next",
        r"\boxed{12}",
    ]
    rows = parse(responses, finish_reason="length")
    assert [row and row["answer"] for row in rows] == [None, None, None, None, "12", "12"]


def test_a_change_of_mind_is_flagged_and_a_restatement_is_not():
    changed = [r"\boxed{3}. No: \boxed{4}", r"The answer is 3. No: \boxed{4}"]
    restated = [r"\boxed{\frac{1}{2}}. The answer is 0.5.", r"\boxed{30^\circ}. The answer is 10 + 20 = 30."]
    assert [row["conflict"] for row in parse(changed + restated)] == [True, True, False, False]


def test_strict_reads_the_last_box_alone():
    responses = [r"\boxed{2} or \boxed{3}. Final answer: 4", "The answer is 4.", r"<think>\boxed{1}"]
    assert [row and row["answer"] for row in parse(responses, "strict")] == ["3", None, None]


def test_golds():
    cases = {
        " 18 ": "18",
        r"$\frac{1}{2}$": r"\frac{1}{2}",
        r"\(x\)": "x",
        r"\$40": r"\$40",
        "$8$,$4$": "$8$,$4$",
        r"First \boxed{1}, so that in all there are $\boxed{\frac{1}{2}}$.": r"\frac{1}{2}",
        r"The roots are $\boxed{1}$ and $\boxed{2}$.": "1, 2",
        "9 * 2 = <<9*2=18>>18\n#### 1,800\n": "1,800",
        "": None,
    }
    assert golds(cases) == list(cases.values())


@pytest.mark.parametrize("parser", ["default", "strict"])
def test_any_text_parses_and_matches_are_substrings(parser):
    pieces = [r"\boxed", "{", "}", '"answer": ', '"', "\\", "\n", "$", "The answer is ", "####", "<answer>"]
    pieces += ["</answer>", "<think>", "</think>", "\nProblem:", "1", ".", " ", "√", "\0", "[", "]"]
    pieces += [r"\ud800", r"\boxed{2}"]
    rng = random.Random(0)
    responses = ["".join(rng.choices(pieces, k=rng.randrange(14))) for _ in range(3000)]
    responses.append("x + " * 25_000 + r"\boxed{" * 1000 + r" \boxed{1}")
    responses.append(r"The answer is 4. \boxed{4} " * 4000)
    rows = parse(responses, parser)
    assert [row["answer"] for row in rows[-2:]] == ["1", "4"]
    read = [(text, row) for text, row in zip(responses, rows, strict=True) if row and "<think>" not in text]
    assert len(read) > 50
    assert [text for text, row in read if row["matched"] not in text] == []
