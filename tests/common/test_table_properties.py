"""Seeded properties: what is written is read back, and damage never escapes as another exception."""

import csv
import gzip
import json
import random
from contextlib import suppress

import pytest
import zstandard

from steady_eval.common.errors import InputError
from steady_eval.common.tables import as_list, read_records
from support.table_files import csv_text, jsonl_text, write

pytestmark = pytest.mark.filterwarnings("ignore:.*it is not Unicode")

COLUMNS = ["item", "gold", "response"]
PIECES = [
    "007",
    "NA",
    "1,000",
    "1.10",
    ";",
    ",",
    "\t",
    '"',
    "'",
    "\n",
    " ",
    "é",
    "€",
    "\\",
    "{",
    "]",
    "\0",
    "gold",
]


def random_text(rng, pieces=PIECES):
    return "".join(rng.choices(pieces, k=rng.randrange(6)))


def random_records(rng):
    return [
        {"item": f"i{number}", "gold": random_text(rng), "response": random_text(rng)}
        for number in range(rng.randrange(1, 12))
    ]


def random_file(rng, records):
    suffix = rng.choice([".csv", ".tsv", ".jsonl", ".json"])
    if suffix == ".jsonl":
        text = jsonl_text(records, ensure_ascii=rng.random() < 0.5)
    elif suffix == ".json":
        text = json.dumps(records, indent=rng.choice([None, 1]), ensure_ascii=False)
    else:
        rows = [*rng.choice([[], [["A title"], []]]), COLUMNS, *(record.values() for record in records)]
        text = csv_text(rows, rng.choice(",;\t"), quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    compress = rng.choice([bytes, bytes, gzip.compress, zstandard.compress])
    return suffix, compress(text.replace("\n", rng.choice(["\n", "\r\n"])).encode(encoding))


@pytest.mark.parametrize("seed", range(5))
def test_what_is_written_is_read_back(tmp_path, seed):
    rng = random.Random(seed)
    for _ in range(100):
        records = random_records(rng)
        suffix, content = random_file(rng, records)
        path = write(tmp_path / f"x{suffix}", content)
        assert [record for _, record in read_records(path, known_columns=COLUMNS)] == records


@pytest.mark.parametrize("seed", range(5))
def test_damage_gives_storable_text_or_an_input_error(tmp_path, seed):
    rng = random.Random(seed)
    for _ in range(200):
        suffix, content = random_file(rng, random_records(rng))
        at = rng.randrange(len(content))
        path = write(
            tmp_path / f"x{suffix}", content[:at] + rng.randbytes(2) + content[at + rng.randrange(40) :]
        )
        with suppress(InputError):
            for line, record in read_records(path, known_columns=COLUMNS, on_bad_row=lambda message: None):
                assert line >= 1
                assert json.dumps(record, ensure_ascii=False).encode()


def test_json_lines_cut_anywhere_keep_every_whole_row(tmp_path):
    records = [{"response": text} for text in ("plain", "答", "é", "😀", "x")]
    content = jsonl_text(records, ensure_ascii=False).encode()
    for end in range(len(content)):
        torn = []
        found = [
            r for _, r in read_records(write(tmp_path / "x.jsonl", content[:end]), on_torn_line=torn.append)
        ]
        assert found == records[: content[:end].count(b"}")]
        assert len(torn) == (content[end - 1 : end] not in (b"", b"}", b"\n"))


@pytest.mark.parametrize("spell", [json.dumps, repr, lambda texts: f"[{' '.join(map(repr, texts))}]"])
def test_a_list_in_a_cell_is_read_back(spell):
    rng = random.Random(0)
    for _ in range(500):
        texts = [random_text(rng, [*PIECES, "\\frac", "😀", "None"]) for _ in range(rng.randrange(5))]
        assert as_list(spell(texts)) == texts
