"""Prints the tables of accuracy in docs/parsing-math.md and docs/parsing-short-answers.md.

python benchmarks/answer_accuracy.py [DATA]
"""

from __future__ import annotations

import csv
import gzip
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from steady_eval.score import Session

Row = dict[str, Any]


def read(path: Path) -> list[Row]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in data.splitlines()]


def verdicts(rows: list[Row], kind: str, verdict: str = "correct", parser: str = "default") -> list[Any]:
    """The value of the SQL expression `verdict` for each row, once it is graded."""
    columns = ("question", "response", "gold", "aliases", "finish_reason", "logged_answer")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.jsonl"
        with path.open("w", encoding="utf-8") as file:
            for item, row in enumerate(rows):
                kept = {name: row[name] for name in columns if name in row}
                print(json.dumps({"item": item, "kind": kind, **kept}), file=file)
        with Session(path, parser=parser) as session:
            query = f"select {verdict} from graded left join qa_grades using (row_id) order by item::int"
            return [value for (value,) in session.sql(query).fetchall()]


def agreeing(rows: list[Row], label: str, kind: str = "math") -> str:
    agreed = sum(correct == row[label] for row, correct in zip(rows, verdicts(rows, kind), strict=True))
    return f"{agreed:,} of {len(rows):,} agree"


def math_table(data: Path) -> Iterator[tuple[str, ...]]:
    prose = read(data / "cases/math_prose.jsonl.gz")
    yield (
        "GSM8K answers in sentences (Tebmer/Rereading-LLM-Reasoning), model-labelled",
        agreeing(prose, "expected_correct"),
    )
    unasked = [{**row, "question": None} for row in prose]
    yield "The same, without their questions", agreeing(unasked, "expected_correct")
    reports = read(data / "cases/math_reports.jsonl") + read(data / "cases/math_faults.jsonl")
    yield "Cases after bug reports, model-written and model-labelled", agreeing(reports, "equivalent")
    samples = read(data / "archives/math_eight_samples.jsonl.gz")
    yield "Boxed responses, graded by Qwen2.5-Math's rules", agreeing(samples, "source_verdict")

    pairs = read(data / "cases/math_hard_pairs.jsonl")
    for side in ("same", "different"):
        rows = [{"gold": pair["gold"], "response": "", "logged_answer": pair[side]} for pair in pairs]
        accepted = sum(verdicts(rows, "math", parser="logged"))
        yield f"HardVerify-Math (uw-nsl/TinyV), pairs labelled {side}", f"{accepted} of {len(rows)} accepted"

    solutions = [
        {"question": item["problem"], "response": item["solution"], "gold": item["solution"]}
        for item in read(data / "items/math/test.jsonl.gz")
    ]
    yield (
        "MATH's solutions against themselves",
        f"{sum(verdicts(solutions, 'math')):,} of {len(solutions):,} right",
    )
    unboxed = [{**row, "response": without_boxes(row["response"])} for row in solutions[4::5]]
    found = verdicts(unboxed, "math", "status")
    right, unread = found.count("correct"), found.count("unparsed")
    yield (
        "Every fifth, with its boxes removed",
        f"{right} right, {len(found) - right - unread} wrong, {unread} unread",
    )


def without_boxes(text: str) -> str:
    while (start := text.find("\\boxed{")) >= 0:
        stop = inside = start + len("\\boxed{")
        depth = 1
        while depth and stop < len(text):
            depth += {"{": 1, "}": -1}.get(text[stop], 0)
            stop += 1
        text = text[:start] + text[inside : stop - 1] + text[stop:]
    return text


def short_answer_table(data: Path) -> Iterator[tuple[str, ...]]:
    golds = {
        item["question"]: item["answer"] for path in data.glob("items/nq_open/*.jsonl") for item in read(path)
    }
    with (data / "cases/nq301_human.tsv").open(encoding="utf-8") as file:
        nq_open = [
            {
                "response": case["Model answer"],
                "gold": golds[case["Question"]][0],
                "aliases": golds[case["Question"]],
                "expected_correct": case["Acceptable?"] == "Yes",
            }
            for case in csv.DictReader(file, delimiter="\t")
        ]
    for name, rows in [("NQ-open", nq_open), ("TriviaQA", read(data / "cases/qa_evouna.jsonl.gz"))]:
        found = verdicts(rows, "qa", "(correct, f1 >= 0.5, contained)")
        for place, grader in enumerate(["Exact match", "F1 of 0.5 or more", "`contains`"]):
            both = [
                (bool(ours[place]), row["expected_correct"]) for ours, row in zip(found, rows, strict=True)
            ]
            lax, harsh = both.count((True, False)), both.count((False, True))
            yield (
                f"{name}, {len(rows):,}",
                grader,
                f"{1 - (lax + harsh) / len(rows):.1%}",
                str(lax),
                str(harsh),
            )


def main() -> None:
    data = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[2] / "shared/data"
    for table in (math_table, short_answer_table):
        for cells in table(data):
            print(f"| {' | '.join(cells)} |")
        print()


if __name__ == "__main__":
    main()
