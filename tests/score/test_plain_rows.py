import csv
import gzip
import json

import duckdb
import pytest

from steady_eval.common.errors import InputError
from steady_eval.score import Session, score
from support.rows import CITIES, order_rows, prompt_rows, write_jsonl

pytestmark = pytest.mark.usefixtures("either_reader")

ROWS = [
    *prompt_rows(["B", "B", "C", None], "007"),
    *prompt_rows("BBBB", "7"),
    *order_rows(lambda shown: "A", "7"),
]


def staged(path, wanted="item, arm, variant, seed, kind, gold, options, response", **options):
    with Session(path, **options) as session:
        return session.sql(f"select {wanted} from generations order by row_id").fetchall()


def write_table(path, rows, encoding="utf-8", delimiter=",", title=""):
    with path.open("w", encoding=encoding, newline="") as file:
        file.write(title)
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return path


def lettered(row):
    return {k: v for k, v in row.items() if k != "options"} | dict(zip("ABCD", row["options"], strict=True))


def parquet(folder):
    source = write_jsonl(folder / "source.jsonl", ROWS)
    duckdb.execute(f"copy (from '{source}') to '{folder / 'rows.parquet'}'")
    return folder / "rows.parquet"


def written(path, data):
    path.write_bytes(data)
    return path


def jsonl(rows=ROWS):
    return "".join(json.dumps(row) + "\n" for row in rows)


def changed(folder, change, start=0):
    return write_jsonl(folder / "rows.jsonl", ROWS[:start] + [change(row) for row in ROWS[start:]])


FORMS = {
    "json": lambda f: written(f / "rows.json", json.dumps(ROWS, indent=1).encode()),
    "gzip": lambda f: written(f / "rows.jsonl.gz", gzip.compress(jsonl().encode())),
    "bom and crlf": lambda f: written(f / "rows.jsonl", jsonl().replace("\n", "\r\n").encode("utf-8-sig")),
    "utf-16": lambda f: written(f / "rows.jsonl", jsonl().encode("utf-16")),
    "parquet": parquet,
    "csv": lambda f: write_table(f / "rows.csv", ROWS),
    "tsv": lambda f: write_table(f / "rows.tsv", [lettered(row) for row in ROWS], "utf-16", "\t"),
    "title": lambda f: write_table(f / "rows.csv", ROWS, "cp1252", ";", "Résumé of answers\r\n\r\n"),
    "names": lambda f: changed(f, lambda row: {f" {key.title()}": value for key, value in row.items()}),
    "late names": lambda f: changed(f, lambda row: {key.upper(): value for key, value in row.items()}, 9),
    "gold forms": lambda f: changed(f, lambda row: {**row, "gold": f"({row['gold'].lower()})"}),
    "gold text": lambda f: changed(f, lambda r: {**r, "gold": r["options"]["ABCD".index(r["gold"])]}),
    "labels": lambda f: changed(
        f, lambda r: {**r, "options": [f"{x}. {o}" for x, o in zip("ABCD", r["options"], strict=True)]}, 5
    ),
    "spaces": lambda f: changed(f, lambda row: {**row, "item": f" {row['item']} ", "kind": "MCQ"}, 2),
    "odd path": lambda f: write_jsonl(f / "run=x" / 'it\'s [1] "a" *.jsonl', ROWS),
}


@pytest.mark.parametrize("form", FORMS)
def test_ordinary_files_read_like_a_clean_one(tmp_path, form):
    clean = [
        (r["item"], r["arm"], r["variant"], 0, "mcq", r["gold"], r["options"], r["response"]) for r in ROWS
    ]
    assert staged(FORMS[form](tmp_path)) == clean


def test_awkward_text_stays_text(tmp_path):
    golds = ["NA", "None", "1/2", "1,000", "2024-01-02", "007"]
    responses = [None, "a\0b", "\ud83d alone", "'); drop table graded; --", '{"answer": 1}', ""]
    rows = [
        {"item": n, "gold": g, "response": r} for n, (g, r) in enumerate(zip(golds, responses, strict=True))
    ]
    responses[2] = "\ufffd alone"
    found = staged(write_jsonl(tmp_path / "rows.jsonl", rows), "gold, response")
    assert found == list(zip(golds, responses, strict=True))


def test_a_field_may_first_appear_late(tmp_path):
    rows = [{"item": n, "gold": "A", "response": "A"} for n in range(3000)]
    rows[-1]["Finish Reason"] = "length"
    assert staged(write_jsonl(tmp_path / "rows.jsonl", rows), "finish_reason")[-1] == ("length",)


