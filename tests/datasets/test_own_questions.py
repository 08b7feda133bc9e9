import json
import random

import pytest

from steady_eval.common.errors import InputError
from steady_eval.generate.datasets import load_dataset
from steady_eval.generate.datasets.items import Item
from support.table_files import csv_text, jsonl_text, write, write_parquet

CITIES = ["Rome", "Paris", "Oslo"]


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        if isinstance(content, str):
            return load_dataset(str(write(tmp_path / "quiz.csv", content)), **options)
        records = [{"question": f"Q{n}?", **record} for n, record in enumerate(content)]
        return load_dataset(str(write(tmp_path / "quiz.jsonl", jsonl_text(records))), **options)

    return load


def answered(answers, options=CITIES):
    return [{"options": options, "answer": answer} for answer in answers]


def golds(dataset):
    return [item.gold for item in dataset.items]


def test_a_whole_item(load):
    dataset = load("ID,Topic,Passage,Question,A,B,C,Answer\n007,maps,Read.,Where?,(A) Rome,(B) Paris,,b\n")
    (item,) = dataset.items
    assert item == Item(
        "quiz", "007", "mcq", "Read.\n\nWhere?", "B", ("Rome", "Paris"), (), "maps", item.cluster
    )
    assert item.cluster
    assert (dataset.source, dataset.warnings) == ("quiz.csv", ())


def test_names_and_odd_paths(tmp_path):
    path = write(tmp_path / "a=b [1]" / "my quiz.csv", "question,a,b,answer\nQ?,x,y,A\n")
    assert load_dataset(str(path)).name == "my quiz"
    assert load_dataset(f"mine={path}").items[0].dataset == "mine"


@pytest.mark.parametrize("answer", ["B", "b", "(B)", "B.", "Option B", "Paris", " paris ", "B. Paris", ["B"]])
def test_ways_to_write_an_answer(load, answer):
    assert golds(load(answered([answer, "Oslo", "A"]))) == ["B", "C", "A"]


@pytest.mark.parametrize(
    ("records", "options", "expected"),
    [
        (answered([0, 2]), {}, "AC"),
        (answered([1, 3]), {}, "AC"),
        (answered([1, 2]), {"answer_base": 0}, "BC"),
        (answered([1.0, "2"]), {"answer_base": 1}, "AB"),
        (answered(["A", 2]), {"answer_base": 1}, "AB"),
        (answered(["A", "Oslo"]), {"answer_base": 1}, "AC"),
        ([{"option_1": "x", "option_2": "y", "option_3": "z", "answer": 2}], {}, "B"),
        ([{"choice0": "x", "choice1": "y", "choice2": "z", "answer": 2}], {}, "C"),
        ([{"choices": {"label": ["1", "2", "3"], "text": CITIES}, "answer": "2"}], {}, "B"),
        # Numbers and letters that are also an option's text.
        (answered([2, 40], [2, 40, 1]), {}, "AB"),
        (answered([2, 1], [2, 40, 1]), {"answer_base": 1}, "BA"),
        (answered([2, 1], [2, 40, 1]), {"columns": {"answer_text": "answer"}}, "AC"),
        (answered(["A", "AB"], ["O", "AB", "A"]), {}, "CB"),
        (answered(["A", "B"], ["O", "AB", "A"]), {}, "AB"),
        (answered(["A"], ["O", "AB", "A"]), {"columns": {"answer_letter": "answer"}}, "A"),
        (answered(["Co"], ["CO", "Co"]), {}, "B"),
        (answered(["NA", "None", "1/2"], ["None", "NA", "1/2"]), {}, "BAC"),
    ],
)
def test_the_whole_file_settles_what_answers_mean(load, records, options, expected):
    assert golds(load(records, **options)) == list(expected)


def test_a_base_that_was_deduced_is_stated(load):
    assert "counted from 0" in load(answered([0, 2])).warnings[0]


