"""The commands where input, working folder and HOME are read-only."""

import shlex

import pytest

from support.permissions import with_mode
from support.rows import write_archive

WORKING = [
    "crs run --parser strict",
    "compare run run --parser strict",
    "check run --parser strict --baseline baseline.json",
    "audit run --parser strict --labels labels.csv",
    "show run --item q0 --parser strict",
    "sql run --query 'from generations'",
    "report run --parser strict --out open/card.md",
]
REFUSED = {
    "report run": "report.html: it cannot be written: Permission denied. Give another --out",
    "report run --out open/kept.md": "open/kept.md: it cannot be written",
    "audit run --sample 1 --out sample.csv": "sample.csv: it cannot be written",
    "sql run --query \"copy (select 1) to 'one.csv'\"": "Permission denied",
    "check run --baseline closed.jsonl": "closed.jsonl: cannot read it",
    "audit run --labels closed.jsonl": "closed.jsonl: cannot read it",
    "compare run closed.jsonl": "closed.jsonl: cannot read it",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, steady):
    folder = tmp_path_factory.mktemp("read-only")
    write_archive(folder / "run")
    scores = steady("score", folder / "run", "--parser", "strict", "--format", "json").stdout
    (folder / "baseline.json").write_text(scores)
    (folder / "labels.csv").write_text("item,arm,variant,label\nq0,prompt,0,A\n")
    (folder / "open").mkdir()
    (folder / "open" / "kept.md").touch(mode=0o444)
    (folder / "closed.jsonl").touch(mode=0)
    return folder


@pytest.fixture(autouse=True)
def read_only(folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("HOME", str(folder))
    with with_mode(0o555, folder, folder / "run", *(folder / "run").rglob("*")):
        yield


@pytest.mark.parametrize("command", WORKING)
def test_a_command_needs_to_write_nothing_but_its_output(steady, command):
    result = steady(*shlex.split(command))
    assert result.stdout or "Wrote open/card.md" in result.stderr


@pytest.mark.parametrize(("command", "message"), REFUSED.items())
def test_a_file_that_is_out_of_reach_is_named(steady, command, message):
    assert message in steady(*shlex.split(command), status=2).stderr
