import json
import os
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from steady_eval.cli.main import main
from steady_eval.score import Session
from steady_eval.score.session import VIEWS
from support.rows import write_archive

DOCS = Path(__file__).resolve().parents[2] / "docs"
MANUAL = (DOCS / "sql.md").read_text(encoding="utf-8")


@pytest.fixture
def query(rows_file, steady):
    path = rows_file(["The answer is B.", "So I get \\boxed{B}", "Hmm."])
    return lambda text, *options, **how: steady("sql", path, "--query", text, *options, **how)


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    write_archive(folder, lambda item, arm, variant, seed: {"0": "A", "1": None}.get(variant, "B"))
    with Session(folder) as opened:
        yield opened


def documented_columns(section):
    for names, kind in re.findall(r"^\| (`.*?) \| (.*?) \|", section, re.MULTILINE):
        yield from ((name, kind) for name in re.findall(r"`(\w+)`", names))


def test_the_documented_views_have_the_documented_columns(session):
    sections = dict(re.findall(r"^### `(\w+)`\n(.*?)(?=^#|\Z)", MANUAL, re.MULTILINE | re.DOTALL))
    assert tuple(sections) == VIEWS
    families = {"VARCHAR": "text", "BOOLEAN": "boolean", "DOUBLE": "number"}
    for view, section in sections.items():
        relation = session.sql(f"from {view}")
        actual = {
            name: "list" if kind.endswith("]") else "integer" if "INT" in kind else families[kind]
            for name, kind in zip(relation.columns, map(str, relation.types), strict=True)
        }
        promised = dict(documented_columns(section))
        assert promised
        assert {name: actual.get(name) for name in promised} == promised, view


def test_the_documented_queries_give_rows(session):
    queries = re.findall(r"```sql\n(.*?)```", MANUAL, re.DOTALL)
    assert queries
    for text in queries:
        assert session.sql(text).fetchall(), text


def test_the_documented_parser_and_its_columns(rows_file, audited, tmp_path):
    manual = (DOCS / "auditing.md").read_text(encoding="utf-8")
    [text] = re.findall(r"```sql\n(.*?)```", manual, re.DOTALL)
    section = manual.partition("| Column of `responses` |")[2].partition("\n\n")[0]
    columns = [name for name, _ in documented_columns(section)]
    assert "response" in columns
    (tmp_path / "tags.mcq.sql").write_text(text)
    (tmp_path / "all.sql").write_text(f"select 'B' as answer, {', '.join(columns)} from responses")
    path = rows_file(["<choice>b</choice>", "<choice>B</choice> <choice>C</choice>", "B"])
    document = audited(path, "--parser", tmp_path / "tags.mcq.sql", "--parser", tmp_path / "all.sql")
    assert [row["accuracy"] for row in document["results"]] == pytest.approx([1 / 3, 1])


def test_the_parser_decides_the_views(query):
    text = "select countif(correct) as n from generations, graded where generations.item = graded.item"
    assert query(text, "--format", "csv").stdout == "n\n2\n"
    assert query(text, "--format", "csv", "--parser", "strict").stdout == "n\n1\n"
    assert "gold_choice" in query("describe graded").stdout


@pytest.mark.parametrize(
    "text",
    [
        "select count(*) from range(1), results",
        'select count(*) from "results"',
        'SELECT COUNT(*) FROM "Results", RANGE(1)',
        "select count(*) from main.results",
        "select count(*) from/* it's */results -- it's",
        "select count(*) + strlen($$'$$) - 1 from results where $x$--'$x$ <> ''",
        "select count(*) from query_table('results')",
        "select count(*) from query('from results')",
        "select count(*) from (describe results) where column_name in ('run', 'arm', 'cr')",
        "select count(*) from (summarize results) where column_name in ('run', 'arm', 'cr')",
        "select count(*) from (pivot results on arm using sum(items) group by arm)",
        "select count(*) from (show tables) where name in ('results', 'graded', 'prompts')",
        "select count(*) from information_schema.tables where table_name in ('results', 'graded', 'prompts')",
        "with results as (from results where items > 0) select count(*) from results",
        "select (select count(*) from results)",
        "create macro mine() as table from results; select 1; select count(*) from mine();",
        "begin; create table mine as from results; commit; select count(*) from mine",
        "copy results to '{folder}/out.parquet'; select count(*) from '{folder}/out.parquet'",
    ],
)
def test_any_query_finds_the_views_in_a_new_session(tmp_path, text):
    write_archive(tmp_path / "run")
    with Session(tmp_path / "run", parser="strict") as session:
        assert session.sql(text.format(folder=tmp_path)).fetchall() == [(3,)]


