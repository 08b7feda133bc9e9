import datetime
import zipfile

import openpyxl
import pytest

from steady_eval.common import limits
from steady_eval.common.errors import InputError
from steady_eval.common.tables import read_records
from steady_eval.score import score
from support.table_files import write, write_workbook

KNOWN = ("item", "gold", "response")
TABLE = [["Item", "Gold"], [1, "B"]]


def read(path, **options):
    return list(read_records(path, known_columns=KNOWN, **options))


def edited(path, old, new):
    """The workbook with a change to its first sheet's XML, for what only Excel itself writes."""
    with zipfile.ZipFile(path) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    assert old in parts["xl/worksheets/sheet1.xml"]
    parts["xl/worksheets/sheet1.xml"] = parts["xl/worksheets/sheet1.xml"].replace(old, new)
    with zipfile.ZipFile(path, "w") as book:
        for name, content in parts.items():
            book.writestr(name, content)
    return path


def test_cells_are_read_as_they_were_typed(tmp_path):
    typed = [
        (1969.0, "1969"),
        (0.1 + 0.2, "0.3"),
        ((0.07, "0%"), "7%"),
        ((7, '0" %"'), "7"),
        ((1 / 3, "# ?/?"), "1/3"),
        ((7, "000"), "007"),
        (True, "TRUE"),
        (datetime.date(1969, 7, 20), "1969-07-20"),
        ("one_x000D_\ntwo", "one\ntwo"),
        ("NA", "NA"),
        (None, ""),
    ]
    path = write_workbook(tmp_path / "x.xlsx", data=[["item", "gold"], *(["q", cell] for cell, _ in typed)])
    assert [record["gold"] for _, record in read(path)] == [text for _, text in typed]


def test_the_header_is_found_under_a_title_and_lines_are_the_sheets_own(tmp_path):
    rows = [["Results", "March"], [], [None, "Item", "Gold"], [None, 1, "B", "a note"], [], [None, 2]]
    assert read(write_workbook(tmp_path / "x.xlsx", data=rows)) == [
        (4, {"item": "1", "gold": "B"}),
        (6, {"item": "2", "gold": ""}),
    ]


def test_the_one_sheet_with_the_columns_is_read_and_two_need_a_name(tmp_path):
    path = write_workbook(tmp_path / "x.xlsx", notes=[["About", "this"]], first=TABLE, empty=[])
    assert read(path) == [(2, {"item": "1", "gold": "B"})]
    write_workbook(path, first=TABLE, Second=[TABLE[0], [2, "C"]])
    with pytest.raises(InputError, match="--sheet: 'first', 'Second'"):
        read(path)
    assert read(path, sheet="second") == [(2, {"item": "2", "gold": "C"})]
    with pytest.raises(InputError, match="no sheet 'third', only 'first', 'Second'"):
        read(path, sheet="third")
    book = openpyxl.load_workbook(path)
    book["Second"].sheet_state = "hidden"
    book.save(path)
    assert read(path) == [(2, {"item": "1", "gold": "B"})]


def test_a_formula_gives_its_saved_value_and_is_never_taken_for_a_blank(tmp_path):
    path = write_workbook(tmp_path / "x.xlsx", data=[["item", "gold", "check"], [1, "=1+1", "=A2"]])
    with pytest.raises(InputError, match="line 2: gold is a formula with no saved value"):
        read(path)
    edited(path, b"<f>1+1</f>", b"<f>1+1</f><v>2</v>")
    assert read(path)[0][1]["gold"] == "2"


def test_rows_past_the_stated_size_are_read(tmp_path):
    path = edited(write_workbook(tmp_path / "x.xlsx", data=TABLE), b'ref="A1:B2"', b'ref="A1"')
    assert read(path.rename(tmp_path / "x.xlsm")) == [(2, {"item": "1", "gold": "B"})]


def test_what_is_no_workbook_or_too_large_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="Save it again"):
        read(write(tmp_path / "x.xlsx", "item,gold\n"))
    with pytest.raises(InputError, match="Save it again"):
        read(edited(write_workbook(tmp_path / "x.xlsx", data=TABLE), b"</sheetData>", b""))
    monkeypatch.setattr(limits, "MAX_DOCUMENT_BYTES", 10_000)
    with pytest.raises(InputError, match="at most 10,000 bytes"):
        read(write_workbook(tmp_path / "x.xlsx", data=TABLE))


def test_a_workbook_is_scored(tmp_path):
    rows = [[*KNOWN, "confidence"], [1, "B", "B", (0.9, "0%")], [2, "A", "C", (0.3, "0%")]]
    scores = score(write_workbook(tmp_path / "x.xlsx", data=rows))
    assert scores.results[0].accuracy == 0.5
    assert scores.calibration[0].ece == pytest.approx(0.2)
