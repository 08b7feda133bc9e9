import gzip
import json
import math

import duckdb
import pytest

from steady_eval.common import limits
from steady_eval.common.errors import InputError
from steady_eval.common.tables import as_text, read_records
from support.table_files import csv_text, jsonl_text, write, write_parquet

KNOWN = ("item", "gold", "final_response")
RECORDS = [
    {"item": "007", "gold": "NA", "final_response": "1,000"},
    {"item": "x1", "gold": "1/2", "final_response": "None"},
]
CLEAN = 'item,gold,final_response\n007,NA,"1,000"\nx1,1/2,None\n'


def records(path, **options):
    return [record for _, record in read_records(path, known_columns=KNOWN, **options)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("x.csv", CLEAN),
        ("it's [1] *.CSV", CLEAN.rstrip()),
        ("x.txt", CLEAN),
        ("x.csv", "item;gold;final_response\n007;NA;1,000\nx1;1/2;None\n"),
        ("x.csv", "sep=;\nitem;gold;final_response\n007;NA;1,000\nx1;1/2;None\n"),
        ("x.csv", "item\tgold\tfinal_response\n007\tNA\t1,000\nx1\t1/2\tNone\n"),
        ("x.tsv", CLEAN),
        ("x.csv", 'Results, by item, 5" screen\nGold,2024,\n\n' + CLEAN),
        ("x.csv", '"An unclosed title\n' + CLEAN),
        ("x.csv", '\n Item , GOLD ,Final  Response\n\n007, NA, "1,000"\n,,\nx1,1/2,None\n \n'),
        ("x.csv", ',item,gold,final_response,,\n0,007,NA,"1,000",,\n1,x1,1/2,None\n'),
        ("x.csv", CLEAN.replace("x1", "\ufeffitem,gold,final_response\nx1")),
        ("x.csv", 'item,gold,Gold,final_response\n007,NA,NA,"1,000"\nx1,,1/2,None\n'),
        ("x.jsonl", jsonl_text(RECORDS)),
        ("x.json", jsonl_text(RECORDS)),
        ("x", jsonl_text(RECORDS)),
        ("x.jsonl", "\n" + jsonl_text(RECORDS).replace("\n{", "\r\n\r\n\ufeff{")),
        ("x.jsonl", jsonl_text(RECORDS).replace("\n", "\r")),
        ("x.jsonl", jsonl_text(RECORDS).replace("final_response", " Final Response")),
        ("x.jsonl", jsonl_text(RECORDS, indent=2)),
        ("x.jsonl", json.dumps(RECORDS)),
        ("x.json", json.dumps(RECORDS, indent=2)),
        ("x.json", json.dumps({"version": 1, "data": RECORDS})),
        ("x.json", json.dumps({key: [record[key] for record in RECORDS] for key in KNOWN})),
        ("x.json", json.dumps({key: dict(enumerate(record[key] for record in RECORDS)) for key in KNOWN})),
    ],
)
def test_ordinary_files_give_the_clean_result(tmp_path, name, text):
    assert records(write(tmp_path / name, text)) == RECORDS


def test_a_lone_record_with_a_list_of_objects_is_not_unwrapped(tmp_path):
    record = {"item": "1", "gold": "A", "messages": [{"role": "user"}]}
    assert records(write(tmp_path / "x.json", json.dumps(record))) == [record]


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("x.csv", 'Title\n\nitem,gold\n1,"a\nb"\n\n2,c\n', [4, 7]),
        ("x.jsonl", '\n{"item": 1}\n\n{"item": 2}\n', [2, 4]),
        ("x.json", '[\n {\n  "item": 1\n },\n {"item": 2}\n]', [2, 5]),
        ("x.json", '[{"item": 1}, {"item": 2}]', [1, 2]),
    ],
)
def test_lines_are_those_of_an_editor(tmp_path, name, text, lines):
    assert [line for line, _ in read_records(write(tmp_path / name, text), known_columns=KNOWN)] == lines


@pytest.mark.parametrize("shape", ["{}\n", "[{}]"])
@pytest.mark.parametrize(
    "number", ["1.10", "1.0", "0.5", "1e3", "1E-5", "0.00001", "-7", "1e999", "9" * 30, "9" * 5000], ids=len
)
def test_json_numbers_keep_their_spelling(tmp_path, number, shape):
    (record,) = records(write(tmp_path / "x.jsonl", shape.format(f'{{"gold": {number}}}')))
    assert as_text(record["gold"]) == number


def test_numbers_that_lose_nothing_stay_numbers(tmp_path):
    text = '{"n": 3, "p": 0.25, "logprobs": [-0.5, -1e-7, -0.00001], "options": [1.10, 2], "x": NaN}'
    (record,) = records(write(tmp_path / "x.jsonl", text))
    assert math.isnan(record.pop("x"))
    assert record == {"n": 3, "p": 0.25, "logprobs": [-0.5, -1e-7, -1e-5], "options": ["1.10", 2]}


def test_surrogates_nul_null_and_late_fields(tmp_path):
    text = (
        b'{"gold": "a\\ud83db\\u0000", "item": null}\n{"gold": "\xed\xa0\xbd\0", "late": "\\ud83d\\ude00"}\n'
    )
    assert records(write(tmp_path / "x.jsonl", text)) == [
        {"gold": "a\ufffdb\0", "item": None},
        {"gold": "\ufffd\0", "late": "😀"},
    ]
    text = b"item,gold\n\xed\xa0\xbd,a\0b\n"
    assert records(write(tmp_path / "x.csv", text)) == [{"item": "\ufffd", "gold": "a\0b"}]


