import json

import pytest

from support.rows import write_jsonl


@pytest.fixture
def rows_file(tmp_path):
    """Writes plain rows. By default each is an item of its own with four options and gold B."""

    def write(rows, name="run"):
        usual = {"kind": "mcq", "gold": "B", "options": ["Madrid", "Paris", "Rome", "Oslo"]}
        filled = [
            {"item": f"q{n}", **({} if row.get("kind") == "math" else usual), **row}
            for n, row in enumerate({"response": row} if isinstance(row, str) else row for row in rows)
        ]
        return write_jsonl(tmp_path / f"{name}.jsonl", filled)

    return write


@pytest.fixture
def audited(steady):
    return lambda *arguments: json.loads(steady("audit", *arguments, "--format", "json").stdout)
