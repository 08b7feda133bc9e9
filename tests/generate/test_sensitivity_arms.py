"""What the protocol, format and fewshot arms ask, and what their rows record."""

import json
import re

import pytest

from steady_eval.common.errors import InputError
from steady_eval.engines.base import LikelihoodRequest
from support.instant_engine import InstantEngine, rendered
from support.runs import expected_keys, manifest_of, prompts_of, rows_of, write_records

OPTIONS = "A. choice 0v\nB. choice 0w\nC. choice 0x\nD. choice 0y"
CLOSING = 'Choose A, B, C or D. End with "The answer is" and the letter you chose.'
USUAL = f"<user>What is thing 0?\n{OPTIONS}\n\n{CLOSING}"


def variants(out, item="q0"):
    return {key[3]: prompt for key, prompt in prompts_of(out).items() if key[1] == item}


def scored(engine):
    requests = [each for each in engine.asked if isinstance(each, LikelihoodRequest)]
    return [
        (rendered(each.prompt), each.continuations)
        for each in requests
        if "thing 0?" in rendered(each.prompt)
    ]


def server():
    engine = InstantEngine()
    engine.capabilities = frozenset({"token_logprobs"})
    return engine


def test_protocol_scores_labels_and_texts_and_shares_what_it_can(run, out):
    engine = InstantEngine()
    summary = run(engine, arms="prompt,protocol,clean")
    listed = f"<user>What is thing 0?\n{OPTIONS}\n\nChoose A, B, C or D.Answer:"
    assert sorted(scored(engine)) == [
        (listed, (" A", " B", " C", " D")),
        (listed, (" A. choice 0v", " B. choice 0w", " C. choice 0x", " D. choice 0y")),
        ("<user>What is thing 0?Answer:", (" choice 0v", " choice 0w", " choice 0x", " choice 0y")),
    ]
    assert (summary.rows, summary.requests) == (12 * 16, 12 * 13)
    rows = {key[3]: row for key, row in rows_of(out).items() if key[1:3] == ("q0", "protocol")}
    assert rows["acc"]["option_logprobs"] == rows["acc_norm"]["option_logprobs"] == [-10.0] * 4
    assert {name: row.get("option_lengths") for name, row in rows.items()} == {
        **dict.fromkeys(["letter", "letter_text", "acc", "generate"]),
        "acc_norm": [9] * 4,
    }
    assert [name for name, row in rows.items() if row["response"] is not None] == ["generate"]


def test_a_row_copied_from_another_keeps_only_its_own_lengths(run, out):
    run(arms="protocol")
    whole = rows_of(out)
    (path,) = out.glob("generations/*")
    path.write_text("".join(line for line in path.read_text().splitlines(True) if '"acc"' not in line))
    assert run(arms="protocol").requests == 0
    assert rows_of(out) == whole


def test_without_a_chat_template_the_cloze_prompt_is_that_of_lm_eval(run, out):
    run(InstantEngine(chat_template=None), arms="protocol")
    assert variants(out)["acc"] == "Question: What is thing 0?\nAnswer:"


def test_each_format_changes_one_thing(run, out):
    run(arms="format")

    def labelled(labels, name):
        text = re.sub(r"\b[A-D]\b", lambda match: labels["ABCD".index(match[0])], USUAL)
        return text.replace("letter", name)

    assert variants(out) == {
        "default": USUAL,
        "newline_before_instruction": USUAL.replace("\n\n", "\n"),
        "space_before_instruction": USUAL.replace("\n\n", " "),
        "options_on_one_line": USUAL.replace(OPTIONS, OPTIONS.replace("\n", " ")),
        "blank_lines_between_options": USUAL.replace(OPTIONS, OPTIONS.replace("\n", "\n\n")),
        "lowercase_labels": labelled("abcd", "letter"),
        "number_labels": labelled("1234", "number"),
        "roman_labels": labelled(["I", "II", "III", "IV"], "numeral"),
        "parenthesized_labels": re.sub(r"\n([A-D])\.", r"\n(\1)", USUAL),
        "trailing_space": f"{USUAL} ",
        "trailing_newline": f"{USUAL}\n",
        "answer_cue": f"{USUAL}\nAnswer:",
        "system_message": f"<system>You are a helpful assistant.{USUAL}",
        "no_chat_template": USUAL.replace("<user>", "Question: ") + "\nAnswer:",
    }
    rows = rows_of(out)
    assert set(rows) == expected_keys(out)
    assert {
        key[3]: row["option_labels"] for key, row in rows.items() if key[1] == "q5" and "option_labels" in row
    } == {
        "lowercase_labels": list("abcde"),
        "number_labels": list("12345"),
        "roman_labels": ["I", "II", "III", "IV", "V"],
    }
    assert run(arms="format,prompt").requests == 12 * 9


def test_formats_take_away_what_the_usual_prompt_has(run, out):
    run(arms="format", system="Be brief.", chat_template=False)
    shown, plain = variants(out), USUAL.replace("<user>", "Question: ")
    assert shown["default"] == f"Be brief.\n\n{plain}\nAnswer:"
    assert shown["no_system_message"] == f"{plain}\nAnswer:"
    assert shown["no_answer_cue"] == f"Be brief.\n\n{plain}\n\n"
    assert shown["chat_template"] == f"<system>Be brief.{USUAL}"


def test_formats_by_likelihood_score_the_labels_shown(run, out):
    engine = InstantEngine()
    run(engine, arms="format", likelihood=True)
    continuations, shown = dict(scored(engine)), variants(out)
    assert continuations[shown["number_labels"]] == (" 1", " 2", " 3", " 4")
    assert continuations[shown["roman_labels"]] == (" I.", " II.", " III.", " IV.")
    assert continuations[shown["trailing_newline"]] == continuations[shown["no_answer_cue"]] == tuple("ABCD")
    assert {row["response"] for row in rows_of(out).values()} == {None}


