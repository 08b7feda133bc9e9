import pytest

from steady_eval.score import Session
from support.rows import write_jsonl


@pytest.fixture
def viewer(tmp_path):
    """A client of the pages over these rows."""
    pytest.importorskip("flask")
    from steady_eval.score.view.app import create_app

    sessions = []

    def start(rows, labels="labels.csv", **options):
        path = write_jsonl(tmp_path / "rows.jsonl", rows) if isinstance(rows, list) else rows
        sessions.append(Session(path, **options))
        return create_app(sessions[-1], tmp_path / labels).test_client()

    yield start
    for session in sessions:
        session.close()
