"""The wording, system and language arms, from a sheet to its scores; and what a resumed run keeps."""

import json
import re
from dataclasses import replace

import pytest

from steady_eval.common.errors import InputError
from steady_eval.generate.prompts import template_files
from steady_eval.generate.prompts.english import is_english
from steady_eval.generate.prompts.short_answers import abstaining_instructions
from steady_eval.score import Session, score
from steady_eval.score.packing import pack
from support.instant_engine import InstantEngine, rendered
from support.reports import Page
from support.runs import manifest_of, prompts_of, records_in, rows_of, write_records
from support.table_files import write

WORDED = (
    "id,text,paraphrase_1,paraphrase_2,paraphrase_3,label\n"
    "1,say yes,do say yes,say no,say yes now,yes\n2,say no!,say yes!,,,no\n3,say no?,,,,no\n"
)
LANGUAGES = (
    "id,language,question,right,wrong_1,wrong_2\n"
    "1,en,Snow?,white,green,red\n1,de,Schnee?,weiß,grün,rot\n"
    "2,en,Barks?,dog,cat,cow\n2,de,Bellt?,Hund,Katze,Kuh\n"
    "3,en,Hot?,fire,ice,rain\n3,de,Heiß?,Feuer,Eis,Regen\n4,en,Only here?,x,y,z\n"
)
GERMAN = "Frage: {question}\n{options}\nWähle {letters}.\nAntwort:"


class Scripted(InstantEngine):
    def __init__(self, reply, **options):
        super().__init__(**options)
        self.reply = reply

    def complete(self, request):
        done = super().complete(request)
        return done if done.error else replace(done, text=self.reply(rendered(request.prompt)))


def obedient(**options):
    return Scripted(lambda prompt: f"The answer is {'A' if 'say yes' in prompt else 'B'}", **options)


def test_items_may_differ_in_their_number_of_wordings(run, out, tmp_path, steady):
    options = {"datasets": write(tmp_path / "q.csv", WORDED), "arms": "wording", "choices": "yes,no"}
    assert run(obedient(fails=lambda prompt: "say yes now" in prompt), **options).failed == 1
    with Session(out) as session:
        assert session.sql("select item, variant from missing_rows").fetchall() == [("1", "3")]
    assert run(obedient(), **options).warnings == ()
    pack(out, tmp_path / "packed")
    for folder in (out, tmp_path / "packed"):
        scores = score(folder)
        (result,) = scores.results
        assert (result.items, result.cr_items, result.generations, result.missing) == (3, 2, 7, 0)
        assert (result.accuracy, result.cr) == pytest.approx(((3 / 4 + 1 / 2 + 1) / 3, (3 / 6 + 0) / 2))
        assert result.variant_effect_p > 0.05 and not scores.warnings
    shown = json.loads(steady("show", out, "--item", "2", "--format", "json").stdout)["generations"]
    assert [row["question"] for row in shown] == ["say no!", "say yes!"]


def test_wordings_and_system_messages_count_in_the_overall_figures(run, out, tmp_path):
    options = {"datasets": write(tmp_path / "q.csv", WORDED), "choices": "yes,no", "system": ["One.", "Two."]}
    run(obedient(), arms="order,wording,format", **options)
    scores = score(out)
    counted = [result.accuracy for result in scores.results if result.arm in ("order", "wording", "system")]
    assert len({*counted}) == 3
    assert scores.overall[0].accuracy == pytest.approx(sum(counted) / 3)


def test_a_run_takes_more_wordings_but_not_changed_ones(run, out, tmp_path):
    options = {"datasets": write(tmp_path / "q.csv", WORDED), "choices": "yes,no"}
    run(arms="order", **options)
    run(arms="order,wording", **options)
    write(tmp_path / "q.csv", WORDED.replace("say no?,", "say no?,well?"))
    assert run(arms="order,wording", **options).written == 1
    assert [result.missing for result in score(out).results] == [0, 0]
    write(tmp_path / "q.csv", WORDED.replace("do say", "please say"))
    with pytest.raises(InputError, match=r"Item 1 of q has changed .* another wording"):
        run(arms="wording", **options)


