"""Labels made in the viewer are the ones that `steady audit --labels` reads."""

import csv
import json
import re

import pytest

from support.reports import graded_rows
from support.rows import write_archive, write_jsonl


def put(client, place, label):
    row, sample = re.findall(r'data-row="(\d+)"\s+data-sample="(\w+)"', client.get("/rows").text)[place]
    return client.post("/label", data={"row": row, "sample_id": sample, "label": label})


def shown(client):
    return re.findall(r'name="label" value="([^"]*)"', client.get("/rows").text)


def agreement(steady, tmp_path, labels):
    arguments = ["--labels", tmp_path / labels, "--parser", "default", "--format", "json"]
    [found] = json.loads(steady("audit", tmp_path / "rows.jsonl", *arguments).stdout)["labels"]
    return found["labels"], found["agreement"]


@pytest.mark.parametrize("name", ["labels.csv", "labels.jsonl"])
def test_labels_outlive_the_server_and_reach_audit(viewer, steady, tmp_path, name):
    rows = graded_rows("a", [1, 0, 1, 1])
    client = viewer(rows, name)
    for place, label in [(0, "b"), (1, "A"), (1, "C"), (2, "no answer"), (3, "A"), (3, "")]:
        assert put(client, place, label).status_code == 200
    assert shown(viewer(rows, name)) == ["B", "C", "no answer", ""]
    assert agreement(steady, tmp_path, name) == (3, pytest.approx(2 / 3))


def test_a_fraction_stays_a_fraction(viewer, steady, tmp_path):
    client = viewer([{"item": "q", "kind": "math", "gold": "3", "response": r"\boxed{0.5}"}])
    assert put(client, 0, "1/2").json == {"label": "$1/2$"}
    assert agreement(steady, tmp_path, "labels.csv") == (1, 1)


def test_a_sample_from_audit_is_filled_in_and_keeps_its_cells(viewer, steady, tmp_path):
    rows = [{**row, "question": "=1+1"} for row in graded_rows("a", [1, 0])]
    labels = tmp_path / "labels.csv"
    steady("audit", write_jsonl(tmp_path / "rows.jsonl", rows), "--sample", 2, "--out", labels)

    def read():
        return {row["item"]: row for row in csv.DictReader(labels.read_text("utf-8-sig").splitlines(True))}

    before = read()
    put(viewer(rows), 1, "C")
    assert read() == {**before, "q1": {**before["q1"], "label": "C"}}


def test_a_label_that_names_no_option_is_not_saved(viewer, tmp_path):
    reply = put(viewer(graded_rows("a", [1])), 0, "Q")
    assert (reply.status_code, reply.text[:9]) == (400, "Not saved")
    assert not (tmp_path / "labels.csv").exists()


def test_a_page_from_another_server_cannot_label_the_wrong_row(viewer, tmp_path):
    reply = viewer(graded_rows("a", [1])).post("/label", data={"row": 1, "sample_id": "id_0", "label": "B"})
    assert reply.status_code == 409
    assert not (tmp_path / "labels.csv").exists()


def test_nothing_is_written_into_a_run(viewer, tmp_path):
    write_archive(tmp_path / "run")
    before = sorted(tmp_path.rglob("*"))
    assert "lies in the run" in put(viewer(tmp_path / "run", "run/labels.csv"), 0, "A").text
    assert sorted(tmp_path.rglob("*")) == before


def test_a_file_that_holds_something_else_is_left_alone(steady, tmp_path):
    pytest.importorskip("flask")
    rows = write_jsonl(tmp_path / "rows.jsonl", graded_rows("a", [1]))
    assert "not every row has a sample_id" in steady("view", rows, "--labels", rows, status=2).stderr