@pytest.mark.parametrize(
    ("records", "message"),
    [
        (answered([1, 2]), "line 1: .*--answer-base 0"),
        (answered([0, 1, 3, 0]), "line 3: .*'3' is none of the 3 options"),
        (answered(["A", 0]), "line 2: .*--answer-base"),
        (answered([2, 3], [2, 3, 4]), "line 1: .*--answer-base.*--map answer_text=answer"),
        (answered([2, 3, 1], [2, 3, 4]), "line 1: .*--map answer_text=answer"),
        (answered(["A"], ["O", "AB", "A"]), "--map answer_letter=answer"),
        (answered(["A", "D"]), "line 2: .*from A to C"),
        (answered(["Rome", "Pariss"]), "line 2: .*nor an option's text"),
        (answered(["A. Paris"]), "nor an option's text"),
        (answered([["A", "B"]]), "lists 2 options"),
        (answered(["A", None]), "line 2: .*'answer' is blank"),
        (answered(["A"], ["x", "", "z"]), "option B is blank"),
        (answered(["A"], ["x"]), "needs 2 to 26 options"),
        (answered(["A"], "x | y"), "as a list"),
        (answered(["B"], ["(A) x", "(C) y", "(B) z"]), "List them in order"),
        ([*answered(["A"]), {"answer": "x"}], "line 2: a question needs"),
        ([{"id": 1, **row} for row in answered("AB")], "line 2: the id '1' is also at .*line 1"),
        ([{"options": CITIES}], "--map answer=COLUMN"),
        ([{"answer": "A"}, {"answer": "C"}], "--map options=COLUMN"),
        ([{"answer": 12, "picks": [12, 14]}], "'picks' may hold"),
        ([{"correct_answer": "Rome", "bad_choice": "Oslo"}], "'bad_choice' may hold.* --map wrong="),
        ([{"answer": "Rome"}, {"answer": "1969"}], "Give --kind math"),
        ([], "no questions"),
        ([{"answer": ""}], "the column 'answer' is blank in every row"),
        # What a JSON parser makes of LaTeX with single backslashes.
        ([{"answer": "1"}, {"answer": "\frac{1}{2}"}], r"line 2: the \\f of \\frac .* twice: \\\\frac"),
    ],
)
def test_what_is_unclear_is_refused_with_a_remedy(load, records, message):
    with pytest.raises(InputError, match=message):
        load(records)


def test_a_wrong_base_is_refused(load):
    with pytest.raises(InputError, match="line 1: the answer '0'"):
        load(answered([0, 1]), answer_base=1)


def test_map(load):
    text = "Sheet 1\nFrage;opa;opb;cop;question\nWo?;x;y;B;other\n"
    (item,) = load(text, columns={"question": "Frage", "options": "opa,opb", "answer": "cop"}).items
    assert (item.question, item.options, item.gold) == ("Wo?", ("x", "y"), "B")
    with pytest.raises(InputError, match="no such field"):
        load(text, columns={"qestion": "Frage"})
    with pytest.raises(InputError, match="there is no 'fraege'"):
        load(text, columns={"question": "Fraege"})


def test_ids(load):
    assert [item.item for item in load(answered("AB")).items] == ["1", "2"]
    records = [{"id": 1, "category": name, **answered("A")[0]} for name in "xy"]
    assert [item.item for item in load(records).items] == ["x/1", "y/1"]


@pytest.mark.parametrize(
    ("answers", "given", "kind", "expected"),
    [
        (["1,000", "1/2", r"\sqrt{2}"], None, "math", ["1,000", "1/2", r"\sqrt{2}"]),
        ([r"So $\boxed{7}$.", "So.\n#### 1,200"], None, "math", ["7", "1200"]),
        (["[0, 1]", "x + 1"], "math", "math", ["[0, 1]", "x + 1"]),
        ([["4"], "['1/2']", [0, 1]], "math", "math", ["4", "1/2", "[0, 1]"]),
        (["Rome", "None"], None, "qa", ["Rome", "None"]),
        ([["1969", "in 1969"], []], None, "qa", ["1969", ""]),
        (["1969", "Rome"], "qa", "qa", ["1969", "Rome"]),
    ],
)
def test_open_questions(load, answers, given, kind, expected):
    dataset = load([{"answer": answer} for answer in answers], kind=given)
    assert (dataset.kind, golds(dataset)) == (kind, expected)
    assert len(dataset.warnings) == (given is None)


@pytest.mark.parametrize("answer", [["1/2", "0.5"], '["1/2", "0.5"]', [], [""]])
def test_a_math_answer_is_never_the_text_of_a_list(load, answer):
    with pytest.raises(InputError, match=r"line 1: .* is not one answer"):
        load([{"answer": answer}], kind="math")


def test_a_stated_kind_may_be_in_capitals(load):
    assert load("question,answer,kind\nWhich year?,1969,QA \n").kind == "qa"


def test_a_backslash_lost_outside_the_answer_gets_one_warning(load):
    (warning,) = load([*answered("A"), *answered("AB", ["2 \times 3", "7"])]).warnings
    assert "line 2: the \\t of \\times" in warning and "affects 2 questions" in warning