def test_map_renames_columns(tmp_path):
    path = write_jsonl(tmp_path / "rows.jsonl", [{"ID": 1, "gold": "A", "output": "A", "response": "unused"}])
    assert staged(path, "item, response", columns={"item": "ID", "response": "output"}) == [("1", "A")]
    with pytest.raises(InputError, match=r"(?s)no column 'item'.*--map item="):
        staged(path)
    with pytest.raises(InputError, match="names the column 'sample'"):
        staged(path, columns={"item": "id", "seed": "sample"})
    with pytest.raises(InputError, match="'output' is not one of ours"):
        staged(path, columns={"output": "response"})


def test_a_repeated_key_suggests_remedies(tmp_path):
    path = write_jsonl(
        tmp_path / "rows.jsonl", [{"item": i, "gold": "A", "response": "A"} for i in (1, 2, 1, 2)]
    )
    with pytest.raises(InputError, match=r"line 1 and .*line 3 .*--map seed=.*--repeats-as-seeds"):
        staged(path)
    assert staged(path, "item, seed", repeats_as_seeds=True) == [("1", 1), ("2", 1), ("1", 2), ("2", 2)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"gold": 1}, "never guessed at"),
        ({"gold": "2", "options": ["2", "4", "6"]}, "never guessed at"),
        ({"gold": "c", "options": ["c", "d", "e"]}, "does not name one option"),
        ({"gold": "A. Paris"}, "does not name one option"),
        ({"gold": "E"}, "past the last of 4"),
        ({"gold": None}, "gold is empty"),
        ({"item": " "}, "has no item"),
        ({"kind": "essay"}, "not mcq, math or qa"),
        ({"seed": "first"}, "whole number"),
        ({"options": "Madrid or Paris"}, "must be a list"),
        ({"confidence": 85}, "between 0 and 1"),
    ],
)
def test_a_bad_row_is_named(tmp_path, change, message):
    path = write_jsonl(tmp_path / "rows.jsonl", [*ROWS[:2], {**ROWS[2], **change}])
    with pytest.raises(InputError, match=f"rows.jsonl, line 3: .*{message}"):
        staged(path)


@pytest.mark.parametrize(
    ("extra", "kind"),
    [({"gold": "b"}, "mcq"), ({"gold": "Paris", "options": CITIES[:2]}, "mcq"), ({"gold": "12"}, "math")],
)
def test_kind_is_inferred_and_said(tmp_path, extra, kind):
    path = write_jsonl(tmp_path / "rows.jsonl", [{"item": 1, "response": "B", **extra}])
    assert f"kind inferred as {kind}" in score(path, parser="strict").warnings[0]


def test_each_file_is_a_run_unless_rows_name_theirs(tmp_path):
    write_jsonl(tmp_path / "one.jsonl", prompt_rows("BB"))
    write_jsonl(tmp_path / "two.jsonl", prompt_rows("BB", "p", run="named"))
    write_jsonl(tmp_path / "three.jsonl", prompt_rows("BB", "q", run="named"))
    write_jsonl(tmp_path / "notes.jsonl", [{"other": 1}])
    scores = score(tmp_path, parser="strict")
    assert [(result.run, result.items) for result in scores.results] == [("named", 2), ("one", 1)]
    assert "notes.jsonl" in scores.warnings[0]
    with Session([tmp_path / "two.jsonl", tmp_path / "thr*.jsonl"], apart=True) as session:
        assert session.runs_by_path == [["named"], ["named (2)"]]


def test_a_renamed_run_keeps_all_its_files(tmp_path):
    for folder in ("old", "new"):
        for dataset in "xy":
            write_jsonl(tmp_path / folder / f"{dataset}.jsonl", prompt_rows("BB", run="m", dataset=dataset))
    with Session([tmp_path / "old", tmp_path / "new"], apart=True) as session:
        assert session.runs_by_path == [["m"], ["m (2)"]]


def test_lines_are_named_rightly_after_rows_were_skipped(tmp_path):
    path = write_jsonl(tmp_path / "rows.jsonl", [{**ROWS[0], "gold": "Z"}, ROWS[1], ROWS[2], ROWS[2]])
    with pytest.raises(InputError, match=r"line 3 and .*line 4 "):
        staged(path, skip_bad_rows=True)


