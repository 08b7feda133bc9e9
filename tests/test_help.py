"""Long helps come in sections, and bash completes commands, flags, choices and files."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from steady_eval.cli.main import main

# Outside a real completion, compopt cannot be called. Here it prints what bash would fall back on.
_COMPLETE = """
eval "$(_STEADY_COMPLETE=bash_source steady)"
compopt() { echo "$2"; }
COMP_WORDS=(steady "$@"); COMP_CWORD=$#
_steady_completion steady
echo "${COMPREPLY[@]}"
"""


@pytest.mark.parametrize("name", ["generate", "gate"])
def test_every_flag_is_in_one_section(steady, name):
    command, text = main.get_command(main.make_context("steady", [name]), name), steady(name, "--help").stdout
    assert re.findall(r"^(\S.*):$", text, re.MULTILINE) == list(command.sections.values())
    assert re.findall(r"^  (--[a-z-]+)", text, re.MULTILINE) == [param.opts[0] for param in command.params]


@pytest.mark.skipif(not shutil.which("bash"), reason="it needs bash")
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("pref", "prefetch"),
        ("generate --max-t", "--max-tokens"),
        ("generate --engine tr", "trtllm transformers"),
        ("generate --dataset ques", "default"),
        ("score ru", "default"),
        ("check run --junit new/verdict.xml --baseline ol", "default"),
    ],
)
def test_bash_completes_and_changes_nothing(tmp_path, typed, offered):
    env = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    command = ["bash", "-c", _COMPLETE, "bash", *typed.split()]
    done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == (offered, "")
    assert list(tmp_path.iterdir()) == []
