"""Headless Chromium, and text that would run in it if a page took it for markup."""

import shutil
from contextlib import contextmanager

import pytest

MARKUP = (
    "</pre></text></svg><script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">"
)
LONG = "a-very-long-name" + "X" * 150


@contextmanager
def chromium():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("Chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
