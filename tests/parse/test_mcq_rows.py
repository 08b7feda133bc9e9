"""The examples in the rows of rules and vetoes hold, and the manual's tables are made from those rows."""

import os
import re
from pathlib import Path

from support.parsing import PLANETS, parse, with_responses

PAGE = Path(__file__).resolve().parents[2] / "docs/parsing-choices.md"


def rows_of(view):
    return with_responses([]).records(f"from {view}")


def asked(responses):
    return [{"response": text, "options": PLANETS} for text in responses]


def test_each_choice_rule_reads_its_examples_and_no_others():
    rules = rows_of("mcq_rules")
    assert all(rule["reads"] and rule["ignores"] for rule in rules)
    expected = {text: (answer, rule["name"]) for rule in rules for text, answer in rule["reads"].items()}
    expected |= {text: (None, None) for rule in rules for text in rule["ignores"]}
    readings = parse("default.mcq", asked(expected))
    assert {text: reading[:2] for text, reading in zip(expected, readings, strict=True)} == expected


def test_each_choice_veto_sets_its_example_aside():
    vetoes = rows_of("mcq_vetoes")
    catalog = with_responses(asked([veto["example"] for veto in vetoes]))
    found = catalog.records("select row_id, veto from mcq_candidates(responses)")
    assert [v["name"] for n, v in enumerate(vetoes) if {"row_id": n, "veto": v["name"]} not in found] == []


def code(text):
    return "`" + text.replace("\n", "⏎").replace("|", "\\|") + "`"


def assert_table(header, rows):
    table = "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))
    text = PAGE.read_text(encoding="utf-8")
    [written] = re.findall(rf"^\| {header[0]} \|.*\n(?:\|.*\n)+", text, re.MULTILINE)
    if os.environ.get("STEADY_WRITE_DOCS"):
        PAGE.write_text(text.replace(written, table), encoding="utf-8")
    assert table in PAGE.read_text(encoding="utf-8")


def test_the_manual_lists_the_choice_rules_and_vetoes():
    rules = [
        (code(rule["name"]), rule["strength"], ", ".join(map(code, list(rule["reads"])[:3])))
        for rule in rows_of("mcq_rules")
    ]
    assert_table(("Rule", "Strength", "Reads B in"), rules)
    vetoes = [(code(veto["name"]), veto["meaning"]) for view in ("shared", "mcq") for veto in rows_of(f"{view}_vetoes")]
    assert_table(("Veto", "Why the candidate does not count"), vetoes)
