import json

import duckdb
import pytest

from steady_eval.common import limits
from steady_eval.score import Session, score
from support.permissions import with_mode
from support.rows import write_archive, write_jsonl


@pytest.fixture
def run(tmp_path):
    folder = tmp_path / "loose [1]" / "run"
    rows = write_archive(
        folder, lambda item, arm, variant, seed: "AB"[(seed + len(variant) + int(item[1])) % 2]
    )
    rows[0] |= {"token_logprobs": [-0.1, -1e-300], "added_later": {"é": [1, None]}, "response": "a\0 \n"}
    write_jsonl(folder / "generations" / "a.jsonl", rows)
    write_jsonl(folder / "errors" / "a.jsonl", [{"error": "kept"}])
    (folder / "generations" / "b.jsonl").write_text('{"dataset": "d", "it')
    return folder


def test_a_packed_run_scores_the_same_and_loses_nothing(steady, run, tmp_path):
    out = tmp_path / "packed" / "run"
    assert "last line is incomplete" in steady("pack", run, "--out", out).stderr
    assert score(out, parser="strict").results == score(run, parser="strict").results
    assert (out / "errors" / "a.jsonl").read_text() == (run / "errors" / "a.jsonl").read_text()
    with Session(out) as session:
        assert session.sql("select count(*) from prompts").fetchall() == [(26,)]
    for name in ("items", "generations/a", "prompts/a"):
        packed = duckdb.sql(f"from '{out / name}.parquet'")
        rows = [dict(zip(packed.columns, row, strict=True)) for row in packed.fetchall()]
        restored = [
            json.loads(row.pop("extra") or "{}") | {k: v for k, v in row.items() if v is not None}
            for row in rows
        ]
        assert restored == [json.loads(line) for line in (run / f"{name}.jsonl").read_text().splitlines()]


def test_packing_never_overwrites(steady, run):
    assert "already exists" in steady("pack", run, "--out", run, status=2).stderr
    assert "inside the run" in steady("pack", run, "--out", run / "packed", status=2).stderr
    assert "not a run" in steady("pack", run.parent, "--out", run.parent / "new", status=2).stderr


def test_a_damaged_run_leaves_no_half_copy(steady, run):
    (run / "prompts" / "a.jsonl").write_text("{oops\n")
    assert "a.jsonl" in steady("pack", run, "--out", run.parent / "new", status=2).stderr
    assert list(run.parent.iterdir()) == [run]


def test_a_damaged_packed_file_is_named(steady, run, tmp_path):
    steady("pack", run, "--out", tmp_path / "packed")
    file = tmp_path / "packed" / "generations" / "a.parquet"
    file.write_bytes(file.read_bytes()[:-30])
    assert "a.parquet: cannot read it" in steady("score", tmp_path / "packed", status=2).stderr


def test_a_folder_that_may_not_be_read_is_not_left_out(steady, run, tmp_path):
    with with_mode(0, run / "errors"):
        assert "errors: Permission denied" in steady("pack", run, "--out", tmp_path / "out", status=2).stderr
    assert not (tmp_path / "out").exists()


def test_a_read_only_run_packs_but_not_into_a_read_only_folder(steady, run, tmp_path):
    with with_mode(0o555, run.parent, run, *run.rglob("*")):
        assert (
            "packed: it cannot be written"
            in steady("pack", run, "--out", run.parent / "packed", status=2).stderr
        )
        steady("pack", run, "--out", tmp_path / "out")
    assert (tmp_path / "out" / "items.parquet").is_file()


def test_repeated_text_counts_towards_the_size_limit(steady, tmp_path, monkeypatch):
    rows = write_archive(tmp_path / "run")
    write_jsonl(tmp_path / "run/generations/a.jsonl", [{**row, "response": "x" * 2000} for row in rows])
    steady("pack", tmp_path / "run", "--out", tmp_path / "packed")
    monkeypatch.setattr(limits, "MAX_DECOMPRESSED_BYTES", 1000 * len(rows))
    assert "a.parquet" in steady("score", tmp_path / "packed", status=2).stderr
