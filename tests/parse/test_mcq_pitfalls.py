"""Replayed examples, other people's answers, hedges, today's thinking markers and other languages."""

from support.parsing import ELEMENTS, cases, misread

ALKENES = ["pent-1-ene", "(E)-pent-2-ene", "(Z)-pent-2-ene", "(R)-butan-2-ol", "(2S)-octan-2-ol"]
SIZES = ["12 m", "18 m", "24 m", "30 m"]


def test_replayed_examples():
    def replay(form, letters="DACDA"):
        return "".join(form.format(letter=letter, n=n) for n, letter in enumerate(letters, 1))

    rows = cases(
        "B",
        replay("The answer is ({letter}).\n\n", "DACDAB"),
        replay("The answer is ({letter}).\r\n", "DACDAB"),
        replay("The answer is {letter}\n", "DACB"),
        replay("**Answer:** {letter}\n", "DACDAB"),
        replay("{n}. The answer is ({letter}).\n") + "\nAir traps heat. The answer is (B).",
        replay("The answer is ({letter}).\n", "DACDAB")
        + "\nQuestion: Which?\nA. x\nB. y\nThe answer is (A).",
        "Air traps heat. The answer is (B).\n" + replay("The answer is ({letter}).\n"),
    )
    rows += cases(None, replay("The answer is ({letter}).\n") + "The answer is (-9).")
    assert misread(rows) == []


def test_quoted_rejected_and_supposed_answers():
    rows = cases(
        "B",
        'My friend said "the answer is A", but he forgot the air.\n\nB',
        "The textbook claims the answer is (C), which is wrong.\n\n**B. Venus**",
        'The answer is (B). The key says "the answer is (D)", but that is a misprint.',
        "Answer: B\n\nA student wrote: Answer: C",
        "One might think the answer is (A), but air matters.\n\nB",
        "At first I thought the answer was A, but that ignores the air.\n\nB",
        "You might be tempted to choose A, but it has no air.\n\nB",
        "A common mistake is to think the answer is (A).\n\n(B)",
        "The answer is (B). If we pick C, the air is too thin.",
        "The answer is (B). If I were to choose D, it would be too cold.",
        "The answer is (B). Suppose the answer is (C): then it would be mild.",
        "The answer is (B). Had the question asked for the nearest, I would choose A.",
        "The answer is (B). If it had no air, I would pick A.",
        r"\boxed{B}. If the answer is \boxed{C}, the air is thin.",
        "I must put it between <answer> and </answer>. <answer>B</answer>",
        "<answer>B</answer> It stands between <answer> and </answer>.",
        "> **Answer: B**",
        'Topic: Planets\nQuestion: Which is hottest?\nA: Mercury\nB: Venus\n\nAction: Answer("B")',
    )
    rows += cases(
        None,
        'He wrote "the answer is (A)", but that is wrong.',
        "It is tempting to say the answer is Mercury.",
        "I must put it between <answer> and </answer>.",
    )
    assert misread(rows) == []


def test_hedges_with_option_text():
    rows = cases(
        None,
        "The answer is B. Venus or D. Mars.",
        "The answer is B: Venus or D: Mars.",
        "The answer is **B) Venus** or **D) Mars**.",
        "The answer is (B) Venus, or possibly (D) Mars.",
        "The answer is (B) Venus and (D) Mars.",
        "The answer is option B (Venus) or option D (Mars).",
        "The answer is B - Venus or D - Mars.",
        "The answer is (B) Venus / (D) Mars.",
        "The answer is B Venus or D Mars",
        "Answer: [ B ] or [ D ]",
        "B. Venus or D. Mars",
        'Action: Answer("B") or Answer("D")',
        "La respuesta es B o C.",
        "Die Antwort ist B oder C.",
    )
    rows += cases(
        "B",
        "The answer is (B) Venus, rather than (A) Mercury or (D) Mars.",
        "The answer is (B) Venus, not (A) or (D).",
        "The answer is B. Venus is hotter than A. Mercury or D. Mars.",
        "The answer is (B) Venus because neither Mercury or (D) Mars has air.",
        "The answer is ( B ).",
        "( B )",
        "Air traps heat.\n[ B ]",
        r"\boxed{ B }",
    )
    rows += cases("B", "So the answer is (B) H, P, L.", options=None)
    assert misread(rows) == []


def test_a_stereodescriptor_is_no_label():
    rows = cases(
        "B", "(E)-pent-2-ene", "The product is (E)-pent-2-ene.", "B. (E)-pent-2-ene", options=ALKENES
    )
    rows += cases("B", "Answer: B (E)-pent-2-ene", r"\boxed{(E)\text{-pent-2-ene}}", options=ALKENES)
    rows += cases("C", "The answer is (Z)-pent-2-ene.", options=ALKENES)
    rows += cases("D", "The answer is (R)-butan-2-ol.", options=ALKENES)
    rows += cases(None, "The answer is (E)-hex-3-ene.", options=ALKENES)
    assert misread(rows) == []


