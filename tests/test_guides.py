"""Commands in the manual print what it shows. STEADY_WRITE_DOCS=1 rewrites their output."""

import os

import pytest

from support.guides import ROOT, has_commands, with_real_output

GUIDES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if has_commands(page)]


def marked(page):
    downloads = "HuggingFaceTB/" in page.read_text(encoding="utf-8")
    return pytest.param(page, id=page.stem, marks=[pytest.mark.real_model] * downloads)


@pytest.mark.parametrize("page", list(map(marked, GUIDES)))
def test_a_guide_shows_what_its_commands_print(page, tmp_path):
    real = with_real_output(page.read_text(encoding="utf-8"), tmp_path)
    if os.environ.get("STEADY_WRITE_DOCS"):
        page.write_text(real, encoding="utf-8")
    assert page.read_text(encoding="utf-8") == real


def block(text):
    return f"Before.\n\n```console\n{text}```\n\n```\n$ false\n```\n"


@pytest.mark.parametrize(
    ("shown", "real"),
    [
        ("$ echo 12.5\n12.4\n", "$ echo 12.5\n12.5\n"),
        ("$ echo a > f\n$ cat \\\n  f; echo b >&2\n", "$ echo a > f\n$ cat \\\n  f; echo b >&2\na\nb\n"),
        ("$ seq 5\n1\n...\n5\n", "$ seq 5\n1\n...\n5\n"),
        ("$ seq 3\n...\n4\n", "$ seq 3\n1\n2\n3\n"),
        ("$ echo in 3 s\nin [...] s\n", "$ echo in 3 s\nin [...] s\n"),
        ("$ exit 3\n$ echo $?\n0\n", "$ exit 3\n$ echo $?\n3\n"),
    ],
)
def test_output_that_no_longer_fits_is_replaced(shown, real, tmp_path):
    assert with_real_output(block(shown), tmp_path) == block(real)


def test_a_command_that_fails_is_never_written_into_a_guide(tmp_path):
    with pytest.raises(AssertionError, match=r"no such file(.|\n)*exited with 2"):
        with_real_output(block("$ steady score nothing.jsonl\n"), tmp_path)
