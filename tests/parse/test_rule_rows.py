"""The examples in the rows of rules and vetoes hold, and the manual's tables are made from those rows."""

import os
import re
from pathlib import Path

import pytest

from support.parsing import PLANETS, parse, with_responses

DOCS = Path(__file__).resolve().parents[2] / "docs"
PAGES = {"mcq": "parsing-choices.md", "math": "parsing-math.md", "qa": "parsing-short-answers.md"}
# What a veto's example needs beside its response.
SETTINGS = {
    ("math", "cut"): {"finish_reason": "length"},
    ("math", "given"): {"question": "A tank drains for 5 days. How much is left?"},
}


def rows_of(view):
    return with_responses([]).records(f"from {view}")


def asked(kind, response):
    return {"response": response, "options": PLANETS if kind == "mcq" else None}


@pytest.mark.parametrize("kind", PAGES)
def test_each_rule_reads_its_examples_and_no_others(kind):
    rules = rows_of(f"{kind}_rules")
    assert all(rule["reads"] and rule["ignores"] for rule in rules)
    reads = {text: (answer, rule["name"]) for rule in rules for text, answer in rule["reads"].items()}
    ignores = {text: rule["name"] for rule in rules for text in rule["ignores"]}
    texts = [*reads, *ignores]
    found = dict(zip(texts, parse(f"default.{kind}", [asked(kind, text) for text in texts]), strict=True))
    assert {text: found[text][:2] for text in reads} == reads
    # Nearly any text is a short answer by its first line.
    allowed = {None, "first_line"}
    assert [text for text, name in ignores.items() if found[text].rule not in allowed - {name}] == []


@pytest.mark.parametrize("kind", PAGES)
def test_each_veto_sets_its_example_aside(kind):
    vetoes = rows_of(f"{kind}_vetoes")
    rows = [asked(kind, veto["example"]) | SETTINGS.get((kind, veto["name"]), {}) for veto in vetoes]
    found = with_responses(rows).records(f"select row_id, veto from {kind}_candidates(responses)")
    assert [v["name"] for n, v in enumerate(vetoes) if {"row_id": n, "veto": v["name"]} not in found] == []


def code(text):
    return "`" + text.replace("\n", "⏎").replace("|", "\\|") + "`"


def assert_table(kind, header, rows):
    page = DOCS / PAGES[kind]
    table = "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))
    text = page.read_text(encoding="utf-8")
    [written] = re.findall(rf"^\| {header[0]} \|.*\n(?:\|.*\n)+", text, re.MULTILINE)
    if os.environ.get("STEADY_WRITE_DOCS"):
        page.write_text(text.replace(written, table), encoding="utf-8")
    assert table in page.read_text(encoding="utf-8")


@pytest.mark.parametrize("kind", PAGES)
def test_the_manual_lists_the_rules(kind):
    rules = [
        (code(rule["name"]), rule["strength"], *map(code, next(iter(rule["reads"].items()))))
        for rule in rows_of(f"{kind}_rules")
    ]
    assert_table(kind, ("Rule", "Strength", "Example", "Reads"), rules)


def test_the_manual_lists_the_choice_vetoes():
    vetoes = [
        (code(veto["name"]), veto["meaning"]) for veto in rows_of("shared_vetoes") + rows_of("mcq_vetoes")
    ]
    assert_table("mcq", ("Veto", "Why the candidate does not count"), vetoes)
