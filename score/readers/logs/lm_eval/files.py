"""Which files are lm-eval's."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path

from .....common.errors import InputError
from .....common.files import open_bytes
from ..records import HEAD_BYTES, head, keys_in

_RESULTS_START = re.compile(r'\{\s*"results"\s*:\s*\{')
_EMBEDDED = re.compile(
    r'(?:\A|"samples"\s*:\s*)\{\s*"[^"]{1,200}"\s*:\s*\[\s*\{\s*"(?:doc_id|acc|arguments)"'
)
_METRIC_KEY = re.compile(r'"\w+,[\w@-]+"\s*:')
_TABLE_HEADER = re.compile(rb"\|\s*Version\s*\|\s*Filter\s*\|\s*n-shot\s*\|")


def is_samples(path: Path) -> bool:
    start = head(path)
    keys = keys_in(start)
    is_cut_in_doc = len(start) > HEAD_BYTES / 4 and "\n" not in start and path.name.startswith("samples_")
    has_records = {"doc_id", "doc"} <= keys and ({"resps", "arguments"} <= keys or is_cut_in_doc)
    return has_records and not is_results(path)


def is_results(path: Path) -> bool:
    start = head(path)
    if _EMBEDDED.search(start) and {"doc_id", "resps", "arguments"} <= keys_in(start):
        return True
    if '"results"' not in start:
        return False
    is_report = _RESULTS_START.match(start) or {"results", "configs", "versions"} <= keys_in(start)
    return bool(is_report and (_METRIC_KEY.search(start) or '"versions"' in start))


def is_printed_table(path: Path) -> bool:
    if path.suffix.lower() != ".txt":
        return False
    with suppress(InputError), open_bytes(path) as stream:
        return _TABLE_HEADER.search(stream.read(2**12)) is not None
    return False


def results_in(folder: Path) -> list[Path]:
    """The `results` files in a folder, whether or not they were asked for."""
    return [
        path for path in sorted(folder.glob("*.[jJ][sS][oO][nN]*")) if path.is_file() and is_results(path)
    ]
