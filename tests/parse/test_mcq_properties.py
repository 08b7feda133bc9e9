"""What must hold for the default parser over labelled cases and over seeded random responses."""

import gzip
import json
import random

import pytest

from steady_eval.sql import catalog
from support.parsing import parse, published_outputs, with_responses

OPTIONS = ["Mercury", "Venus", "Earth", "Mars", "Jupiter"]
STATEMENTS = [
    "The answer is (@).",
    "The best answer is @.",
    "Answer: @",
    "ANSWER: @",
    "**Answer:** @",
    r"\boxed{@}",
    r"The answer is \(\boxed{@}\).",
    "The closest option is (@).",
    "Option @ is correct.",
    '{"answer": "@"}',
    "Final Answer: The answer is (@).",
]
REASONING = [
    "A planet with air keeps its heat.",
    "I recall that the orbit matters.",
    "We have E = 3 and B = 2.",
    "Vitamin C is beside the point.",
    "Options A and D seem weak.",
    "Größe zählt, 温度 too.",
    "It's 4.5 times as far.",
]
FRAGMENTS = [
    *STATEMENTS,
    *REASONING,
    "<think>",
    "</think>",
    "\nQuestion:",
    "\nA. x\nB. y\n",
    "\n===\n",
    "Wait,",
    "If the",
    "the wrong",
    "answer is @",
    "answer is (@",
    "or (@)",
    "Now, combining all the answers:",
    "@",
    "(@)",
    ")",
    ".",
    "Venus",
    "The answer is not listed.",
    "\x00",
    "\x01",
    "\\",
    "'",
    "%",
    "<|im_end|>",
    "The\u00a0answer\u00a0is\u00a0@.",
    "答案是@",
    "总结以上答案",
    "◁think▷",
    "◁/think▷",
    "✅",
    "It is:\n\\[",
    "If it were so, the",
    "Which?\nA. x",
    "Probably @.",
    "The next best",
    "The answer is @.",
    "总结以上答案：",
    "\n@. Venus ✅",
    "Venus is the hottest.",
    "The answer is (@).\n" * 3,
    'He wrote "',
    "La réponse est @.",
    "Jibu: @",
    "<channel|>",
    "<unused95>",
    "Your answer: @",
    "Ответ: \u0412",
    'Answer("@")',
]


def random_rows(seed, count):
    rng = random.Random(seed)
    for _ in range(count):
        parts = [rng.choice(rng.choice([STATEMENTS, FRAGMENTS])) for _ in range(rng.randint(1, 4))]
        text = "".join(
            part.replace("@", rng.choice("ABCEIX")) + rng.choice([" ", " ", "\n", "\n\n", "\r\n", ""])
            for part in parts
        )
        options, finish_reason = rng.choice([OPTIONS, OPTIONS, None]), rng.choice([None, None, "length"])
        yield {"response": text, "options": options, "finish_reason": finish_reason}


@pytest.mark.parametrize(
    ("name", "unread"), [("reports.jsonl", 0), ("faults.jsonl", 0), ("replay.jsonl.gz", 0), ("real.jsonl", 1)]
)
def test_labelled_cases_get_no_wrong_letter(shared, name, unread):
    with (gzip.open if name.endswith(".gz") else open)(shared / f"data/cases/mcq_{name}", "rb") as file:
        cases = [json.loads(line) for line in file]
    readings = zip(cases, parse("default.mcq", cases), strict=True)
    assert [found.answer for case, found in readings if found.answer != case["expected"]] == [None] * unread


@pytest.mark.parametrize("parser", ["default.mcq", "strict.mcq"])
def test_an_answer_is_a_shown_letter_with_evidence_in_the_response(parser):
    rows = list(random_rows(seed=1, count=3000))
    answered = [
        (row, reading) for row, reading in zip(rows, parse(parser, rows), strict=True) if reading.answer
    ]
    assert len(answered) > 1000
    for row, reading in answered:
        assert reading.answer in ("ABCDE" if row["options"] else "ABCDEI")
        assert reading.rule
        assert reading.matched
        assert reading.matched in row["response"]


def test_reasoning_thinking_and_run_on_leave_a_statement_alone():
    rng = random.Random(2)
    rows, letters = [], []
    for _ in range(1500):
        letter, other = rng.sample("ABCDE", 2)
        decoy = rng.choice(STATEMENTS).replace("@", other)
        before = rng.choice(["", f"<think>{decoy}</think>", f"{decoy}\n</think>\n"])
        reasoning = " ".join(rng.sample(REASONING, rng.randint(0, 4)))
        after = rng.choice(
            ["", "\n", f"\n\nQuestion: Which?\nA. x\nB. y\n{decoy}", "\n" + rng.choice(REASONING)]
        )
        rows.append(
            {
                "response": f"{before}{reasoning}\n{rng.choice(STATEMENTS).replace('@', letter)}{after}",
                "options": OPTIONS,
            }
        )
        letters.append(letter)
    readings = parse("default.mcq", rows)
    assert [
        row
        for row, reading, letter in zip(rows, readings, letters, strict=True)
        if (reading.answer, reading.conflict) != (letter, False)
    ] == []


def assert_shortcut_changes_nothing(rows):
    """Compare the parser with itself when no response is settled early."""
    query = (
        "select row_id, answer, rule, coalesce(conflict, false) as conflict "
        f"from responses left join ({catalog.text('default.mcq')}) using (row_id) order by row_id"
    )
    usual, thorough = with_responses(rows), with_responses(rows)
    thorough.require("mcq_head")
    thorough.execute("create or replace macro mcq_head(text) as '?'")
    assert [
        (rows[a["row_id"]], a, b)
        for a, b in zip(usual.records(query), thorough.records(query), strict=True)
        if a != b
    ] == []


def test_the_shortcut_agrees_with_the_full_reading_of_random_responses():
    assert_shortcut_changes_nothing(list(random_rows(seed=3, count=8000)))


def test_the_shortcut_agrees_with_the_full_reading_of_real_responses(shared):
    paths = sorted((shared / "data/archives/mmlu_pro").glob("*.zip"))
    rows = [record for path in paths for record in published_outputs(path)[::6]]
    assert len(rows) > 10_000
    assert_shortcut_changes_nothing(rows)


def test_long_responses_are_read():
    expected = {
        "The orbit matters. " * 6000 + "The answer is (B).": "B",
        "The answer is (A). Wait, no. " * 4000 + "The answer is (B).": "B",
        "The answer is (B).\n" + "The answer is (C).\n" * 6000: "B",
        "(" * 100_000: None,
        "\\boxed{" * 15_000: None,
        "x = 1 " * 20_000: None,
    }
    readings = parse("default.mcq", [{"response": text, "options": OPTIONS} for text in expected])
    assert [reading.answer for reading in readings] == list(expected.values())
