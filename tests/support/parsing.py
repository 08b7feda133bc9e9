"""Runs a parser's SQL over responses given in Python, with none of the scorer around it."""

import json
import tempfile
import zipfile
from collections import namedtuple
from pathlib import Path

import duckdb

from steady_eval.sql import catalog

Reading = namedtuple("Reading", "answer rule matched conflict")
NO_READING = Reading(None, None, None, False)

COLUMNS = {
    "row_id": "bigint",
    "response": "varchar",
    "options": "varchar[]",
    "n_options": "integer",
    "option_labels": "varchar[]",
    "question": "varchar",
    "finish_reason": "varchar",
    "logged_answer": "varchar",
}
PLANETS = ["Mercury", "Venus", "Earth", "Mars"]
ELEMENTS = [
    "hydrogen",
    "helium",
    "lithium",
    "beryllium",
    "boron",
    "carbon",
    "nitrogen",
    "oxygen",
    "fluorine",
    "neon",
]
ASKED_AGAIN = "\n\nQuestion:\nWhich is red?\nOptions:\nA. Sky\nB. Sea\nC. Rust\nAnswer: The answer is (C)."


def with_responses(rows):
    """A catalog whose `responses` table holds the rows, which are dicts of its columns."""
    connection = duckdb.connect()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "responses.jsonl"
        with path.open("w", encoding="utf-8") as file:
            for row_id, row in enumerate(rows):
                n_options = len(row["options"]) if row.get("options") else None
                record = {"n_options": n_options, **row, "row_id": row_id}
                print(json.dumps({name: record.get(name) for name in COLUMNS}), file=file)
        connection.execute(
            "create table responses as from read_json(?, format = 'newline_delimited', columns = ?)",
            [str(path), COLUMNS],
        ).fetchall()
    return catalog.Catalog(connection)


def parse(parser, rows):
    """One Reading for each row, from a parser such as `default.mcq`."""
    records = with_responses(rows).records(catalog.text(parser))
    readings = {record.pop("row_id"): Reading(**record) for record in records}
    assert len(readings) == len(records), "a parser gives at most one row for each response"
    return [readings.get(row_id, NO_READING) for row_id in range(len(rows))]


def cases(expected, *responses, options=PLANETS, **columns):
    """Pairs of the expected letter and a row, for `misread`."""
    return [(expected, {"response": response, "options": options, **columns}) for response in responses]


def misread(labelled_rows):
    """The cases that the default parser reads wrongly, or without evidence from the response."""
    readings = parse("default.mcq", [row for _, row in labelled_rows])
    return [
        (row["response"], expected, reading)
        for (expected, row), reading in zip(labelled_rows, readings, strict=True)
        if reading.answer != expected
        or (expected and not (reading.matched and reading.matched in row["response"]))
    ]


def published_outputs(path):
    """The records in one of MMLU-Pro's zip files, with the model's text under `response`."""
    with zipfile.ZipFile(path) as archive:
        name = next(name for name in archive.namelist() if name.endswith(".json") and "MACOSX" not in name)
        records = [record for record in json.loads(archive.read(name)) if isinstance(record, dict)]
    return [
        {**record, "response": record.get("generated_text", record.get("model_outputs"))}
        for record in records
    ]
