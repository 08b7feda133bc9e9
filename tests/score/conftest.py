import pytest

from steady_eval.score import score
from steady_eval.score.readers import direct
from support.rows import write_jsonl


@pytest.fixture
def scored(tmp_path):
    """Score a list of plain rows."""

    def run(rows, parser="strict", **options):
        return score(write_jsonl(tmp_path / "rows.jsonl", rows), parser=parser, **options)

    return run


@pytest.fixture(params=["in Python", "after a census", "after a sample"])
def either_reader(request, monkeypatch):
    """Small files are read in Python; this also sends them down the paths that larger ones take."""
    if request.param != "in Python":
        monkeypatch.setattr(direct, "MIN_BYTES", 0)
    if request.param == "after a sample":
        monkeypatch.setattr(direct, "MAX_CENSUS_BYTES", 0)
