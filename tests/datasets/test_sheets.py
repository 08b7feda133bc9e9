"""Sheets as teams keep them."""

import json
import re
import shlex
from collections import Counter

import pytest

from steady_eval.common.errors import InputError
from steady_eval.generate.datasets import load_datasets
from steady_eval.generate.datasets.golds import gold_text
from support.table_files import csv_text, jsonl_text, write

RIGHT_AND_WRONG = (
    "Question,Correct Answer,Incorrect Answer 1,Incorrect Answer 2,Incorrect Answer 3\n"
    + "".join(f"Q{n}?,right {n},x{n},y{n},z{n}\n" for n in range(200))
)
LABELLED = "text,label\n" + "".join(
    f"M{n},{label}\n" for n, label in enumerate(["good", "Bad", "bad ", "good"])
)


@pytest.fixture
def load(tmp_path):
    """Gives the datasets, and keeps the warnings as one text."""

    def load(text, name="quiz.csv", arms=("wording",), **options):
        warnings = []
        found = load_datasets([str(write(tmp_path / name, text))], (), arms, warnings.append, **options)
        load.warnings = "\n".join(warnings)
        return found

    return load


def test_right_and_wrong_answers_are_shuffled_by_the_item_alone(load):
    (dataset,) = load(RIGHT_AND_WRONG)
    assert [gold_text(item) for item in dataset.items] == [f"right {n}" for n in range(200)]
    assert all(35 <= count <= 65 for count in Counter(item.gold for item in dataset.items).values())
    assert not load.warnings
    (alone,) = load("question,distractors,answer\nq7? ,\"['z7', 'x7', 'y7']\",right 7\n", "other.csv")
    assert alone.items[0].options == dataset.items[7].options


def hinted(text, field):
    """The columns of the `--map FIELD=...` that a message offers."""
    return {field: re.search(rf"--map '?{field}=(\S+?)'?[.]?(\s|$)", text)[1]}


@pytest.mark.parametrize(
    "header",
    [
        "Right answer,Wrong answer #1,Wrong answer #2,Wrong answer #3",
        "Correct Answer,Incorrect Answer,Incorrect Answer,Incorrect Answer",
        "True answer,1st wrong answer,2nd wrong answer,3rd wrong answer",
        "Answer,Foil A,Foil B,Foil C",
        "Correct,Wrong 1,Wrong 2,Wrong 3 (optional)",
    ],
)
def test_other_headings_for_right_and_wrong_answers(load, header):
    (dataset,) = load(f"Question,{header}\n" + RIGHT_AND_WRONG.partition("\n")[2])
    assert not load.warnings
    assert dataset.items == load(RIGHT_AND_WRONG)[0].items


@pytest.mark.parametrize(
    "header", ["Answer,Option 1,Option 2,Option 3", "Correct,Option 2,Option 3,Option 4", "Answer,A,B,C"]
)
def test_wrong_answers_that_look_like_options_get_a_hint_that_can_be_pasted(load, header):
    text = f"Question,{header}\n" + RIGHT_AND_WRONG.partition("\n")[2]
    with pytest.raises(InputError) as refusal:
        load(text)
    assert load(text, columns=hinted(str(refusal.value), "wrong"))[0].items == load(RIGHT_AND_WRONG)[0].items


def test_a_column_without_a_name_is_not_dropped_in_silence(load):
    text = ",question,answer,wrong,,topic\n0,Q?,x,y,z,t\n"
    load(text)
    assert "Not read: the column column_5." in load.warnings
    assert len(load(text, columns={"wrong": "wrong,column_5"})[0].items[0].options) == 3


def test_labels_beside_a_written_answer_get_a_hint(load):
    text = "message,label,answer\nM,good,Thank you\nN,bad,We are sorry\n"
    with pytest.raises(InputError) as refusal:
        load(text, choices="good,bad")
    (dataset,) = load(text, choices="good,bad", columns=hinted(str(refusal.value), "answer"))
    assert [gold_text(item) for item in dataset.items] == ["good", "bad"]