@pytest.mark.parametrize("kind", ["math", "qa"])
def test_other_kinds_get_the_formats_that_apply(run, out, tmp_path, kind):
    path = write_records(tmp_path / "open.jsonl", [{"id": "q0", "question": "What is {2}+2?", "answer": "4"}])
    run(datasets=path, kind=kind, arms="protocol,format")
    shown = variants(out)
    assert len(shown) == len(set(shown.values())) == 8
    assert all("What is {2}+2?" in prompt for prompt in shown.values())


def test_a_server_is_refused_likelihoods_and_spared_plain_text(run, out):
    engine = server()
    with pytest.raises(InputError, match=r"cannot score continuations, as the protocol arm .* transformers"):
        run(engine, arms="prompt,protocol")
    assert not engine.asked
    (warning,) = run(engine, arms="format").warnings
    assert "leaves out no_chat_template" in warning
    assert len(variants(out)) == 13


def example(number, category="other", question=None):
    question = question or f"Example {category} {number}?"
    return {
        "id": f"q{number}",
        "category": category,
        "question": question,
        "options": ["x", "y"],
        "answer": "B",
    }


@pytest.fixture
def examples(tmp_path):
    """Five in the category of q0, ten in another, and q0 itself under another id."""
    records = [example(number, "topic 0" if number < 5 else "other") for number in range(15)]
    return write_records(tmp_path / "pool.jsonl", [*records, example(99, "topic 0", "what is  THING 0 ?")])


def test_examples_vary_in_number_choice_and_order(run, out, examples):
    run(arms="fewshot", examples=examples)
    prompts = variants(out)
    shown = {name: list(map(int, re.findall(r"Example .*? (\d+)\?", text))) for name, text in prompts.items()}
    first = shown["5_shot"]
    assert sorted(first) == [0, 1, 2, 3, 4]
    assert sorted(shown.pop("5_shot_set_2") + shown.pop("5_shot_set_3")) == list(range(5, 15))
    assert shown == {
        **{f"{count}_shot": first[:count] for count in (0, 1, 3, 5)},
        "5_shot_reversed": first[::-1],
        "5_shot_rotated": first[2:] + first[:2],
    }
    assert prompts["1_shot"].endswith(f"you chose.<assistant>The answer is B.{USUAL}")
    assert not any("THING" in text for text in prompts.values())
    assert any("THING" in text for text in variants(out, "q3").values())


def test_examples_come_from_the_dev_split_of_a_folder(run, out, tmp_path):
    (folder := tmp_path / "sums").mkdir()
    write_records(folder / "test.jsonl", [{"id": "q0", "question": "2+2?", "answer": "4"}])
    write_records(
        folder / "dev.jsonl", [{"question": "2+2?", "answer": "4"}, {"question": "2-2?", "answer": "0"}]
    )
    run(InstantEngine(chat_template=None), datasets=folder, kind="math", arms="fewshot", shots=1)
    solve = "Solve this problem. End with your final answer in \\boxed{}.\nAnswer:"
    assert variants(out)["1_shot"] == (
        f"Question: 2-2?\n\n{solve} The answer is \\boxed{{0}}.\n\nQuestion: 2+2?\n\n{solve}"
    )


def test_an_example_never_shares_the_passage(run, out, tmp_path):
    records = [
        {
            "id": f"q{number}",
            "passage": f"Passage {number // 2}.",
            "question": f"Who {number}?",
            "answer": "Ann",
        }
        for number in range(4)
    ]
    path = write_records(tmp_path / "read.jsonl", records)
    run(datasets=path, examples=path, kind="qa", arms="fewshot", shots=2)
    assert sorted(re.findall(r"Who (\d)", variants(out)["2_shot"])) == ["0", "2", "3"]


def test_no_set_of_examples_repeats_another_when_the_pool_holds_the_item(run, out, questions):
    summary = run(arms="fewshot", examples=questions, shots=11, limit=2)
    assert len(set(variants(out, next(iter(rows_of(out)))[1]).values())) == summary.rows / 2 == 6
    assert "cannot vary their choice" in summary.warnings[0]


def test_changed_examples_are_refused(run, out, examples):
    run(arms="fewshot", examples=examples, limit=2)
    assert len({each["settings"]["examples_fingerprint"] for each in manifest_of(out)["conditions"]}) == 1
    examples.write_text(examples.read_text() + json.dumps(example(50)) + "\n")
    with pytest.raises(InputError, match="examples_fingerprint was"):
        run(arms="fewshot", examples=examples)


def test_examples_that_cannot_serve_are_refused(run, out, examples, tmp_path):
    sums = write_records(tmp_path / "sums.jsonl", [{"question": "2+2?", "answer": "4"}])
    for options, message in [
        ({}, "--examples quiz=FILE"),
        ({"examples": examples, "shots": 16}, "has 15 examples for item q0"),
        ({"examples": examples, "shots": 0}, "--shots must be"),
        ({"examples": sums}, "sums.jsonl"),
        ({"examples": tmp_path / "absent.csv"}, "no file or folder"),
        ({"examples": f"other={examples}"}, "expected DATASET=FILE"),
        ({"examples": [examples, f"quiz={examples}"]}, "two files"),
        ({"examples": examples, "arms": "prompt"}, "for the fewshot arm"),
    ]:
        with pytest.raises(InputError, match=message):
            run(**{"arms": "fewshot", **options})
    assert not out.exists()
