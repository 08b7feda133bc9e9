import re
import subprocess

import pytest

REASONS = ["Madrid is in Spain.", "The map settles it.", "It lies on the Seine!"]


def styled(ending, values="BBCBDB", **row):
    return [
        {"response": f"{REASONS[n % 3]}\n{ending.replace('_', value)}", **row}
        for n, value in enumerate(values)
    ]


@pytest.mark.parametrize(
    "rows",
    [
        styled('Action: Select("_")'),
        styled("I'm backing $(touch x) _."),
        styled("<pick>_</pick>", ["Paris", "Paris", "Rome", "Paris", "Oslo", "Paris"]),
        styled("Submit[_]", ["18", "18", "x+1", "18", "-3", "18"], kind="math", gold="18"),
    ],
    ids=["call", "quote", "text", "math"],
)
def test_the_printed_rule_passes_through_a_shell_and_reads_the_stated_rows(steady, audited, rows_file, rows):
    path = rows_file([*rows, {**rows[0], "response": "Hard to say"}])
    printed = steady("audit", path, "--parser", "default").stdout
    assert "It would read 6 of the 7 responses that default leaves unparsed, and change no answer." in printed
    [hint] = re.findall(r"^  (--rule .*)", printed, re.MULTILINE)
    words = subprocess.check_output(["sh", "-c", f"printf '%s\\n' {hint}"], text=True, cwd=path.parent)
    after = audited(path, "--parser", "default", *words.splitlines())
    assert (after["coverage"][0]["unparsed"], after["results"][0]["accuracy"]) == (1, pytest.approx(4 / 7))
    assert after["proposals"] == []


def test_each_style_gets_a_rule_and_changed_answers_are_counted(audited, rows_file):
    rows = [*styled("Commit(_)"), *styled("Lock in [_]", "ABCDA"), "The answer is A. Commit(B)"]
    found = audited(rows_file(rows), "--parser", "default")["proposals"]
    assert [(row["rule"], row["reads"], row["changes"]) for row in found] == [
        (r"\bCommit\(([A-J])\)", 6, 1),
        (r"\bLock\s+in\s+\[([A-J])\]", 5, 0),
    ]


def test_no_rule_is_proposed_for_what_is_no_answer(audited, rows_file):
    rows = [
        *styled("So we can rule out _."),
        *styled("Oranges hold vitamin _.", "CCCCCC"),
        *styled("Next, consider _", finish_reason="length"),
        *styled('Action: Answer("_") and Answer("A")'),
        *styled("Rare(_)", "BCDB"),
        *styled("Runner-up: [_]"),
    ]
    document = audited(rows_file([*rows, *styled("The answer is A. Runner-up: [_]")]), "--parser", "default")
    assert (document["coverage"][0]["unparsed"], document["proposals"]) == (len(rows), [])
