"""Running out of memory is one message, with a remedy that fits."""

from types import SimpleNamespace

import duckdb
import psutil
import pytest

from steady_eval.common.errors import InputError
from steady_eval.score import Session, memory
from support.rows import write_archive

AT_THE_LIMIT = "could not allocate block of size 256.0 KiB (9.5 MiB/9.5 MiB used)"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("STEADY_MEMORY", raising=False)
    write_archive(tmp_path / "run")
    return "run"


@pytest.mark.parametrize("limit", ["1KB", "10MB"])
@pytest.mark.parametrize(
    "command",
    [
        "score",
        "compare run",
        "audit",
        "crs",
        "report",
        "sql --query from/**/graded",
        "show --item q0",
        "check --min-cr 0",
        "pack --out packed",
    ],
)
def test_every_command_gives_one_message(steady, run, monkeypatch, command, limit):
    monkeypatch.setenv("STEADY_MEMORY", limit)
    result = steady(*command.split(), run, status=1)
    remedy = "Unset it, for the default of 1300MB."
    assert result.stderr == f"Error: Scoring ran out of memory at STEADY_MEMORY={limit}. {remedy}\n"
    assert result.stdout == ""


def test_a_hungry_query_is_not_blamed_and_a_faulty_one_is(steady, run, monkeypatch):
    monkeypatch.setenv("STEADY_MEMORY", "100MB")
    hungry = "select len(list(n)) from range(100000000) as r(n)"
    assert "STEADY_MEMORY=100MB" in steady("sql", run, "--query", hungry, status=1).stderr
    faulty = "select error('Out of Memory Error')"
    assert "The query failed" in steady("sql", run, "--query", faulty, status=2).stderr


def blaming(cause):
    error = InputError("rows.parquet: cannot read it as Parquet.")
    error.__cause__ = cause
    return error


@pytest.mark.parametrize(
    ("error", "remedy"),
    [
        (duckdb.TransactionException(f"TransactionContext Error: Failed to commit: {AT_THE_LIMIT}"), "=3GB"),
        (duckdb.FatalException(f"FATAL Error: Failed to rollback transaction. {AT_THE_LIMIT}"), "=3GB"),
        (blaming(duckdb.OutOfMemoryException(f"Out of Memory Error: {AT_THE_LIMIT}")), "=3GB"),
        (MemoryError(), "lower it"),
        (duckdb.OutOfMemoryException("Out of Memory Error: Allocation failure"), "lower it"),
        (duckdb.OutOfMemoryException("Out of Memory Error: failed to offload data block"), "TMPDIR"),
        (duckdb.IOException('Could not write file "duckdb_temp_0.tmp": No space left on device'), "TMPDIR"),
    ],
)
def test_a_shortage_is_known_in_any_guise(steady, run, monkeypatch, error, remedy):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=16e9))
    monkeypatch.setattr(Session, "scores", fail)
    [line] = steady("score", run, status=1).stderr.splitlines()
    assert "STEADY_MEMORY=1300MB" in line
    assert remedy in line


@pytest.mark.parametrize(
    ("limit", "remedy"),
    [
        ("0.5 GiB", "Unset it"),
        ("1GB", "Try STEADY_MEMORY=2GB."),
        ("8g", "Try STEADY_MEMORY=16GB."),
        ("20GB", "This machine has 32GB"),
        ("80%", "This machine has 32GB"),
    ],
)
def test_the_remedy_fits_the_limit_and_the_machine(monkeypatch, limit, remedy):
    monkeypatch.setenv("STEADY_MEMORY", limit)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=32e9))
    assert remedy in memory.shortage(duckdb.OutOfMemoryException(AT_THE_LIMIT))


def test_a_misspelt_limit_is_bad_input(steady, run, monkeypatch):
    monkeypatch.setenv("STEADY_MEMORY", "lots")
    assert "STEADY_MEMORY=lots is not an amount" in steady("score", run, status=2).stderr
