"""The example that opens docs/comparing.md needs a model, so the runs that it made are replayed."""

import os
import re
import runpy

from support.guides import ROOT, SAMPLES

PAGE = ROOT / "docs" / "comparing.md"
# A gate's command, its progress, and then what it printed up to where the page cuts it short.
SHOWN = re.compile(r"^\$ steady (gate .*)\n\.\.\.\n((?:.*\n)+?)(?=\.\.\.\n)", re.MULTILINE)


def test_the_example_is_the_benchmarks_and_its_output_is_true(steady, monkeypatch):
    text = PAGE.read_text(encoding="utf-8")
    commands = re.findall(r"^\$ steady (.*--model.*)", re.sub(r"\\\n +", "", text), re.MULTILINE)
    assert commands == runpy.run_path(str(ROOT / "benchmarks" / "gate_example.py"))["COMMANDS"]

    monkeypatch.chdir(SAMPLES / "gate")
    for (command, shown), status in zip(SHOWN.findall(text), (0, 1), strict=True):
        replay = re.sub("--model .* --out", "--replay", command).split()
        printed = steady(*replay, status=status).stdout.partition("\nSettings that differ")[0]
        lines = [f"{line.rstrip()}\n" for line in printed.splitlines()]
        text = text.replace(shown, "".join(lines[: shown.count("\n")]))
    if os.environ.get("STEADY_WRITE_DOCS"):
        PAGE.write_text(text, encoding="utf-8")
    assert PAGE.read_text(encoding="utf-8") == text
