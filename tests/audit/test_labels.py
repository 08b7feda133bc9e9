import csv
import io

import pytest

from support.rows import prompt_rows, write_jsonl

RESPONSES = ["The answer is B.", "So I get \\boxed{C}", "<think>The answer is A.", "Hmm.", "The answer is D."]


def labels_file(folder, text):
    (folder / "labels.csv").write_text(text, encoding="utf-8")
    return folder / "labels.csv"


def sample_of(steady, *arguments):
    return list(csv.DictReader(io.StringIO(steady("audit", *arguments).stdout)))


def test_precision_and_recall(rows_file, audited, tmp_path):
    labels = labels_file(tmp_path, "item,label\nq0,b\nq1,(C)\nq2,No answer.\nq3,None\nq4,A.\n")
    document = audited(rows_file(RESPONSES), "--labels", labels, "--parser", "strict")
    assert document["labels"] == [
        {
            "parser": "strict",
            "labels": 5,
            "precision": 1 / 3,
            "recall": 1 / 3,
            "agreement": 0.4,
            **dict.fromkeys(("found", "no_answer", "missed", "misread", "invented"), 1),
        }
    ]
    errors = [(row["line"], row["outcome"]) for row in document["label_errors"]]
    assert errors == [(4, "invented"), (6, "misread"), (3, "missed")]


def test_blank_labels_and_strays_are_counted_not_scored(rows_file, audited, tmp_path):
    labels = labels_file(tmp_path, "item,label\nq0,B\nq3,\nq9,A\nq0,b\n")
    document = audited(rows_file(RESPONSES), "--labels", labels)
    assert document["labels"][0]["labels"] == 1
    warnings = " ".join(document["warnings"])
    assert "1 row not yet labelled" in warnings
    assert "no response fits 1 of 3 labels (line 4). The first has item 'q9'" in warnings


def test_null_is_no_answer_only_under_expected(rows_file, audited, tmp_path):
    path = rows_file([{"item": "7", "response": "Hmm."}, {"item": "8", "response": "Answer: A"}], "m")
    for column, count in (("expected", 2), ("label", 1)):
        rows = [{"model": "m", "question_id": 7, column: None}, {"model": "m", "question_id": 8, column: "A"}]
        [scores, _] = audited(path, "--labels", write_jsonl(tmp_path / "labels.jsonl", rows))["labels"]
        assert (scores["labels"], scores["agreement"]) == (count, 1)


def test_an_id_that_lost_its_zeros_fits_unless_another_is_exact(rows_file, audited, tmp_path):
    answers = {"007": "A", "08": "B", "8": "C", "-x": "D"}
    path = rows_file({"item": item, "response": f"Answer: {letter}"} for item, letter in answers.items())
    labels = labels_file(tmp_path, "item,label\n7,A\n8,C\n'-x,D\n")
    assert audited(path, "--labels", labels)["labels"][0]["found"] == 3


def test_math_labels_compare_by_value(rows_file, audited, tmp_path):
    answers = ["\\frac{1}{2}", "\\sqrt{8}", "-x", "3", "1000"]
    path = rows_file({"kind": "math", "gold": "9", "response": f"\\boxed{{{text}}}"} for text in answers)
    labels = labels_file(tmp_path, 'item,label\nq0,0.5\nq1,$2\\sqrt{2}$\nq2,\'-x\nq3,4\nq4,"1,000"\n')
    scores = audited(path, "--labels", labels)["labels"][0]
    assert (scores["found"], scores["misread"]) == (4, 1)


