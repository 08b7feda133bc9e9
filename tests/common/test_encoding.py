import json
import re

import pytest

from steady_eval.common import files
from steady_eval.common.encoding import decoding
from steady_eval.common.errors import InputError
from steady_eval.score import score
from support.table_files import write

POLISH = "Które miasto leży nad Wisłą?\nProszę podać właściwą odpowiedź.\nIle kości ma dorosły człowiek?\n"


def read(path, encoding=None):
    warnings = []
    with decoding(encoding, warnings.append), files.open_text(path) as stream:
        return stream.read(), warnings


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (POLISH, "cp1250"),
        ("какая столица у Франции\n", "cp1251"),
        ("日本の首都はどこですか\n", "cp932"),
        ("中国的首都是哪里\n", "gb18030"),
        ("한국의 수도는 어디입니까\n", "cp949"),
        *(
            (text, "cp1252")
            for text in ("25°C ± 2", "°±", "naïve", "perché è così", "„Fuß“", "10³ m³", "x’s")
        ),
    ],
)
def test_another_encoding_is_read_and_named(tmp_path, text, encoding):
    found, [warning] = read(write(tmp_path / "x.csv", f"id,text\n{text}".encode(encoding)))
    assert found == f"id,text\n{text}"
    assert f"read as {encoding}" in warning
    assert "--encoding" in warning
    assert any(line in warning for line in text.splitlines())


@pytest.mark.parametrize(
    ("text", "encoding"), [("Łódź leży w Polsce", "cp1250"), ("Where is 東京?", "cp932")]
)
def test_where_the_text_is_too_short_to_tell_the_warning_leads_to_it(tmp_path, text, encoding):
    path = write(tmp_path / "x.csv", f"{text}\n".encode(encoding))
    _, [warning] = read(path)
    assert text in warning
    assert read(path, re.findall(r"(?:read as|With --encoding) (\w+)", warning)[-1]) == (f"{text}\n", [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("flag", [None, "cp1251"])
def test_unicode_draws_no_warning_and_needs_no_flag(tmp_path, encoding, flag):
    assert read(write(tmp_path / "x.csv", POLISH.encode(encoding)), flag) == (POLISH, [])


@pytest.mark.parametrize(
    ("flag", "message"), [("klingon", "no such encoding"), ("hex", "no such"), ("ascii", "not ascii")]
)
def test_a_wrong_flag_is_named(tmp_path, flag, message):
    with pytest.raises(InputError, match=message):
        read(write(tmp_path / "x.csv", POLISH.encode("cp1250")), flag)


def test_an_accent_far_into_a_file_of_rows_is_read(tmp_path):
    lines = "".join(f"{n},qa,x,{'x' * 2**10}\n" for n in range(2**11))
    path = write(tmp_path / "x.csv", f"item,kind,gold,response\n{lines}last,qa,Łódź,łódź\n".encode("cp1250"))
    assert "--encoding" in score(path).warnings[0]
    scores = score(path, encoding="cp1250")
    assert (scores.results[0].accuracy, scores.warnings) == (pytest.approx(1 / 2049), [])


def test_the_flag_reaches_rows_and_labels(steady, tmp_path):
    rows = write(tmp_path / "rows.csv", "item,gold,response\nŁódź,A,A\n".encode("cp1250"))
    labels = write(tmp_path / "labels.csv", "item,label\nŁódź,A\n".encode("cp1250"))
    assert steady("audit", rows, "--labels", labels).stderr.count("was read as") == 2
    result = steady("audit", rows, "--labels", labels, "--encoding", "cp1250", "--format", "json")
    assert json.loads(result.stdout)["labels"][0]["agreement"] == 1
    assert "was read as" not in result.stderr
