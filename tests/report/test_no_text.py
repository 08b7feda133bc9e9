"""What --no-text keeps out of the file."""

import re

import pytest

from support.reports import Page, triage_run
from support.rows import write_jsonl

PRIVATE = re.compile(
    "whither|whence|invoice|parcel|desk|ponder|zealous|curtly|secret|the answer is", re.IGNORECASE
)


@pytest.mark.parametrize("suffix", ["html", "md"])
def test_an_archive_gives_away_no_question_option_response_or_system_message(
    steady, builds, tmp_path, suffix
):
    other = triage_run(tmp_path, "other", 0.5, system="secret", chat_template_kwargs={"name": "secret"})
    out = tmp_path / f"report.{suffix}"
    steady("report", builds[0], other, "--out", out)
    assert {"secret", "desk"} <= set(PRIVATE.findall(out.read_text(encoding="utf-8")))
    steady("report", builds[0], other, "--no-text", "--out", out)
    text = out.read_text(encoding="utf-8")
    assert PRIVATE.findall(text) == []
    for kept in ("settings.system", "conditions.system", "label 1", "stub"):
        assert kept in text


def test_ids_variants_and_warnings_that_are_text_give_nothing_away(steady, tmp_path):
    rows = [
        {"run": run, "item": f"Keep secret {n}. Why?", "arm": "system", "variant": f"Be secret {v}"}
        | {"kind": "qa", "gold": "secret", "response": "secret" if n > v + bar else "secret café"}
        for run, bar in (("old", 0), ("new", 1))
        for n in range(6)
        for v in range(2)
    ]
    path = write_jsonl(tmp_path / "rows.jsonl", [*rows[:-1], {**rows[0], "seed": "secret"}])
    out = tmp_path / "report.html"
    printed = steady("report", path, "--skip-bad-rows", "--no-text", "--out", out).stderr
    assert "Keep secret 5. Why?" in printed
    assert PRIVATE.findall(out.read_text(encoding="utf-8")) == []
    page = Page(out)
    assert "1 bad row could not be read" in page.text["top"]
    assert "Lost: 2 questions" in page.text["changes"]


def test_a_warning_about_golds_gives_away_no_number(steady, tmp_path):
    rows = [
        {"item": n, "kind": "math", "gold": gold, "response": gold.replace(",", ".")}
        for n, gold in enumerate(["7", "8", "48213,75"])
    ]
    out = tmp_path / "report.md"
    printed = steady("report", write_jsonl(tmp_path / "rows.jsonl", rows), "--no-text", "--out", out).stderr
    text = out.read_text(encoding="utf-8")
    assert "48213.75" in printed
    assert "comma marks decimals" in text and "48213" not in text
