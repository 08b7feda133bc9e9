"""A parser's version must rise whenever a reading could change, since stored baselines are matched by it."""

import hashlib
import re

import pytest

from steady_eval.sql import catalog

# By parser: its version, and the digest of its SQL at that version.
PINNED = {
    "contains.qa": ("3", "0b63b3e8db7e"),
    "default.math": ("3", "683742237847"),
    "default.mcq": ("3", "2f3c5c4a6cce"),
    "default.qa": ("3", "f42701adf9b8"),
    "lm-eval.mcq": ("1", "09e5b430c664"),
    "logged.any": ("1", "96877088b624"),
    "mmlu-pro.mcq": ("1", "cb4cc748296c"),
    "regex.any": ("1", "528403d6c578"),
    "strict.math": ("2", "85fb8b3aa9ea"),
    "strict.mcq": ("1", "4451a5793026"),
}

# A string or a quoted name, kept as it is; a comment, dropped; a word; any other character.
TOKEN = re.compile(r"""('[^']*'|"[^"]*")|--[^\n]*|/\*.*?\*/|(\w+|\S)""", re.DOTALL)
PARSERS = sorted(name for name, path in catalog.files().items() if path.parent.name == "parsers")


def digest(parser, text=catalog.text):
    """Of the parser's file and all that it uses, directly or not, apart from comments and white space."""
    used = [parser]
    for name in used:
        needed = {catalog.homes().get(each) for each in catalog.references(text(name))}
        used += sorted(needed - {None, *used})
    tokens = [quoted or bare for name in used for quoted, bare in TOKEN.findall(text(name)) if quoted or bare]
    tokens += re.findall(
        r"^-- grades: .*", text(parser), re.MULTILINE
    )  # the one comment that bears on grades
    return hashlib.sha256("\0".join(tokens).encode()).hexdigest()[:12]


def edited(name, old, new):
    assert old in catalog.text(name)
    return lambda each: catalog.text(each).replace(old, new) if each == name else catalog.text(each)


@pytest.mark.parametrize("parser", sorted({*PARSERS, *PINNED}))
def test_the_version_is_pinned_to_the_sql(parser):
    [version] = re.findall(r"^-- version: *(\S+)", catalog.text(parser), re.MULTILINE)
    assert PINNED.get(parser) == (version, digest(parser)), (
        f"The SQL or the version of {parser} has changed. If any response could now be read differently, "
        f"raise `-- version:` in sql/parse/parsers/{parser}.sql, so that `steady check` refuses older "
        f"baselines. Either way, update PINNED in this file. It is now ({version!r}, {digest(parser)!r})."
    )


def test_editing_a_macro_at_any_depth_changes_the_digest():
    assert "mcq_is_passing" not in catalog.text("default.mcq")
    assert digest("default.mcq", edited("mcq_vetoes", "else false", "else true")) != digest("default.mcq")
    for old, new in [("(?: is", "(?:  is"), ("(?i:answer)", "(?i:answer)--")]:
        assert digest("strict.mcq", edited("strict.mcq", old, new)) != digest("strict.mcq")


def test_comments_and_white_space_do_not():
    reworded = edited("mcq_options", "create macro", "-- It's new.\ncreate /* too */\n  macro")
    assert digest("strict.mcq", reworded) == digest("strict.mcq")