def with_line(tmp_path, key, written, place):
    """A file with one odd value, in the row at `place`."""
    common = {"variant": "v", "kind": "math", "gold": "1", "response": "1", "cluster": "c", "options": ["x"]}
    lines = [json.dumps({"item": f"q{n}", **common}) for n in range(5)]
    row = {name: value for name, value in json.loads(lines[place]).items() if name != key.lower()}
    lines[place] = f'{json.dumps(row)[:-1]}, "{key}": {written}}}'
    (tmp_path / "rows.jsonl").write_text("\n".join(lines) + "\n")
    return tmp_path / "rows.jsonl"


@pytest.mark.parametrize(
    ("key", "written", "place", "expected"),
    [
        ("item", "1.10", 0, "1.10"),
        ("options", '["a", 1.10, "1.1"]', 0, ["a", "1.10", "1.1"]),
        ("options", "[1.10, 1.1]", 1, ["1.10", "1.1"]),
        ("options", '["a\\n", "\\tb"]', 1, ["a", "b"]),
        ("options", '["a\\u00a0", "b"]', 1, ["a", "b"]),
        ("options", '["a", null, "c"]', 1, ["a", "", "c"]),
        ("options", '["a", " b"]', 1, ["a", "b"]),
        ("options", '["a", 1.10, "1.1"]', 1, ["a", "1.10", "1.1"]),
        ("options", '["a", NaN, "b"]', 1, ["a", "", "b"]),
        ("option_logprobs", "[NaN]", 1, [None]),
        ("question", "NaN", 1, None),
        ("item", '"q\\u0085"', 1, "q"),
        ("gold", "0.0000001", 1, "0.0000001"),
        ("response", "NaN", 1, None),
        ("cluster", "NaN", 1, None),
        ("Variant", '"w"', 1, "w"),
        ("Gold", '"2"', 1, "2"),
    ],
)
def test_an_odd_value_is_read_as_written(tmp_path, key, written, place, expected):
    assert staged(with_line(tmp_path, key, written, place), key.lower())[place] == (expected,)


@pytest.mark.parametrize(
    ("key", "written", "expected"),
    [
        ("Finish Reason", '"length"', "length"),
        ("Cluster", '"d"', "d"),
        ("item", "1.10", "1.10"),
        ("options", json.dumps(r'["\frac{1}{2}","\pi"]'), [r"\frac{1}{2}", r"\pi"]),
    ],
)
def test_one_odd_row_is_found_among_the_others(tmp_path, key, written, expected):
    column = key.lower().replace(" ", "_")
    assert staged(with_line(tmp_path, key, written, 1), column)[1] == (expected,)


@pytest.mark.parametrize("written", ["[1, 2]", "{}", '{"text": "B"}'])
def test_a_response_that_is_not_text_is_refused(tmp_path, written):
    with pytest.raises(InputError, match="line 2: response is a list or an object"):
        staged(with_line(tmp_path, "response", written, 1))


def test_a_response_past_the_limit_is_refused_wherever_it_stands(tmp_path):
    path = with_line(tmp_path, "response", f'"{"x" * (2**24 + 1)}"', 1)
    path.write_text(jsonl([{"item": n, "gold": "1", "response": "1"} for n in range(30)]) + path.read_text())
    with pytest.raises(InputError, match="line 32: a row may hold at most"):
        staged(path)


@pytest.mark.parametrize("options", ['{"A": "x", "B": "y"}', [{"text": "x"}, {"text": "y"}]])
def test_options_may_be_objects(tmp_path, options):
    rows = [{"item": 1, "gold": "B", "response": "B", "options": options}]
    assert staged(write_jsonl(tmp_path / "rows.jsonl", rows), "options") == [(["x", "y"],)]


def test_skipping_every_row_is_an_error(tmp_path):
    with pytest.raises(InputError, match=r"Every row is bad.*line 1"):
        staged(write_jsonl(tmp_path / "rows.jsonl", [{**ROWS[0], "gold": "Z"}]), skip_bad_rows=True)


@pytest.mark.parametrize("gold", ["B. Paris", "(b) Paris", "paris"])
def test_gold_may_spell_out_its_option(tmp_path, gold):
    assert staged(write_jsonl(tmp_path / "rows.jsonl", prompt_rows("B", gold=gold)), "gold") == [("B",)]


def test_a_blank_gold_does_not_turn_letters_into_math(tmp_path):
    rows = [{"item": n, "gold": gold, "response": "B"} for n, gold in enumerate(["B", "", "C"])]
    assert staged(write_jsonl(tmp_path / "rows.jsonl", rows), "kind", skip_bad_rows=True) == [("mcq",)] * 2