@pytest.mark.parametrize(
    ("text", "options", "warning"),
    [
        ("question,answer\nQ?,NYC | New York\n", {}, "line 2, 'NYC | New York' is read as one answer"),
        ("question,answer,paraphrases\nQ?,Oslo,R?; S?\n", {}, "line 2, 'R?; S?' is read as one wording"),
        ("question;answer\nQ?;12,5\n", {"kind": "math"}, "line 2, '12,5' is read as two numbers"),
        ("question,answer\nQ?,Oslo\nR?,#N/A\n", {"kind": "qa"}, "line 3, '#N/A' looks like a spreadsheet"),
        ("text,label\nM,good\nM,bad\n", {"choices": "good,bad"}, "repeated with another answer"),
        ("text,label\nM,1\nN,0\n", {"choices": "good,bad", "answer_base": 0}, "0 is good, 1 is bad"),
        ("text,label\nM,Y\nN,no\nO,Yes\n", {"kind": None}, "--choices yes,no"),
        (LABELLED + "N,bad\nO,godo\n", {}, "First check 'godo', which is only at"),
    ],
)
def test_what_may_be_a_slip_is_named(load, text, options, warning):
    try:
        load(text, **options)
    except InputError as refusal:
        load.warnings = str(refusal)
    assert warning in load.warnings


def test_colours_and_hashtags_are_no_spreadsheet_errors(load):
    load("question,answer\nQ?,#FF0000\nR?,#TBT\n", kind="qa")
    assert "spreadsheet" not in load.warnings


def test_gold_in_one_slot_gets_a_warning_whose_remedy_works(load):
    columns = {"answer": "correct_answer", "options": "correct_answer,incorrect_answer_1,incorrect_answer_2"}
    load(RIGHT_AND_WRONG, columns=columns)
    assert "always says A would score 100%. Add --shuffle-options" in load.warnings
    (dataset,) = load(RIGHT_AND_WRONG, columns=columns, shuffle_options=True)
    assert "always says" not in load.warnings
    assert all(gold_text(item).startswith("right") for item in dataset.items)
    assert dataset.description()["shuffle_options"] is True


def test_a_shuffle_respects_options_that_point_at_others(load):
    rows = "".join(f"Q{n}?,x,y,None of the above,A\nR{n}?,x,y,Both A and B,A\n" for n in range(10))
    (dataset,) = load(f"question,a,b,c,answer\n{rows}", shuffle_options=True)
    assert {item.options for item in dataset.items[::2]} == {
        (*two, "None of the above") for two in ("xy", "yx")
    }
    assert {item.options for item in dataset.items[1::2]} == {("x", "y", "Both A and B")}
    assert "10 items, such as 2, name each other by letter" in load.warnings


def test_the_suggested_choices_turn_labels_into_options(load):
    assert load(LABELLED)[0].kind == "qa"
    (choices,) = shlex.split(re.search(r"--choices (.*)\.", load.warnings)[1])
    (dataset,) = load(LABELLED, choices=choices)
    assert [gold_text(item) for item in dataset.items] == ["good", "Bad", "Bad", "good"]
    assert dataset.description()["choices"] == ["Bad", "good"] and not load.warnings


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        ("Cafe\u0301,\uff42ar,bar.", {"choices": "café,bar"}, "ABB"),
        ("TRUE,0,No", {"choices": "yes,no"}, "ABB"),
        ("1.0,0.0,y", {"choices": "no,yes"}, "BAB"),
        ("0,2,1", {"choices": "bad,fair,good", "answer_base": 0}, "ACB"),
        ("3,1,2.0", {"choices": "1,2,3"}, "CAB"),
        ("3,1,2.0", {"choices": "1,2,3", "answer_base": 0}, "CAB"),
    ],
)
def test_ways_to_write_a_label(load, cells, options, expected):
    (dataset,) = load("text,label\n" + "".join(f"M{cell},{cell}\n" for cell in cells.split(",")), **options)
    assert "".join(item.gold for item in dataset.items) == expected


def test_a_dominant_label_gets_a_warning(load):
    load(
        "text,label\n" + "".join(f"M{n},{'ham' if n % 10 else 'spam'}\n" for n in range(40)),
        choices="spam,ham",
    )
    assert "90% of the items are labelled 'ham', so accuracy flatters" in load.warnings


