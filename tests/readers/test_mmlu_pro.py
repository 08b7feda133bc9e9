import json
import os
import zipfile

import pytest

from steady_eval.common.errors import InputError
from support.logs import read_logs, write_json


def record(question_id=1, **fields):
    asked = {"question_id": question_id, "question": "Which?", "options": ["x", "y"], "category": "law"}
    return {**asked, "answer": "B", "answer_index": 0, "pred": "B", "model_outputs": "B.", **fields}


def test_a_zip_file_of_several_models(tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("model_outputs_one_5shots.json", json.dumps([record(), "total"]))
        archive.writestr("in/model_outputs_two_0shots.json", json.dumps([record(pred=None)]))
        archive.writestr("__MACOSX/._model_outputs_one_5shots.json", b"\0\5\x16")
    read = read_logs(tmp_path)
    assert [(row.run, row.gold, row.logged_answer, row.logged_correct) for row in read.rows] == [
        ("one", "B", "B", True),
        ("two", "B", None, False),
    ]
    assert "skipped 1 stray value " in read.warnings


@pytest.mark.parametrize("layout", ["my-model/{}_result.json", "my-model/CoT/all/{}.json"])
def test_a_file_for_each_category_is_one_run(tmp_path, layout):
    for question_id, category in enumerate(["law", "computer science"]):
        path = write_json(tmp_path / layout.format(category), [record(question_id)])
    write_json(path.with_name("law_summary.json"), {"total": {"corr": 1, "wrong": 0}})
    read = read_logs(tmp_path)
    assert ([row.run for row in read.rows], read.left) == (["my-model"] * 2, [])


def test_one_models_files_with_different_shots_stay_apart(tmp_path):
    for shots in (0, 5):
        write_json(tmp_path / f"model_outputs_m_{shots}shots.json", [record()])
    assert len({row.run for row in read_logs(tmp_path).rows}) == 2


def test_damage_is_reported(tmp_path):
    with pytest.raises(InputError, match="record 2: the record is malformed"):
        read_logs(write_json(tmp_path / "m.json", [record(), record(2, answer=None)]))
    (tmp_path / "model_outputs_m_5shots.zip").write_bytes(b"PK\3\4 cut short")
    with pytest.raises(InputError, match="cannot be read as a zip file"):
        read_logs(tmp_path / "model_outputs_m_5shots.zip")


def test_a_zip_file_that_may_not_be_read_is_not_passed_over(tmp_path, monkeypatch):
    def refuse(path):
        raise PermissionError(13, "Permission denied")

    # File modes do not stop root, who may be running the tests.
    monkeypatch.setattr(zipfile, "ZipFile", refuse)
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    (tmp_path / "results.zip").touch()
    with pytest.raises(InputError, match=r"results\.zip: cannot read it: Permission denied"):
        read_logs(tmp_path)
