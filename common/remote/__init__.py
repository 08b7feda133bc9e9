"""Paths on other machines. They are copied whole into the cache, so that every reader sees local files."""

from .copies import fetch, local, with_urls
from .stores import is_url, shown
from .uploads import insist_on_new, upload

__all__ = ["fetch", "insist_on_new", "is_url", "local", "shown", "upload", "with_urls"]