def test_values_as_people_write_them():
    rows = cases(
        "B", "The answer is 18 m. Since it returns, we double 9.", "The answer is 18 m!", options=SIZES
    )
    rows += cases(None, "The answer is 18 lakh.", options=["12", "18"])
    assert misread(rows) == []


def test_thinking_markers_and_cut_thinking():
    rows = cases(
        "B",
        "<|channel>thought\nThe answer is (A).\n<channel|>The answer is (B).<turn|>",
        "The answer is (A).<|close|>think<|sep|><|open|>response<|sep|>B<|close|>response<|sep|>",
        "The answer is (A).<|close|>think<|sep|><|open|>response<|sep|>Venus<|close|>response<|sep|>",
        "<seed:think>Answer: A</seed:think>B",
    )
    rows += cases(
        None,
        "<|channel>thought\nThe answer is (B).",
        "<|open|>think<|sep|>The answer is (B).",
        "Okay, so it could be Mars. Wait, no. So the answer is (B).",
        "The air matters. So the answer is (B). But wait, is that so? Let me see, the",
        "Let me think. Maybe the answer is (B). But the orbit of the",
        finish_reason="length",
    )
    rows += cases("B", "The answer is (B). Its air is thick, and the", finish_reason="length")
    assert misread(rows) == []


def test_the_languages_of_mmmlu_and_global_mmlu():
    rows = cases(
        "B",
        *"""
        መልስ: B|ትክክለኛው መልስ B ነው።|الإجابة الصحيحة هي B|الجواب: (B)|الإجابة: ب|উত্তর: B|সঠিক উত্তর হল B।
        উত্তর হলো (B)|Správná odpověď je B.|Die richtige Antwort lautet B.|**Antwort:** B
        Η σωστή απάντηση είναι B.|Η απάντηση είναι το B.|Respuesta: B|La respuesta correcta es la B.
        La respuesta correcta es la opción B.|پاسخ صحیح گزینه B است|پاسخ: B|Ang tamang sagot ay B.
        La bonne réponse est B.|La réponse est la B.|Réponse : B|Amsa: B|התשובה הנכונה היא B|उत्तर: B
        सही उत्तर B है।|उत्तर है (B)|उत्तर (B) है।|Jawaban yang benar adalah B.|Jawabannya adalah B.
        Azịza ya bụ B.|La risposta corretta è B.|La risposta è la B.|正解はBです。|回答：B|答え: B
        정답은 B입니다.|답변: B|정답: B|Жооп: B|Atsakymas: B|Valiny: B|Jawapannya ialah B.|जवाफ: B
        Het antwoord is B.|Het juiste antwoord is B.|Yankho ndi B.|Poprawna odpowiedź to B.
        A resposta correta é a alternativa B.|Resposta: B|Răspunsul corect este B.|Ответ — B
        Правильный ответ B.|පිළිතුර: B|Mhinduro: B|Jawaabtu waa B.|Одговор је B.|Odgovor je B.|Svaret är B.
        Jibu sahihi ni B.|Jibu ni (B).|సమాధానం: B|Doğru cevap B'dir.|Cevap: B|Відповідь: B
        Đáp án đúng là B.|Câu trả lời là B.|Ìdáhùn: B|Ìdáhùn ni B.|正确答案是 B|答案為B|答案：**B**
        应选B项。
        """.strip()
        .replace("\n        ", "|")
        .split("|"),
    )
    rows = [(letter, {**row, "response": f"… 42.\n{row['response']}"}) for letter, row in rows]
    rows += cases(
        "A",
        "La respuesta es A porque está cerca.",
        "Jibu ni A.",
        "정답은 A 입니다.",
        "Die Antwort ist A, weil",
    )
    rows += cases(
        None,
        "A resposta é a mais quente.",
        "La risposta è a metà strada.",
        "La respuesta es e = 2.",
        "La réponse est d'environ 5.",
        "Odpowiedź to a może nie.",
        "B不正确。",
        "選項B是錯的。",
        options=ELEMENTS,
    )
    assert misread(rows) == []


def test_the_styles_of_chat_models():
    rows = cases(
        "B",
        "### ✅ Final Answer:\n\n$$\n\\boxed{\\text{B}}\n$$",
        "**Final Answer**\n\\boxed{B}",
        "Therefore, the correct answer is **(B) Venus**.\n\n**Why not the others?**\n- **A** is airless.",
        "The best answer is:\n\n**B) Venus**\n\nOption A is incorrect because it has no air.",
        "**Correct Option: B**",
        "Thus the correct choice is **Option B**.",
        "ANSWER: $B$",
        "The answer is (B).\r\n\r\nFinal Answer: The answer is (C).",
        "Hence **B** is the correct answer.",
        "| Planet | Heat |\n|---|---|\n| A | low |\n\nSo the answer is **B**.",
        "The final answer is: B",
        "Answer: **B**\n\nA. Mercury – no.\nC. Earth – no.",
        'Thought: air.\nAction: Answer("B")\nObservation: done',
        "Action: Answer(B)",
        "Action: Answer('B')",
        'Action: Answer("B: Venus")',
        'Action: Answer("Venus")',
        'The answer is (A).\nAction: Answer("B")',
    )
    assert misread(rows) == []
