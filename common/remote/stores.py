"""From a URL to fsspec's file system for it, and from that one's failures to messages."""

from __future__ import annotations

import importlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from ..errors import InputError, how_to_install
from ..text import PASSWORD_IN_URL, without_passwords

# By scheme: the library that fsspec uses for it, and where that finds credentials.
_SCHEMES = {
    "s3": ("s3fs", "the AWS_ variables or ~/.aws. For a public bucket, set FSSPEC_S3_ANON=1"),
    "gs": ("gcsfs", "`gcloud auth application-default login` or GOOGLE_APPLICATION_CREDENTIALS"),
    "hf": ("huggingface_hub", "`hf auth login` or HF_TOKEN"),
    "ssh": ("sshfs", "your ssh agent or ~/.ssh, and the host must be in known_hosts"),
}
_ALIASES = {"s3a": "s3", "gcs": "gs", "sftp": "ssh"}
# pathlib turns :// into :/.
_URL = re.compile(rf"(?:([a-z][a-z0-9+]+)://|({'|'.join([*_SCHEMES, *_ALIASES])}):/)(.*)", re.I | re.DOTALL)
_SECRET_VARIABLE = re.compile("SECRET|TOKEN|PASSWORD|ACCESS_KEY")


def is_url(path: str | os.PathLike[str]) -> bool:
    return _URL.fullmatch(os.fspath(path)) is not None


def shown(path: str | os.PathLike[str]) -> str:
    """As a message or a file may name it."""
    match = _URL.fullmatch(text := os.fspath(path))
    return without_passwords(f"{match[1] or match[2]}://{match[3]}") if match else text


@dataclass(frozen=True)
class Place:
    url: str  # with no password
    scheme: str
    host: str  # for ssh. Other schemes have theirs in the path
    path: str
    system: Any  # fsspec's


@contextmanager
def reaching(url: str | os.PathLike[str], action: str) -> Iterator[Place]:
    """Within this, a failure is a message that holds no credential."""
    [(scheme, rest)] = [(a or b, rest) for a, b, rest in _URL.findall(os.fspath(url))]
    scheme, name = _ALIASES.get(scheme.lower(), scheme.lower()), shown(url)
    if scheme not in _SCHEMES:
        raise InputError(
            f"steady reaches {', '.join(f'{each}://' for each in _SCHEMES)}, and not {scheme}://."
        )
    library, credentials = _SCHEMES[scheme]
    password = PASSWORD_IN_URL.match(f"{scheme}://{rest}")
    if password and scheme != "ssh":
        raise InputError(f"{scheme}:// paths take no credentials. Those come from {credentials}.")
    try:
        fsspec = importlib.import_module("fsspec")
        importlib.import_module(library)
    except ImportError:
        raise InputError(f"{name}: this needs the extra `remote`. {how_to_install('remote')}") from None
    secrets = [value for key, value in os.environ.items() if _SECRET_VARIABLE.search(key) and len(value) > 5]
    secrets += [password[2], unquote(password[2])] if password else []
    try:
        yield _place(fsspec, scheme, name, unquote(password[2]) if password else None)
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"{name}: there is no such file or folder, or you may not see it.") from None
    except Exception as error:  # each library has errors of its own, which may quote a request
        reason = re.sub(r"\?\S+", "", str(error).strip().partition("\n")[0]) or type(error).__name__
        for secret in filter(None, secrets):
            reason = reason.replace(secret, "…")
        raise InputError(
            f"{name}: cannot {action} it ({reason[:300]}). Credentials come from {credentials}."
        ) from None


def _place(fsspec: Any, scheme: str, url: str, password: str | None) -> Place:
    host, path, options = "", url.partition("://")[2], {}
    if scheme == "ssh":
        host, _, path = path.partition("/")
        path = path[2:] if path.startswith("~/") else f"/{path}"
        address = fsspec.utils.infer_storage_options(f"ssh://{host}") | {"password": password}
        options = {key: address[key] for key in ("host", "port", "username", "password") if address.get(key)}
        # Unless it is told otherwise, sshfs trusts any host.
        options["known_hosts"] = fsspec.config.conf.get("ssh", {}).get("known_hosts", ())
    system = fsspec.filesystem(scheme, **options)
    system.invalidate_cache()
    return Place(url, scheme, host, path.rstrip("/") or path, system)