def test_short_answer_labels_compare_in_normal_form(rows_file, audited, tmp_path):
    path = rows_file({"kind": "qa", "options": None, "response": text} for text in ("The Nile.", "Rhine"))
    labels = labels_file(tmp_path, "item,label\nq0,nile\nq1,Rhone\n")
    [scores] = audited(path, "--labels", labels)["labels"]
    assert (scores["found"], scores["misread"]) == (1, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item,variant,label\nq,0,E\n", "line 2: the label 'E' is not a letter from A to D"),
        ("item,label\nq,A\n", "line 2: this label fits 2 responses. Say which, with a column for variant"),
        ("item,variant,label\nq,0,A\nq,0,B\n", "line 3: line 2 labels the same response otherwise"),
        ("item,label\nm,02-Jan\n", "looks like a date"),
        ("item,label\nm,01/02/2026\n", "looks like a date"),
        ("item,label\nm,#NAME?\n", "a spreadsheet seems to have changed"),
        ("item,label\nm,1.23457E+14\n", "a spreadsheet seems to have changed"),
        ("item;label\nm;0,5\n", "may be a decimal or a list"),
        ("item,label\nm,None\n", "is unclear"),
        ("item,label\nq,\n", "no label is filled in"),
        ("item,label\n,A\n", "no sample_id or item"),
        ("item,label\nother,A\n", "no response fits 1 of 1 label"),
        ("item,answer\nq,A\n", "labels need the columns"),
    ],
)
def test_unusable_labels(rows_file, steady, tmp_path, text, message):
    math = {"dataset": "d", "item": "m", "kind": "math", "gold": "1", "response": "1"}
    path = rows_file([*prompt_rows("AB"), math])
    assert message in steady("audit", path, "--labels", labels_file(tmp_path, text), status=2).stderr


def test_the_sample_favours_disputes_and_hides_the_readings(rows_file, steady):
    path = rows_file([*RESPONSES[1:4], "", *[f"{n} is easy. The answer is B." for n in range(30)]])
    sample = sample_of(steady, path, "--sample", 3)
    assert {row["item"] for row in sample} == {"q0", "q1", "q2"}
    assert {row["label"] for row in sample} == {""}
    assert not {"gold", "answer"} & set(sample[0])
    assert sample[0]["options"] == "A. Madrid\nB. Paris\nC. Rome\nD. Oslo"
    assert sample == sample_of(steady, path, "--sample", 3)


def test_a_sample_skips_repeats_and_what_is_labelled(rows_file, steady, tmp_path):
    path = rows_file(prompt_rows("AABBC"))
    labels = labels_file(tmp_path, "item,variant,label\nq,1,A\n")
    sample = sample_of(steady, path, "--sample", 9, "--labels", labels)
    assert sorted(row["response"] for row in sample) == ["The answer is B.", "The answer is C."]


def test_the_round_trip_through_a_spreadsheet(rows_file, steady, audited, tmp_path):
    chosen = {"007": "A", "7": "B", "1-2": "C", "=2+2": "D"}
    path = rows_file(
        {"item": item, "response": f'=1+1; "é"\n{"x " * 20_000}\nThe answer is {letter}.'}
        for item, letter in chosen.items()
    )
    out = tmp_path / "to label.csv"
    assert steady("audit", path, "--sample", 9, "--out", out).stdout == ""
    assert out.read_bytes().startswith(b"\xef\xbb\xbfsample_id,label,")
    with out.open(encoding="utf-8-sig", newline="") as stream:
        sample = list(csv.DictReader(stream))
    assert all(len(cell) < 32_767 and not cell.startswith("=") for row in sample for cell in row.values())

    mangled = {"007": "7", "1-2": "02-Jan"}
    with out.open("w", encoding="cp1252", newline="") as stream:
        writer = csv.DictWriter(stream, sample[0], delimiter=";")
        writer.writeheader()
        for row in sample:
            label = chosen[row["item"].lstrip("'")]
            writer.writerow({**row, "item": mangled.get(row["item"], row["item"]), "label": label})
    renamed = path.rename(tmp_path / "renamed.jsonl")
    assert audited(renamed, "--labels", out)["labels"][0]["found"] == 4

    assert "may hold labels" in steady("audit", renamed, "--sample", 1, "--out", out, status=2).stderr
    regenerated = rows_file({"item": item, "response": "The answer is A."} for item in chosen)
    assert "no response fits 4 of 4" in steady("audit", regenerated, "--labels", out, status=2).stderr


def test_a_short_answer_that_a_spreadsheet_made_a_date_is_not_a_misreading(
    rows_file, steady, audited, tmp_path
):
    answers = ("14 December 1972", "14 December 1972", "14-Dec-72", "Zo\u00eb")
    path = rows_file({"kind": "qa", "options": None, "response": text} for text in answers)
    spoilt = labels_file(tmp_path, "item,label\nq0,14-Dec-72\n")
    assert "line 2: a spreadsheet seems" in steady("audit", path, "--labels", spoilt, status=2).stderr
    whole = "item,label\nq0,14 December 1972\nq1,$14 December 1972$\nq2,14-Dec-72\nq3,Zoe\u0308\n"
    assert audited(path, "--labels", labels_file(tmp_path, whole))["labels"][0]["found"] == 4
