"""Installs the tools that steady is measured against, each in a virtual environment under .tools/."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[1] / ".tools"


def install_peer(name: str, *installs: list[str]) -> Path:
    """The environment's Python, after a `pip install` of each list of arguments. That is done only once."""
    folder = TOOLS / name
    python = folder / "bin" / "python"
    if not (folder / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        for arguments in installs:
            pip = [str(python), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
            subprocess.run([*pip, *arguments], check=True)
        (folder / "installed").touch()
    return python