def test_a_long_cell_of_many_lines(tmp_path):
    cell = "item, gold\n" * 30_000
    path = write(tmp_path / "x.csv", csv_text([["item", "gold"], ["1", cell], ["2", "b"]]))
    assert records(path) == [{"item": "1", "gold": cell}, {"item": "2", "gold": "b"}]


def test_tsv_written_without_quoting(tmp_path):
    path = write(tmp_path / "x.tsv", 'item\tgold\n1\t"Jaws" is it\n2\t"open\n3\tc\n')
    assert [record["gold"] for record in records(path)] == ['"Jaws" is it', '"open', "c"]


@pytest.mark.parametrize(
    ("name", "bad", "message"),
    [
        ("x.csv", b"2,1,000", "has 3 cells"),
        ("x.csv", b"2", "has 1 cell"),
        ("x.csv", b'2,"open', "quote is not closed"),
        ("x.csv", b'2,"a"b', "quote is not closed"),
        ("x.jsonl", b'{"item": "2", ', "not valid JSON"),
        ("x.jsonl", b'"stray"', "must be a JSON object"),
        ("x.jsonl", b'{"gold": "A", "Gold": "B"}', "two columns are named 'gold'"),
        ("x.jsonl", '{"gold": "é'.encode() + b'\xff"}', "not UTF-8"),
        ("x.jsonl", b'{"gold": ' + b"[" * 64 + b"]" * 64 + b"}", "at most 64 levels"),
        ("x.jsonl", b'{"gold": "' + b"x" * 2000 + b'"}', "at most 500 bytes"),
    ],
    ids=range(10),
)
def test_a_damaged_row_is_named_and_can_be_skipped(tmp_path, monkeypatch, name, bad, message):
    monkeypatch.setattr(limits, "MAX_ROW_BYTES", 500)
    frame = b'item,gold\n1,a\n%s\n3,"c"\n' if name == "x.csv" else b'\n{"item": "1"}\n%s\n{"item": "3"}\n'
    path = write(tmp_path / name, frame % bad)
    with pytest.raises(InputError, match=f"{name}, line 3: .*{message}"):
        records(path)
    skipped = []
    found = list(read_records(path, known_columns=KNOWN, on_bad_row=skipped.append))
    assert [(line, record["item"]) for line, record in found] == [(2, "1"), (4, "3")]
    assert len(skipped) == 1


def test_only_a_last_line_without_newline_is_torn(tmp_path):
    torn = []
    path = write(tmp_path / "x.jsonl", '{"item": 1}\n{"item": ')
    assert records(path, on_torn_line=torn.append) == [{"item": 1}]
    assert "line 2" in torn[0]
    with pytest.raises(InputError, match="line 2"):
        records(path)
    with pytest.raises(InputError, match="line 2"):
        records(write(path, '{"item": 1}\n{"item": \n'), on_torn_line=torn.append)


@pytest.mark.parametrize(
    "text", ['[{"item": 1},\n', '[{"item": 1}]\n[{"item": 2}]', '[{"item": 1},\n{"item"']
)
def test_a_damaged_document_is_refused(tmp_path, text):
    with pytest.raises(InputError, match="line 2"):
        records(write(tmp_path / "x.json", text))


@pytest.mark.parametrize("name", ["x.csv", "x.jsonl", "x.json", "x"])
def test_an_empty_file_has_no_records(tmp_path, name):
    assert records(write(tmp_path / name, "")) == []


@pytest.mark.parametrize(
    "name", ["x[1].parquet", "x*.parquet", "it's ?.parquet", "a\\[b].parquet", "gold=Z/x.parquet", "x"]
)
def test_a_parquet_path_is_no_pattern(tmp_path, name):
    write_parquet(tmp_path / "x1.parquet", [{"item": "decoy"}])
    content = write_parquet(tmp_path / "source.parquet", RECORDS).read_bytes()
    assert records(write(tmp_path / name, content)) == RECORDS


def test_parquet_types_become_plain(tmp_path):
    path = tmp_path / "x.parquet"
    duckdb.sql(
        """select 1.10::decimal(4, 2) as "Gold", 0.1::float as "a ""b", date '2024-01-02' as day,
        encode('é') as bytes, {'text': ['x']} as choices, null::varchar as empty"""
    ).write_parquet(str(path))
    expected = {"gold": "1.10", 'a_"b': 0.1, "day": "2024-01-02", "bytes": "é", "choices": {"text": ["x"]}}
    assert records(path) == [{**expected, "empty": None}]
    assert records(write(tmp_path / "x.parquet.gz", gzip.compress(path.read_bytes()))) == records(path)


def test_parquet_that_is_damaged_or_too_large(tmp_path, monkeypatch):
    path = write_parquet(tmp_path / "x.parquet", RECORDS)
    with pytest.raises(InputError, match="cannot read it as Parquet"):
        records(write(tmp_path / "cut.parquet", path.read_bytes()[:-20]))
    with pytest.raises(InputError, match="not a Parquet file"):
        records(write(tmp_path / "text.parquet", CLEAN))
    monkeypatch.setattr(limits, "MAX_ROW_BYTES", 5)
    for large in (path, write_parquet(tmp_path / "nested.parquet", [{"choices": {"text": ["abc", "def"]}}])):
        with pytest.raises(InputError, match="at most 5 bytes"):
            records(large)


def test_quotes_in_unquoted_tsv_do_not_join_rows(tmp_path):
    (tmp_path / "t.tsv").write_text('item\tgold\n1\t"Tis so\n2\t12"\n3\t"two\nlines"\n')
    assert [row["gold"] for _, row in read_records(tmp_path / "t.tsv")] == ['"Tis so', '12"', "two\nlines"]
