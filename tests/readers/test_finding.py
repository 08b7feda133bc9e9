"""How the readers of logs are found, and what they cost a file that is none of theirs."""

import json
import subprocess
import sys

from support.rows import prompt_rows, write_jsonl

READER = """
from steady_eval.score.readers.base import Row

def claim(files):
    return [path for path in files if path.suffix == ".picks"]

def read(files, notes):
    for path in files:
        for line, pick in enumerate(path.read_text().split(), 1):
            yield Row(str(path), line, "picker", "quiz", str(line), "mcq", "A", pick)
"""


def test_a_file_among_the_readers_is_a_reader(tmp_path):
    (tmp_path / "picks.py").write_text(READER)
    (tmp_path / "log.picks").write_text("A B A A")
    code = (
        "import sys; from steady_eval.score.readers import logs; logs.__path__.append(sys.argv[1]);"
        "from steady_eval.cli.main import main; main(['score', sys.argv[2], '--format', 'json'])"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path, tmp_path / "log.picks"])
    assert [(each["run"], each["accuracy"]) for each in json.loads(printed)["results"]] == [("picker", 0.75)]


def test_plain_rows_load_only_what_recognises_logs(tmp_path):
    rows = write_jsonl(tmp_path / "rows.jsonl", prompt_rows("BC"))
    code = "import sys; from steady_eval.score import Session; Session(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, rows], text=True).split()
    parts = [name for name in loaded if ".lm_eval." in name or ".inspect_ai." in name]
    assert parts == ["steady_eval.score.readers.logs.lm_eval.files"]
