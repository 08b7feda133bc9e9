"""A value means one thing, whatever the format, the size of the file, or the rows around it."""

import csv
import gzip
import json
import random

import duckdb
import pytest

from steady_eval.common.errors import InputError
from steady_eval.score import Session, score
from steady_eval.score.readers import staging, tables
from support.table_files import csv_text, jsonl_text, write, write_parquet

PLAIN = {"item": "first", "kind": "math", "gold": "1", "response": "1"}
VALUES = [
    *("1", "-0", "1.10", "1.0", "1e3", "9" * 30, "NaN", "nan", "-Infinity", "inf", "true", "null", "0.5"),
    *('""', '" x "', '"1.10"', '"1.0"', '"NaN"', '"qa"', '" Yes"', '"0,5"', '"\\u00a0x\\u001f"', '"\\ud83d"'),
    *("[]", "{}", "[1,2]", "[0,1,]", "[1.10,2]", '["a"," b"]', '["A. x","B) y"]', '["a",null]', "[[1]]"),
    *("[-0.5,NaN]", "[-1e-7,-Infinity]", '{"A":"x","B":"y"}', '"[1, 2]"', "\"['a', 'b']\"", '"[1,000]"'),
    *("\"[1 2]\"", "\"('a',)\"", "\"[-1, None]\""),
    *(json.dumps('["\\times","b"]'), json.dumps('{"a":1}'), '"[INST"'),
    *("12e30", "1e999"),
    *("[" * depth + "]" * depth for depth in (63, 64)),
]  # fmt: skip
KEYS = [
    *("item", "gold", "kind", "response", "seed", "question", "options", "aliases", "confidence", "extra"),
    *("option_logprobs", "logged_correct", "logged_answer", "Finish Reason", " Gold", "choices", "A", ""),
]


def outcome(path):
    """All that was staged, or the message."""
    try:
        with Session(path) as session:
            return repr(session.sql("select * exclude (line) from staged_rows order by rowid").fetchall())
    except InputError as error:
        return str(error)


def split_by_python(path):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tables, "scans", lambda *arguments: (scan for scan in ()))
        return outcome(path)


def json_line(rng):
    cells = {key: json.dumps(value) for key, value in (PLAIN | {"item": "second"}).items()}
    cells |= {"kind": '"qa"'} if rng.random() < 0.3 else {}
    cells[rng.choice(KEYS)] = rng.choice(VALUES)
    cells.pop(rng.choice([*cells, *[None] * 30]), None)
    return (
        "{"
        + ",".join(f'"{key}":{value}' for key, value in cells.items())
        + rng.choice(["}", "}", ",}"])
        + "\n"
    )


def random_jsonl(rng, folder):
    return write(folder / "rows.jsonl", jsonl_text([PLAIN]) + json_line(rng))


def random_csv(rng, folder):
    delimiter, key = rng.choice(",;\t"), rng.choice(KEYS)
    header = list(dict.fromkeys([*PLAIN, key]))
    if rng.random() < 0.5:
        row = PLAIN | {"item": "second", key: rng.choice(VALUES).strip('"')}
        last = csv_text([[row[name] for name in header]], delimiter)
    else:
        pieces = ['"', '"', '""', " ", "x", "x", delimiter, "\n", "\r", "\r\n", "\ufeff", "\0", "é"]
        last = (
            delimiter.join(["second", "math", "1", "".join(rng.choices(pieces, k=rng.randrange(7)))]) + "\n"
        )
    return write(
        folder / "rows.csv", csv_text([header, [PLAIN.get(n, "") for n in header]], delimiter) + last
    )


def random_parquet(rng, folder):
    values = [
        *("1", "1.0::double", "1.10", "0.1::float", "'nan'::double", "true", "null", "' x'", "'1.0'", "[1]"),
        *("['a', null]", "['A. x', 'B. y']", "[-0.5::float, 'nan']", "{'A': 'x', 'B': 'y'}"),
        "date '2024-01-02'",
    ]  # fmt: skip
    cells = {key: f"'{value}'" for key, value in PLAIN.items()} | {rng.choice(KEYS[:-1]): rng.choice(values)}
    columns = ", ".join(f'{value} as "{key}"' for key, value in cells.items())
    duckdb.sql(f"select {columns}").write_parquet(str(folder / "rows.parquet"))
    return folder / "rows.parquet"


@pytest.mark.parametrize("make", [random_jsonl, random_csv, random_parquet])
def test_duckdb_and_python_split_a_file_alike(tmp_path, make):
    rng = random.Random(0)
    for _ in range(30):
        path = make(rng, tmp_path)
        assert outcome(path) == split_by_python(path), path.read_bytes()


@pytest.mark.parametrize(
    "line",
    [
        '{"item": 2, "kind": "math", "gold": "1", "response": "1",}',
        '{"item": 2, "kind": "math", "gold": "1", "response": "1", "confidence": nan}',
    ],
)
@pytest.mark.parametrize("neighbour", ["1", "\ud83d"], ids=["plain", "one that DuckDB cannot read"])
def test_loose_json_is_read_beside_any_neighbour(tmp_path, line, neighbour):
    path = write(tmp_path / "rows.jsonl", jsonl_text([PLAIN | {"response": neighbour}]) + line + "\n")
    assert score(path, parser="strict").results[0].items == 2