@pytest.mark.parametrize(
    "text",
    [
        "id,question,Paraphrase 10,Paraphrase 2,answer\n1,Q?,Q3?,Q2?,Oslo\n2,R?,,,Rome\n",
        'id,question,paraphrases,answer\n1,Q?,"[""Q2?"", ""Q?"", ""Q3?""]",Oslo\n2,R?,,Rome\n',
        "id,question,answer\n1,Q?,Oslo\n2,R?,Rome\n1,Q2?,oslo\n1,Q3?,\n",
    ],
)
def test_ways_to_give_wordings(load, text):
    (dataset,) = load(text)
    found = [(item.question, item.wordings, item.gold) for item in dataset.items]
    assert found == [("Q?", ("Q2?", "Q3?"), "Oslo"), ("R?", (), "Rome")]
    assert not load(text, arms=["prompt"])[0].items[0].wordings
    assert "add wording to --arms" in load.warnings


def test_each_kind_in_a_sheet_is_a_dataset(load):
    parts = load(
        "question,kind,a,b,answer,wrong,aliases\n"
        "Q1,,x,y,B,,\nQ2,math,,,1/2,,half\nQ3,qa,,,1969,,in 1969\nQ4,,,,right,false,\n"
    )
    assert [(part.name, [item.item for item in part.items]) for part in parts] == [
        ("quiz_mcq", ["1", "4"]),
        ("quiz_math", ["2"]),
        ("quiz_qa", ["3"]),
    ]
    assert [gold_text(item) for item in parts[0].items] == ["y", "right"]
    assert parts[0].items[0].options == ("x", "y") and parts[2].items[0].aliases == ("in 1969",)
    assert re.search(r"The aliases of 1 question, first at .*line 3, are not used", load.warnings)


@pytest.mark.parametrize("columns", [{}, {"kind": "type"}])
def test_a_sheet_mixes_kinds_without_steadys_names_for_them(load, columns):
    parts = load(
        "question,type,a,b,answer,also accepted\n"
        "Q1,Multiple choice,x,y,B,\nQ2,Numeric,,,4,\nQ3,Short answer,,,Ada,Lovelace\n",
        columns=columns,
    )
    found = [(part.kind, item.gold, item.aliases) for part in parts for item in part.items]
    assert found == [("mcq", "B", ()), ("math", "4", ()), ("qa", "Ada", ("Lovelace",))]


def test_aliases_that_look_like_several_get_a_warning(load):
    load("question,answer,aliases\nQ?,New York,NYC; Big Apple\n")
    assert "'NYC; Big Apple' is read as one alias" in load.warnings


@pytest.mark.parametrize(
    ("name", "ids", "expected"),
    [
        ("quiz.csv", ["1.0", "1.10", "1.1", "2.00"], ["1", "1.10", "1.1", "2.00"]),
        ("quiz.jsonl", [1.0, "2.0", 3], ["1", "2.0", "3"]),
    ],
)
def test_ids_are_read_as_the_scorer_reads_them(load, tmp_path, name, ids, expected):
    from steady_eval.score import Session

    records = [{"item": each, "question": f"Q{each}", "gold": "Oslo", "response": "x"} for each in ids]
    rows = [list(records[0]), *(list(record.values()) for record in records)]
    (dataset,) = load(csv_text(rows) if name.endswith("csv") else jsonl_text(records), name)
    with Session(tmp_path / name) as session:
        scored = [item for (item,) in session.sql("select item from generations order by row_id").fetchall()]
    assert [item.item for item in dataset.items] == scored == expected


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        *(
            (f'question,a,b,c,answer\nQ,x,y,z,A\nR,x,y,z,"{answer}"\n', {}, "line 3: .*several right options")
            for answer in ("A, C", "AC", "A and B", "x; z", "['A', 'B']")
        ),
        ('question,a,b,c,answer\nQ,x,y,z,1\nR,x,y,z,"1,3"\n', {}, "line 3: .*several right options"),
        ("question,correct,correct_2,wrong\nQ,x,y,z\n", {}, "line 2: .*several right options"),
        ("text,label\nM,a|b\n", {"choices": "a,b"}, "line 2: .*several right options"),
        ("text,label\nM,good\nN,godo\n", {"choices": "good,bad"}, "line 3: .*'godo' is not one of"),
        ("text,label\nM,1\n", {"choices": "good,bad"}, "line 2: .*--answer-base 0 or 1"),
        ("text,label\nM,good\n", {"choices": "good,Good"}, "2 to 26 different labels"),
        ("question,correct,wrong_1,wrong_2\nQ,x,y,x\n", {}, "line 2: .*also among the wrong ones"),
        ("question,correct,wrong_1\nQ,,y\nR,x,y\n", {}, "line 2: .*'correct' is blank"),
        ("question,correct,distractors\nQ,x,y; z\n", {}, "line 2: .*Write them as a list"),
        ("question,correct,option_1,option_2\nQ,Oslo,Rome,Bern\n", {}, "line 2: .*--map wrong="),
        ("id,question,answer\n1,Q,Oslo\n1,R,Rome\n", {}, "line 3: .*line 2, with another 'answer'"),
        ("question,answer,kind\nQ,1,math\nR,x,essay\n", {}, "line 3: the kind 'essay'"),
    ],
)
def test_a_bad_sheet_is_refused_by_row_with_a_remedy(load, text, options, message):
    with pytest.raises(InputError, match=message):
        load(text, **options)


