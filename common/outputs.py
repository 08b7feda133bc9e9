"""Where a command may write, and writing there whole or not at all."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import InputError


def require_writable(out: Path, flag: str = "--out", *, make_folder: bool = False) -> None:
    """Refuse an output before the work, and not after it. `flag` is the option that named it."""
    if re.match(r"(s3|gs|hf|ssh|sftp):/", str(out)):
        raise InputError(f"{flag} must be on this machine. Only `steady pack` writes to a remote path.")
    try:
        if make_folder:
            out.absolute().parent.mkdir(parents=True, exist_ok=True)
        for folder in (out.absolute().parent, Path(os.path.realpath(out)).parent):  # they differ for a link
            tempfile.TemporaryFile(dir=folder).close()
        if out.is_file():
            out.open("ab").close()
    except FileNotFoundError:
        raise InputError(f"{out}: its folder does not exist. Create it, or give another {flag}.") from None
    except OSError as error:
        raise InputError(f"{out}: it cannot be written: {error.strerror}. Give another {flag}.") from error


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A file to write, which then takes the place and the permissions of `target`."""
    partial = target.absolute().with_name(f".steady-{uuid.uuid4().hex}.partial")
    try:
        yield partial
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        raise InputError(f"{target}: it cannot be written: {error.strerror}.") from error
    finally:
        partial.unlink(missing_ok=True)
