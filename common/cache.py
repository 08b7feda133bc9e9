"""Where steady keeps what it can rebuild. The folder is safe to delete."""

from __future__ import annotations

import os
from pathlib import Path


def cache_folder(name: str) -> Path:
    """A subfolder of `$STEADY_CACHE`, by default `~/.cache/steady`. It may not exist yet."""
    if chosen := os.environ.get("STEADY_CACHE"):
        return Path(chosen, name)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "steady", name)
