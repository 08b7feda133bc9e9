"""Runs the commands that a page of the manual shows, so that their output stays true.

In a block fenced as `console`, a line that opens with `$ ` is a command, continued by a final backslash,
and the lines up to the next are what it prints: stdout and stderr together, 80 columns wide. A page's
commands run in order, each in bash, in one new folder that holds a copy of `docs/samples`.

- A line of `...` stands for any lines, and `[...]` within a line for any text. Use them for what is long or
  changes from run to run. Output that still fits is never rewritten; where it does not, they are lost.
- A command must exit with 0, unless the next is `$ echo $?`, which shows its status.
- What cannot run in a test, such as a command that needs a GPU, goes in a block of another kind.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "docs" / "samples"

_BLOCK = re.compile(r"(?<=^```console\n).*?(?=^```$)", re.MULTILINE | re.DOTALL)
_STEP = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
_STATUS = "echo $?"


def has_commands(page):
    return bool(_BLOCK.search(page.read_text(encoding="utf-8")))


def with_real_output(text, folder, run=None):
    """The text of a page, with what each command prints in place of what it is shown to print.

    `run(command)` gives a status and the output, in place of bash.
    """
    shutil.copytree(SAMPLES, folder, dirs_exist_ok=True)
    last_status = 0

    def step(match):
        nonlocal last_status
        command, shown = match.groups()
        if run and command != _STATUS:
            last_status, printed = run(command)
        else:
            last_status, printed = _run(f"(exit {last_status}); {command}", folder)
        is_expected = match.string[match.end() :].startswith(f"$ {_STATUS}\n")
        assert last_status == 0 or is_expected, f"$ {command}\n{printed}It exited with {last_status}."
        return f"$ {command}\n{shown if _fits(shown, printed) else printed}"

    return _BLOCK.sub(lambda block: _STEP.sub(step, block[0]), text)


def _run(command, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        env={**os.environ, "PATH": path, "COLUMNS": "80", "PYTHONUNBUFFERED": "1", "FORCE_COLOR": ""},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8-sig",
        timeout=300,
    )
    return done.returncode, "".join(f"{line.rstrip()}\n" for line in done.stdout.splitlines())


def _fits(shown, printed):
    lines = (
        r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("[...]"))) + r"\n"
        for line in shown.splitlines()
    )
    return bool(re.fullmatch("".join(lines), printed))