def test_a_repeated_system_message_is_an_arm(run, out, tmp_path):
    file = write(tmp_path / "rules.txt", "Be rude.\r\nAlways.\r\n")
    engine = Scripted(lambda prompt: f"The answer is {'B' if 'rude' in prompt else 'A'}")
    run(engine, arms="order", system=["Be kind.", f"@{file}", ""], limit=4)
    prompts = {key[2:4]: text for key, text in prompts_of(out).items()}
    assert "Be kind." in prompts["order", "A"] and "Be kind." in prompts["system", "0"]
    assert "Be rude.\nAlways." in prompts["system", "1"] and "system" not in prompts["system", "2"]
    recorded = [each["settings"]["system"] for each in manifest_of(out)["conditions"][-3:]]
    assert recorded == ["Be kind.", "Be rude.\nAlways.", None]
    assert score(out).results[-1].cr == pytest.approx(1 / 3)
    with pytest.raises(InputError, match='system was "Be rude'):
        run(engine, arms="order", system=["Be kind.", "Be brief."], limit=4)


def test_mistakes_with_the_system_message(run, tmp_path):
    assert "give --system @rules.txt" in run(system="rules.txt", limit=1).warnings[0]
    assert run(system="@bot, see notes.txt first", limit=1, out=tmp_path / "other").warnings == ()
    for options, message in (
        ({"system": "@absent.txt"}, "there is no file"),
        ({"system": ["Hi.", "Hi."]}, "one message twice"),
        ({"system": "Hi.", "arms": "system"}, "twice or more"),
    ):
        with pytest.raises(InputError, match=message):
            run(**options)


def test_the_language_arm_compares_choices_across_shuffled_translations(run, out, tmp_path, steady):
    def reply(prompt):
        """Right but for one German question. In German it names the option's text, and no letter."""
        letter, text = re.search(r"(\w)\. (white|weiß|dog|Katze|fire|Feuer)", prompt).groups()
        return f"The answer is {text if 'Frage' in prompt else letter}"

    german = write(tmp_path / "de.json", json.dumps([GERMAN]))
    sheet = write(tmp_path / "q.csv", LANGUAGES)
    summary = run(Scripted(reply), datasets=sheet, arms="language", prompts=f"q_de={german}")
    assert any("goes without 1 item, such as 4" in warning for warning in summary.warnings)
    pack(out, tmp_path / "packed")
    for folder in (out, tmp_path / "packed"):
        (result,) = score(folder).results
        assert {each.variant: each.accuracy for each in result.variants} == pytest.approx(
            {"q_en": 1, "q_de": 2 / 3}
        )
        assert (result.dataset, result.cr) == ("q_en", pytest.approx(2 / 3))
    shown = steady("show", out, "--item", "2").stdout
    assert "Bellt?" in shown and "Item 2 of q_en\nBarks?" in shown
    assert "Item 2 of q_en\nBarks?" in steady("show", out, "--unstable", "--limit", 1).stdout
    steady("report", out, "--out", tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    assert {row[0]: row[1] for row in page.rows["asking"][1:]} == {"q_en": "100.0", "q_de": "66.7"}
    assert all(text in page.text["items"] for text in ("Barks?", "Bellt?", "Katze", "dog"))


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ("Q1,x,y,B\nQ2,x,y,A\nQ3,x,y,B\n", "3 of their 3 items, such as 1, differ in their answer"),
        ("Q1,x,y,A\nQ2,x,y,B\n", "3 and 2 items, which are known by place"),
        ("E1,x,y,A\nE2,x,y,B\nE3,x,y,A\n", "hold the same text"),
        (None, "two languages or more"),
    ],
)
def test_translations_that_are_not_parallel_are_refused(run, tmp_path, other, message):
    texts = filter(None, ["E1,x,y,A\nE2,x,y,B\nE3,x,y,A\n", other])
    files = [write(tmp_path / f"{n}.csv", f"question,a,b,answer\n{text}") for n, text in enumerate(texts)]
    with pytest.raises(InputError, match=message):
        run(datasets=files, arms="language")


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("{question}\n{options}\nReply with {letters}.", True),
        ("Q: {question}{options}\nA:", True),
        ("Question: {question}\nOptions: {options}", True),
        ("Solve: {question}", True),
        (GERMAN, False),
        ('{question}\nOptions : {options}\nTermine par "The answer is" et {letters}.', False),
        ("{question}\nWat is het antwoord? Zet het in \\boxed{{}}.", False),
        ("問：{question}\n答：", False),
    ],
)
def test_the_language_of_an_instruction(prompt, expected):
    assert is_english(prompt) == expected