@pytest.mark.parametrize("response", ["B", None, '{"answer": "B"}', '["B"]', "NaN", "1.10", 'a "b",\nc'])
@pytest.mark.parametrize("name", ["rows.jsonl", "rows.jsonl.gz", "rows.csv", "rows.parquet"])
def test_duckdb_reads_a_clean_file_alone(tmp_path, monkeypatch, name, response):
    monkeypatch.delattr(staging.Stage, "batches")
    rows = [
        {"Item": item, "gold": "B", "options": ["x", "y"], "response": text}
        for item, text in [("1.10", "A"), ("1.1", response)]
    ]
    with Session(in_format(tmp_path / name, rows)) as session:
        found = session.sql("select item, options, response from generations order by row_id").fetchall()
    assert found[1] == ("1.1", ["x", "y"], response or ("" if name == "rows.csv" else None))


def in_format(path, rows, spell=json.dumps):
    if path.suffix == ".parquet":
        return write_parquet(path, rows)
    if path.suffix == ".csv":
        cells = [
            [spell(v) if isinstance(v, list) else "" if v is None else v for v in row.values()]
            for row in rows
        ]
        return write(path, csv_text([rows[0], *cells], quoting=csv.QUOTE_MINIMAL))
    text = jsonl_text(rows).encode()
    return write(path, gzip.compress(text) if path.suffix == ".gz" else text)


@pytest.fixture(params=["jsonl", "parquet", "csv", "pandas' csv"])
def table(request, tmp_path):
    name = f"rows.{request.param.split()[-1]}"
    return lambda rows: in_format(tmp_path / name, rows, repr if "pandas" in request.param else json.dumps)


@pytest.mark.parametrize(
    ("cells", "responses"),
    [
        ({"gold": ["Paris", "City of Light"]}, ["Paris", "city of light"]),
        ({"gold": ["Paris"], "aliases": ["Lutetia"]}, ["Paris", "Lutetia"]),
        ({"gold": 1969.0}, ["1969", "1969.0"]),
        ({"gold": "moon", "aliases": [1969.0]}, ["1969"]),
    ],
)
def test_accepted_answers_are_accepted(table, cells, responses):
    rows = [
        {"item": n, "kind": "qa", **cells, "response": text} for n, text in enumerate([*responses, "Rome"])
    ]
    with Session(table(rows)) as session:
        verdicts = session.sql("select correct from graded order by item").fetchall()
    assert verdicts == [(True,)] * len(responses) + [(False,)]


def test_a_list_of_answers_of_no_kind_is_not_graded_as_math(table):
    with pytest.raises(InputError, match=r"gold is a list.*kind qa"):
        score(table([{"item": 1, "gold": ["Paris", "City of Light"], "response": "Paris"}]))


def test_an_id_that_passed_through_a_float_is_the_same_item(table):
    with Session(
        table([{"item": item, "gold": "A", "response": "A"} for item in (1.0, 2.5, 10.0)])
    ) as session:
        assert session.sql("select list(item order by row_id) from generations").fetchall() == [
            (["1", "2.5", "10"],)
        ]


def test_a_gold_written_as_text_is_no_list(tmp_path):
    rows = [
        {"item": n, "kind": "qa", "gold": "[1, 2]", "response": text}
        for n, text in enumerate(["[1, 2]", "2"])
    ]
    with Session(in_format(tmp_path / "rows.jsonl", rows)) as session:
        assert session.sql("select correct from graded order by item").fetchall() == [(True,), (False,)]


@pytest.mark.parametrize("cell", ["[-2.  -0.5]", "[np.float64(-2.0), np.float64(-0.5)]", "[-inf, -0.5]"])
def test_log_probabilities_may_be_as_numpy_prints_them(tmp_path, cell):
    rows = [{"item": 1, "gold": "B", "response": None, "option_logprobs": cell}]
    assert score(in_format(tmp_path / "rows.csv", rows)).results[0].accuracy == 1


def test_an_id_written_as_text_stays_text(tmp_path):
    path = in_format(tmp_path / "rows.jsonl", [PLAIN | {"item": item} for item in ("1", "1.0")])
    assert score(path, parser="strict").results[0].items == 2


def test_a_row_without_a_response_is_scored_by_likelihood(table):
    rows = [{"item": 1, "gold": "B", "response": None, "option_logprobs": [-2.0, -0.5]}]
    assert score(table(rows)).results[0].accuracy == 1


def test_a_cell_that_is_valid_json_is_read_as_json(table):
    options = ["0.71 × 10^3 V \bullet m", "b"]
    with Session(table([{"item": 1, "gold": "A", "options": options, "response": "A"}])) as session:
        assert session.sql("select options from generations").fetchall() == [(options,)]


def test_a_cell_that_is_valid_json_is_read_as_json_though_it_looks_like_latex(tmp_path):
    path = in_format(
        tmp_path / "rows.csv", [{"item": 1, "gold": "A", "options": ["a\times", "b"], "response": "A"}]
    )
    assert outcome(path) == split_by_python(path)
    assert repr(["a\times", "b"]) in outcome(path)


def test_a_bad_row_in_a_file_that_duckdb_read_is_found_by_its_line(tmp_path):
    path = write(tmp_path / "rows.csv", 'item,kind,gold,response\n1,mcq,A,"two\nlines"\n\n2,mcq,7,A\n')
    with pytest.raises(InputError, match="line 5: gold '7'"):
        score(path)


def test_the_shared_files_give_their_stated_results(shared):
    def result(name):
        return score(shared / "data/cases/files" / name).results[0]

    assert result("gold_list.csv").accuracy == result("gold_float.csv").accuracy == 1
    assert result("ids_int.csv").item_fingerprint == result("ids_float.csv").item_fingerprint
    assert result("options_escaped.csv").item_fingerprint == result("options_escaped.jsonl").item_fingerprint