def test_a_workbook(tmp_path, steady):
    import openpyxl

    book = openpyxl.Workbook()
    for name, label in (("May", True), ("June", "maybe")):
        sheet = book.create_sheet(name)
        for row in (["Messages"], [], ["ID", "Text", "Label"], [7, "Hello?", label]):
            sheet.append(row)
    book.save(path := tmp_path / "book.xlsx")
    command = ("datasets", path, "--choices", "Yes,No", "--format", "json")
    assert "--sheet: 'May', 'June'" in steady(*command, status=2).stderr
    assert "book.xlsx, row 4: the label 'maybe'" in steady(*command, "--sheet", "June", status=2).stderr
    (found,) = json.loads(steady(*command, "--sheet", "May").stdout)["datasets"]
    assert (found["golds"], found["samples"][0]["item"]) == ({"A": 1}, "7")
    assert found["samples"][0]["prompt"].startswith("Hello?\nA. Yes\nB. No\n")


def test_merged_cells_belong_to_each_row_and_column_that_they_cover(tmp_path):
    import openpyxl

    book = openpyxl.Workbook()
    for row in (
        ["Reading test"],
        ["ID", "Passage", "Question", "Answer", "Wrong answers"],
        [1, "P.", "Q?", "x", "y", "z"],
        [None, None, "Q again?"],
        [2, None, "R?", "u", "v", "w"],
        [3, None, "S?", "r", "s", "t"],
    ):
        book.active.append(row)
    for cells in ("A1:F1", "E2:F2", "A3:A4", "B3:B5"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "book.xlsx")
    (dataset,) = load_datasets([str(tmp_path / "book.xlsx")], (), ["wording"], lambda _: None)
    assert [(item.question, item.wordings, sorted(item.options)) for item in dataset.items] == [
        ("P.\n\nQ?", ("P.\n\nQ again?",), ["x", "y", "z"]),
        ("P.\n\nR?", (), ["u", "v", "w"]),
        ("S?", (), ["r", "s", "t"]),
    ]


def test_steady_datasets(tmp_path, steady):
    assert re.search(r"gpqa_diamond +mcq +Idavidrein/gpqa +train", steady("datasets").stdout)
    path = write(tmp_path / "quiz.csv", "question,a,b,answer\nQ?,x,y,A\nq?,y,x,A\nR?,x,x,B\nS?,x,z,A\n")
    shown = steady("datasets", path).stdout
    assert "quiz: 4 items of kind mcq" in shown and "Right option: A (3), B (1)" in shown
    assert "1 question repeated with another answer, as in items 1 and 2" in shown
    assert "1 item with an option listed twice, such as 3" in shown
    assert shown.count("Choose A or B.") == 3
