"""The candidates view, `steady parse`, `steady show --explain`, and rules of the user's own."""

import json

import pytest

from steady_eval.common.errors import InputError
from steady_eval.score import Session
from support.parsing import PLANETS
from support.rows import write_jsonl

PICK = r"Pick<(\w+)>"
BUSY = (
    "<think>Größe: the answer is (A).</think>\r\nIf I choose C, no. The answer is (B).\r\n"
    "Question: Which?\r\nThe answer is (D)."
)
RESPONSES = {
    "busy": ("mcq", BUSY, "B"),
    "replay": ("mcq", "".join(f"The answer is ({letter}).\n" for letter in "ACDB"), "B"),
    "math": ("math", r"\boxed{3}</think>So \boxed{4}.", "4"),
    "qa": ("qa", "The answer is Lima.<think>Answer: Oslo</think>", "Lima"),
    "picked": ("mcq", "Pick<B>", "B"),
    "picked text": ("mcq", "The nearest is (A). Pick<Venus>", "B"),
    "picked value": ("math", "Pick<4>", "4"),
    "then stated": ("mcq", "Pick<A>. Wait, the answer is (B).", "B"),
    "thought": ("mcq", "<think>Pick<B></think>No idea.", "B"),
    "hedged": ("mcq", "Pick<B> or Pick<C>", "B"),
    "run on": ("mcq", "Pick<B>\nQuestion: Which?\nPick<C>", "B"),
    "no option": ("mcq", "Pick<K>", "B"),
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    rows = [
        {"item": item, "dataset": kind, "kind": kind, "response": response, "gold": gold}
        | ({"options": PLANETS} if kind == "mcq" else {})
        for item, (kind, response, gold) in RESPONSES.items()
    ]
    return write_jsonl(tmp_path_factory.mktemp("rows") / "rows.jsonl", rows)


@pytest.fixture(scope="module")
def session(path):
    with Session(path) as opened:
        yield opened


def answers(session):
    return dict(session.sql("select item, answer from graded").fetchall())


def test_the_view_places_every_candidate_and_its_winner_is_the_graded_answer(session):
    rows = session.sql(
        "select item, start, stop, matched, answer, veto, won from candidates "
        "join generations using (row_id) order by all"
    ).fetchall()
    assert all(RESPONSES[item][1][start:stop] == matched for item, start, stop, matched, *_ in rows)
    assert {row[0]: row[4] for row in rows if row[6]} == {k: v for k, v in answers(session).items() if v}
    expected = {
        "busy": [("A", "thinking"), ("C", "supposed"), ("B", None), ("D", "run_on")],
        "replay": [("A", "replay"), ("C", "replay"), ("D", "replay"), ("B", None)],
        "math": [("3", "thinking"), ("4", None)],
        "qa": [("Lima", None), ("Oslo", "thinking")],
    }
    assert {item: [row[4:6] for row in rows if row[0] == item] for item in expected} == expected


def test_one_row_is_explained_with_its_thinking(session):
    [(row_id,)] = session.sql("select row_id from generations where item = 'busy'").fetchall()
    explanation = session.explain(row_id)
    [(start, stop)] = explanation.thinking
    assert BUSY[start:stop] == "<think>Größe: the answer is (A).</think>"
    assert [(each.matched, each.won) for each in explanation.candidates][2] == ("answer is (B)", True)
    assert all(each.why for each in explanation.candidates)


def test_a_rule_adds_to_default_as_trying_it_foretold(session, path):
    before = answers(session)
    changes = {change.item: (change.answer_before, change.answer) for change in session.try_rule(PICK)}
    assert changes == {
        "picked": (None, "B"),
        "picked text": ("A", "B"),
        "picked value": (before["picked value"], "4"),
        "run on": (None, "B"),
    }
    assert answers(session) == before
    assert session.sql("from candidates where rule like 'rule:%'").fetchall() == []
    with Session(path, rules=[PICK]) as extended:
        assert answers(extended) == before | {item: answer for item, (_, answer) in changes.items()}
        assert extended.results()[0].parser_version != session.results()[0].parser_version


def test_a_file_of_rules_is_its_patterns(steady, tmp_path):
    (tmp_path / "rules.txt").write_bytes(f"\ufeff# Ours\r\n\r\n{PICK} \r\n#### <(.)>\r\n".encode())
    for text in ("Pick<B>", "#### <B>"):
        found = json.loads(steady("parse", text, "--rule", tmp_path / "rules.txt", "--format", "json").stdout)
        assert (found["answer"], found["rule"][:5]) == ("B", "rule:")


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("rules.txt", "no file of this name"),
        ("(A", "not an RE2 pattern"),
        ("(?<=x)(A)", "not an RE2 pattern"),
        ("(Pick|Take) (A)", "several groups"),
        ("(A*)", "no text"),
    ],
)
def test_a_faulty_rule_is_refused(path, rule, message):
    with pytest.raises(InputError, match=message):
        Session(path, rules=rule)


@pytest.mark.parametrize("command", ["score", "audit"])
def test_a_rule_is_never_dropped_with_another_parser(steady, path, command):
    assert (
        "adds to the default" in steady(command, path, "--parser", "strict", "--rule", PICK, status=2).stderr
    )


def test_show_and_parse_explain_alike(steady, path):
    options = [part for planet in PLANETS for part in ("--option", planet)]
    pasted = json.loads(steady("parse", BUSY, *options, "--format", "json").stdout)
    shown = json.loads(steady("show", path, "--item", "busy", "--explain", "--format", "json").stdout)
    assert (pasted["answer"], len(pasted["candidates"])) == ("B", 4)
    assert shown["generations"][0]["candidates"] == pasted["candidates"]
    table = steady("show", path, "--item", "busy", "--explain").stdout
    assert "supposed:" in table
    assert max(map(len, table.splitlines())) <= 80


def test_a_rule_reads_no_answer_from_two_that_are_joined():
    responses = ["Pick<B> and Pick<C>", "Pick<B> or Pick<C>", "Pick<B> and Pick<B>"]
    rows = [{"item": item, "response": text, "gold": "B"} for item, text in enumerate(responses)]
    with Session(rows, rules=[PICK]) as session:
        assert session.sql("select answer from graded order by item").fetchall() == [(None,), (None,), ("B",)]
