"""Tables in memory, in and out."""

import ast
import importlib

import pytest

from steady_eval.common.errors import InputError
from steady_eval.score import Session, compare, score

ROWS = [
    {"item": 1, "gold": "A", "response": "A", "options": ["x", "y"], "option_logprobs": [0.0, float("-inf")]},
    {"item": 2, "gold": "B", "response": None, "options": ["x", "y"], "option_logprobs": None},
]


def frame(library, rows):
    module = pytest.importorskip(library)
    return module.Table.from_pylist(rows) if library == "pyarrow" else module.DataFrame(rows)


TABLES = {
    "dicts": lambda: ROWS,
    "generator": lambda: iter(ROWS),
    "polars": lambda: frame("polars", ROWS),
    "arrow": lambda: frame("pyarrow", ROWS),
    "pandas": lambda: frame("pandas", ROWS),
    "pandas, indexed and with NA": lambda: frame("pandas", ROWS).convert_dtypes().set_index("item"),
    "pandas, with arrays": lambda: frame("pyarrow", ROWS).to_pandas(),
}


@pytest.mark.parametrize("table", TABLES)
def test_a_table_is_read_as_its_file_would_be(table):
    with Session(TABLES[table]()) as session:
        found = session.sql(
            "select item, gold, response, options, option_logprobs from generations order by 1"
        )
        assert found.fetchall() == [(str(row["item"]), *list(row.values())[1:]) for row in ROWS]


def test_messages_name_the_table_and_two_tables_are_two_runs():
    with pytest.raises(InputError, match=r"^table, line 2: gold Z"):
        score([ROWS[0], {**ROWS[1], "gold": "Z"}])
    with pytest.raises(InputError, match="or a list of dicts"):
        score([[1, 2]])
    with pytest.raises(InputError, match="or a list of dicts"):
        score(None)
    comparison = compare(frame("pandas", ROWS), ROWS)
    assert (comparison.run_a, comparison.run_b) == ("table 1", "table 2")


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_results_turn_into_a_frame(library):
    pytest.importorskip(library)
    table = score(ROWS).to_frame(library)
    assert type(table).__module__.startswith(importlib.import_module(library).__name__)
    assert [float(str(value)) for value in table["accuracy"]] == [0.5]


def test_the_hint_for_a_table_is_python():
    rows = [{"id": n, "output": said, "target": "A"} for n, said in enumerate("AB")]
    with pytest.raises(InputError) as caught:
        score(rows)
    columns = ast.literal_eval(str(caught.value).partition("columns=")[2])
    assert score(rows, columns=columns).results[0].accuracy == 0.5