def test_tabs_and_page_breaks_before_words_are_only_text(load):
    text = "Name\textra\ttext\fraces\r\nright?"
    assert load([{"question": text, **answered("A")[0]}]).items[0].question == text


@pytest.mark.parametrize("stray", ["d", "opton_c", "input"])
def test_a_column_that_is_not_read_is_named(load, stray):
    (warning,) = load(f"question,a,b,{stray},notes,answer\nQ?,x,y,z,,B\n").warnings
    assert f"Not read: the column {stray}." in warning


@pytest.mark.parametrize(
    ("other", "read", "left_out"),
    [("blood_test", "blood_test", "anatomy"), ("train_times", "anatomy", "train_times")],
)
def test_a_file_that_is_taken_for_another_split_is_named(tmp_path, other, read, left_out):
    for name in ("anatomy", other):
        write(tmp_path / f"{name}.csv", f"question,a,b,answer\n{name},x,y,A\n")
    dataset = load_dataset(str(tmp_path))
    assert [item.question for item in dataset.items] == [read]
    assert f"1 file out of the evaluation: {left_out}.csv" in dataset.warnings[0]


def test_linked_folders_are_read_once(tmp_path):
    for name in ("quiz/one.csv", "elsewhere/two.csv"):
        write(tmp_path / name, f"question,a,b,answer\n{name},x,y,A\n")
    (tmp_path / "quiz/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/loop").symlink_to(tmp_path / "quiz")
    items = load_dataset(str(tmp_path / "quiz")).items
    assert [item.question for item in items] == ["elsewhere/two.csv", "quiz/one.csv"]


def test_categories_that_look_alike_get_a_warning(load):
    records = [{"category": name, **answered("A")[0]} for name in ("law", "Law.", "art")]
    (warning,) = load(records).warnings
    assert "'law' and 'Law.'" in warning


def test_aliases(load):
    (item,) = load('question,answer,aliases\nQ?,Rome,"[""Roma"", ""Rome""]"\n').items
    assert (item.kind, item.gold, item.aliases) == ("qa", "Rome", ("Roma",))


def test_kind_applies_only_where_there_are_no_options(load):
    assert load(answered("AB"), kind="math").kind == "mcq"
    assert golds(load([{"a": 20, "b": 30, "answer": 50}], kind="math")) == ["50"]


def test_a_folder_gives_examples(tmp_path):
    for split in ("test", "train"):
        write(tmp_path / "quiz" / f"{split}.csv", f"question,a,b,answer\n{split}?,x,y,A\n")
    found = [load_dataset(str(tmp_path / "quiz"), split=split).items for split in ("test", "dev")]
    assert [(item.item, item.question) for (item,) in found] == [("1", "test?"), ("dev/1", "train?")]


@pytest.mark.parametrize("seed", range(4))
def test_an_answer_is_read_rightly_or_refused_never_misread(tmp_path, seed):
    rng = random.Random(seed)
    loaded = 0
    for _ in range(60):
        pool = rng.choice([list("01234"), list("ABCDE"), [*CITIES, "NA", "1", "B", "1,000"]])
        rows = [
            (options := rng.sample(pool, rng.randint(2, 4)), rng.randrange(len(options)))
            for _ in range(rng.randint(1, 6))
        ]
        way = rng.choice(["letter", "text", 0, 1])
        answers = [
            "ABCD"[at] if way == "letter" else options[at] if way == "text" else at + way
            for options, at in rows
        ]
        records = [
            {"question": "Q?", "options": row[0], "answer": a} for row, a in zip(rows, answers, strict=True)
        ]
        suffix = rng.choices([".csv", ".jsonl", ".json", ".parquet"], [10, 5, 4, 1])[0]  # Parquet is slow
        path = tmp_path / f"quiz{suffix}"
        if suffix == ".csv":
            cells = [["Q?", *[*r["options"], "", ""][:4], r["answer"]] for r in records]
            write(path, csv_text([["question", *"ABCD", "answer"], *cells]))
        elif suffix == ".parquet":
            write_parquet(path, records)
        else:
            write(path, json.dumps(records) if suffix == ".json" else jsonl_text(records))
        try:
            dataset = load_dataset(str(path))
            loaded += 1
        except InputError:
            remedy = {"answer_base": way} if way in (0, 1) else {"columns": {f"answer_{way}": "answer"}}
            dataset = load_dataset(str(path), **remedy)
        assert [(list(item.options), "ABCD".index(item.gold)) for item in dataset.items] == rows
    assert loaded > 20