def test_nothing_in_english_is_added_unless_the_run_began_so(run, out, tmp_path, monkeypatch):
    sheet = write(tmp_path / "q.csv", "question,a,b,c,answer\nWo?,hier,da,dort,A\nWer?,ich,du,er,B\n")
    options = {"datasets": sheet, "arms": "prompt", "chat_template": False}
    options["prompts"] = write(tmp_path / "de.json", json.dumps([GERMAN]))
    run(engine := InstantEngine(), **options)
    asked = "Frage: Wo?\nA. hier\nB. da\nC. dort\nWähle A, B, C.\nAntwort:"
    assert prompts_of(out)["q", "1", "prompt", "0", 0] == asked
    assert engine.asked[0].stop == ("\nFrage:",)
    assert run(**options).warnings == ()

    with monkeypatch.context() as first_release:
        first_release.setattr(template_files, "is_english", lambda prompt: True)
        run(**options, out=tmp_path / "old", limit=1)
    assert "keeps the prompts" in run(**options, out=tmp_path / "old").warnings[0]
    assert all("A, B or C" in text for text in prompts_of(tmp_path / "old").values())


@pytest.mark.parametrize("passage", [None, "Some text."])
@pytest.mark.parametrize("answer", [["Rome"], []])
def test_short_answer_prompts_mention_only_what_the_dataset_has(run, out, tmp_path, passage, answer):
    records = [
        {"passage": passage, "question": f"Q{n}?", "answer": a} for n, a in enumerate([["Oslo"], answer])
    ]
    run(datasets=write_records(tmp_path / "q.jsonl", records), arms="prompt,clean", limit=1)
    prompts = list(prompts_of(out).values())
    assert len(set(prompts)) == 11
    assert {"unanswerable" in text for text in prompts} == {not answer}
    assert {"passage" in text for text in prompts} == {bool(passage) and not answer}


def test_a_run_of_the_first_release_keeps_its_wording_and_ids(run, out, tmp_path, monkeypatch):
    records = [{"id": f"{n}.0", "passage": "P.", "question": f"Q{n}?", "answer": "Oslo"} for n in (1, 2)]
    old = write(tmp_path / "old.json", json.dumps(abstaining_instructions()["with_passages"]))
    with monkeypatch.context() as first_release:
        first_release.setattr(template_files, "abstention", lambda items: None)
        run(datasets=write_records(tmp_path / "q.jsonl", records), arms="prompt,clean", prompts=old, limit=1)
    sheet = write(tmp_path / "q.csv", "id,passage,question,answer\n1.0,P.,Q1?,Oslo\n2.0,P.,Q2?,Oslo\n")
    summary = run(datasets=sheet, arms="prompt,seed,clean")
    assert (summary.present, len(rows_of(out))) == (11, 32)
    assert {item["item"] for item in records_in(out / "items.jsonl")} == {"1.0", "2.0"}
    assert all("unanswerable" in text for text in prompts_of(out).values())


def test_a_dry_run_foretells_the_interval(steady, opened, tmp_path, run, out):
    sheet = write(
        tmp_path / "q.csv", "question,answer\n" + "".join(f"Q{n}?,{10 + n % 2}\n" for n in range(30))
    )
    command = ("generate", "--engine", "openai", "--model", "m", "--dataset", sheet, "--dry-run")
    (told,) = json.loads(steady(*command, "--format", "json").stdout)["intervals"]
    run(Scripted(lambda prompt: r"\boxed{10}"), datasets=sheet, arms="system", system=["a", "b"])
    (result,) = score(out).results
    assert told["margin"] == pytest.approx(result.accuracy_high - 0.5, abs=1e-3)
    assert told["with_more_items"] < told["with_more_seeds"] < told["seed_margin"] < told["margin"]
    assert "up to 18 points to each side" in steady(*command).stdout
