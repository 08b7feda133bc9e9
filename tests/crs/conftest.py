import pytest

from steady_eval.score import Session
from steady_eval.score.crs import reliability
from support.rows import write_jsonl


@pytest.fixture
def crs(tmp_path):
    """The reliability of a list of plain rows, without intervals unless they are asked for."""

    def run(rows, **options):
        with Session(write_jsonl(tmp_path / "rows.jsonl", rows), parser="strict") as session:
            return reliability(session, **{"resamples": 0, **options})

    return run
