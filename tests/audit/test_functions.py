"""`--parser FILE.py:FUNCTION`, and a callable in the Python API."""

import functools
import json
import re
import runpy
import sys

import click
import pytest

from steady_eval.cli.main import main
from steady_eval.common.errors import InputError
from steady_eval.score import Session, score
from steady_eval.score.grading.parsers import find_parser

PICKS = ["pick=B", "pick=B", "pick=C", "The answer is B."]
EXTRACT = """
import re

def extract(text):
    found = re.search(r"pick=(\\w+)", text)
    return found and found[1]
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    return write


def version(parser):
    return find_parser(parser).query("mcq").version


def answers(path, parser):
    with Session(path, parser=parser) as session:
        return [row[0] for row in session.sql("select answer from graded order by row_id").fetchall()]


def test_a_file_and_its_callable_give_one_result_and_prints_stay_out_of_it(steady, rows_file, write, capsys):
    write("mine.py", f"print('loading')\n{EXTRACT}".replace("    return", "    print(text)\n    return"))
    printed = steady("score", rows_file(PICKS), "--parser", "mine.py:extract", "--format", "json")
    [result] = json.loads(printed.stdout)["results"]
    assert (result["accuracy"], result["unparsed"], result["parser"]) == (0.5, 0.25, "mine.py:extract")
    assert "loading\npick=B" in printed.stderr
    function = runpy.run_path("mine.py")["extract"]
    capsys.readouterr()
    [same] = score(rows_file(PICKS), parser=function).results
    assert (same.accuracy, same.parser, same.parser_version) == (
        0.5,
        result["parser"],
        result["parser_version"],
    )
    assert capsys.readouterr().out == ""


def test_two_extractors_keep_their_own_siblings(audited, rows_file, write):
    for folder, letter in (("old", "C"), ("new", "B")):
        write(f"{folder}/helpers.py", f"LETTER = {letter!r}")
        write(f"{folder}/mine.py", "def extract(text):\n    import helpers\n    return helpers.LETTER")
    path_before = list(sys.path)
    document = audited(rows_file(PICKS), "--parser", "old/mine.py:extract", "--parser", "new/mine.py:extract")
    assert [row["accuracy"] for row in document["results"]] == [0, 1]
    assert len({row["parser_version"] for row in document["results"]}) == 2
    assert "helpers" not in sys.modules
    assert sys.path == path_before


def test_a_script_that_moves_to_its_folder_does_not_move_steady(rows_file, write):
    write("team/letter.txt", "C")
    write("team/mine.py", "import os\nos.chdir('team')\nf = lambda text: open('letter.txt').read()")
    assert answers(rows_file(["x"]).name, "team/mine.py:f") == ["C"]


@pytest.mark.parametrize("line", ["from .words import B", "from team.words import B", "from words import B"])
@pytest.mark.parametrize("is_package", [True, False])
def test_an_imported_file_is_found_and_enters_the_version(write, line, is_package):
    if is_package:
        write("team/__init__.py", "")
    write("team/words.py", "B = 1")
    write("team/mine.py", f"{line}\n{EXTRACT}")
    before = version("team/mine.py:extract")
    write("team/unused.py", "B = 3")
    assert version("team/mine.py:extract") == before
    write("team/words.py", "B = 2")
    assert version("team/mine.py:extract") != before


def test_the_version_follows_the_code_and_not_how_or_where_it_was_saved(write):
    write("a.py", f"{EXTRACT}\nother = str.strip\n")
    write("copy/A.PY", f"{EXTRACT}\nother = str.strip\n".replace("\n", "\r\n").encode("utf-8-sig"))
    assert version("a.py:extract") == version("copy/A.PY::extract") != version("a.py:other")


def test_values_bound_into_a_callable_enter_its_version():
    def last(text, pattern):
        return re.findall(pattern, text)[-1]

    class Finder:
        def __init__(self, pattern):
            self.pattern = re.compile(pattern)

        def __call__(self, text):
            return last(text, self.pattern)

    def typed_in(pattern):
        names = {"last": last, "PATTERN": pattern}
        exec("def extract(text): return last(text, PATTERN)", names)
        return names["extract"]

    makers = [
        lambda pattern: functools.partial(last, pattern=pattern),
        lambda pattern: lambda text: last(text, pattern),
        lambda pattern: Finder(pattern).__call__,
        Finder,
        typed_in,
    ]
    for make in makers:
        assert version(make("[A-D]")) == version(make("[A-D]")) != version(make("[A-J]"))


def test_what_may_be_returned_for_a_choice(rows_file):
    returned = [
        "b",
        "(C)",
        "Paris",
        "",
        None,
        float("nan"),
        "Z",
        "[invalid]",
        {"answer": "D", "rule": "x"},
        "2",
    ]
    rows = [*map(str, range(9)), {"response": "9", "option_labels": ["1", "2", "3", "4"]}, {"response": None}]
    with Session(rows_file(rows), parser=lambda text: returned[int(text)]) as session:
        found = session.sql("select answer, rule from graded order by row_id").fetchall()
        assert [answer or "-" for answer, _ in found] == list("BCB-----DB-")
        assert [found[0][1], found[8][1]] == ["function", "x"]
        assert any("name no option" in text and "for 2 responses" in text for text in session.warnings())


def test_numbers_are_answers_and_marks_of_failure_are_not(rows_file):
    returned = [18, 18.0, 1e-7, 0, "[invalid]", "none"]
    rows = [{"kind": "math", "gold": "18", "response": f"{n} none"} for n in range(6)]
    found = answers(rows_file(rows), lambda text: returned[int(text[0])])
    assert found == ["18", "18", "0.0000001", "0", None, "none"]


def test_parameters_are_filled_by_name_and_a_default_is_kept(rows_file):
    def extract(question, response, n_options=None, options="ABCD", **others):
        return options[n_options - len(question) - len(response)]

    with Session(rows_file([{"response": "x", "question": "y?"}]), parser=extract) as session:
        assert session.results()[0].accuracy == 1
        assert "its default options='ABCD'" in " ".join(session.warnings())


def test_guessing_is_told(audited, rows_file, write):
    write("mine.py", "import random\ndef extract(text):\n    return random.choice('ABCD')")
    assert "drew random numbers" in " ".join(
        audited(rows_file(PICKS), "--parser", "mine.py:extract")["warnings"]
    )


@pytest.mark.parametrize(
    ("code", "name", "message"),
    [
        (EXTRACT, "mine.py", "name the function. Write --parser mine.py:FUNCTION, with one of extract."),
        (EXTRACT, "mine.py:re", "no function re"),
        (EXTRACT, "other.py:f", "other.py: there is no such parser file"),
        ("def f(:", "mine.py:f", "could not be imported. SyntaxError"),
        ("\nimport not_installed", "mine.py:f", "mine.py, line 2: ModuleNotFoundError"),
        ("import sys\nsys.exit(len(sys.argv))", "mine.py:f", "SystemExit: 1. What should not run on import"),
        ("def f(text, gold): pass", "mine.py:f", "needs `gold`"),
        ("def f(): pass", "mine.py:f", "must take the response"),
    ],
)
def test_a_file_that_cannot_serve_is_refused(write, code, name, message):
    write("mine.py", code)
    with pytest.raises(InputError, match=re.escape(message)):
        find_parser(name)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return text.split('=')[1]", "failed on item q3 of run. mine.py, line 2: IndexError"),
        ("raise SystemExit(0)", "line 2: SystemExit"),
        ("return 1", "from 0 or from 1"),
        ("return True", "returned True for item q0"),
        ("return 'B', 'regex'", "Return the answer as text"),
    ],
)
def test_a_fault_in_the_function_gives_no_figure(steady, rows_file, write, body, message):
    write("mine.py", f"def f(text):\n    {body}")
    printed = steady("score", rows_file(PICKS), "--parser", "mine.py:f", status=2)
    assert message in printed.stderr
    assert printed.stdout == ""


def test_no_command_drops_a_repeated_parser(steady):
    context = click.Context(main)
    commands = {name: main.get_command(context, name) for name in main.list_commands(context)}
    taking = {name: [p.name for p in each.params if "--parser" in p.opts] for name, each in commands.items()}
    single = [name for name, found in taking.items() if found == ["parser"]]
    assert {"score", "check", "gate"} <= set(single)
    for name in single:
        printed = steady(name, "--parser", "strict", "--parser", "default", status=2)
        assert "was given strict and default" in printed.stderr
