"""The commands where files may not be written or read. Root runs them without its right to ignore that."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from support.rows import write_archive

AS_A_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"] * (
    os.geteuid() == 0
)
RUNNER = """
import json, shlex, sys
from click.testing import CliRunner
from steady_eval.cli.main import main

runs = {line: CliRunner().invoke(main, shlex.split(line), catch_exceptions=False) for line in sys.argv[1:]}
print(json.dumps({line: [run.exit_code, run.stderr] for line, run in runs.items()}))
"""
WORKING = [
    "crs run --parser strict",
    "compare run run --parser strict",
    "check run --parser strict --baseline baseline.json",
    "audit run --labels labels.csv",
    "show run --item q0 --parser strict",
    "sql run --query 'from generations'",
    "report run --parser strict --out open/report.html",
]
REFUSED = {
    "report run": "report.html: you may not write in its folder",
    "report run --out open/kept.md": "open/kept.md: it is read-only",
    "audit run --sample 1 --out sample.csv": "sample.csv: you may not write in its folder",
    "sql run --query \"copy (select 1) to 'one.csv'\"": "Permission denied",
    "check run --baseline closed.jsonl": "closed.jsonl: cannot read it",
    "audit run --labels closed.jsonl": "'closed.jsonl' is not readable",
    "compare run closed.jsonl": "closed.jsonl: cannot read it",
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory, steady):
    """Input, working folder and HOME are read-only. One process runs every command."""
    if AS_A_USER and not (shutil.which("setpriv") and subprocess.run([*AS_A_USER, "true"]).returncode == 0):
        pytest.skip("root cannot give up its rights here")
    folder = tmp_path_factory.mktemp("read-only")
    write_archive(folder / "run")
    scores = steady("score", folder / "run", "--parser", "strict", "--format", "json").stdout
    (folder / "baseline.json").write_text(scores)
    (folder / "labels.csv").write_text("item,arm,variant,label\nq0,prompt,0,A\n")
    locked = [folder, *folder.rglob("*")]
    (folder / "open").mkdir()
    (folder / "open" / "kept.md").touch(mode=0o444)
    (folder / "closed.jsonl").touch(mode=0)
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "STEADY_"))
    }
    for path in locked:
        path.chmod(0o555)
    run = subprocess.run(
        [*AS_A_USER, sys.executable, "-c", RUNNER, *WORKING, *REFUSED],
        cwd=folder,
        env=environment | {"HOME": str(folder)},
        capture_output=True,
        text=True,
    )
    for path in locked:
        path.chmod(0o755)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


@pytest.mark.parametrize("command", WORKING)
def test_a_command_needs_to_write_nothing_but_its_output(outcomes, command):
    status, errors = outcomes[command]
    assert status == 0, errors


@pytest.mark.parametrize("command", REFUSED)
def test_a_file_that_is_out_of_reach_is_named(outcomes, command):
    status, errors = outcomes[command]
    assert (status, REFUSED[command] in errors) == (2, True), errors
