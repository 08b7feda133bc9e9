import pytest

from steady_eval.score import score
from steady_eval.score.readers import tables
from support.rows import write_jsonl


@pytest.fixture
def scored(tmp_path):
    """Score a list of plain rows."""

    def run(rows, parser="strict", **options):
        return score(write_jsonl(tmp_path / "rows.jsonl", rows), parser=parser, **options)

    return run


@pytest.fixture(params=["split by DuckDB", "split by Python"])
def either_reader(request, monkeypatch):
    """One odd row has Python split a whole file, which must change nothing for the others."""
    if request.param == "split by Python":
        monkeypatch.setattr(tables, "scans", lambda *arguments: (scan for scan in ()))
