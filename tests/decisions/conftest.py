import pytest

from support.rows import write_jsonl


@pytest.fixture
def saved(tmp_path):
    """Write plain rows to NAME.jsonl, which is then a run called NAME."""
    return lambda name, rows: write_jsonl(tmp_path / f"{name}.jsonl", rows)
