"""Small question files, and plain readings of the runs made from them."""

import json


def write_questions(path, count, *, options=lambda number: 4):
    """`count` questions in three categories. Each begins the file of any larger count."""
    records = [
        {
            "id": f"q{number}",
            "category": f"topic {number % 3}",
            "question": f"What is thing {number}?",
            "options": [f"choice {number}{name}" for name in "vwxyz"[: options(number)]],
            "answer": "ABCDE"[number % options(number)],
        }
        for number in range(count)
    ]
    return write_records(path, records)


def write_records(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def records_in(folder):
    paths = [folder] if folder.is_file() else sorted(folder.glob("*.jsonl"))
    return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]


def key_of(row):
    return row["dataset"], row["item"], row["arm"], row["variant"], row["seed"]


def manifest_of(run):
    return json.loads((run / "manifest.json").read_text())


def rows_of(run):
    """The rows by key, without their timings. No key may be doubled, and every prompt must be there."""
    rows = records_in(run / "generations")
    by_key = {
        key_of(row): {k: v for k, v in row.items() if k not in ("seconds", "finished_at")} for row in rows
    }
    assert len(by_key) == len(rows)
    assert {row["prompt_id"] for row in rows} <= {each["prompt_id"] for each in records_in(run / "prompts")}
    return by_key


def prompts_of(out):
    texts = {each["prompt_id"]: each.get("text") for each in records_in(out / "prompts")}
    return {key: texts[row["prompt_id"]] for key, row in rows_of(out).items()}


def expected_keys(run):
    """What docs/archive.md says that a run expects."""
    items = records_in(run / "items.jsonl")
    return {
        (item["dataset"], item["item"], condition["arm"], condition["variant"], seed)
        for condition in manifest_of(run)["conditions"]
        for item in items
        if item["dataset"] == condition["dataset"] and len(item["options"]) >= condition["min_options"]
        for seed in condition["seeds"]
    }