@pytest.mark.parametrize(
    "text", ["describe prompts", "summarize prompts", "pivot generations on arm using count(*) group by run"]
)
def test_statements_that_are_not_selects(tmp_path, text):
    write_archive(tmp_path / "run")
    with Session(tmp_path / "run") as session:
        assert session.sql(text).fetchall()


@pytest.mark.parametrize(
    "text",
    [
        "with results as (select 3) from results",
        "select count(*) as graded from generations as results",
        "select 3 where $$ from results $$ <> '' /* from graded */",
        "create table trials as select 3; from trials",
    ],
)
def test_a_name_that_is_not_the_view_computes_nothing(rows_file, text):
    with Session(rows_file(["A", "B", "C"]), parser="logged") as session:  # which fails on these rows
        assert session.sql(text).fetchall() == [(3,)]


def test_any_value_prints_in_any_format(query):
    text = "select 1.5 as a, 2 as a, map {1: [date '2024-01-02']} as m, "
    text += "2::hugeint << 99 as h, '=1|' as t, null as n"
    assert json.loads(query(text, "--format", "json").stdout)["rows"] == [
        {"a": 1.5, "a_2": 2, "m": {"1": ["2024-01-02"]}, "h": str(2**100), "t": "=1|", "n": None}
    ]
    assert ",'=1|,\n" in query(text, "--format", "csv").stdout
    assert "| =1\\| | null |" in query(text, "--format", "markdown").stdout
    assert query("select 1 as a where false", "--format", "csv").stdout == "a\n"


def test_only_the_terminal_table_is_cut(query):
    assert "The first 200 rows are shown" in query("from range(500)").stdout
    assert len(query("from range(500)", "--format", "csv").stdout.splitlines()) == 501
    assert max(map(len, query("from generations").stdout.splitlines())) <= 80


def test_statements_that_give_no_rows(query, tmp_path):
    query(f"copy (select item from unparsed_rows join graded using (row_id)) to '{tmp_path}/out.csv'")
    assert (tmp_path / "out.csv").read_text() == "item\nq2\n"
    assert query("create table t as select 1 as a; from t;", "--format", "csv").stdout == "a\n1\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("selec 1", "syntax error"),
        ("from grades", "The views are generations, "),
        ("select answr from graded", '"answr" not found'),
        ("select item::int from graded", "Could not convert"),
        (" -- nothing", "The query is empty"),
    ],
)
def test_a_failed_query_gets_one_message(query, text, message):
    result = query(text, status=2)
    assert result.stdout == ""
    assert message in result.stderr


def test_a_query_from_stdin_may_have_a_byte_order_mark(rows_file):
    def run(encoding):
        arguments = ["sql", str(rows_file(["B"])), "--query", "-", "--format", "csv"]
        return CliRunner().invoke(main, arguments, input="select 'é' as a".encode(encoding))

    assert run("utf-8-sig").stdout == "a\né\n"
    assert all("Save it as UTF-8" in run(encoding).stderr for encoding in ("cp1252", "utf-16"))


def test_ctrl_c_within_a_query_is_no_traceback(query, monkeypatch):
    def interrupt(*_):
        raise RuntimeError("Query interrupted")  # as DuckDB does

    monkeypatch.setattr(Session, "sql", interrupt)
    assert query("select 1", status=1).stderr.strip() == "Aborted!"


def test_json_can_name_a_file_whose_name_is_not_utf8(rows_file, steady):
    path = rows_file(["B"], os.fsdecode(b"caf\xe9"))
    path.write_text(path.read_text() + '{"ite')
    [warning] = json.loads(steady("sql", path, "--query", "select 1", "--format", "json").stdout)["warnings"]
    assert "caf?.jsonl, line 2" in warning
