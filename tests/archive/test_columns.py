"""The writer, `pack` and docs/archive.md all keep to the one list of columns."""

import re
from dataclasses import replace
from pathlib import Path

import duckdb
import pytest

from steady_eval.archive.columns import TABLES
from steady_eval.archive.manifest import Manifest
from steady_eval.generate import generate
from steady_eval.score import Session
from steady_eval.score.packing import pack
from support.instant_engine import InstantEngine
from support.runs import records_in, write_questions

DOCS = Path(__file__).parents[2] / "docs" / "archive.md"


class Thinker(InstantEngine):
    """Like a server, it returns reasoning and applies the chat template out of sight."""

    def complete(self, request):
        served_by = {"served_model": "m-1", "provider": "Acme", "fingerprint": "fp_1"}
        return replace(super().complete(request), reasoning="Hm.", prompt_text=None, **served_by)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("columns")
    questions = write_questions(folder / "quiz.jsonl", 2)
    generate(
        Thinker(), questions, folder / "run", arms="protocol,format,typos", logprobs=True, progress=False
    )
    pack(folder / "run", folder / "packed")
    return folder / "run"


def documented(heading):
    table = DOCS.read_text().partition(f"\n## {heading}")[2].split("\n\n")[1]
    return {name for line in table.splitlines() for name in re.findall(r"`(\w+)`", line.split("|")[1])}


@pytest.mark.parametrize("table", TABLES)
def test_the_docs_list_the_columns(table):
    assert documented(table) == set(TABLES[table])


def test_the_docs_list_the_keys_of_the_manifest():
    assert documented("manifest.json") == set(Manifest().document())


@pytest.mark.parametrize("table", TABLES)
def test_the_writer_writes_the_columns_and_pack_stores_each_with_its_type(run, table):
    written = records_in(run / ("items.jsonl" if table == "items" else table))
    assert {name for record in written for name in record} == set(TABLES[table])

    (file,) = run.with_name("packed").glob("items.parquet" if table == "items" else f"{table}/*")
    packed = duckdb.read_parquet(str(file))
    types = {name: duckdb.dtype(kind) for name, kind in (TABLES[table] | {"extra": "varchar"}).items()}
    assert dict(zip(packed.columns, packed.types, strict=True)) == types
    stored = [dict(zip(packed.columns, row, strict=True)) for row in packed.fetchall()]
    assert stored == [dict.fromkeys(types) | record for record in written]


def test_a_packed_run_keeps_prompts_that_are_messages(run):
    found = []
    for folder in (run, run.with_name("packed")):
        with Session(folder) as session:
            found.append(session.sql("select prompt from prompts order by 1").fetchall())
    assert found[0] == found[1]
    assert any(prompt.startswith("[user]\n") for (prompt,) in found[1])
